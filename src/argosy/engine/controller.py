"""Takes resources and folds off the queue, reconciles each, and decides when it is reconciled next."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import structlog

from argosy.core.kind import Fold
from argosy.core.objects import Ref
from argosy.core.plan import Event
from argosy.core.status import state_of
from argosy.core.world import Mode, NotYetKnown
from argosy.engine import metrics
from argosy.engine.apply import Applier, Outdated
from argosy.engine.backoff import backoff
from argosy.engine.cache.entry import version_of
from argosy.engine.events import Recorder
from argosy.engine.logs import log_bug
from argosy.engine.memos import REST_PER_WORK
from argosy.engine.queue import WorkQueue
from argosy.engine.reconcile import Reconcile, Result, reconcile_fold
from argosy.engine.registry import Registry
from argosy.engine.world import LiveWorld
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
    """A resource, or a fold in the namespace that `ref` names, with what is remembered between reconciles."""

    ref: Ref
    fold: Fold | None
    queue: "WorkQueue[_Subject]"
    failures: int = 0
    owes_status: bool = False
    repairs: int = 0
    repaired_at: float = 0
    rests_until: float = 0
    intact: Sequence[int] = ()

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

    def _resource_changed(self, ref: Ref, edited: bool) -> None:
        subject = self._subject(ref, None)
        # An edit during its reconcile may be our own, which its version tells afterwards.
        if not (edited and self._queue.is_active(subject)):
            subject.wake(edited)
        for fold in self._registry.catalog.folds:
            if ref.api_kind in fold.members:
                self._subject(fold.ref(ref.namespace), fold).wake(edited)

    def _subject(self, ref: Ref, fold: Fold | None) -> _Subject:
        if ref not in self._subjects:
            self._subjects[ref] = _Subject(ref, fold, self._queue)
        return self._subjects[ref]

    async def _work(self) -> None:
        while True:
            subject = await self._queue.take()
            kind = subject.ref.api_kind.kind
            with metrics.RECONCILE_SECONDS.labels(kind).time():
                metrics.RECONCILES.labels(kind, await self._attempt(subject)).inc()
            self._queue.done(subject)
            # A reconcile that writes nothing never waits, and a thousand in a row would starve the watches.
            await asyncio.sleep(0)

    async def _attempt(self, subject: _Subject) -> str:
        """Returns how it ended, for the metric."""
        if rest := max(self._rest_from_fight(subject), subject.rests_until - time.monotonic()):
            self._queue.add_after(subject, rest)
            return "postponed"
        world = self._registry.world(subject, Mode.LIVE)
        applier, result = Applier(world, subject.intact), Result()
        try:
            await (self._fold if subject.fold else self._resource)(subject, world, applier, result)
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
            subject.intact = tuple(applier.intact)
            return self._conclude(subject, world, result)
        self._retry(subject)
        return "error"

    async def _resource(self, subject: _Subject, world: LiveWorld, applier: Applier, result: Result) -> None:
        kind, entry = self._registry.kinds.get(subject.ref.api_kind), self._cache.entry(subject.ref)
        if kind is None or entry is None:
            return
        reconcile = Reconcile(
            kind, entry.obj(), world, applier, result, patient=subject.failures < _PATIENT_FAILURES
        )
        try:
            await reconcile.run(may_defer_status=not subject.owes_status)
        finally:
            self._recorder.record(subject.ref, entry.uid, result.events)
            seen = version_of(result.reported) if result.reported and not kind.reads_status else entry.version
            if (now := self._cache.entry(subject.ref)) is None or now.version != seen:
                subject.wake(urgent=True)
        subject.owes_status = bool(result.plan and not result.reported)
        if result.plan and result.reported:
            metrics.RESOURCES.update(subject.ref, state_of(result.reported), result.plan.gauges)
        elif result.plan and not result.failures:
            subject.wake(urgent=True)

    async def _fold(self, subject: _Subject, world: LiveWorld, applier: Applier, result: Result) -> None:
        fold, namespace = subject.fold, subject.ref.namespace
        assert fold is not None
        try:
            await reconcile_fold(fold, namespace, world, applier, result)
        finally:
            subject.rests_until = time.monotonic() + REST_PER_WORK * result.plan_seconds
        members = [
            (ref, entry.uid)
            for member in fold.members
            for ref, entry in self._cache.watch(member).store.entries.items()
            if ref.namespace == namespace
        ]
        # Once for each run of retries, and for a transient failure only when patience is at its end.
        told = (
            each.finding for each in result.failures if subject.failures == _PATIENT_FAILURES * each.transient
        )
        events = [*result.events, *(Event(finding.reason, str(finding), warning=True) for finding in told)]
        for ref, uid in members[:_MEMBERS_TOLD]:
            self._recorder.record(ref, uid, events)
        if not (members or result.failures):
            result.plan = None

    def _conclude(self, subject: _Subject, world: LiveWorld, result: Result) -> str:
        if result.plan is None:
            metrics.RESOURCES.forget(subject.ref)
            self._cache.reads.keep_only(subject, frozenset())
            if not self._queue.is_outdated(subject):
                del self._subjects[subject.ref]
            return "done"
        world.finish()
        if any(event.reason == "DriftRepaired" for event in result.events):
            recent = time.monotonic() - subject.repaired_at < _FIGHT_MEMORY_SECONDS
            subject.repairs, subject.repaired_at = subject.repairs + 1 if recent else 1, time.monotonic()
        if wake_at := result.plan.wake_at:
            self._queue.add_after(subject, max((wake_at - datetime.now(UTC)).total_seconds(), 0.05))
        if failed := [each.finding for each in result.failures if each.retry]:
            log.warning("request failed", resource=str(subject.ref), error=failed[0].problem)
            self._retry(subject)
            return "error"
        subject.failures = 0
        return "done"

    def _retry(self, subject: _Subject) -> None:
        self._queue.add_after(subject, backoff(subject.failures))
        subject.failures += 1

    def _rest_from_fight(self, subject: _Subject) -> float:
        if subject.repairs <= _FREE_REPAIRS:
            return 0
        return max(subject.repaired_at + min(subject.repairs - _FREE_REPAIRS, 30) - time.monotonic(), 0)
