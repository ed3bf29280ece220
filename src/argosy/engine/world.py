"""The world of one reconcile or admission, backed by the cache. It records what is read."""

import asyncio
import builtins
import secrets
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any, TypeVar

from argosy.core.effects import Effect, Outcome
from argosy.core.findings import Blocked, Finding, waiting
from argosy.core.index import Indexer, keys_of
from argosy.core.kind import PLAN_SECONDS, Kind
from argosy.core.marks import GROUP, owner_id
from argosy.core.objects import ApiKind, Obj, Ref, labels_of, ref_of
from argosy.core.plan import Plan
from argosy.core.selectors import EVERYTHING, Selector
from argosy.core.world import Api, Mode, NotYetKnown, Poll, World
from argosy.engine.cache.cache import Cache
from argosy.engine.cache.entry import Entry
from argosy.engine.cache.reads import Lookup, OwnedBy, Query, Read, Reader, WriteFailures
from argosy.engine.cache.watch import Watch
from argosy.engine.inventory import Inventory, identity_of
from argosy.engine.polling import Polling
from argosy.engine.refusals import explain
from argosy.engine.scheduler import Scheduler
from argosy.kube.errors import KubeError

T = TypeVar("T")

# Of one kind in one namespace. Such a child was left by a crash, or planted with a copied label.
_UNLISTED_AT_ONCE = 20


