"""Planners run on the one event loop, so none may crash it or keep it."""

import signal
from collections.abc import Callable
from functools import cache
from itertools import takewhile
from traceback import walk_stack
from types import FrameType

from argosy.core.findings import error
from argosy.core.kind import PLAN_SECONDS, planned
from argosy.core.plan import Plan
from argosy.engine.logs import log_bug

# Cut off halfway, these would leave the cache or a module broken for everyone.
_UNINTERRUPTED = ("argosy.engine.cache", "argosy.engine.effects", "importlib.")
_TRY_AGAIN_SECONDS = 0.02


class _OutOfTime(BaseException):
    """Not an `Exception`, so that no planner catches it."""


def guarded(
    planner: Callable[[], Plan],
    subject: object,
    *,
    seconds: float = PLAN_SECONDS,
    instead: Callable[[], Plan] | None = None,
) -> Plan:
    """A planner that fails or overruns stalls its resource alone. Only what `instead` plans is done."""
    try:
        return _within(seconds, planner)
    except _OutOfTime:
        problem = f"takes more than {seconds:g} s of processor time to plan"
        finding = error("", problem, "shorten its longest lists and texts, or split it", "LimitExceeded")
    except Exception as bug:
        log_bug(bug, resource=str(subject))
        finding = error(
            "", "Argosy failed to plan this", "report it, with the operator's log", "InternalError"
        )
    plan = guarded(instead, subject) if instead else Plan()
    plan.findings = [finding]
    return plan


def _within(seconds: float, planner: Callable[[], Plan]) -> Plan:
    """Processor time, so that a busy machine refuses nothing. A signal ends even a regular expression."""
    _handle_the_timer()
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, _TRY_AGAIN_SECONDS)
    try:
        return planned(planner)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


@cache
def _handle_the_timer() -> None:
    signal.signal(signal.SIGVTALRM, _interrupt)


def _interrupt(_signal: int, frame: FrameType | None) -> None:
    stack = (each for each, _ in walk_stack(frame))
    inside_planner = takewhile(lambda each: each.f_code is not _within.__code__, stack)
    if not any(each.f_globals.get("__name__", "").startswith(_UNINTERRUPTED) for each in inside_planner):
        raise _OutOfTime
