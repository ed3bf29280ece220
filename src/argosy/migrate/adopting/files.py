"""The resources of an adoption, as files for git."""

from collections import defaultdict
from typing import Any

from argosy.argocd.tracking import INSTALLATION_ID_ANNOTATION, TRACKING_ID_ANNOTATION
from argosy.core.marks import ADOPT, PAUSED
from argosy.core.objects import Obj, annotations_of, dig, labels_of, ref_of
from argosy.core.openapi import schema_of
from argosy.fleet.components.actions.annotations import APPROVED_REMOVALS, HOLDS, ORDERS
from argosy.kinds import CATALOG
from argosy.migrate.adopting.steps import Proposal, Session
from argosy.migrate.importing.drafts import HOLDS_SECRET, Note
from argosy.migrate.importing.secrets import holds_secret

_PASSING = (
    ADOPT,
    PAUSED,
    ORDERS,
    HOLDS,
    APPROVED_REMOVALS,
    TRACKING_ID_ANNOTATION,
    INSTALLATION_ID_ANNOTATION,
    "kubectl.kubernetes.io/last-applied-configuration",
)


async def files_of(session: Session, proposal: Proposal) -> tuple[dict[str, list[Obj]], list[Note]]:
    """By the stem of the file's name. What was adopted earlier is as the cluster has it now."""
    new = set(map(ref_of, proposal.resources))
    earlier = await session.existing(ref for ref in dict.fromkeys(proposal.earlier) if ref not in new)
    resources = sorted((*proposal.resources, *earlier), key=_place_in_file)
    used = {obj["kind"] for obj in resources}
    schemas = {kind.api_kind: schema_of(kind.model) for kind in CATALOG.kinds if kind.api_kind.kind in used}
    files, notes = defaultdict(list), []
    for obj in (_clean(each, schemas[ref_of(each).api_kind]) for each in resources):
        if holds_secret(obj):
            notes.append(Note(f"the file of {ref_of(obj)}", HOLDS_SECRET))
        else:
            files[_stem(obj)].append(obj)
    return dict(files), notes


def _clean(obj: Obj, schema: Obj) -> Obj:
    ref = ref_of(obj)
    annotations = {key: value for key, value in annotations_of(obj).items() if key not in _PASSING}
    spec = _without_defaults(obj.get("spec") or {}, schema["properties"]["spec"])
    return ref.api_kind.new(
        ref.name, ref.namespace, labels=labels_of(obj), annotations=annotations, spec=spec
    )


def _without_defaults(value: Any, schema: Obj) -> Any:
    """The API server has filled them in, and will again."""
    if isinstance(value, list):
        return [_without_defaults(item, schema.get("items", {})) for item in value]
    if not isinstance(value, dict):
        return value
    kept, others = {}, schema.get("additionalProperties")
    for key, inner in value.items():
        field = dig(schema, "properties", key) or (others if isinstance(others, dict) else {})
        trimmed = _without_defaults(inner, field)
        if "default" not in field or trimmed != _without_defaults(field["default"], field):
            kept[key] = trimmed
    return kept


def _place_in_file(obj: Obj) -> tuple[bool, str]:
    return obj["kind"] != "XNamespace", ref_of(obj).name


def _stem(obj: Obj) -> str:
    """A team's file is named after its namespace."""
    name = ref_of(obj).name
    if obj["kind"] in ("XNamespace", "XArgoApp"):
        return str(dig(obj, "spec", "destination", "namespace", default=name))
    return f"{obj['kind'].lower()}-{name}"[:240]
