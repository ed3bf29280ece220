"""Reads another tool's document, and accounts for all of it: a key that no reader takes ends in a note.

Take a key only if its value reaches the result, and take a map or a list whole only if all of it does.
"""

import re
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, NamedTuple

from argosy.core.findings import FieldPath
from argosy.core.objects import Obj
from argosy.migrate.importing.drafts import Note

_EMPTY: tuple[Any, ...] = (None, "", [], {})


class _Reason(NamedTuple):
    text: str
    lost: bool


_NO_FIELD = _Reason("no field stands for it", lost=True)
_SWITCHED_OFF = _Reason("it has no effect, as it is switched off", lost=False)


@dataclass
class _Ledger:
    document: Obj
    prefix: str
    defaults: Obj
    taken: set[FieldPath] = field(default_factory=set)
    entered: set[FieldPath] = field(default_factory=set)
    """The blocks of which some part is taken."""
    reasons: dict[FieldPath, _Reason] = field(default_factory=dict)
    aside: dict[FieldPath, list[Note]] = field(default_factory=dict)


class Fields:
    """A place in a document. A `place` below it is a dotted path, and "" is the place itself."""

    def __init__(self, document: Obj, prefix: str = "", defaults: Obj | None = None) -> None:
        """`prefix` starts each key's name. A value that equals the one in `defaults` needs no note."""
        self._ledger = _Ledger(document, prefix, defaults or {})
        self._at: FieldPath = ()

    def __getitem__(self, place: str) -> "Fields":
        return self._moved(self._path(place))

    def entries(self, place: str = "") -> dict[str, "Fields"]:
        """Of a map, to be read one by one. Their keys may hold dots."""
        value = self.peek(place)
        keys = value if isinstance(value, dict) else ()
        return {key: self._moved((*self._path(place), key)) for key in keys}

    def items(self, place: str = "") -> list["Fields"]:
        """Of a list, to be read one by one."""
        value = self.peek(place)
        count = len(value) if isinstance(value, list) else 0
        return [self._moved((*self._path(place), index)) for index in range(count)]

    def name(self, place: str = "") -> str:
        """Like `server.env[HOME].value` or `configs.cm[exec.enabled]`."""
        name, value = "", self._ledger.document
        for step in self._path(place):
            value = _below(value, (step,))
            if isinstance(step, int):
                label = _below(value, ("name",))
                name += f"[{label if isinstance(label, str) else step}]"
            else:
                name += f".{step}" if re.fullmatch(r"[-\w]+", step) else f"[{step}]"
        return (self._ledger.prefix + name.removeprefix(".")).rstrip(". ")

    def peek(self, place: str = "") -> Any:
        return None if self.is_set_aside(place) else _below(self._ledger.document, self._path(place))

    def default(self, place: str = "") -> Any:
        return _below(self._ledger.defaults, self._path(place))

    def effective(self, place: str = "") -> Any:
        """The value that is given, or else the default."""
        value = self.peek(place)
        return self.default(place) if value is None else value

    def take(self, place: str = "", *types: type) -> Any:
        """None if it holds nothing. A value of another type stays unread, and so is reported."""
        value = self.peek(place)
        if value in _EMPTY or (types and not isinstance(value, types)):
            return None
        self.settle(place)
        return value

    def maps(self, place: str) -> list[Obj]:
        """A list of maps, taken whole, or nothing."""
        value = self.peek(place)
        fits = isinstance(value, list) and all(isinstance(item, dict) for item in value)
        return (self.take(place) or []) if fits else []

    def expect(self, place: str, *usual: Any) -> bool:
        """Takes a value that the result has without being told. Any other stays unread."""
        if is_usual := self.peek(place) in usual:
            self.settle(place)
        return is_usual

    def settle(self, *places: str) -> None:
        """For what is accounted for in another way: by a note of its own, or as a tool's bookkeeping."""
        for path in map(self._path, places or [""]):
            self._ledger.taken.add(path)
            self._ledger.entered.update(path[:depth] for depth in range(len(path)))

    def explain(self, place: str, why: str, *, lost: bool = True) -> None:
        """What the note says, if something here stays unread. It is not `lost` if it had no effect."""
        self._ledger.reasons[self._path(place)] = _Reason(why, lost)

    def set_aside(self, place: str, why: str) -> None:
        """For what the other tool does not act on. From now on, readers find nothing there."""
        if not self.is_set_aside(place):
            notes = [Note(self.name(place), why, lost=False)] if self[place].unread() else []
            self._ledger.aside[self._path(place)] = notes

    def is_set_aside(self, place: str = "") -> bool:
        path = self._path(place)
        return not self._ledger.aside.keys().isdisjoint(accumulate((step,) for step in path))

    def unread(self, reason: _Reason = _NO_FIELD) -> list[Note]:
        """A block of which nothing was taken is named once."""
        ledger, at = self._ledger, self._at
        if at in ledger.aside:
            return ledger.aside[at]
        if at in ledger.taken:
            return [note for path, notes in ledger.aside.items() if path[: len(at)] == at for note in notes]
        is_off, is_entered = self._is_off(), at in ledger.entered
        own = _SWITCHED_OFF if is_off else ledger.reasons.get(at)
        reason = own if own and reason is not _SWITCHED_OFF else reason
        parts = self.entries() or {str(n): item for n, item in enumerate(self.items() if is_entered else ())}
        if not parts:
            return [] if self._says_nothing() else [Note(self.name(), *reason)]
        said = (part for key, part in parts.items() if not (is_off and key == "enabled"))
        notes = [note for part in said for note in part.unread(reason)]
        is_one = notes and (is_off or len(notes) > 1) and all(note[1:] == reason for note in notes)
        return [Note(self.name(), *reason)] if is_one and at and not is_entered else notes

    def _is_off(self) -> bool:
        """To switch off what is on by default is a change, which a reader must take."""
        is_known = self.default("enabled") is not True or self._path("enabled") in self._ledger.taken
        return bool(self._at) and self.effective("enabled") is False and is_known

    def _says_nothing(self) -> bool:
        value, default = self.peek(), self.default()
        return bool(value in (default, {}) or (value in _EMPTY and default in _EMPTY) or self._is_absent())

    def _is_absent(self) -> bool:
        holder = _below(self._ledger.document, self._at[:-1])
        return not (isinstance(holder, list) or (isinstance(holder, dict) and self._at[-1] in holder))

    def _moved(self, at: FieldPath) -> "Fields":
        moved = object.__new__(Fields)
        moved._ledger, moved._at = self._ledger, at
        return moved

    def _path(self, place: str) -> FieldPath:
        return (*self._at, *filter(None, place.split(".")))


def _below(value: Any, path: FieldPath) -> Any:
    for step in path:
        if isinstance(value, list) and isinstance(step, int):
            value = value[step]
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value
