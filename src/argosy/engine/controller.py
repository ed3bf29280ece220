"""Takes resources and folds off the queue, reconciles each, and decides when it is reconciled next."""

import asyncio
import math
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice

import structlog

from argosy.core.fairness import Slots
from argosy.core.findings import Finding
from argosy.core.kind import Fold
from argosy.core.objects import Ref
from argosy.core.plan import Event
from argosy.core.status import overall_state
from argosy.core.world import Mode, NotYetKnown
from argosy.engine import metrics
from argosy.engine.apply import Applier, Outdated
from argosy.engine.backoff import backoff
from argosy.engine.cache.entry import version_of
from argosy.engine.cache.reads import WriteFailures
from argosy.engine.events import Recorder
from argosy.engine.history import History
from argosy.engine.logs import log_bug
from argosy.engine.memos import REST_PER_WORK
from argosy.engine.queue import WorkQueue
from argosy.engine.reconcile import Reconcile, Result, reconcile_fold
from argosy.engine.registry import Registry
from argosy.engine.scheduler import SLICE_SECONDS
from argosy.engine.world import LiveWorld
from argosy.kube.errors import KubeError

log = structlog.get_logger()

_PATIENT_FAILURES = 4
# A fold has no object of its own, so an Event goes to so many members: those concerned, else the first.
_MEMBERS_TOLD = 5
_LONGEST_REST_SECONDS = 1


@dataclass(eq=False, slots=True)
class _Subject:
    """A resource, or a fold in the namespace that `ref` names, with what is remembered between reconciles."""

    ref: Ref
    fold: Fold | None
    queue: "WorkQueue[_Subject]"
    tenant: str
    failures: int = 0
    owes_status: bool = False
    rests_until: float = 0
    history: History = field(default_factory=History)
    unwritable: tuple[Ref, ...] = ()
    """The objects for which a fold has left `write_failures`."""

    @property
    def is_patient(self) -> bool:
        return self.failures < _PATIENT_FAILURES

    def wake(self, urgent: bool) -> None:
        self.queue.add(self, urgent)


class Controller:
    def __init__(self, registry: Registry, recorder: Recorder, workers: int) -> None:
        self._registry = registry
        self._cache = registry.cache
        self._recorder = recorder
        # However slow one tenant's reconciles are, a quarter of the workers is left for the others.
        slots = Slots(workers, share=max(workers * 3 // 4, 1))
        self._queue: WorkQueue[_Subject] = WorkQueue(slots, lambda subject: subject.tenant)
        self._subjects: dict[Ref, _Subject] = {}
        metrics.QUEUE_DEPTH.set_function(self._queue.__len__)

    async def run(self) -> None:
        self._registry.follow(self._resource_changed)
        async with asyncio.TaskGroup() as tasks:
            while True:
                tasks.create_task(self._work(await self._queue.take()))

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
            kind = self._registry.kinds.get(ref.api_kind)
            tenant = kind.tenant(ref) if kind and kind.tenant else ref.namespace or ref.name
            self._subjects[ref] = _Subject(ref, fold, self._queue, tenant)
        return self._subjects[ref]

    async def _work(self, subject: _Subject) -> None:
        kind = subject.ref.api_kind.kind
        if (rest := subject.rests_until - time.monotonic()) > 0:
            self._queue.add_after(subject, rest)
        else:
            world = self._registry.world(subject, Mode.LIVE)
            with metrics.RECONCILE_SECONDS.labels(kind).time():
                metrics.RECONCILES.labels(kind, await self._attempt(subject, world)).inc()
            subject.rests_until = time.monotonic() + _rest_after(world.plan_seconds, subject)
        self._queue.done(subject)

    async def _attempt(self, subject: _Subject, world: LiveWorld) -> str:
        """Returns how it ended, for the metric."""
        applier, result = Applier(world, subject.history), Result()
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
            return self._conclude(subject, world, result)
        self._retry(subject)
        return "error"

    async def _resource(self, subject: _Subject, world: LiveWorld, applier: Applier, result: Result) -> None:
        kind, entry = self._registry.kinds.get(subject.ref.api_kind), self._cache.entry(subject.ref)
        if kind is None or entry is None:
            return
        reconcile = Reconcile(kind, entry.obj(), world, applier, result, patient=subject.is_patient)
        try:
            await reconcile.run(may_defer_status=not subject.owes_status)
        finally:
            self._recorder.record(subject.ref, entry.uid, result.events)
            seen = version_of(result.reported) if result.reported and not kind.reads_status else entry.version
            if (now := self._cache.entry(subject.ref)) is None or now.version != seen:
                subject.wake(urgent=True)
        subject.owes_status = bool(result.plan and not result.reported)
        if result.plan and result.reported:
            metrics.RESOURCES.update(subject.ref, overall_state(result.reported), result.plan.gauges)
        elif result.plan and not result.failures:
            subject.wake(urgent=True)

    async def _fold(self, subject: _Subject, world: LiveWorld, applier: Applier, result: Result) -> None:
        fold, namespace = subject.fold, subject.ref.namespace
        assert fold is not None
        await reconcile_fold(fold, namespace, world, applier, result)
        stores = [self._cache.watch(member).store for member in fold.members]
        first = list(
            islice((ref for store in stores for ref in store.in_namespace(namespace)), _MEMBERS_TOLD)
        )
        for event in (*result.events, *self._publish_failures(subject, result)):
            for ref in event.members[:_MEMBERS_TOLD] or first:
                if entry := self._cache.entry(ref):
                    self._recorder.record(ref, entry.uid, [event])
        if not (first or result.failures):
            result.plan = None

    def _publish_failures(self, fold: _Subject, result: Result) -> list[Event]:
        """A fold has no status, so its members read these. Returns an Event for each that is new."""
        now: dict[Ref, tuple[Finding, ...]] = dict.fromkeys(fold.unwritable, ())
        for failure in result.failures:
            if not (failure.transient and fold.is_patient):
                now[failure.ref] = (*now.get(failure.ref, ()), failure.finding)
        fold.unwritable = tuple(ref for ref in now if now[ref])
        changed = [ref for ref in now if self._cache.write_failures.pop(ref, ()) != now[ref]]
        self._cache.write_failures.update((ref, now[ref]) for ref in fold.unwritable)
        self._cache.reads.changed(map(WriteFailures, changed))
        # A member that is named stalls, which is an Event of its own.
        members = fold.fold.members if fold.fold else ()
        told = {finding for ref in now if ref.api_kind in members for finding in now[ref]}
        news = (finding for ref in changed for finding in now[ref] if finding not in told)
        return [Event(finding.reason, str(finding), warning=True) for finding in news]

    def _conclude(self, subject: _Subject, world: LiveWorld, result: Result) -> str:
        if result.plan is None:
            metrics.RESOURCES.forget(subject.ref)
            self._cache.reads.keep_only(subject, frozenset())
            if not self._queue.is_outdated(subject):
                del self._subjects[subject.ref]
            return "done"
        world.finish()
        subject.history.end()
        if result.again_in < math.inf:
            self._queue.add_after(subject, result.again_in + 0.01)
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


def _rest_after(plan_seconds: float, subject: _Subject) -> float:
    """A costly plan rests, so that a burst of changes makes few of them."""
    if subject.fold:
        return REST_PER_WORK * plan_seconds
    return min(plan_seconds, _LONGEST_REST_SECONDS) if plan_seconds > 2 * SLICE_SECONDS else 0
