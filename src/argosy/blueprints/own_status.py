"""The status fields that a defined kind declares."""

from dataclasses import replace

from argosy.blueprints.children import Observer
from argosy.blueprints.expansion import Expansion, on_instance
from argosy.blueprints.limits import MAX_STATUS_FIELD_BYTES
from argosy.blueprints.revisions import Revision, StatusField
from argosy.blueprints.siblings import Sibling, SiblingScope, State, visible
from argosy.blueprints.templates import ExpansionError, Scope, render
from argosy.core.cel import ABSENT
from argosy.core.findings import Finding, Severity
from argosy.core.objects import Obj, canonical_json


def own_status(
    name: str, revision: Revision, scope: Scope, expansion: Expansion, seen: Observer
) -> tuple[Obj, list[Finding]]:
    """It tells what the objects say now, ready or not. A field whose value is not there is left out."""
    siblings = _as_they_are(revision, expansion, seen)
    status, findings = {}, []
    for field in revision.status:
        try:
            if (value := _value(field, scope, {each: siblings[each] for each in field.reads})) is not ABSENT:
                status[field.name] = value
        except ExpansionError as failed:
            if failed.finding.reason != "LeftOut":
                findings.append(replace(on_instance(name, failed.finding), severity=Severity.WARNING))
    return status, findings


def _value(field: StatusField, root: Scope, siblings: dict[str, Sibling]) -> object:
    scope = SiblingScope.of(root, siblings, frozenset())
    value = render(field.template, scope)
    if scope.gaps or value is ABSENT:
        return ABSENT
    if len(canonical_json(value).encode()) > MAX_STATUS_FIELD_BYTES:
        problem = f"yields more than {MAX_STATUS_FIELD_BYTES // 1024} KiB"
        raise ExpansionError(field.path, problem, "put that into a ConfigMap", "LimitExceeded")
    return value


def _as_they_are(revision: Revision, expansion: Expansion, seen: Observer) -> dict[str, Sibling]:
    read = {name for field in revision.status for name in field.reads}
    siblings = {}
    for step in revision.steps:
        if step.id in read:
            refs = [each.child.ref for each in (*expansion.made, *expansion.pending) if each.step is step]
            values = [visible(seen.live[ref]) for ref in refs if ref in seen.live]
            siblings[step.id] = (
                Sibling(State.READY, values if step.loops else next(iter(values), ABSENT))
                if len(values) == len(refs)
                else Sibling(State.UNMADE, {}, is_decided=False)
            )
    return siblings
