"""The rollout, as a state machine: a function of the stored state, the world and the clock."""

from collections.abc import Collection

import msgspec

from argosy.core.text import some
from argosy.fleet.components.revisions import content_of, revision_name, serial_of
from argosy.fleet.components.rollout import failures, membership
from argosy.fleet.components.rollout.state import Actions, RolloutState, State
from argosy.fleet.components.rollout.step import Step
from argosy.fleet.components.rollout.waves import advance_waves, move_members


def take_step(step: Step, unregistering: Collection[str], approved_removals: str) -> None:
    _take_revision(step)
    membership.update_members(step, unregistering)
    membership.remove_leavers(step, approved_removals)
    step.state.record.paused = False
    _take_actions(step)
    failures.detect_failures(step)
    advance_waves(step)
    move_members(step)
    step.state.forget_unused_revisions()


def _take_revision(step: Step) -> None:
    """A change starts at the first wave, wherever the last one had got to."""
    state, content = step.state, content_of(step.spec)
    last = state.rollout
    if state.contents.get(last.revision) == content:
        return
    if last.complete and not last.rolled_back and _mostly_works(state):
        state.record.previous = last.revision
    name = revision_name(serial_of(last.revision) + 1, content)
    state.contents[name] = content
    state.record.rollout = RolloutState(name, orders=Actions(name))
    for member in state.members.values():
        member.on_trial = False
    step.event("RolloutStarted", f"Rolling out revision {name}, version {state.revision(name).version}")


def _mostly_works(state: State) -> bool:
    """Without rules for failures, a revision is complete even if it failed everywhere."""
    return 2 * len(state.rollout.failures) <= len(state.members)


def _take_actions(step: Step) -> None:
    rollout = step.rollout
    known, given = rollout.orders, step.actions.for_revision(rollout.revision)
    step.actions = given
    for reason, text, now, before in (
        ("WaveApproved", "Approved: wave", given.approve, known.approve),
        ("SoakSkipped", "No soak: wave", given.skip_soak, known.skip_soak),
        ("ClusterSkipped", "Skipped: cluster", given.skip, known.skip),
        ("SkipUndone", "No longer skipped: cluster", known.skip, given.skip),
    ):
        if new := sorted(set(now) - set(before)):
            step.event(reason, f"{text} {some(new)}, for revision {rollout.revision}")
    if given.retries > known.retries:
        _retry(step)
    if given.rollback:
        failures.roll_back(step, ordered=True)
    # A retry stays done if its annotation is lost, and is not repeated if that comes back.
    step.rollout.orders = msgspec.structs.replace(given, retries=max(given.retries, known.retries))


def _retry(step: Step) -> None:
    state, rollout = step.state, step.rollout
    step.event("RolloutRetried", f"Trying revision {rollout.revision} again")
    for member in state.members.values():
        member.on_trial = member.on_trial and not rollout.rolled_back
        if member.step == "Failed" and member.cluster not in step.actions.skip:
            member.step = "Retry"
    if rollout.rolled_back:
        state.record.rollout = RolloutState(rollout.revision)
    else:
        rollout.failures, rollout.halted = {}, False
