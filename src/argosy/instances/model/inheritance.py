"""How an instance's spec is completed from the Platform's `defaults`."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

from argosy.argocd.settings_keys import CM
from argosy.core.apikinds import CONFIG_MAP
from argosy.core.findings import Blocked, FieldPath, Finding, error, waiting, warning
from argosy.core.merging import deep_merge
from argosy.core.objects import Obj, annotations_of, canonical_json, dig
from argosy.core.parsing import parse
from argosy.core.world import World
from argosy.instances.model.instance import ArgoCDInstance, InstanceSpec
from argosy.platform.model import PLATFORM_REF, platform_of

INHERITS = "argosy.dev/inherits"
"""On `argocd-cm` while the Platform has defaults, so that a restore in any order takes none of them away."""

_VERSION_FIELDS = {"version", "channel"}
_WITH_REDIS = ((), ("server",), ("repoServer",), ("controller",), ("applicationSet",))
_FORMERLY_STORED: dict[tuple[str, ...], Any] = {
    ("profile",): "full",
    ("images", "pullPolicy"): "IfNotPresent",
    ("monitoring", "enabled"): False,
    ("networkPolicies", "enabled"): True,
    ("server", "service", "type"): "ClusterIP",
    ("repoServer", "expose", "type"): "ClusterIP",
    ("redis", "expose", "type"): "ClusterIP",
    **{(*block, "locations", "redis", "sentinel", "masterName"): "master" for block in _WITH_REDIS},
}
"""The defaults that the first release's CRD had the API server write into every instance."""


def inherit(instance: ArgoCDInstance, world: World) -> tuple[ArgoCDInstance, list[Finding]]:
    """Maps merge key by key, and anything else that the instance sets replaces the default."""
    try:
        defaults = _defaults_in(world, instance.namespace)
    except Blocked as invalid:
        return instance, list(invalid.findings)
    if not defaults:
        return instance, []
    own = _given(instance.spec)
    if own.keys() & _VERSION_FIELDS:
        defaults = {key: value for key, value in defaults.items() if key not in _VERSION_FIELDS}
    findings = list(_hidden(own, defaults))
    try:
        spec = parse(InstanceSpec, deep_merge(defaults, own))
    except Blocked as clash:
        # Each is valid alone, so these are blocks whose fields do not go together.
        for finding in clash.findings:
            problem = f"inherits nothing, since with the Platform's defaults it {finding.problem}"
            findings.append(warning(("spec", *finding.path), problem, "", "DefaultsSkipped"))
        defaults = reduce(_without, (finding.path for finding in clash.findings), defaults)
        spec = parse(InstanceSpec, deep_merge(defaults, own))
    return instance.model_copy(update={"spec": spec}), findings


def completed(instance: ArgoCDInstance, world: World) -> ArgoCDInstance:
    """Blocks the reader if the Platform or its defaults are invalid."""
    whole, findings = inherit(instance, world)
    if blocking := [finding for finding in findings if finding.blocks]:
        raise Blocked(*blocking)
    return whole


def parse_defaults(defaults: Obj) -> InstanceSpec:
    """Raises `Blocked` with paths that start inside `defaults`."""
    spec = parse(InstanceSpec, defaults)
    mistakes = [
        error(("tracking", name), "must differ between instances", "remove it")
        for name in ("installationID", "labelKey")
        if name in spec.tracking.dump()
    ]
    if spec.scope == "Cluster":
        mistakes.append(error("scope", "is a right, and is not inherited", "set it on the instance"))
    if mistakes:
        raise Blocked(*mistakes)
    return spec


def _defaults_in(world: World, namespace: str) -> Obj:
    defaults = platform_of(world).instances.defaults
    is_missing = not world.offline and world.get(PLATFORM_REF) is None
    if is_missing and INHERITS in annotations_of(world.get(CONFIG_MAP.ref(CM, namespace))):
        problem = "the Platform whose defaults it inherited is missing"
        raise Blocked(waiting("", problem, "restore it, or apply one with an empty spec", "PlatformMissing"))
    try:
        return _given(parse_defaults(defaults)) if defaults else {}
    except Blocked as invalid:
        problem = f"the Platform's defaults are invalid ({invalid.findings[0]})"
        raise Blocked(waiting("", problem, "fix that first", "PlatformInvalid")) from None


def _given(spec: InstanceSpec) -> Obj:
    return spec.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude_none=True)


def _hidden(own: Obj, defaults: Obj) -> Iterator[Finding]:
    for path, stored in _FORMERLY_STORED.items():
        inherited = dig(defaults, *path)
        if dig(own, *path) == stored and inherited not in (None, stored):
            problem = (
                f"hides the Platform's default {canonical_json(inherited)}, "
                "and an earlier Argosy may have stored it unasked"
            )
            yield warning(("spec", *path), problem, "remove it to inherit that", "DefaultHidden")


def _without(block: Obj, path: FieldPath) -> Obj:
    if not path or not isinstance(inner := block.get(str(path[0])), dict):
        return block if path else {}
    rest = {key: value for key, value in block.items() if key != path[0]}
    return rest | ({str(path[0]): _without(inner, path[1:])} if path[1:] else {})
