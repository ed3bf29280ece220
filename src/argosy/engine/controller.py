"""Takes resources and folds off the queue, gives each a pass, and decides when it gets its next."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import structlog

from argosy.core.kind import Fold
from argosy.core.objects import Ref
from argosy.core.plan import Event, Plan
from argosy.core.stamping import fold_manager
from argosy.core.world import Mode, NotYetKnown
from argosy.engine import metrics
from argosy.engine.applier import Applier, Outdated
from argosy.engine.backoff import backoff
from argosy.engine.events import Recorder
from argosy.engine.execution import Execution
from argosy.engine.guard import guarded
from argosy.engine.live_world import LiveWorld
from argosy.engine.logs import log_bug
from argosy.engine.queue import WorkQueue
from argosy.engine.reconciliation import Reconciliation
from argosy.engine.registry import Registry
from argosy.kube.errors import KubeError

log = structlog.get_logger()

_PATIENT_FAILURES = 4
# A fold has no object of its own, so its Events go to so many of its members.
_MEMBERS_TOLD = 5
# Two controllers that fight over a field must not do it at full speed.
_FREE_REPAIRS = 10
_FIGHT_MEMORY_SECONDS = 60


@dataclass(eq=False, slots=True)
class _Subject:
    """A resource, or a fold in the namespace that `ref` names, with what is remembered between passes."""

    ref: Ref
    fold: Fold | None
    queue: "WorkQueue[_Subject]"
    failures: int = 0
    status_put_off: bool = False
    repairs: int = 0
    repaired_at: float = 0
    intact: Sequence[int] = ()
    awaits_own_status: bool = False

    def wake(self, urgent: bool) -> None:
        self.queue.add(self, urgent)


class Controller:
    def __init__(self, registry: Registry, recorder: Recorder) -> None:
        self._registry = registry
        self._cache = registry.cache
        self._recorder = recorder
        self._queue: WorkQueue[_Subject] = WorkQueue()
        self._subjects: dict[Ref, _Subject] = {}
        metrics.QUEUE_DEPTH.set_function(self._queue.__len__)

    async def run(self, workers: int) -> None:
        self._registry.follow(self._resource_changed)
        async with asyncio.TaskGroup() as tasks:
            for _ in range(workers):
                tasks.create_task(self._work())

    def _resource_changed(self, ref: Ref, urgent: bool) -> None:
        subject = self._subject(ref, None)
        if not subject.awaits_own_status:
            subject.wake(urgent)
        for fold in self._registry.catalog.folds:
            if ref.api_kind in fold.members:
                self._subject(fold.ref(ref.namespace), fold).wake(urgent)

    def _subject(self, ref: Ref, fold: Fold | None) -> _Subject:
        if ref not in self._subjects:
            self._subjects[ref] = _Subject(ref, fold, self._queue)
        return self._subjects[ref]

    async def _work(self) -> None:
        while True:
            subject = await self._queue.take()
            kind = subject.ref.api_kind.kind
            with metrics.PASS_SECONDS.labels(kind).time():
                metrics.PASSES.labels(kind, await self._attempt(subject)).inc()
            self._queue.done(subject)
            # A pass that writes nothing never waits, and a thousand in a row would starve the watches.
            await asyncio.sleep(0)

    async def _attempt(self, subject: _Subject) -> str:
        if rest := self._rest_from_fight(subject):
            self._queue.add_after(subject, rest)
            return "postponed"
        world = self._registry.world(subject, Mode.LIVE)
        applier = Applier(world, subject.intact)
        execution = Execution(world, applier, patient=subject.failures < _PATIENT_FAILURES)
        try:
            plan = await (self._fold if subject.fold else self._reconcile)(subject, world, execution)
        except NotYetKnown:
            return "postponed"
        except Outdated:
            self._retry(subject)
            return "outdated"
        except KubeError as failed:
            log.warning("request failed", resource=str(subject.ref), error=str(failed))
        except Exception as bug:
            log_bug(bug, resource=str(subject.ref))
        else:
            self._conclude(subject, plan, world, execution)
            return "error" if execution.should_retry else "done"
        self._retry(subject)
        return "error"

    async def _reconcile(self, subject: _Subject, world: LiveWorld, execution: Execution) -> Plan | None:
        kind = self._registry.kinds.get(subject.ref.api_kind)
        entry = self._cache.watch(subject.ref.api_kind).store.entries.get(subject.ref)
        if kind is None or entry is None:
            return None
        reconciliation = Reconciliation(kind, entry.obj(), world, execution)
        try:
            plan = await reconciliation.run()
            # The pass that our own writes call for may know better, and one status write is enough.
            subject.status_put_off = execution.applier.wrote and not (
                subject.status_put_off or execution.findings
            )
            if subject.status_put_off:
                subject.wake(urgent=True)
            elif plan:
                subject.awaits_own_status = not kind.reads_status
                metrics.RESOURCES.update(subject.ref, await reconciliation.write_status(plan), plan.gauges)
        finally:
            if subject.awaits_own_status and not reconciliation.is_current():
                subject.wake(urgent=True)
            subject.awaits_own_status = False
            self._recorder.record(subject.ref, entry.uid, execution.applier.events)
        return plan

    async def _fold(self, subject: _Subject, world: LiveWorld, execution: Execution) -> Plan | None:
        fold, namespace = subject.fold, subject.ref.namespace
        assert fold is not None
        plan = guarded(lambda: fold.plan(namespace, world), f"{fold.name} in {namespace}")
        await execution.patch_and_edit(plan, fold_manager(fold.name))
        members = [
            (ref, entry.uid)
            for member in fold.members
            for ref, entry in self._cache.watch(member).store.entries.items()
            if ref.namespace == namespace
        ]
        troubles = [Event(finding.reason, str(finding), warning=True) for finding in execution.findings]
        events = [*execution.applier.events, *(() if subject.failures > _PATIENT_FAILURES else troubles)]
        for ref, uid in members[:_MEMBERS_TOLD] if events else ():
            self._recorder.record(ref, uid, events)
        return plan if members or execution.should_retry else None

    def _conclude(self, subject: _Subject, plan: Plan | None, world: LiveWorld, execution: Execution) -> None:
        if plan is None:
            metrics.RESOURCES.forget(subject.ref)
            self._cache.reads.keep_only(subject, frozenset())
            if not self._queue.is_outdated(subject):
                del self._subjects[subject.ref]
            return
        world.finish()
        subject.intact = tuple(execution.applier.intact)
        if any(event.reason == "DriftRepaired" for event in execution.applier.events):
            recent = time.monotonic() - subject.repaired_at < _FIGHT_MEMORY_SECONDS
            subject.repairs, subject.repaired_at = subject.repairs + 1 if recent else 1, time.monotonic()
        if execution.should_retry:
            self._retry(subject)
        else:
            subject.failures = 0
        if plan.wake_at:
            self._queue.add_after(subject, max((plan.wake_at - datetime.now(UTC)).total_seconds(), 0.05))

    def _retry(self, subject: _Subject) -> None:
        self._queue.add_after(subject, backoff(subject.failures))
        subject.failures += 1

    def _rest_from_fight(self, subject: _Subject) -> float:
        if subject.repairs <= _FREE_REPAIRS:
            return 0
        return max(subject.repaired_at + min(subject.repairs - _FREE_REPAIRS, 30) - time.monotonic(), 0)
