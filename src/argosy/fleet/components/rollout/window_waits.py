"""Which clusters wait for a window after a step, and what the component says of that."""

from collections.abc import Iterator

from argosy.core.findings import Finding, failure, warning
from argosy.core.text import some
from argosy.fleet.components.rollout.gates.windows import closure_for
from argosy.fleet.components.rollout.state import State
from argosy.fleet.components.rollout.step import Step
from argosy.fleet.windows.component import ComponentWindows
from argosy.fleet.windows.timetable import Closure

MAX_SHARED = 100
"""Reasons. They are kept in an annotation."""


def note_waits(step: Step) -> None:
    """Last in a step. The gates have spoken for the changes that have yet to start."""
    for member in step.state.members.values():
        under_way = member.changing or member.troubled_since
        if not under_way:
            member.timer = None
        elif step.judges(member) and (closure := step.sync_block(member)):
            member.waits_for = closure.reason
    step.state.record.windows = shared_reasons(step.state, step.windows)


def shared_reasons(state: State, windows: ComponentWindows) -> list[str]:
    return sorted(_closures(state, windows))[:MAX_SHARED]


def waits_for_window(state: State, wave: str) -> bool:
    """Whether one of the wave's clusters did, at the end of the last step."""
    staying = (member for member in state.members.values() if not member.leaving_since)
    return any(member.wave == wave and member.waits_for in state.record.windows for member in staying)


def _closures(state: State, windows: ComponentWindows) -> dict[str, Closure]:
    """Those that are a cluster's reason to wait, by reason."""
    reasons = {member.waits_for for member in state.members.values()}
    return {closure.reason: closure for closure in windows.closures() if closure.reason in reasons}


class WindowReport:
    def __init__(self, step: Step) -> None:
        self._step, self._closures = step, _closures(step.state, step.windows)
        self.next_opening = min((each.opens for each in self._closures.values() if each.opens), default=None)

    def findings(self) -> Iterator[Finding]:
        yield from self._step.windows.of_project.findings
        if faulty := self._first_of({r for r, closure in self._closures.items() if closure.faulty}):
            yield failure("", faulty, "", "WindowInvalid")
        elif endless := self._first_of({r for r, closure in self._closures.items() if not closure.opens}):
            yield warning("", endless, "give the freeze an end, or make the windows overlap", "NoOpening")

    @property
    def remark(self) -> str:
        """For a message that is about something else."""
        waiting = self._first_of(set(self._closures))
        return f"; waiting for {waiting}" if waiting else ""

    def alone_hold_it_up(self) -> bool:
        """Whether the rollout stands still for no other reason than that windows are closed."""
        step, closures = self._step, []
        for member in step.state.members.values():
            if not step.judges(member):
                continue
            if member.waits_for:
                # Another gate's reason may stand in front of a window's.
                closure = self._closures.get(member.waits_for)
                closures.append(closure or closure_for(step, member))
            elif member.changing and member.cluster not in step.actions.skip:
                return False
        return bool(closures) and not step.wave_gate and all(each and not each.faulty for each in closures)

    def _first_of(self, reasons: set[str]) -> str:
        if not reasons:
            return ""
        members = self._step.state.members.values()
        reason = min(reasons)
        return f"{some(sorted(m.cluster for m in members if m.waits_for == reason))}: {reason}"
