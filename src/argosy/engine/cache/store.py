"""What the operator holds of one kind: all of a view; otherwise what is read, and what bears our labels.

Anyone can put a label on an object. So of a large one that nobody reads, only a stub is held.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager

from argosy.core.apikinds import CONFIG_MAP, CRD, SECRET
from argosy.core.index import Index, Indexer, Scope
from argosy.core.kind import View
from argosy.core.marks import OWNER_LABEL
from argosy.core.objects import ApiKind, Obj, Ref, labels_of, ref_of
from argosy.core.selectors import anchors_of
from argosy.engine.cache.entry import Entry, is_our_key, version_of
from argosy.engine.cache.reads import Lookup, OwnedBy, Query, Read

# Their bodies are secret or large: the watch only signals changes, and what is read is fetched.
_WATCHED_BY_METADATA = (SECRET, CONFIG_MAP, CRD)
_NAMESPACE = ""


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
        self._groups: dict[str, dict[str, set[Ref]]] = {}
        """By label or `_NAMESPACE`, and then by its value. Each is kept from when it is first needed."""
        self._indexes: dict[Indexer, Index] = {}
        self._asked: set[Ref] = set()
        self._queries: dict[Scope, dict[Query, set[Ref]]] = {}
        """With their answers, under their namespace and anchor: a change visits only those it may concern."""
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
        elif read not in (queries := self._queries.setdefault(_scope(read), {})):
            queries[read] = {
                ref for ref in self._candidates(read) if _selects(read, ref, self.entries[ref].labels)
            }

    def forget(self, read: Ref | Query) -> None:
        self._fetched.discard(read)
        if isinstance(read, Ref):
            self._asked.discard(read)
            answers = {read}
        else:
            answers = self._queries.get(_scope(read), {}).pop(read, set())
            if not self._queries.get(_scope(read), True):
                del self._queries[_scope(read)]
        for ref in () if self.holds_all else answers:
            if (entry := self.entries.get(ref)) and (kept := self._kept(ref, entry)) is not entry:
                self._put(ref, kept)

    def answer(self, read: Ref | Query) -> list[Entry] | None:
        """None if it has to be fetched first."""
        refs = [read] if isinstance(read, Ref) else self.matching(read)
        entries = [self.entries[ref] for ref in refs if ref in self.entries]
        return entries if self.knows_which(read) and all(entry.body for entry in entries) else None

    def knows_which(self, read: Ref | Query) -> bool:
        """Whether it is known which objects answer this read, if not what they hold."""
        if self.holds_all or read in self._fetched:
            return True
        if isinstance(read, Ref):
            return read in self.entries
        return bool(read.selector.anchor) and all(is_our_key(each.key) for each in read.selector.requirements)

    def matching(self, query: Query) -> list[Ref]:
        return sorted(self._queries.get(_scope(query), {}).get(query, ()))

    def in_namespace(self, namespace: str) -> set[Ref]:
        return self._group(_NAMESPACE, namespace)

    def look_up(self, lookup: Lookup) -> list[Entry]:
        """Among the objects that are held with their body."""
        if lookup.indexer not in self._indexes:
            objects = ((ref, entry.obj()) for ref, entry in self.entries.items() if entry.body)
            self._indexes[lookup.indexer] = Index(lookup.indexer, objects)
        return [self.entries[ref] for ref in self._indexes[lookup.indexer].find(*lookup.scope)]

    def mark_fetched(self, read: Ref | Query) -> None:
        if read in self._asked or (isinstance(read, Query) and read in self._queries.get(_scope(read), ())):
            self._fetched.add(read)

    def owned_by(self, owner_id: str) -> list[Ref]:
        return sorted(self._group(OWNER_LABEL, owner_id))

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
                self._set(ref, self._entry(obj, with_body=True))

        self._requests.append(overtaken)
        try:
            yield learn
        finally:
            self._requests = [other for other in self._requests if other is not overtaken]

    def watched_entry(self, obj: Obj) -> Entry | None:
        """What to hold of an object that the watch or its listing gave."""
        return self._entry(obj, with_body=not self.metadata_only)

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

    def _entry(self, obj: Obj, *, with_body: bool) -> Entry | None:
        ref, labels = ref_of(obj), labels_of(obj)
        if not (any(map(is_our_key, labels)) or self._is_read(ref, labels)):
            return None
        trim, managed = (self._view.trim, self._view.managed) if self._view else (None, ())
        return self._kept(ref, Entry.of(obj, trim, managed) if with_body else Entry.of_metadata(obj))

    def _kept(self, ref: Ref, entry: Entry) -> Entry | None:
        if self._is_read(ref, entry.labels):
            return entry
        if not any(map(is_our_key, entry.labels)):
            return None
        return entry.stub() if entry.is_large else entry

    def _is_read(self, ref: Ref, labels: dict[str, str]) -> bool:
        return self.holds_all or ref in self._asked or any(self._queries_for(ref, labels))

    def _queries_for(self, ref: Ref, labels: dict[str, str]) -> Iterator[tuple[Query, set[Ref]]]:
        for anchor in anchors_of(labels) if self._queries else ():
            for namespace in (None, ref.namespace):
                for query, answers in self._queries.get((namespace, anchor), {}).items():
                    if query.selector.matches(labels):
                        yield query, answers

    def _candidates(self, query: Query) -> Collection[Ref]:
        label, _, value = query.selector.anchor.partition("=")
        narrowings: list[Collection[Ref]] = [self.entries, *([self._group(label, value)] if label else [])]
        if query.namespace is not None:
            narrowings.append(self.in_namespace(query.namespace))
        return min(narrowings, key=len)

    def _group(self, by: str, value: str) -> set[Ref]:
        if by not in self._groups:
            self._groups[by] = {}
            for ref, entry in self.entries.items():
                _regroup(self._groups[by], ref, None, _value_of(by, ref, entry))
        return self._groups[by].get(value, set())

    def _set(self, ref: Ref, entry: Entry | None) -> None:
        old = self.entries.get(ref)
        if not (old or entry):
            return
        same = old and entry and old.fingerprint == entry.fingerprint
        if same and old and old.body and entry and entry.body:
            self.entries[ref] = entry
            return
        affected = self._put(ref, entry)
        if same:
            return
        # A quota's status changes with every Pod. An owner that cares for a child's status reads the child.
        if not (old and entry and old.owner_id and old.differs_only_in_status(entry)):
            affected.update(OwnedBy(each.owner_id) for each in (old, entry) if each and each.owner_id)
        self._changed(affected)
        if self.on_change:
            self.on_change(ref)

    def _put(self, ref: Ref, entry: Entry | None) -> set[Read]:
        """Returns the reads that the object answered before, or does now."""
        affected: set[Read] = {ref}
        if old := self.entries.pop(ref, None):
            for query, answers in self._queries_for(ref, old.labels):
                answers.discard(ref)
                affected.add(query)
        if entry:
            self.entries[ref] = entry
            for query, answers in self._queries_for(ref, entry.labels):
                answers.add(ref)
                affected.add(query)
        for by, groups in self._groups.items():
            _regroup(groups, ref, _value_of(by, ref, old), _value_of(by, ref, entry))
        obj = entry.obj() if self._indexes and entry and entry.body else None
        for indexer, index in self._indexes.items():
            affected.update(Lookup(self.api_kind, indexer, scope) for scope in index.put(ref, obj))
        return affected


def _scope(query: Query) -> Scope:
    return query.namespace, query.selector.anchor


def _selects(query: Query, ref: Ref, labels: dict[str, str]) -> bool:
    return query.namespace in (None, ref.namespace) and query.selector.matches(labels)


def _value_of(by: str, ref: Ref, entry: Entry | None) -> str | None:
    return entry and (ref.namespace if by == _NAMESPACE else entry.labels.get(by))


def _regroup(groups: dict[str, set[Ref]], ref: Ref, before: str | None, after: str | None) -> None:
    if before is not None and before != after:
        groups[before].remove(ref)
        if not groups[before]:
            del groups[before]
    if after is not None:
        groups.setdefault(after, set()).add(ref)
