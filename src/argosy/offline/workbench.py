"""A world that can be written to: objects laid over another world, and a record of who read what."""

import builtins
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from argosy.core.apikinds import CRD
from argosy.core.effects import Effect, Outcome
from argosy.core.index import Index, Indexer, Scope, label_anchors
from argosy.core.memos import Memo, Memos, Pick, Question, Source
from argosy.core.model import Resource
from argosy.core.objects import ApiKind, Obj, Ref, dig, labels_of, ref_of
from argosy.core.selectors import EVERYTHING, Selector
from argosy.core.world import Api, World

R = TypeVar("R", bound=Resource)
T = TypeVar("T")
_Readers = set[Ref | None]
_Maker = Callable[[Ref], Obj | None]


class _Listing(NamedTuple):
    objects: list[Obj]
    readers: _Readers


class _BenchMemos(Memos):
    """A memo reads under a reference of its own. Its readers are due only once their answers differ."""

    def __init__(self) -> None:
        self._memos: dict[Ref, Memo] = {}
        self._readers: dict[Pick, Ref] = {}
        self._stale: set[Ref] = set()
        self._changed: set[Ref] = set()

    def read(
        self, world: "Workbench", source: Source, namespace: str, question: Question, current: bool
    ) -> Any:
        ref = ApiKind(source.__module__, source.__qualname__).ref("", namespace)
        if ref not in self._memos:
            self._memos[ref] = Memo(source, namespace)
            self._stale.add(ref)
        memo = self._refreshed(ref, world)
        pick = Pick(memo, question, memo.answer(question))
        if world.reader:
            memo.picks[pick], self._readers[pick] = None, world.reader
        assert pick.answer
        return pick.answer.unwrap()

    def take(self, readers: set[Ref]) -> set[Ref]:
        """Notes that the memos among these readers are stale, and returns the others."""
        memos = {reader for reader in readers if reader in self._memos}
        self._stale |= memos
        self._changed |= memos
        return readers - memos

    def outdated(self, world: "Workbench") -> set[Ref]:
        changed, self._changed = self._changed, set()
        picks = [pick for ref in sorted(changed) for pick in self._refreshed(ref, world).outdated_picks()]
        for pick in picks:
            pick.drop()
        return {self._readers.pop(pick) for pick in picks}

    def _refreshed(self, ref: Ref, world: "Workbench") -> Memo:
        if ref in self._stale:
            reader, world.reader, world.memos = world.reader, ref, Memos()
            try:
                self._memos[ref].result = self._memos[ref].result_in(world)
            finally:
                world.reader, world.memos = reader, self
            self._stale.remove(ref)
        return self._memos[ref]


