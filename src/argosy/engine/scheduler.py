"""Planners share the one event loop with the Lease, the watches and each other, so they run in time slices.

Nearly every plan ends within its first slice. One that does not is suspended where it stands, and goes on in
the slow lane, in which each tenant has one plan at a time. A signal ends the slice, so it reaches even into a
regular expression, which would keep the interpreter's lock from any other thread.
"""

import asyncio
import gc
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from traceback import walk_stack
from types import FrameType

from greenlet import getcurrent, greenlet

from argosy.core.fairness import FairSemaphore
from argosy.core.findings import error
from argosy.core.kind import PLAN_SECONDS, planned
from argosy.core.plan import Plan
from argosy.core.slicing import UNSLICED, unsliced
from argosy.core.world import NotYetKnown
from argosy.engine.logs import log_bug

SLICE_SECONDS = 0.01
_SLOW_LANE_SLICE_SECONDS = 0.002

# Stopped halfway, these modules would leave shared state broken for the next plan.
_UNSLICED_MODULES = (
    "argosy.engine.cache.",
    "argosy.engine.effects",
    "google.",
    "importlib.",
    "pydantic._internal.",
)
_TRY_AGAIN_SECONDS = 0.002
# An answer takes several rounds of the event loop, which must not each wait for a slice.
_BREAK_SHARE = 0.2
_SLOW_LANE = "(slow lane)"


class _OutOfTime(Exception):
    pass


class _Job(greenlet):
    seconds = 0.0
    """Of processor time, so that a busy machine refuses nothing."""
    resumed = 0.0

    def run_slice(self, seconds: float) -> Plan | None:
        self.resumed = time.thread_time()
        # The collector keeps its lists on the stack, so no slice may end inside it.
        gc.disable()
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds, _TRY_AGAIN_SECONDS)
        try:
            plan: Plan | None = self.switch()
            return plan if self.dead else None
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            gc.enable()
            self.seconds += time.thread_time() - self.resumed


class Scheduler:
    def __init__(self) -> None:
        self._processor = FairSemaphore(limit=1)
        self._slow_lane = FairSemaphore(share=1)
        signal.signal(signal.SIGVTALRM, _end_slice)

    async def plan(
        self,
        planner: Callable[[], Plan],
        subject: object,
        tenant: str,
        *,
        seconds: float = PLAN_SECONDS,
        instead: Callable[[], Plan] | None = None,
    ) -> tuple[Plan, float]:
        """The plan, and the processor time that it took. Cancelling this ends the planner.

        A planner that fails or overruns stalls its resource alone. Only what `instead` plans is done.
        """
        job = _Job(lambda: planned(planner))
        try:
            return await self._run(job, tenant, seconds), job.seconds
        except _OutOfTime:
            problem = f"takes more than {seconds:g} s of processor time to plan"
            finding = error("", problem, "shorten its longest lists and texts, or split it", "LimitExceeded")
        except Exception as bug:
            log_bug(bug, resource=str(subject))
            remedy = "report it, with the operator's log"
            finding = error("", "Argosy failed to plan this", remedy, "InternalError")
        finally:
            with suppress(NotYetKnown):
                job.throw()
        plan, _ = await self.plan(instead, subject, tenant) if instead else (Plan(), 0)
        plan.findings = [finding]
        return plan, job.seconds

    async def turn(self, tenant: str) -> None:
        """Waits until this tenant may have a round of the event loop, for work that is no plan."""
        await self._processor.acquire(tenant)
        asyncio.get_running_loop().call_soon(self._processor.release, tenant)

    async def _run(self, job: _Job, tenant: str, seconds: float) -> Plan:
        if plan := await self._slice(job, tenant):
            return plan
        async with self._slow_lane.held(tenant):
            while job.seconds < seconds:
                if plan := await self._slice(job, _SLOW_LANE):
                    return plan
        raise _OutOfTime

    async def _slice(self, job: _Job, tenant: str) -> Plan | None:
        await self._processor.acquire(tenant)
        started = time.monotonic()
        try:
            return job.run_slice(_SLOW_LANE_SLICE_SECONDS if tenant == _SLOW_LANE else SLICE_SECONDS)
        finally:
            took = time.monotonic() - started
            rest = took * _BREAK_SHARE if tenant == _SLOW_LANE or took > SLICE_SECONDS / 2 else 0
            asyncio.get_running_loop().call_later(rest, self._processor.release, tenant)


@unsliced
def own_seconds() -> float:
    """The processor time of the running plan so far, without that of others between its slices."""
    job = getcurrent()
    return job.seconds + time.thread_time() - job.resumed if isinstance(job, _Job) else time.thread_time()


def _end_slice(_signal: int, frame: FrameType | None) -> None:
    job = getcurrent()
    if (
        isinstance(job, _Job)
        and job.parent is not None
        and all(_may_stop(each) for each, _ in walk_stack(frame))
    ):
        job.parent.switch()


def _may_stop(frame: FrameType) -> bool:
    return not (frame.f_code in UNSLICED or frame.f_globals.get("__name__", "").startswith(_UNSLICED_MODULES))
