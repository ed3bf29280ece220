"""Reads another tool's document, and knows afterwards what was not read."""

from collections.abc import Iterator
from typing import Any

from argosy.core.findings import FieldPath
from argosy.core.objects import Obj, dig

_EMPTY: tuple[Any, ...] = (None, "", [], {})


class Fields:
    def __init__(self, document: Obj, prefix: str, at: FieldPath = (), taken: set[FieldPath] | None = None):
        self._document = document
        self._prefix = prefix
        self._at = at
        self._taken = set() if taken is None else taken

    def __getitem__(self, place: str) -> "Fields":
        return Fields(self._document, self._prefix, self._path(place), self._taken)

    def name(self, place: str = "") -> str:
        return self._prefix + ".".join(map(str, self._path(place)))

    def peek(self, place: str = "") -> Any:
        return dig(self._document, *map(str, self._path(place)))

    def take(self, place: str, *types: type) -> Any:
        """None if it holds nothing. A value of another type stays unread, and so is reported."""
        value = self.peek(place)
        if value in _EMPTY or (types and not isinstance(value, types)):
            return None
        self._taken.add(self._path(place))
        return value

    def maps(self, place: str) -> list[Obj]:
        """A list of maps, or nothing."""
        value = self.peek(place)
        fits = isinstance(value, list) and all(isinstance(item, dict) for item in value)
        return (self.take(place) or []) if fits else []

    def unread(self) -> Iterator[str]:
        """A block of which nothing was read is named once. One that is switched off says nothing."""
        value = self.peek()
        if self._at in self._taken or value in _EMPTY:
            return
        if not isinstance(value, dict):
            yield self.name()
        elif not self._at or value.get("enabled") is not False:
            inner = (Fields(self._document, self._prefix, (*self._at, key), self._taken) for key in value)
            names = [name for fields in inner for name in fields.unread()]
            touched = any(path[: len(self._at)] == self._at for path in self._taken)
            yield from names if touched or len(names) < 2 or not self._at else [self.name()]

    def _path(self, place: str) -> FieldPath:
        return (*self._at, *filter(None, place.split(".")))