class Workbench(World):
    def __init__(self, base: World) -> None:
        self.base = base
        self.mode, self.now, self.operator_namespace = base.mode, base.now, base.operator_namespace
        self.apis: dict[ApiKind, Api] = {}
        self.reader: Ref | None = None
        """Whose reads are being recorded."""
        self.memos = self._memos = _BenchMemos()
        self._laid: dict[ApiKind, dict[Ref, Obj | None]] = {CRD: {}}
        self._deferred: dict[ApiKind, dict[Ref, _Maker]] = defaultdict(dict)
        self._remembered: dict[object, Any] = {}
        self._indexes: dict[ApiKind, dict[Indexer, Index]] = defaultdict(dict)
        self._getters: dict[Ref, _Readers] = defaultdict(set)
        self._lookers: dict[tuple[ApiKind, Indexer, Scope], _Readers] = defaultdict(set)
        self._listings: dict[tuple[ApiKind, Scope], dict[Selector, _Listing]] = defaultdict(dict)
        """By the selector's anchor, so that a change visits only those that it may concern."""

    def put(self, ref: Ref, obj: Obj | None) -> set[Ref]:
        """Lays an object, or its absence, over the base. Returns those who read what this changes."""
        before = self.peek(ref)
        if before == obj:
            return set()
        self._laid[ref.api_kind][ref] = obj
        self._remembered.clear()
        if ref.api_kind == CRD:
            self.apis |= _apis_of(obj)
        readers = set(self._getters.get(ref, ()))
        for indexer, index in self._indexes[ref.api_kind].items():
            # The index has not seen what lay in the base.
            for scope in {*index.put(ref, before), *index.put(ref, obj)}:
                readers |= self._lookers.get((ref.api_kind, indexer, scope), set())
                if indexer is label_anchors:
                    readers |= self._drop_listings(ref.api_kind, scope, before, obj)
        return self._memos.take({reader for reader in readers if reader is not None})

    def outdated_readers(self) -> set[Ref]:
        """Those whom a shared reading would answer otherwise by now. `put` leaves them out."""
        return self._memos.outdated(self)

    def put_lazily(self, ref: Ref, make: _Maker) -> set[Ref]:
        """As `put`, but the object is not made until its kind is first read. Most kinds never are."""
        if ref.api_kind in self._laid:
            return self.put(ref, make(ref))
        self._deferred[ref.api_kind][ref] = make
        return set()

    def peek(self, ref: Ref) -> Obj | None:
        """`get`, with no record of the read."""
        laid = self._laid_of(ref.api_kind)
        return laid[ref] if ref in laid else self.base.get(ref)

    def get(self, ref: Ref) -> Obj | None:
        self._getters[ref].add(self.reader)
        return self.peek(ref)

    def list(
        self, api_kind: ApiKind, namespace: str | None = None, selector: Selector = EVERYTHING
    ) -> builtins.list[Obj]:
        listings = self._listings[api_kind, (namespace, selector.anchor)]
        if selector not in listings:
            laid = self._laid_under(api_kind, namespace, label_anchors, selector.anchor)
            above = [obj for obj in laid if selector.matches(labels_of(obj))]
            listings[selector] = _Listing(
                self._over(self.base.list(api_kind, namespace, selector), above), set()
            )
        listings[selector].readers.add(self.reader)
        return [*listings[selector].objects]

    def lookup(
        self,
        api_kind: ApiKind,
        namespace: str | None,
        indexer: Indexer,
        key: str,
        among: Selector = EVERYTHING,
    ) -> builtins.list[Obj]:
        self._lookers[api_kind, indexer, (namespace, key)].add(self.reader)
        laid = self._laid_under(api_kind, namespace, indexer, key)
        above = [obj for obj in laid if among.matches(labels_of(obj))]
        return self._over(self.base.lookup(api_kind, namespace, indexer, key, among), above)

    def children(self, owner: Ref) -> builtins.list[Obj]:
        return self.base.children(owner)

    def api(self, api_kind: ApiKind) -> Api | None:
        return self.apis.get(api_kind) or self.base.api(api_kind)

    def outcome(self, effect: Effect[T], *, wait: bool = True) -> Outcome[T]:
        return self.base.outcome(effect, wait=wait)

    def random_bytes(self, count: int) -> bytes:
        return self.base.random_bytes(count)

    def once(self, reading: Callable[[World], T]) -> T:
        if (key := (self.reader, reading)) not in self._remembered:
            self._remembered[key] = reading(self)
        result: T = self._remembered[key]
        return result

    def parsed(self, model: type[R], obj: Obj) -> R:
        return self.base.parsed(model, obj)

    def _laid_under(
        self, api_kind: ApiKind, namespace: str | None, indexer: Indexer, key: str
    ) -> builtins.list[Obj]:
        laid, indexes = self._laid_of(api_kind), self._indexes[api_kind]
        if indexer not in indexes:
            indexes[indexer] = Index(indexer, laid.items())
        return [obj for ref in indexes[indexer].find(namespace, key) if (obj := laid[ref])]

    def _over(self, below: builtins.list[Obj], above: builtins.list[Obj]) -> builtins.list[Obj]:
        uncovered = [obj for obj in below if (ref := ref_of(obj)) not in self._laid[ref.api_kind]]
        return sorted([*uncovered, *above], key=ref_of) if uncovered else above

    def _drop_listings(self, api_kind: ApiKind, scope: Scope, *versions: Obj | None) -> _Readers:
        """Those that one of these versions of an object belongs in. Returns their readers."""
        listings = self._listings.get((api_kind, scope), {})
        outdated = [
            each for each in listings if any(obj and each.matches(labels_of(obj)) for obj in versions)
        ]
        return {reader for selector in outdated for reader in listings.pop(selector).readers}

    def _laid_of(self, api_kind: ApiKind) -> dict[Ref, Obj | None]:
        if api_kind not in self._laid:
            self._laid[api_kind] = {ref: make(ref) for ref, make in self._deferred[api_kind].items()}
        return self._laid[api_kind]


def _apis_of(crd: Obj | None) -> dict[ApiKind, Api]:
    spec, versions = dig(crd, "spec"), dig(crd, "spec", "versions")
    api = Api(str(dig(spec, "names", "plural")), dig(spec, "scope") != "Cluster")
    return {
        ApiKind(f"{dig(spec, 'group')}/{dig(version, 'name')}", str(dig(spec, "names", "kind"))): api
        for version in (versions if isinstance(versions, list) else ())
    }
