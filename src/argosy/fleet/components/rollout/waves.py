"""When a wave opens and passes, and which revision each of its clusters gets now."""

from collections import Counter
from typing import NamedTuple

from argosy.core.text import some
from argosy.fleet.components.hotfixes.overlay import Overlay, after_a_revision, carried_over
from argosy.fleet.components.model import Wave
from argosy.fleet.components.revisions import Placement, RenderError
from argosy.fleet.components.rollout import gates
from argosy.fleet.components.rollout.gates import hotfix
from argosy.fleet.components.rollout.state import ClusterState, after
from argosy.fleet.components.rollout.step import Fail, Step, Wait
from argosy.fleet.components.selection import parallel_limit, waves_of


class Assignment(NamedTuple):
    """What a revision gives a cluster, and that with its hotfixes."""

    plain: Placement
    overlay: Overlay


def advance_waves(step: Step) -> None:
    rollout = step.rollout
    rollout.awaits_approval = False
    if rollout.halted or not rollout.running:
        rollout.soaking_since = ""
        return
    staying = [member for member in step.state.members.values() if not member.leaving_since]
    earlier: list[ClusterState] = []
    for wave in waves_of(step.spec):
        own = [m for m in staying if m.wave == wave.name and m.cluster not in step.actions.skip]
        if wave.name not in rollout.passed:
            if _is_barred(step, wave) or not _opens(step, wave, own, earlier):
                return
            # Asked again, as a cluster may have stalled in this very step.
            if not _passes(step, wave, own, earlier) or _is_barred(step, wave):
                return
            rollout.passed.append(wave.name)
            rollout.open_wave = rollout.soaking_since = ""
            step.state.record.settled[wave.name] = rollout.revision
        earlier += own
    rollout.complete = True
    step.state.record.settled = {}
    failed = f", but failed on {some(sorted(rollout.failures))}" if rollout.failures else ""
    message = f"Revision {rollout.revision} has passed all waves{failed}"
    step.event("RolloutComplete", message, warning=bool(failed))


def _is_barred(step: Step, wave: Wave) -> bool:
    step.wave_gate = step.ask(gates.AT_WAVE, wave)
    if step.wave_gate:
        step.rollout.soaking_since = ""
    return bool(step.wave_gate)


def _opens(step: Step, wave: Wave, own: list[ClusterState], earlier: list[ClusterState]) -> bool:
    rollout = step.rollout
    if rollout.open_wave == wave.name:
        return True
    rollout.open_wave = rollout.soaking_since = ""
    if not all(_is_settled(step, member) for member in earlier):
        return False
    if affected := sum(member.on_trial or _is_affected(step, member) for member in own):
        step.wave_gate = step.ask(gates.BEFORE_WAVE, wave)
        if step.wave_gate:
            return False
        step.event("WaveStarted", f"Wave {wave.name} gets {rollout.revision} on {affected} of its clusters")
        rollout.open_wave = wave.name
    return True


def _passes(step: Step, wave: Wave, own: list[ClusterState], earlier: list[ClusterState]) -> bool:
    members = step.state.members.values()
    # A list of clusters that is wrongly short or empty must not let a change through untried.
    listed = bool(members) and not step.state.leaving()
    changed = [member for member in own if member.on_trial and not step.passes_over(member)]
    if not (listed and all(_is_settled(step, member) for member in (*own, *earlier))):
        step.rollout.soaking_since = ""
        return False
    later = any(member.wave not in (wave.name, *step.rollout.passed) for member in members)
    if not changed:
        step.rollout.soaking_since = ""
        untried = any(member.on_trial or _is_affected(step, member) for member in own)
        return not (untried and later)
    if later and (awaited := _left_to_prove(step, own, changed)):
        step.rollout.soaking_since = ""
        way_out = f"`argosy fleet skip {step.state.component} CLUSTER` goes on unproved"
        step.wave_gate = Wait(
            f"Wave {wave.name} has only failed so far, and waits for {some(awaited)}; {way_out}"
        )
    elif proving := hotfix.proving(step, changed):
        step.wave_gate = step.ask(gates.AFTER_WAVE, wave, proving)
    else:
        step.wave_gate = hotfix.none_proves(step, wave, changed, last=not later)
    return not step.wave_gate


def _left_to_prove(step: Step, own: list[ClusterState], changed: list[ClusterState]) -> list[str]:
    """The clusters that are passed over, if the change has failed on all others."""
    if any(member.step != "Failed" for member in changed):
        return []
    tried = {member.cluster for member in changed}
    return [m.cluster for m in own if m.cluster not in tried and (m.on_trial or _is_affected(step, m))]


def _is_settled(step: Step, member: ClusterState) -> bool:
    if step.passes_over(member):
        return True
    if member.on_trial and (member.step == "Updating" or member.troubled_since):
        return False
    return not _is_affected(step, member) or _stalls(step, member)


