"""Which clusters are done and which have failed, and whether the rollout may go on."""

from argosy.core.status import bounded
from argosy.core.text import some
from argosy.fleet.components.rollout.state import ClusterState, after
from argosy.fleet.components.rollout.step import Step

GRACE = 5
"""Seconds for which a problem must last. Health lags a little behind a sync."""

_CAUSES_KEPT = 10
_OF_THE_CHANGE = ("Degraded", "SyncFailed")


def detect_failures(step: Step) -> None:
    rollout = step.rollout
    for member in step.state.deployed():
        if not (member.held or member.leaving_since):
            _update_step(step, member)
    if not rollout.halted:
        # Once it has halted, neither recovery nor removal of a cluster lets it go on unasked.
        members = step.state.members
        failed = {name for name, member in members.items() if member.step == "Failed"}
        rollout.failures = {name: cause for name, cause in rollout.failures.items() if name in failed}
    if rollout.running:
        _halt_or_go_on(step)


def _update_step(step: Step, member: ClusterState) -> None:
    watched = member.on_trial and step.rollout.running
    if member.step == "Done" and not watched:
        member.troubled_since = ""
    elif step.health(member).done():
        member.step, member.troubled_since = "Done", ""
    elif member.step in ("Updating", "Done"):
        step.refresh(member)
        if cause := _failure(step, member):
            member.step, member.troubled_since = "Failed", ""
            step.event("ClusterFailed", f"{member.cluster}: {cause}", warning=True)
            if watched:
                kept = len(step.rollout.failures) < _CAUSES_KEPT
                step.rollout.failures[member.cluster] = bounded(cause, 1000) if kept else ""


def _failure(step: Step, member: ClusterState) -> str | None:
    health = step.health(member)
    problem, was_done = health.problem, member.step == "Done"
    member.troubled_since = (member.troubled_since or step.time) if problem or was_done else ""
    # A cluster that has proved the change is not failed at once by an outage of git or of the network.
    decisive = problem and (not was_done or problem.reason in _OF_THE_CHANGE)
    if decisive and step.has_come(after(member.troubled_since, GRACE)):
        return health.cause
    start = member.troubled_since if was_done else member.since
    if step.has_come(after(start, step.timeout)):
        return f"not done within {step.rules.timeout}: {health.cause}"
    return None


def _halt_or_go_on(step: Step) -> None:
    rollout = step.rollout
    counted = sorted(rollout.failures.keys() - set(step.actions.skip))
    halted = step.spec.rollout is not None and len(counted) > step.rules.max_failures
    if halted and not rollout.halted:
        step.event("RolloutHalted", f"Revision {rollout.revision} failed on {some(counted)}", warning=True)
    rollout.halted = halted
    if halted and step.rules.on_failure == "Rollback":
        roll_back(step, ordered=False)


def roll_back(step: Step, *, ordered: bool) -> None:
    record, rollout = step.state.record, step.rollout
    if not record.previous or (rollout.ordered_back if ordered else rollout.rolled_back):
        return
    rollout.rolled_back, rollout.ordered_back = True, ordered
    record.settled = {
        wave: name for wave, name in record.settled.items() if not ordered and name != rollout.revision
    }
    why = "as ordered" if ordered else "after the failure"
    step.event("RollingBack", f"Returning from {rollout.revision} to {record.previous}, {why}", warning=True)
