"""Who read what, so that a change reaches its readers and nothing unread stays cached."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Set
from dataclasses import dataclass
from typing import Protocol

from argosy.core.index import Indexer, Scope
from argosy.core.objects import ApiKind, Ref
from argosy.core.selectors import Selector

# A change with more readers than this is a sweep, and lets single changes go first.
_SWEEP = 20


@dataclass(frozen=True)
class Query:
    api_kind: ApiKind
    namespace: str | None
    selector: Selector


@dataclass(frozen=True)
class Lookup:
    api_kind: ApiKind
    indexer: Indexer
    scope: Scope


@dataclass(frozen=True)
class OwnedBy:
    owner_id: str


@dataclass(frozen=True)
class WriteFailures:
    ref: Ref


# One of the above, a Ref, an Effect, or an ApiKind (whether it is served and may be read).
Read = Hashable


class Reader(Hashable, Protocol):
    @property
    def tenant(self) -> str: ...

    def wake(self, urgent: bool) -> None: ...


class Reads:
    def __init__(self, unread: Callable[[Read], None]) -> None:
        self._unread = unread
        self._readers: dict[Read, set[Reader]] = defaultdict(set)
        self._reads: dict[Reader, set[Read]] = defaultdict(set)
        self._missed: dict[Reader, set[Read]] = {}
        self._pending: dict[Reader, set[Read]] = {}

    def add(self, reader: Reader, read: Read) -> None:
        self._readers[read].add(reader)
        self._reads[reader].add(read)

    def has_readers(self, read: Read) -> bool:
        return read in self._readers

    def keep_only(self, reader: Reader, reads: Set[Read]) -> None:
        for read in self._reads[reader] - reads:
            self._reads[reader].remove(read)
            self._readers[read].remove(reader)
            if not self._readers[read]:
                del self._readers[read]
                self._unread(read)
        self.forget_misses(reader)
        if not self._reads[reader]:
            del self._reads[reader]

    def changed(self, reads: Iterable[Read]) -> None:
        for read in reads:
            readers = self._readers.get(read, ())
            for reader in readers:
                if read not in self._missed.get(reader, ()):
                    reader.wake(urgent=len(readers) <= _SWEEP)

    def miss(self, reader: Reader, read: Read) -> None:
        """The reader is woken once, when the last of its misses has arrived."""
        self._missed.setdefault(reader, set()).add(read)
        self._pending.setdefault(reader, set()).add(read)

    def forget_misses(self, reader: Reader) -> None:
        self._missed.pop(reader, None)
        self._pending.pop(reader, None)

    def arrived(self, read: Read) -> None:
        for reader in self._readers.get(read, ()):
            if pending := self._pending.get(reader):
                pending.discard(read)
                if not pending:
                    self.forget_misses(reader)
        self.changed([read])
