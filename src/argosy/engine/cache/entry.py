"""One cached object. It is kept as JSON: a fifth of the memory, and no reader can spoil it for another."""

import sys
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import msgspec

from argosy.core.marks import GROUP, LAST_APPLIED, OWNER_LABEL
from argosy.core.objects import Obj, labels_of, records_of_field, with_metadata
from argosy.engine.managed_fields import our_fields

T = TypeVar("T")

_SMALL_BYTES = 4096
_STUB_LABELS = 8


def is_our_key(label: str) -> bool:
    return label.startswith(f"{GROUP}/")


def version_of(obj: Obj) -> int:
    return int(obj["metadata"]["resourceVersion"])


def encoded_fields(obj: Obj) -> bytes:
    fields = _compact_json(our_fields(obj))
    return _one_copy(fields) if len(fields) < _SMALL_BYTES else fields


def _compact_json(value: Obj) -> bytes:
    """What msgspec returns keeps the spare room of its buffer, a quarter on average."""
    return bytes(memoryview(msgspec.json.encode(value)))


@lru_cache(maxsize=256)
def _one_copy(fields: bytes) -> bytes:
    """The children of a thousand teams have the same fields."""
    return fields


class Entry(NamedTuple):
    version: int
    uid: str
    labels: dict[str, str]
    body: bytes | None = None
    """None in a stub, and when a metadata-only watch told of it.
    No annotations are kept then: they can hold values."""
    fields: bytes = b"{}"
    fingerprint: int = 0
    """Equal for two versions that no reader can tell apart."""
    summaries: dict[Callable[[Obj], Any], Any] | None = None

    @classmethod
    def of_metadata(cls, obj: Obj) -> "Entry":
        return cls(
            version_of(obj), obj["metadata"]["uid"], _shared(labels_of(obj)), fingerprint=version_of(obj)
        )

    @classmethod
    def of(
        cls, obj: Obj, trim: Callable[[Obj], Obj] | None, managed: Iterable[tuple[str, ...]] = ()
    ) -> "Entry":
        version = fingerprint = version_of(obj)
        fields = encoded_fields(obj)
        metadata = {key: value for key, value in obj["metadata"].items() if key != "managedFields"}
        if records := [record for path in managed for record in records_of_field(obj, path)]:
            metadata["managedFields"] = records
        if LAST_APPLIED in metadata.get("annotations", ()):
            metadata["annotations"] = {**metadata["annotations"]}
            del metadata["annotations"][LAST_APPLIED]
        view = {**obj, "metadata": metadata}
        if trim:
            view = {**_trimmed(view, trim), "metadata": metadata}
            steady = {**metadata, "resourceVersion": None, "generation": None}
            fingerprint = hash((msgspec.json.encode({**view, "metadata": steady}), fields))
        return cls(
            version,
            metadata["uid"],
            _shared(labels_of(obj)),
            _compact_json(view),
            fields,
            fingerprint,
            {},
        )

    @property
    def owner_id(self) -> str | None:
        return self.labels.get(OWNER_LABEL)

    @property
    def is_large(self) -> bool:
        labels = sum(len(key) + len(value) for key, value in self.labels.items())
        return len(self.body or b"") + len(self.fields) + labels > _SMALL_BYTES

    def stub(self) -> "Entry":
        """Enough to find it by Argosy's own labels, and to notice a change."""
        ours = sorted(filter(is_our_key, self.labels), key=lambda key: key != OWNER_LABEL)[:_STUB_LABELS]
        return Entry(
            self.version, self.uid, {key: self.labels[key] for key in ours}, fingerprint=self.fingerprint
        )

    def obj(self) -> Obj:
        assert self.body is not None
        obj: Obj = msgspec.json.decode(self.body)
        return obj

    def summary(self, summarize: Callable[[Obj], T]) -> T:
        assert self.summaries is not None
        if summarize not in self.summaries:
            self.summaries[summarize] = summarize(self.obj())
        summary: T = self.summaries[summarize]
        return summary

    def differs_only_in_status(self, other: "Entry") -> bool:
        if not (self.body and other.body) or self.fields != other.fields:
            return False
        return _without_status(self.obj()) == _without_status(other.obj())

    def fields_of(self, manager: str) -> Obj:
        fields: Obj = msgspec.json.decode(self.fields).get(manager, {})
        return fields


def _without_status(obj: Obj) -> Obj:
    return with_metadata(obj, resourceVersion=None) | {"status": None}


def _trimmed(obj: Obj, trim: Callable[[Obj], Obj]) -> Obj:
    """Under an open schema, anyone can store an object of any shape. It must not blind the watch."""
    try:
        return trim(obj)
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
        return {"apiVersion": obj["apiVersion"], "kind": obj["kind"]}


def _shared(labels: dict[str, str]) -> dict[str, str]:
    return {sys.intern(key): sys.intern(value) for key, value in labels.items()}