def _stalls(step: Step, member: ClusterState) -> bool:
    """A cluster that cannot get the revision until someone acts is marked, and holds up no other."""
    placement = _placement(step, member, step.rollout.revision)
    answer = placement if isinstance(placement, Fail) else step.ask(gates.BEFORE_CLUSTER, member)
    if isinstance(answer, Fail):
        member.stalled = answer.reason
    return isinstance(answer, Fail)


def move_members(step: Step) -> None:
    members = [member for member in step.state.members.values() if not member.leaving_since]
    sizes = Counter(member.wave for member in members)
    free = {wave.name: parallel_limit(wave, sizes[wave.name]) for wave in waves_of(step.spec)}
    for member in members:
        free[member.wave] -= _takes_a_place(step, member)
    reached = _reached_waves(step)
    # What has failed has most to gain from a fix or a rollback.
    for member in sorted(members, key=lambda member: (member.step != "Failed", member.cluster)):
        member.stalled = member.waits_for = ""
        revision = _due_revision(step, member, member.wave in reached)
        # A deferred cluster must not find a bad revision waiting for it when it is back.
        if revision and not member.held and (not member.deferred or step.state.must_return(member)):
            before = _takes_a_place(step, member)
            _move(step, member, revision, may_start=before or free[member.wave] > 0)
            free[member.wave] -= _takes_a_place(step, member) - before


def _reached_waves(step: Step) -> list[str]:
    """Those whose clusters may have the revision. A wave that is put in front of others closes them."""
    rollout, reached = step.rollout, []
    for wave in waves_of(step.spec):
        if rollout.complete or wave.name in (*rollout.passed, rollout.open_wave):
            reached.append(wave.name)
        if not (rollout.complete or wave.name in rollout.passed):
            break
    return reached


def _is_affected(step: Step, member: ClusterState) -> bool:
    """Whether the revision has yet to be given to this cluster, or to be proved on it."""
    placement = _placement(step, member, step.rollout.revision)
    return isinstance(placement, Fail) or _changes(step, member, step.rollout.revision, placement)


def _takes_a_place(step: Step, member: ClusterState) -> bool:
    if member.cluster in step.unchecked and member.step == "Done" and step.rollout.running:
        return True
    if member.step != "Updating" or member.cluster in step.actions.skip or step.sync_block(member):
        return False
    # The change may be what cut it off, and must not do that to more clusters than maxParallel.
    return not member.deferred or step.health(member).sync_began


def _due_revision(step: Step, member: ClusterState, reached: bool) -> str:
    record, rollout = step.state.record, step.rollout
    if step.state.must_return(member):
        return record.previous
    if reached and not (rollout.rolled_back or rollout.halted or member.cluster in step.actions.skip):
        return rollout.revision
    settled = record.settled.get(member.wave, rollout.revision)
    return member.revision or (record.previous if settled == rollout.revision else settled)


def _placement(step: Step, member: ClusterState, revision: str) -> Assignment | Fail:
    try:
        placement = step.state.revision(revision).place(step.selected[member.cluster].cluster)
        if step.follower:
            step.follower.require_resolved(placement)
        return Assignment(placement, carried_over(step, member, revision, placement))
    except RenderError as error:
        return Fail(str(error))


def _move(step: Step, member: ClusterState, revision: str, *, may_start: bool) -> None:
    if isinstance(placement := _placement(step, member, revision), Fail):
        member.stalled = placement.reason
        return
    if changes := _changes(step, member, revision, placement):
        if isinstance(answer := step.ask(gates.BEFORE_CLUSTER, member), Fail):
            member.stalled = answer.reason
        elif answer:
            member.waits_for = answer.reason
        if answer or not may_start:
            return
        member.server, member.facts = step.selected[member.cluster].cluster.server, placement.plain.facts
        member.step, member.since, member.troubled_since = "Updating", step.time, ""
        if not (member.revision == revision == step.rollout.revision and member.wave in step.rollout.passed):
            member.failed_check = ""
        member.on_trial = step.rollout.running and revision == step.rollout.revision
        step.has_come(after(step.time, step.timeout_of(member)))
    member.revision, member.overrides = revision, placement.plain.layers
    placement.overlay.lay_on(member)
    if changes:
        after_a_revision(member)


def _changes(step: Step, member: ClusterState, revision: str, placement: Assignment) -> bool:
    if not member.revision or member.step == "Retry":
        return True
    has, server = (member.facts, member.server), step.selected[member.cluster].cluster.server
    if has != (placement.plain.facts, server) or placement.overlay.differs(step.state, member):
        return True
    arrives = step.rollout.running and member.revision != revision == step.rollout.revision
    return arrives and not _is_proved(step, member, placement.plain)


def _is_proved(step: Step, member: ClusterState, placement: Placement) -> bool:
    """What a cluster kept from a rollout that was cut short has not passed its wave."""
    previous, cluster = step.state.record.previous, step.selected[member.cluster].cluster
    try:
        return bool(previous) and step.state.revision(previous).place(cluster).variant == placement.variant
    except RenderError:
        return False
