"""Which clusters are done and which have failed, and whether the rollout may go on."""

from argosy.core.status import bounded
from argosy.core.text import some
from argosy.fleet.components.state import Member, after
from argosy.fleet.components.step import Step

GRACE = 5
"""Seconds for which a problem must last. Health lags a little behind a sync."""

_CAUSES_KEPT = 10
_OF_THE_CHANGE = ("Degraded", "SyncFailed")


def judge(step: Step) -> None:
    course = step.course
    for member in step.state.deployed():
        if not (member.held or member.leaving_since):
            _judge(step, member)
    if not course.halted:
        # Once it has halted, neither recovery nor removal of a cluster lets it go on unasked.
        members = step.state.members
        failed = {name for name, member in members.items() if member.step == "Failed"}
        course.failures = {name: cause for name, cause in course.failures.items() if name in failed}
    if course.running:
        _halt_or_go_on(step)


def _judge(step: Step, member: Member) -> None:
    watched = member.on_trial and step.course.running
    if member.step == "Done" and not watched:
        member.troubled_since = ""
    elif step.evidence(member).done():
        member.step, member.troubled_since = "Done", ""
    elif member.step in ("Updating", "Done"):
        step.nudge(member)
        if cause := _failure(step, member):
            member.step, member.troubled_since = "Failed", ""
            step.record("ClusterFailed", f"{member.cluster}: {cause}", warning=True)
            if watched:
                kept = len(step.course.failures) < _CAUSES_KEPT
                step.course.failures[member.cluster] = bounded(cause, 1000) if kept else ""


def _failure(step: Step, member: Member) -> str | None:
    evidence = step.evidence(member)
    problem, was_done = evidence.problem, member.step == "Done"
    member.troubled_since = (member.troubled_since or step.time) if problem or was_done else ""
    # A cluster that has proved the change is not failed at once by an outage of git or of the network.
    decisive = problem and (not was_done or problem.reason in _OF_THE_CHANGE)
    if decisive and step.has_come(after(member.troubled_since, GRACE)):
        return evidence.shortfall
    start = member.troubled_since if was_done else member.since
    if step.has_come(after(start, step.timeout)):
        return f"not done within {step.rules.timeout}: {evidence.shortfall}"
    return None


def _halt_or_go_on(step: Step) -> None:
    course = step.course
    counted = sorted(course.failures.keys() - set(step.orders.skip))
    halted = step.spec.rollout is not None and len(counted) > step.rules.max_failures
    if halted and not course.halted:
        step.record("RolloutHalted", f"Revision {course.revision} failed on {some(counted)}", warning=True)
    course.halted = halted
    if halted and step.rules.on_failure == "Rollback":
        roll_back(step, ordered=False)


def roll_back(step: Step, *, ordered: bool) -> None:
    header, course = step.state.header, step.course
    if not header.previous or (course.ordered_back if ordered else course.rolled_back):
        return
    course.rolled_back, course.ordered_back = True, ordered
    header.settled = {
        wave: name for wave, name in header.settled.items() if not ordered and name != course.revision
    }
    why = "as ordered" if ordered else "after the failure"
    step.record("RollingBack", f"Returning from {course.revision} to {header.previous}, {why}", warning=True)
