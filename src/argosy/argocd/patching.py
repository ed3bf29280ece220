"""How a patch is merged into one of Argosy's objects, and how a Blueprint's patches are kept there."""

from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from argosy.argocd.pod_security import RESTRICTED_CONTAINER, containers_of, entries
from argosy.core.apikinds import APP_PROJECT
from argosy.core.merging import deep_merge, strategic_merge
from argosy.core.objects import Obj, annotations_of, api_kind_of, canonical_json, dig, with_metadata

PATCHES = "argosy.dev/patches"
"""On a patched object: the patches as they were rendered, to apply again while none can be."""
REPLACED = "argosy.dev/replaced"
"""On a patched AppProject: the fields of its spec that they replaced."""
UNPATCHED_DIGEST = "argosy.dev/unpatched-digest"
"""On a patched workload: the digest that it would bear without them."""

# A patch that replaced one of these would undo the team's roles, the Platform's rules or another patch.
GROWING = (
    "clusterResourceBlacklist",
    "destinationServiceAccounts",
    "destinations",
    "namespaceResourceBlacklist",
    "roles",
    "signatureKeys",
    "sourceNamespaces",
    "sourceRepos",
    "syncWindows",
)

_POD = ("spec", "template", "spec")


class Applied(NamedTuple):
    blueprint: str
    merge: dict[str, Any]


def merged(obj: Obj, patch: Obj) -> Obj:
    result: Obj = strategic_merge(obj, patch)
    known = {str(container.get("name")) for container in containers_of(dig(obj, *_POD))}
    for container in containers_of(dig(result, *_POD)):
        if str(container.get("name")) not in known:
            container["securityContext"] = deep_merge(
                RESTRICTED_CONTAINER, container.get("securityContext", {})
            )
    return result


def patched(obj: Obj, patches: list[Applied]) -> Obj:
    result, marks = obj, {PATCHES: canonical_json(patches)}
    for each in patches:
        result = merged(result, each.merge)
    if api_kind_of(obj) == APP_PROJECT:
        result = result | {"spec": result["spec"] | _grown(obj["spec"], patches)}
        keys = {key for each in patches for key in each.merge.get("spec", {})}.difference(GROWING)
        if replaced := {key: obj["spec"][key] for key in keys if key in obj["spec"]}:
            marks[REPLACED] = canonical_json(replaced)
    return with_metadata(result, annotations=annotations_of(result) | marks)


def recorded(live: Obj | None) -> list[Applied]:
    with suppress(msgspec.DecodeError, RecursionError):
        return msgspec.json.decode(annotations_of(live).get(PATCHES, "[]"), type=list[Applied])
    return []


def unpatched(project: Obj) -> Obj:
    """A live AppProject as its app's planner made it, in the fields that the planner writes."""
    patches = recorded(project)
    if not patches:
        return project
    spec = project["spec"] | msgspec.json.decode(annotations_of(project).get(REPLACED, "{}"))
    for key in spec.keys() & GROWING:
        added = _added(key, patches)
        spec[key] = [entry for entry in spec[key] if _identity(key, entry) not in added]
    return project | {"spec": spec}


def _grown(spec: Obj, patches: list[Applied]) -> Obj:
    grown = {}
    for key in GROWING:
        if any(key in each.merge.get("spec", {}) for each in patches):
            own = {_identity(key, entry): entry for entry in spec.get(key, ())}
            # Argosy writes a window only to suspend a team, which then has no role at all.
            added = {} if key == "roles" and entries(spec.get("syncWindows")) else _added(key, patches)
            grown[key] = list((own | added | own).values())
    return grown


def _added(key: str, patches: list[Applied]) -> dict[str, Any]:
    listed = (entry for each in patches for entry in dig(each.merge, "spec", key, default=()))
    return {_identity(key, entry): entry for entry in listed}


def _identity(key: str, entry: Any) -> str:
    """Argo CD drops what is false or empty when it writes a project."""
    if key == "roles":
        return str(dig(entry, "name"))
    return canonical_json({k: v for k, v in entry.items() if v} if isinstance(entry, dict) else entry)
