"""What the operator holds of one kind: its own objects and those that were asked for, or all of a view."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from argosy.core.apikinds import CONFIG_MAP, CRD, SECRET
from argosy.core.index import Index, Indexer
from argosy.core.kind import View
from argosy.core.marks import OWNER_LABEL
from argosy.core.objects import ApiKind, Obj, Ref, labels_of, ref_of
from argosy.engine.cache.entry import Entry, version_of
from argosy.engine.cache.reads import Lookup, OwnedBy, Query, Read

# Their bodies are secret or large: the watch only signals changes, and what is read is fetched.
_WATCHED_BY_METADATA = (SECRET, CONFIG_MAP, CRD)


class Store:
    def __init__(
        self, api_kind: ApiKind, view: View | None, changed: Callable[[Iterable[Read]], None]
    ) -> None:
        self.api_kind = api_kind
        self.metadata_only = api_kind in _WATCHED_BY_METADATA
        self.entries: dict[Ref, Entry] = {}
        self.on_change: Callable[[Ref], None] | None = None
        self.on_event: Callable[[Obj, bool], None] | None = None
        self._view = view
        self._changed = changed
        self._by_owner: dict[str, set[Ref]] = {}
        self._indexes: dict[Indexer, Index] = {}
        self._asked: set[Ref] = set()
        self._queries: dict[str | None, dict[Query, set[Ref]]] = defaultdict(dict)
        self._fetched: set[Ref | Query] = set()
        self._requests: list[dict[Ref, int]] = []

    def hold_all(self, view: View) -> None:
        """Takes effect with the next listing."""
        self._view = view

    @property
    def holds_all(self) -> bool:
        return self._view is not None

    def ask(self, read: Ref | Query) -> None:
        """From now on, hold what answers this read."""
        if isinstance(read, Ref):
            self._asked.add(read)
        elif read not in self._queries[read.namespace]:
            self._queries[read.namespace][read] = {
                ref
                for ref, entry in self.entries.items()
                if read.namespace in (None, ref.namespace) and read.selector.matches(entry.labels)
            }

    def forget(self, read: Ref | Query) -> None:
        self._fetched.discard(read)
        if isinstance(read, Ref):
            self._asked.discard(read)
            answers = {read}
        else:
            answers = self._queries[read.namespace].pop(read, set())
        for ref in answers & self.entries.keys():
            if not self._wants(ref, self.entries[ref].labels):
                del self.entries[ref]
                self._reindex(ref, None)

    def answer(self, read: Ref | Query) -> list[Entry] | None:
        """None if it has to be fetched first."""
        refs = [read] if isinstance(read, Ref) else self.matching(read)
        entries = [self.entries[ref] for ref in refs if ref in self.entries]
        complete = self.holds_all or read in self._fetched or read in self.entries
        return entries if complete and all(entry.body for entry in entries) else None

    def matching(self, query: Query) -> list[Ref]:
        return sorted(self._queries[query.namespace].get(query, ()))

    def look_up(self, lookup: Lookup) -> list[Entry]:
        """Among the objects that are held with their body."""
        if lookup.indexer not in self._indexes:
            objects = ((ref, entry.obj()) for ref, entry in self.entries.items() if entry.body)
            self._indexes[lookup.indexer] = Index(lookup.indexer, objects)
        return [self.entries[ref] for ref in self._indexes[lookup.indexer].find(*lookup.scope)]

    def mark_fetched(self, read: Ref | Query) -> None:
        if read in self._asked or (isinstance(read, Query) and read in self._queries[read.namespace]):
            self._fetched.add(read)

    def owned_by(self, owner_id: str) -> list[Ref]:
        return sorted(self._by_owner.get(owner_id, ()))

    def observe(self, obj: Obj, *, deleted: bool) -> None:
        """Takes an event from the watch."""
        ref, version = ref_of(obj), version_of(obj)
        for overtaken in self._requests:
            overtaken[ref] = version
        held = self.entries.get(ref)
        if held is None or held.version < version or (deleted and held.version == version):
            self._set(ref, None if deleted else self.watched_entry(obj))
        if self.on_event:
            self.on_event(obj, deleted)

    @contextmanager
    def request(self) -> Iterator[Callable[[Ref, Obj | None], None]]:
        """Around a request to the API server; gives the function that stores what it answered.

        The answer can be ahead of the watch or behind it. The later version wins.
        """
        overtaken: dict[Ref, int] = {}

        def learn(ref: Ref, obj: Obj | None) -> None:
            held = self.entries.get(ref)
            if obj is None:
                if ref not in overtaken:
                    self._set(ref, None)
            elif version_of(obj) >= (held.version if held else overtaken.get(ref, 0)):
                self._set(ref, self._entry(obj) if self._wants(ref, labels_of(obj)) else None)

        self._requests.append(overtaken)
        try:
            yield learn
        finally:
            self._requests = [other for other in self._requests if other is not overtaken]

    def watched_entry(self, obj: Obj) -> Entry | None:
        """What to hold of an object that the watch or its listing gave."""
        if not self._wants(ref_of(obj), labels_of(obj)):
            return None
        return Entry.of_metadata(obj) if self.metadata_only else self._entry(obj)

    def replace(self, listed: dict[Ref, Entry], before: dict[Ref, Entry], version: int) -> None:
        """Takes a listing made at `version`. `before` is what was held when it began.

        Versions go back when etcd is restored, so only what was stored meanwhile counts as newer.
        """
        self._fetched.clear()
        for ref in [*listed, *(self.entries.keys() - listed.keys())]:
            held, entry = self.entries.get(ref), listed.get(ref)
            newer = held and held is not before.get(ref) and held.version > version
            same = held and entry and (held.uid, held.version) == (entry.uid, entry.version)
            if not (newer or same):
                self._set(ref, entry)

    def _entry(self, obj: Obj) -> Entry:
        return Entry.of(obj, self._view.trim if self._view else None)

    def _queries_over(self, ref: Ref) -> Iterator[tuple[Query, set[Ref]]]:
        for namespace in (None, ref.namespace):
            yield from self._queries.get(namespace, {}).items()

    def _wants(self, ref: Ref, labels: dict[str, str]) -> bool:
        return (
            self.holds_all
            or OWNER_LABEL in labels
            or ref in self._asked
            or any(query.selector.matches(labels) for query, _ in self._queries_over(ref))
        )

    def _set(self, ref: Ref, entry: Entry | None) -> None:
        old = self.entries.pop(ref, None)
        if entry:
            self.entries[ref] = entry
        if (old and old.fingerprint) == (entry and entry.fingerprint):
            if old and old.body is None:
                self._reindex(ref, entry)
            return
        affected: list[Read] = [ref, *self._index_owner(ref, old, entry), *self._reindex(ref, entry)]
        for query, answers in self._queries_over(ref):
            if entry and query.selector.matches(entry.labels):
                answers.add(ref)
                affected.append(query)
            elif ref in answers:
                answers.remove(ref)
                affected.append(query)
        self._changed(affected)
        if self.on_change:
            self.on_change(ref)

    def _reindex(self, ref: Ref, entry: Entry | None) -> list[Lookup]:
        obj = entry.obj() if self._indexes and entry and entry.body else None
        return [
            Lookup(self.api_kind, indexer, scope)
            for indexer, index in self._indexes.items()
            for scope in index.put(ref, obj)
        ]

    def _index_owner(self, ref: Ref, old: Entry | None, new: Entry | None) -> Iterator[OwnedBy]:
        # A quota's status changes with every Pod. An owner that cares for a child's status reads the child.
        if old and new and old.owner_id and old.differs_only_in_status(new):
            return
        if old and old.owner_id:
            self._by_owner[old.owner_id].remove(ref)
            if not self._by_owner[old.owner_id]:
                del self._by_owner[old.owner_id]
            yield OwnedBy(old.owner_id)
        if new and new.owner_id:
            self._by_owner.setdefault(new.owner_id, set()).add(ref)
            yield OwnedBy(new.owner_id)
