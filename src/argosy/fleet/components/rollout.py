"""The rollout, as a state machine: a function of the stored state, the world and the clock."""

from collections.abc import Collection

import msgspec

from argosy.core.text import some
from argosy.fleet.components import membership, verdicts
from argosy.fleet.components.moves import move_members
from argosy.fleet.components.orders import Orders
from argosy.fleet.components.revisions import content_of, revision_name, serial_of
from argosy.fleet.components.state import Course, State
from argosy.fleet.components.step import Step
from argosy.fleet.components.waves import advance_waves


def take_step(step: Step, unregistering: Collection[str], approved_removals: str) -> None:
    _take_revision(step)
    membership.update_members(step, unregistering)
    membership.remove_leavers(step, approved_removals)
    step.state.header.paused = False
    _take_orders(step)
    verdicts.judge(step)
    advance_waves(step)
    move_members(step)
    step.state.forget_unused_revisions()


def _take_revision(step: Step) -> None:
    """A change starts at the first wave, wherever the last one had got to."""
    state, content = step.state, content_of(step.spec)
    last = state.course
    if state.contents.get(last.revision) == content:
        return
    if last.complete and not last.rolled_back and _mostly_works(state):
        state.header.previous = last.revision
    name = revision_name(serial_of(last.revision) + 1, content)
    state.contents[name] = content
    state.header.course = Course(name, orders=Orders(name))
    for member in state.members.values():
        member.on_trial = False
    step.record("RolloutStarted", f"Rolling out revision {name}, version {state.revision(name).version}")


def _mostly_works(state: State) -> bool:
    """Without rules for failures, a revision is complete even if it failed everywhere."""
    return 2 * len(state.course.failures) <= len(state.members)


def _take_orders(step: Step) -> None:
    course = step.course
    known, given = course.orders, step.orders.for_revision(course.revision)
    step.orders = given
    for reason, text, now, before in (
        ("WaveApproved", "Approved: wave", given.approve, known.approve),
        ("SoakSkipped", "No soak: wave", given.skip_soak, known.skip_soak),
        ("ClusterSkipped", "Skipped: cluster", given.skip, known.skip),
        ("SkipUndone", "No longer skipped: cluster", known.skip, given.skip),
    ):
        if new := sorted(set(now) - set(before)):
            step.record(reason, f"{text} {some(new)}, for revision {course.revision}")
    if given.retries > known.retries:
        _retry(step)
    if given.rollback:
        verdicts.roll_back(step, ordered=True)
    # A retry stays done if its annotation is lost, and is not repeated if that comes back.
    step.course.orders = msgspec.structs.replace(given, retries=max(given.retries, known.retries))


def _retry(step: Step) -> None:
    state, course = step.state, step.course
    step.record("RolloutRetried", f"Trying revision {course.revision} again")
    for member in state.members.values():
        member.on_trial = member.on_trial and not course.rolled_back
        if member.step == "Failed" and member.cluster not in step.orders.skip:
            member.step = "Retry"
    if course.rolled_back:
        state.header.course = Course(course.revision)
    else:
        course.failures, course.halted = {}, False