class LiveWorld(World):
    def __init__(
        self,
        cache: Cache,
        scheduler: Scheduler,
        reader: Reader,
        mode: Mode,
        operator_namespace: str,
        kinds: Mapping[ApiKind, Kind[Any]],
    ) -> None:
        self.now = datetime.now(UTC)
        self.mode = mode
        self.operator_namespace = operator_namespace
        self.cache = cache
        self.candidate: Obj | None = None
        """An object under admission, which reads show in place of the stored one."""
        self.awaits_effects = True
        self.seen_absent: set[Ref] = set()
        self.plan_seconds = 0.0
        """The processor time that planning has taken."""
        self._scheduler = scheduler
        self._reader = reader
        self._kinds = kinds
        self._reads: set[Read] = set()
        self._remembered: dict[object, Any] = {}
        self._misses: int | None = None
        self._answers: dict[Read, builtins.list[Entry]] = {}
        """The cache moves on between time slices, and a plan must get the same answer twice."""

    async def plan(
        self,
        planner: Callable[[World], Plan],
        subject: Ref,
        seconds: float = PLAN_SECONDS,
        instead: Callable[[World], Plan] | None = None,
    ) -> Plan:
        plan, self.plan_seconds = await self._scheduler.plan(
            partial(self.read, planner),
            subject,
            self._reader.tenant,
            seconds=seconds,
            instead=instead and partial(self.read, instead),
        )
        return plan

    def read(self, reading: Callable[["LiveWorld"], T]) -> T:
        """Raises `NotYetKnown` if the cache lacked anything, and wakes the reader once all of it is there.

        Until then a miss reads as absent, so that one run finds them all. What that run gives is dropped.
        """
        self.cache.reads.forget_misses(self._reader)
        self._misses = 0
        try:
            result = reading(self)
        finally:
            missed, self._misses = self._misses, None
            if missed:
                raise NotYetKnown
        return result

    def record(self, read: Read) -> None:
        if read not in self._reads:
            self._reads.add(read)
            self.cache.reads.add(self._reader, read)

    def finish(self) -> None:
        """The plan came to its end, so what only earlier ones read is of no more interest."""
        self.cache.reads.keep_only(self._reader, self._reads)

    def get(self, ref: Ref) -> Obj | None:
        if self.candidate and ref == ref_of(self.candidate):
            return self.candidate
        entries = self._answer(ref)
        if not entries:
            self.seen_absent.add(ref)
        return entries[0].obj() if entries else None

    def list(
        self, api_kind: ApiKind, namespace: str | None = None, selector: Selector = EVERYTHING
    ) -> builtins.list[Obj]:
        objects = [entry.obj() for entry in self._answer(Query(api_kind, namespace, selector))]
        return self._with_candidate(
            objects, api_kind, namespace, lambda obj: selector.matches(labels_of(obj))
        )

    def summaries(
        self, api_kind: ApiKind, namespace: str | None, selector: Selector, summarize: Callable[[Obj], T]
    ) -> builtins.list[T]:
        if self.candidate and ref_of(self.candidate).api_kind == api_kind:
            return super().summaries(api_kind, namespace, selector, summarize)
        return [entry.summary(summarize) for entry in self._answer(Query(api_kind, namespace, selector))]

    def lookup(
        self,
        api_kind: ApiKind,
        namespace: str | None,
        indexer: Indexer,
        key: str,
        among: Selector = EVERYTHING,
    ) -> builtins.list[Obj]:
        watch, lookup = self.watch(api_kind), Lookup(api_kind, indexer, (namespace, key))
        if watch.refusal or not watch.store.holds_all:
            self._answer(Query(api_kind, namespace, among))
        self.record(lookup)
        objects = [entry.obj() for entry in watch.store.look_up(lookup) if among.matches(entry.labels)]
        return self._with_candidate(
            objects,
            api_kind,
            namespace,
            lambda obj: key in keys_of(obj, indexer) and among.matches(labels_of(obj)),
        )

    def poll(self, poll: Poll[T], namespace: str) -> T | None:
        return self.outcome(Polling(self.cache.client, poll, namespace), wait=False).value

    def children(self, owner: Ref) -> builtins.list[Obj]:
        return [obj for ref in self._child_refs(owner) if (obj := self.get(ref))]

    def children_without_status(self, owner: Ref) -> builtins.list[Obj]:
        held = {ref: self.watch(ref.api_kind).store.entries.get(ref) for ref in self._child_refs(owner)}
        objects = (entry.obj() if entry and entry.body else self.get(ref) for ref, entry in held.items())
        return [obj | {"status": {}} for obj in objects if obj]

    def _child_refs(self, owner: Ref) -> builtins.list[Ref]:
        # Not recorded: the owner's own status write would count as news.
        stored = self.watch(owner.api_kind).store.entries.get(owner)
        listed = Inventory.of(stored.obj()).children if stored else ()
        return [ref for ref in self.owned_by(owner, listed) if self.cache.entry(ref)]

    def owned_by(self, owner: Ref, listed: Collection[Ref]) -> builtins.list[Ref]:
        """What bears the owner's label, and is either `listed` or in a place where that label is trusted.

        Of a kind that may not be read, all that is listed.
        """
        self.record(OwnedBy(owner_id(owner)))
        kind, known = self._kinds.get(owner.api_kind), set(map(identity_of, listed))
        found: builtins.list[Ref] = []
        for api_kind in dict.fromkeys((*(kind.makes if kind else ()), *(ref.api_kind for ref in listed))):
            watch, unlisted = self.watch(api_kind), Counter[str]()
            if watch.refusal and watch.refusal.code != 404:
                found += (ref for ref in listed if ref.api_kind == api_kind)
            for ref in watch.store.owned_by(owner_id(owner)):
                if identity_of(ref) in known:
                    found.append(ref)
                elif kind and kind.trusts_label(owner, ref, self):
                    unlisted[ref.namespace] += 1
                    if unlisted[ref.namespace] <= _UNLISTED_AT_ONCE or watch.store.holds_all or not listed:
                        found.append(ref)
        return found

    def write_failures(self, ref: Ref) -> Sequence[Finding]:
        self.record(WriteFailures(ref))
        return self.cache.write_failures.get(ref, ())

    def api(self, api_kind: ApiKind) -> Api | None:
        watch = self.watch(api_kind)
        return None if watch.refusal and watch.refusal.code == 404 else watch.api

    def outcome(self, effect: Effect[T], *, wait: bool = True) -> Outcome[T]:
        if effect.remote and self.mode is not Mode.LIVE:
            return Outcome()
        if effect.remote and self._misses:
            raise NotYetKnown  # It may rest on a wrong absence.
        self.record(effect)
        wait = wait and self.awaits_effects
        outcome = self.cache.outcome(effect, self._reader, wait=wait)
        if outcome is None and wait:
            self._count_miss()
        return outcome or Outcome()

    def random_bytes(self, count: int) -> bytes:
        return secrets.token_bytes(count)

    def once(self, reading: Callable[[World], T]) -> T:
        if reading not in self._remembered:
            self._remembered[reading] = reading(self)
        result: T = self._remembered[reading]
        return result

    def watch(self, api_kind: ApiKind) -> Watch:
        """Raises `NotYetKnown` until it has settled, so that no worker waits for it."""
        self.record(api_kind)
        watch = self.cache.watch(api_kind)
        if not watch.settled.is_set():
            raise NotYetKnown
        return watch

    def _with_candidate(
        self,
        stored: builtins.list[Obj],
        api_kind: ApiKind,
        namespace: str | None,
        fits: Callable[[Obj], bool],
    ) -> builtins.list[Obj]:
        if self.candidate is None or (ref := ref_of(self.candidate)).api_kind != api_kind:
            return stored
        objects = [obj for obj in stored if ref_of(obj) != ref]
        if namespace in (None, ref.namespace) and fits(self.candidate):
            objects.append(self.candidate)
        return sorted(objects, key=ref_of)

    def _answer(self, read: Ref | Query) -> builtins.list[Entry]:
        watch = self.watch(read.api_kind)
        not_served = watch.refusal and watch.refusal.code == 404
        # A resource that went with its CRD was not withdrawn: no Platform must not mean the defaults.
        if isinstance(read, Ref) and read.api_kind.group == GROUP and (not_served or watch.vanishing):
            problem = f"the CRD of {read.api_kind.kind} is gone, or being deleted"
            remedy = "restore it with its resources, or run `argosy install`"
            raise Blocked(waiting("", problem, remedy, "KindNotServed"))
        if not_served:
            return []
        if watch.refusal:
            raise Blocked(explain(watch.refusal, "read", read.api_kind, watch.api))
        self.record(read)
        try:
            entries = self._answers.get(read)
            if entries is None:
                entries = self.cache.answer(read, self._reader)
        except KubeError as failed:
            subject = read if isinstance(read, Ref) else read.api_kind
            raise Blocked(explain(failed, "read", subject, watch.api)) from None
        if entries is None:
            self._count_miss()
            return []
        self._answers[read] = entries
        return entries

    def _count_miss(self) -> None:
        if self._misses is None:
            raise NotYetKnown
        self._misses += 1


Worlds = Callable[[Reader, Mode], LiveWorld]


class Waiter:
    """A reader that is not on the queue: it waits in place for its reads to be known, or to change."""

    def __init__(self, worlds: Worlds, tenant: str = "") -> None:
        self.tenant = tenant
        self.changed = asyncio.Event()
        self._worlds = worlds

    def wake(self, urgent: bool) -> None:
        self.changed.set()

    async def read(self, reading: Callable[[LiveWorld], T]) -> T:
        async def attempt(world: LiveWorld) -> T:
            return world.read(reading)

        return await self.until_known(attempt)

    async def until_known(self, attempt: Callable[[LiveWorld], Awaitable[T]]) -> T:
        while True:
            self.changed.clear()
            world = self._worlds(self, Mode.PREVIEW)
            try:
                result = await attempt(world)
            except NotYetKnown:
                await self.changed.wait()
            else:
                world.finish()
                return result

    def close(self) -> None:
        self._worlds(self, Mode.PREVIEW).finish()
