"""Giving each cluster the revision that it should have now, a few clusters at a time."""

from collections import Counter

from argosy.fleet.components.revisions import Placement, Unfit
from argosy.fleet.components.selection import parallel_limit, waves_of
from argosy.fleet.components.state import Member, after
from argosy.fleet.components.step import Step


def move_members(step: Step) -> None:
    members = [member for member in step.state.members.values() if not member.leaving_since]
    sizes = Counter(member.wave for member in members)
    free = {wave.name: parallel_limit(wave, sizes[wave.name]) for wave in waves_of(step.spec)}
    for member in members:
        free[member.wave] -= _takes_a_place(step, member)
    reached = reached_waves(step)
    # What has failed has most to gain from a fix or a rollback.
    for member in sorted(members, key=lambda member: (member.step != "Failed", member.cluster)):
        member.stalled = member.waits_for = ""
        revision = _due_revision(step, member, member.wave in reached)
        if revision and not member.held:
            before = _takes_a_place(step, member)
            _move(step, member, revision, may_start=before or free[member.wave] > 0)
            free[member.wave] -= _takes_a_place(step, member) - before


def reached_waves(step: Step) -> list[str]:
    """Those whose clusters may have the revision. A wave that is put in front of others closes them."""
    course, reached = step.course, []
    for wave in waves_of(step.spec):
        if course.complete or wave.name in (*course.passed, course.open_wave):
            reached.append(wave.name)
        if not (course.complete or wave.name in course.passed):
            break
    return reached


def is_affected(step: Step, member: Member) -> bool:
    """Whether the revision has yet to be given to this cluster, or to be proved on it."""
    try:
        placement = _placement(step, member, step.course.revision)
    except Unfit:
        return True
    return _changes(step, member, step.course.revision, placement)


def is_passed_over(step: Step, member: Member) -> bool:
    """Whether the cluster cannot get the revision until someone acts. That stalls no other."""
    try:
        _placement(step, member, step.course.revision)
    except Unfit:
        return True
    unmet = step.unmet(step.selected[member.cluster])
    return unmet is not None and not unmet.selects_cluster


def _takes_a_place(step: Step, member: Member) -> bool:
    return member.step == "Updating" and member.cluster not in step.orders.skip


def _due_revision(step: Step, member: Member, reached: bool) -> str:
    header, course = step.state.header, step.course
    if step.state.must_return(member):
        return header.previous
    if reached and not (course.rolled_back or course.halted or member.cluster in step.orders.skip):
        return course.revision
    settled = header.settled.get(member.wave, course.revision)
    return member.revision or (header.previous if settled == course.revision else settled)


def _placement(step: Step, member: Member, revision: str) -> Placement:
    return step.state.revision(revision).place(step.selected[member.cluster].cluster)


def _move(step: Step, member: Member, revision: str, *, may_start: bool) -> None:
    try:
        placement = _placement(step, member, revision)
    except Unfit as unfit:
        member.stalled = str(unfit)
        return
    if _changes(step, member, revision, placement):
        if _lacks_dependency(step, member) or not may_start:
            return
        member.server, member.facts = step.selected[member.cluster].cluster.server, placement.facts
        member.step, member.since, member.troubled_since = "Updating", step.time, ""
        member.on_trial = step.course.running and revision == step.course.revision
        step.has_come(after(step.time, step.timeout))
    member.revision, member.overrides = revision, placement.layers


def _changes(step: Step, member: Member, revision: str, placement: Placement) -> bool:
    if not member.revision or member.step == "Retry":
        return True
    has = (step.state.variant(member).id, member.facts, member.server)
    if has != (placement.variant.id, placement.facts, step.selected[member.cluster].cluster.server):
        return True
    arrives = step.course.running and member.revision != revision == step.course.revision
    return arrives and not _is_proved(step, member, placement)


def _is_proved(step: Step, member: Member, placement: Placement) -> bool:
    """What a cluster kept from a rollout that was cut short has not passed its wave."""
    previous = step.state.header.previous
    try:
        return bool(previous) and _placement(step, member, previous).variant.id == placement.variant.id
    except Unfit:
        return False


def _lacks_dependency(step: Step, member: Member) -> bool:
    # The way back must be open even if the change has broken what it depends on.
    returning = step.course.rolled_back and member.revision
    unmet = None if returning else step.unmet(step.selected[member.cluster])
    if unmet and unmet.selects_cluster:
        member.waits_for = unmet.component
    elif unmet:
        member.stalled = f"it depends on {unmet.component}, which does not select this cluster"
    return unmet is not None
