"""What a Blueprint's patch may touch, and where a team's values may go in it."""

import re
from collections.abc import Callable, Iterator
from typing import Annotated, Any, Literal

from pydantic import Field

from argosy.argocd.patching import GROWING
from argosy.argocd.policy import line_fault, read_policy
from argosy.argocd.schedules import go_duration, standard_cron
from argosy.argocd.tracking import CHART_TRACKING_LABEL, INSTALLATION_ID_ANNOTATION, TRACKING_ID_ANNOTATION
from argosy.argocd.workloads import MANAGED_BY_LABEL, NAME_LABEL, PART_OF
from argosy.blueprints.references import paths_of
from argosy.blueprints.templates import Expression
from argosy.core.fields import DnsName, LabelKey, LabelValue, Line, text_type
from argosy.core.findings import Blocked, FieldPath, Finding, did_you_mean, error
from argosy.core.marks import GROUP
from argosy.core.model import Model
from argosy.core.objects import Obj, canonical_json, dig
from argosy.core.parsing import parse
from argosy.platform.model import TenancyRules, matches

WORKLOADS = ("Deployment", "StatefulSet")
TARGETS = {
    "XArgoApp": ("AppProject", "Application"),
    "XNamespace": ("Namespace", "ResourceQuota", "LimitRange", "NetworkPolicy", "ServiceAccount"),
    "ArgoCDInstance": (
        *WORKLOADS,
        *("Service", "ServiceAccount", "Ingress", "Route", "HTTPRoute", "NetworkPolicy"),
        *("PodDisruptionBudget", "PrometheusRule", "ServiceMonitor", "ConfigMap"),
    ),
}

_FIELDS = {
    "ConfigMap": ("metadata",),
    "Namespace": ("metadata",),
    "ServiceAccount": ("metadata", "imagePullSecrets", "automountServiceAccountToken"),
}
_PROJECT_FIELDS = (
    *GROWING,
    *("clusterResourceWhitelist", "namespaceResourceWhitelist", "description", "orphanedResources"),
    *("permitOnlyProjectScopedClusters", "sourceIntegrity"),
)
_POD = ("spec", "template", "spec")
_OF_WORKLOADS = (("spec", "selector"), (*_POD, "serviceAccount"), (*_POD, "serviceAccountName"))
_FIXED: dict[str, tuple[tuple[str, ...], ...]] = {
    "Application": (
        *(("spec", key) for key in ("project", "destination", "source", "sources", "sourceHydrator")),
        ("spec", "syncPolicy", "automated"),
    ),
    "Deployment": _OF_WORKLOADS,
    "StatefulSet": (*_OF_WORKLOADS, ("spec", "replicas")),
}
_MARKS = (
    *(TRACKING_ID_ANNOTATION, INSTALLATION_ID_ANNOTATION, CHART_TRACKING_LABEL),
    *(MANAGED_BY_LABEL, NAME_LABEL, *PART_OF),
)

# Places in a patch, with each index written as `#`.
_OPEN_LISTS = r"/spec/(syncWindows|signatureKeys|info)|.*/imagePullSecrets"
_TAKES_MAPS = re.compile(rf"({_OPEN_LISTS})(/#)?")
_TAKES_TEAMS_VALUES = re.compile(
    rf"({_OPEN_LISTS}|.*/metadata/(labels|annotations)/.*|/spec/(description|roles/#/(description|groups))"
    r"|.*[cC]ontainers/#/(env/#/value|resources/.*)|/spec/template/spec/nodeSelector/.*)(/.*)?"
)
_GROUP = re.compile(r'[^\x00-\x1f\x7f",]+|"[^\x00-\x1f\x7f"]+"')


class _Window(Model):
    kind: Literal["allow", "deny"]
    schedule: Line
    duration: Line
    applications: list[Line] = []
    namespaces: list[Line] = []
    clusters: list[Line] = []
    manual_sync: bool = False
    time_zone: Line | None = None
    and_operator: bool = False
    description: str = ""
    sync_overrun: bool = False


class _Key(Model):
    key_id: Line = Field(alias="keyID")


class _Role(Model):
    name: Annotated[str, *text_type(r"[a-zA-Z0-9]([-_a-zA-Z0-9]*[a-zA-Z0-9])?", 253, "is not a role's name")]
    description: str = ""
    policies: list[Line] = []
    groups: list[Line] = []


class _Named(Model):
    name: DnsName


