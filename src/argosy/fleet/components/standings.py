"""How each cluster stands with a component. Status, metrics, the command and the page all say this."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

from argosy.fleet.components.evidence import Evidence
from argosy.fleet.components.model import Phase
from argosy.fleet.components.state import Member, State

Condition = Literal[
    "Failed", "Unhealthy", "Stalled", "Leaving", "Held", "Skipped", "Updating", "Waiting", "Healthy"
]
CONDITIONS: tuple[Condition, ...] = get_args(Condition)
"""The most urgent first."""
PROBLEMS = ("Failed", "Unhealthy", "Stalled")


@dataclass(frozen=True)
class Standing:
    member: Member
    evidence: Evidence
    condition: Condition
    cause: str
    up_to_date: bool
    """Synced and healthy at the revision that is being rolled out."""


def standings_of(state: State, evidence_for: Callable[[Member], Evidence]) -> list[Standing]:
    """The most urgent first."""
    standings = []
    for member in state.members.values():
        evidence = evidence_for(member)
        done = evidence.done()
        up_to_date = done and member.revision == state.course.revision and not member.leaving_since
        condition, cause = _set_aside(state, member, up_to_date) or _in_play(state, member, evidence, done)
        standings.append(Standing(member, evidence, condition, cause, up_to_date))
    return sorted(
        standings, key=lambda standing: (CONDITIONS.index(standing.condition), standing.member.cluster)
    )


def _set_aside(state: State, member: Member, up_to_date: bool) -> tuple[Condition, str] | None:
    if member.leaving_since:
        return "Leaving", "it is no longer selected"
    if member.held:
        return "Held", "the component is paused" if state.header.paused else "it is left to be fixed by hand"
    if member.cluster in state.course.orders.skip and not up_to_date:
        return "Skipped", f"it is left out of revision {state.course.revision}"
    return ("Stalled", member.stalled) if member.stalled else None


def _in_play(state: State, member: Member, evidence: Evidence, done: bool) -> tuple[Condition, str]:
    course = state.course
    if member.revision and not done and member.step != "Retry":
        if member.step == "Updating":
            return "Updating", evidence.shortfall
        if member.step == "Failed":
            return "Failed", evidence.shortfall
        if not _only_lags(evidence):
            return "Unhealthy", evidence.shortfall
    if course.halted and member.cluster in course.failures:
        outcome = "was rolled back" if member.revision != course.revision else "has recovered"
        return "Failed", f"{outcome} after: {course.failures[member.cluster] or 'a failure'}"
    if member.waits_for:
        return "Waiting", f"{member.waits_for} is not healthy here yet"
    if member.revision != course.revision or member.step == "Retry":
        return "Waiting", _why_behind(state, member)
    return ("Healthy", "") if done else ("Updating", evidence.shortfall)


def _only_lags(evidence: Evidence) -> bool:
    """After a self-heal or a hold, the status is a moment behind, and nothing is wrong."""
    state = evidence.state
    return state.current and state.problem is None and (state.sync, state.health) == ("Synced", "Healthy")


def _why_behind(state: State, member: Member) -> str:
    course = state.course
    if course.rolled_back or course.halted:
        return f"revision {course.revision} {'was rolled back' if course.rolled_back else 'has halted'}"
    if course.complete or member.wave in (*course.passed, course.open_wave):
        return "other clusters of its wave go first"
    return f"wave {member.wave} has not started"


def phase_of(state: State) -> Phase:
    course = state.course
    if course.rolled_back:
        members = (m for m in state.deployed() if not (m.held or m.stalled or m.leaving_since))
        returning = any(state.must_return(m) or m.step == "Updating" for m in members)
        return "RollingBack" if returning else "RolledBack"
    if course.complete:
        return "Complete"
    if course.halted:
        return "Halted"
    if course.awaits_approval:
        return "AwaitingApproval"
    return "Soaking" if course.soaking_since else "Progressing"
