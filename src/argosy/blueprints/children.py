"""What a Blueprint has made, and whether it is ready."""

from collections.abc import Iterable, Iterator, Mapping

from argosy.blueprints import health
from argosy.blueprints.expansion import Made
from argosy.blueprints.model import BLUEPRINT_LABEL
from argosy.blueprints.templates import ExpansionError, Scope, holds
from argosy.core.apikinds import SECRET
from argosy.core.cel import Budget
from argosy.core.findings import Finding, failure, waiting
from argosy.core.marks import DIGEST, GROUP
from argosy.core.objects import ApiKind, Obj, Ref, annotations_of, is_deleting, labels_of, ref_of
from argosy.core.plan import Progress
from argosy.core.stamping import stamped_child
from argosy.core.text import some
from argosy.core.world import World


def live_children(owner: Ref, world: World) -> dict[Ref, Obj]:
    return {ref_of(obj): obj for obj in world.children(owner) if maker_of(obj)}


def maker_of(obj: Obj | None) -> str | None:
    return labels_of(obj).get(BLUEPRINT_LABEL)


def made_by(blueprint: str, live: Mapping[Ref, Obj]) -> list[Ref]:
    return [ref for ref, obj in live.items() if maker_of(obj) == blueprint]


def unserved(blueprint: str, made: Iterable[Made], world: World) -> dict[ApiKind, Finding]:
    kinds = dict.fromkeys(each.step.api_kind for each in made)
    remedy = "install its CRD or its Blueprint"
    return {
        kind: waiting("", f"Blueprint {blueprint} makes {' '.join(kind)}, which is not served", remedy)
        for kind in kinds
        if not world.serves(kind)
    }


def stalled(made: Iterable[Made], live: Mapping[Ref, Obj]) -> Iterator[Finding]:
    for each in made:
        obj = live.get(each.child.ref)
        if obj and not each.step.ready_when and (why := health.why_stalled(obj)) and _is_current(each, obj):
            yield failure("", f"{each.child.ref} is stalled: {why}", "", "ChildStalled")


def progress(made: Iterable[Made], live: Mapping[Ref, Obj], ours: Iterable[ApiKind] = ()) -> Progress | None:
    """`ours` are kinds outside Argosy's group that are known to report Ready."""
    reporting = set(ours)
    pending = [
        f"{each.child.ref} {why}"
        for each in made
        if (why := _why_not_ready(each, live.get(each.child.ref), each.step.api_kind in reporting))
    ]
    return Progress("ChildrenNotReady", some(pending, 3)) if pending else None


def _is_current(made: Made, obj: Obj) -> bool:
    """Whether its status speaks of the object as it is planned now."""
    applied = annotations_of(obj).get(DIGEST) == annotations_of(stamped_child(made.child, made.owner))[DIGEST]
    return applied and health.is_observed(obj)


def _why_not_ready(made: Made, obj: Obj | None, reports: bool) -> str | None:
    if obj is None or is_deleting(obj):
        return "is being made"
    if not _is_current(made, obj):
        return "is being updated"
    if made.step.ready_when is None:
        return health.why_not_ready(obj, reports=reports or made.step.api_kind.group == GROUP)
    variables = {**made.scope.variables, "self": obj}
    try:
        if holds(made.step.ready_when, Scope(variables, Budget(made.scope.variables))):
            return None
    except ExpansionError as failed:
        # Usually a status that is not written yet. What failed on a Secret could quote it.
        if made.step.api_kind != SECRET:
            return f"is not ready: {failed}"
    return f"does not meet {made.step.ready_when} yet"