class _Info(Model):
    name: str
    value: str


class _Marks(Model):
    labels: dict[LabelKey, LabelValue] = {}
    annotations: dict[LabelKey, str] = {}


_ITEMS: dict[tuple[str, ...], type[Model]] = {
    ("AppProject", "spec", "syncWindows"): _Window,
    ("AppProject", "spec", "signatureKeys"): _Key,
    ("AppProject", "spec", "roles"): _Role,
    ("Application", "spec", "info"): _Info,
    ("ServiceAccount", "imagePullSecrets"): _Named,
    **{(kind, *_POD, "imagePullSecrets"): _Named for kind in WORKLOADS},
}


def check_target(host: str, kind: str, name: str | None, path: FieldPath) -> Iterator[Finding]:
    if kind not in TARGETS[host]:
        remedy = did_you_mean(kind, TARGETS[host], f"use one of {', '.join(TARGETS[host])}")
        yield error((*path, "kind"), f"is not a kind that can be patched for an {host}", remedy)
    elif (host, kind) == ("XNamespace", "ServiceAccount") and name not in (None, "default"):
        yield error((*path, "name"), "can only be default", "make any other in resources")
    elif "${" in (name or ""):
        yield error((*path, "name"), "must be a literal name", "leave it out to patch all of the kind")


def check_merge(kind: str, merge: Obj, path: FieldPath, *, rendered: bool) -> Iterator[Finding]:
    """Until it is `rendered`, a part that holds an expression is passed over."""

    def is_known(value: Any) -> bool:
        return rendered or "${" not in canonical_json(value)

    allowed = _FIELDS.get(kind, ("metadata", "spec"))
    for key in sorted(merge.keys() - set(allowed)):
        yield error(
            (*path, key), "cannot be patched", did_you_mean(key, allowed, f"keep to {', '.join(allowed)}")
        )
    if not isinstance(merge.get("spec", {}), dict):
        yield error((*path, "spec"), "is not a map", "name each field that it sets")
        return
    for field in _FIXED.get(kind, ()):
        if (depth := _reach(merge, field)) is not None:
            yield error((*path, *field[:depth]), "cannot be patched", "it is the resource's own to set")
    for place in (("metadata",), ("spec", "template", "metadata")):
        if place[-1] in (holder := dig(merge, *place[:-1], default={})) and isinstance(holder, dict):
            yield from _check_metadata(holder["metadata"], (*path, *place), is_known)
    if kind == "AppProject":
        yield from _check_project(merge.get("spec", {}), (*path, "spec"), is_known)
    yield from _check_lists(kind, merge, path, is_known)


def check_expression(expression: Expression) -> Iterator[Finding]:
    place = _written_place(expression)
    if "${" in place:
        yield error(
            expression.path, "has an expression in a key", "name each field that it sets", "Forbidden"
        )
    elif _is_teams(expression) and not _TAKES_TEAMS_VALUES.fullmatch(place):
        problem = f"{expression} would let a team set a field that can give it rights"
        remedy = "write the value out, and choose between patches with when"
        yield error(expression.path, problem, remedy, "Forbidden")


def check_reserved(expression: Expression, rules: TenancyRules) -> Iterator[Finding]:
    """In a patch of a Namespace: what a team may not write there itself."""
    selecting = [each.key for allowed in rules.allow_ingress_from for each in allowed.selector.requirements]
    reserved = {
        "labels": [*rules.denied_labels, *rules.namespace_labels, *selecting],
        "annotations": rules.denied_annotations,
    }
    place = _place(expression)
    if len(place) == 3 and _is_teams(expression) and matches(str(place[2]), reserved.get(str(place[1]), [])):
        problem = f"{expression} would let a team choose what the Platform reserves"
        yield error(expression.path, problem, "write the value out, and choose it with when", "Forbidden")


