"""The world of one reconcile or admission, backed by the cache. It records what is read."""

import asyncio
import builtins
import secrets
from collections.abc import Awaitable, Callable, Collection, Mapping
from datetime import UTC, datetime
from typing import Any, TypeVar

from argosy.core.effects import Effect, Outcome
from argosy.core.findings import Blocked, waiting
from argosy.core.index import Indexer, keys_of
from argosy.core.kind import Kind
from argosy.core.marks import GROUP, owner_id
from argosy.core.objects import ApiKind, Obj, Ref, labels_of, ref_of
from argosy.core.selectors import EVERYTHING, Selector
from argosy.core.world import Api, Mode, NotYetKnown, Poll, World
from argosy.engine.cache.cache import Cache
from argosy.engine.cache.entry import Entry
from argosy.engine.cache.reads import Lookup, OwnedBy, Query, Read, Reader
from argosy.engine.cache.watch import Watch
from argosy.engine.inventory import Inventory, identity_of
from argosy.engine.polling import Polling
from argosy.engine.refusals import explain
from argosy.kube.errors import KubeError

T = TypeVar("T")


class LiveWorld(World):
    def __init__(
        self,
        cache: Cache,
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
        self._reader = reader
        self._kinds = kinds
        self._reads: set[Read] = set()
        self._remembered: dict[object, Any] = {}
        self._misses: int | None = None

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
        kind, identity, known = (
            self._kinds.get(owner.api_kind),
            owner_id(owner),
            set(map(identity_of, listed)),
        )
        searched = dict.fromkeys((*(kind.makes if kind else ()), *(ref.api_kind for ref in listed)))
        unreadable = {each for each in searched if (no := self.watch(each).refusal) and no.code != 404}
        return [ref for ref in listed if ref.api_kind in unreadable] + [
            ref
            for api_kind in searched
            for ref in self.watch(api_kind).store.owned_by(identity)
            if identity_of(ref) in known or (kind and kind.trusts_label(owner, ref, self))
        ]

    def api(self, api_kind: ApiKind) -> Api | None:
        watch = self.watch(api_kind)
        return None if watch.refusal and watch.refusal.code == 404 else watch.api

    def outcome(self, effect: Effect[T], *, wait: bool = True) -> Outcome[T]:
        if effect.remote and self.mode is not Mode.LIVE:
            return Outcome()
        if effect.remote and self._misses:
            raise NotYetKnown  # It may rest on a wrong absence.
        self.record(effect)
        outcome = self.cache.effects.outcome(effect)
        if outcome is None and wait and self.awaits_effects:
            self.cache.reads.miss(self._reader, effect)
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
            entries = self.cache.answer(read, self._reader)
        except KubeError as failed:
            subject = read if isinstance(read, Ref) else read.api_kind
            raise Blocked(explain(failed, "read", subject, watch.api)) from None
        if entries is None:
            self._count_miss()
        return entries or []

    def _count_miss(self) -> None:
        if self._misses is None:
            raise NotYetKnown
        self._misses += 1


Worlds = Callable[[Reader, Mode], LiveWorld]


class Waiter:
    """A reader that is not on the queue: it waits in place for its reads to be known, or to change."""

    def __init__(self, worlds: Worlds) -> None:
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
