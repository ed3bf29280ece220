"""What Argosy last wrote to each object of a resource, and how often it has had to write the same again.

Writing the same again and again is a fight with another writer. It slows down, for that write alone. Whatever
is new in a plan has another intent, and so never waits.
"""

import time
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass

from argosy.core.findings import Finding, failure
from argosy.core.objects import Ref

_FREE_REPEATS = 10
_LONGEST_WAIT_SECONDS = 30
_MEMORY_SECONDS = 60
# A repair that lasts this long has ended the fight, as far as status is concerned.
_PEACE_SECONDS = 5


@dataclass(slots=True)
class Record:
    intent: int
    """A hash of what is wanted."""
    state: int = 0
    """A hash of the object as our write left it, or as it was when it was last found right."""
    repeats: int = 0
    written_at: float = 0
    fight: tuple[Ref, Finding] | None = None
    members: tuple[Ref, ...] = ()
    """The members of a fold whose fields were lost last."""
    held_back: bool = False
    planned: bool = True

    @property
    def due(self) -> float:
        """When it may be written again."""
        excess = min(self.repeats - _FREE_REPEATS, 10)
        return self.written_at + min(2.0**excess, _LONGEST_WAIT_SECONDS) if excess >= 0 else 0


class History:
    __slots__ = ("_clock", "_records", "_version", "may_wait")

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.may_wait = True
        self._clock = clock
        self._records: dict[int, Record] = {}
        self._version = 0

    def begin(self, version: Hashable = None, *, may_wait: bool = True) -> None:
        """Before a reconcile. With another `version` of the resource, every count starts again."""
        changed, self._version, self.may_wait = hash(version) != self._version, hash(version), may_wait
        for record in self._records.values():
            record.planned = record.held_back = False
            if changed:
                record.repeats, record.fight = 0, None

    def end(self) -> None:
        recent = self._clock() - _MEMORY_SECONDS
        self._records = {
            key: each for key, each in self._records.items() if each.planned or each.written_at > recent
        }

    def of(self, target: Hashable, intent: Hashable) -> Record:
        record = self._records.get(key := hash(target))
        if record is None or record.intent != hash(intent):
            record = self._records[key] = Record(hash(intent))
        record.planned = True
        return record

    def holds_back(self, record: Record) -> bool:
        record.held_back = self.may_wait and self._clock() < record.due
        return record.held_back

    def wrote(self, record: Record) -> None:
        now = self._clock()
        if now - record.written_at > _MEMORY_SECONDS:
            record.repeats, record.fight = 0, None
        record.repeats, record.written_at = record.repeats + 1, now

    def fights(self) -> Iterator[tuple[Ref, Finding, float]]:
        """Those that status tells of, by object and by member, with the seconds until the next look."""
        now = self._clock()
        for record in self._records.values():
            until = record.due if record.held_back else record.written_at + _PEACE_SECONDS
            if record.fight and (record.held_back or now < until):
                ref, finding = record.fight
                yield from ((each, finding, max(until - now, 0)) for each in (ref, *record.members))


def contested(ref: Ref, writers: list[str] | None) -> Finding:
    """With no list of writers, the object is gone. A removed field, too, leaves no trace of who did it."""
    if writers:
        problem = f"{' and '.join(writers)} keeps undoing what Argosy writes to {ref}"
    elif writers is None:
        problem = f"{ref} keeps being deleted, by someone whom only the API server's audit log names"
    else:
        problem = f"{ref} keeps losing fields, to a mutating webhook or to someone whom the audit log names"
    remedy = f"stop that writer; until then Argosy waits up to {_LONGEST_WAIT_SECONDS} s between repairs"
    return failure("", problem, remedy, "Contested")