def check_roles(roles: list[Obj], project: str, rules: TenancyRules, path: FieldPath) -> Iterator[Finding]:
    """Argo CD checks a project's roles only when they come through its own API."""
    for index, role in enumerate(roles):
        name, subject = role["name"], f"proj:{project}:{role['name']}"
        if name in rules.roles:
            yield error((*path, index, "name"), f"{name} is one of the Platform's roles", "choose another")
        for number, policy in enumerate(role.get("policies") or ()):
            fields = next((line.fields for line in read_policy(policy)), None)
            if fault := line_fault(fields):
                yield error((*path, index, "policies", number), *fault)
            elif not fields or fields[:2] != ["p", subject] or not fields[4].startswith(f"{project}/"):
                remedy = f"write it like p, {subject}, applications, sync, {project}/*, allow"
                yield error((*path, index, "policies", number), "reaches beyond its role or project", remedy)
        for number, group in enumerate(role.get("groups") or ()):
            denied = matches(group.strip('" '), ["role:*", "proj:*", *rules.denied_groups])
            if denied or not _GROUP.fullmatch(group):
                problem = "is among the Platform's deniedGroups, or is not the name of one group"
                yield error((*path, index, "groups", number), problem, "name the team's own group")


def _is_teams(expression: Expression) -> bool:
    """Whether it reads more than the resource's name and namespace."""
    paths = (path for path in paths_of(expression.source) if path[0] in ("metadata", "spec"))
    return any(path[:2] not in (["metadata", "name"], ["metadata", "namespace"]) for path in paths)


def may_yield_maps(expression: Expression) -> bool:
    return bool(_TAKES_MAPS.fullmatch(_written_place(expression)))


def _place(expression: Expression) -> FieldPath:
    """Below `spec.patches[n].merge`."""
    return expression.path[4:]


def _written_place(expression: Expression) -> str:
    return "".join("/#" if isinstance(step, int) else f"/{step}" for step in _place(expression))


def _reach(merge: Any, field: tuple[str, ...]) -> int | None:
    """The depth at which a patch sets, replaces or removes the field."""
    for depth, key in enumerate(field):
        if not isinstance(merge, dict):
            return depth
        if key not in merge:
            return None
        merge = merge[key]
    return len(field)


def _check_metadata(metadata: Any, path: FieldPath, is_known: Callable[[Any], bool]) -> Iterator[Finding]:
    if not isinstance(metadata, dict):
        yield error(path, "is not a map", "give labels or annotations in it")
        return
    for block, marks in metadata.items():
        if block not in ("labels", "annotations") or not isinstance(marks, dict):
            yield error((*path, block), "cannot be patched", "give only labels and annotations, key by key")
            continue
        for key, value in marks.items():
            if key in _MARKS or f".{key.partition('/')[0]}".endswith(f".{GROUP}"):
                yield error((*path, block, key), "is Argosy's or Argo CD's own", "choose another key")
            elif value is not None and is_known(value):
                yield from _check_item(_Marks, {block: {key: value}}, path)


def _check_project(spec: Obj, path: FieldPath, is_known: Callable[[Any], bool]) -> Iterator[Finding]:
    """Its CRD may be open, and would then store a misspelt field without a word."""
    for key, value in spec.items():
        if key not in _PROJECT_FIELDS:
            remedy = did_you_mean(key, _PROJECT_FIELDS, "remove it")
            yield error((*path, key), "is not a field of an AppProject", remedy)
        elif value is None:
            yield error((*path, key), "cannot be removed", "give it a value, or leave it out")
        elif key in GROWING and ("AppProject", "spec", key) not in _ITEMS and not isinstance(value, list):
            yield error((*path, key), "is not a list", "write it as one")
        elif key == "description" and is_known(value) and not (isinstance(value, str) and len(value) < 256):
            yield error((*path, key), "is not text of at most 255 characters", "change it")


def _check_lists(
    kind: str, merge: Obj, path: FieldPath, is_known: Callable[[Any], bool]
) -> Iterator[Finding]:
    for (of_kind, *field), model in _ITEMS.items():
        items = dig(merge, *field) if of_kind == kind else None
        if isinstance(items, list):
            for index, item in enumerate(items):
                yield from _check_item(model, item, (*path, *field, index)) if is_known(item) else ()
        elif items is not None and is_known(items):
            yield error((*path, *field), "is not a list", "write it as one")


def _check_item(model: type[Model], item: Any, path: FieldPath) -> Iterator[Finding]:
    if not isinstance(item, dict):
        yield error(path, "is not a map", "write it as one")
        return
    try:
        parsed = parse(model, item)
    except Blocked as wrong:
        yield from (error((*path, *each.path), each.problem, each.remedy) for each in wrong.findings)
        return
    if isinstance(parsed, _Window):
        for key, read in (("schedule", standard_cron), ("duration", go_duration)):
            try:
                read(item[key])
            except ValueError as wrong:
                yield error((*path, key), f"is not one that Argo CD reads: {wrong}", "change it")
