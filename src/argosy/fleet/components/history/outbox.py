"""What steps have noted for history. It is stored with them, in bounded room, until the records have it."""

from collections.abc import Callable, Sequence

import msgspec
from msgspec.structs import replace

from argosy.core.objects import Obj, canonical_json
from argosy.fleet.components.history.model import Entry

MAX_OUTBOX = 64_000
"""Bytes."""

_MOST_BY_NAME = 20


class Batch(msgspec.Struct, frozen=True, omit_defaults=True):
    """What one step has to tell the record of one revision."""

    id: str
    revision: str
    began: str = ""
    """When that rollout began, if it is known. Revisions' names can repeat once a state was lost."""
    entries: tuple[Obj, ...] = ()
    content: str = ""
    """The revision's, if the state has forgotten it before there was a record."""
    omitted: int = 0


class Outbox(msgspec.Struct, frozen=True, omit_defaults=True):
    began: str = ""
    """When the present rollout did, unless an earlier release began it or has written the state since."""
    approvers: dict[str, str] = {}
    """By wave, as they were last noted."""
    policy: str = ""
    """The RolloutPolicy that they came from."""
    batches: tuple[Batch, ...] = ()


def encode(outbox: Outbox, members: Sequence[str], room: int) -> str:
    """`members` are all clusters that are stored beside it, in order. Many of them take one bit each."""
    batches = [replace(b, entries=tuple(_packed(e, members) for e in b.entries)) for b in outbox.batches]
    packed = replace(outbox, batches=tuple(batches))
    if (excess := _size(packed) - min(room, MAX_OUTBOX)) > 0:
        packed = replace(outbox, batches=_shed(batches, excess))
    return canonical_json(packed)


def decode(text: str, members: Sequence[str]) -> Outbox:
    """A damaged one is an empty one: it must not stop the rollout."""
    try:
        outbox = msgspec.json.decode(text, type=Outbox)
        batches = [
            replace(b, entries=tuple(_unpacked(e, members) for e in b.entries)) for b in outbox.batches
        ]
    except (ValueError, TypeError, RecursionError):
        return Outbox()
    return replace(outbox, batches=tuple(batches))


def _packed(entry: Obj, members: Sequence[str]) -> Obj:
    names = set(entry.get("clusters", ()))
    if len(names) <= _MOST_BY_NAME:
        return entry
    bits = "".join("1" if name in names else "0" for name in reversed(members))
    return entry | {"clusters": sorted(names.difference(members)), "members": f"{int(bits or '0', 2):x}"}


def _unpacked(stored: Obj, members: Sequence[str]) -> Obj:
    entry = dict(stored)
    if mask := entry.pop("members", None):
        bits = reversed(f"{int(mask, 16):b}")
        marked = (name for name, bit in zip(members, bits, strict=False) if bit == "1")
        entry["clusters"] = sorted([*entry.get("clusters", ()), *marked])
    Entry.model_validate(entry)
    return entry


def _shed(batches: list[Batch], excess: int) -> tuple[Batch, ...]:
    """The least valuable goes first, and of that the oldest. What is left of a revision counts its losses."""
    cuts: tuple[Callable[[Batch], Batch], ...] = (
        lambda batch: replace(batch, content="") if len(batch.content) > MAX_OUTBOX // 2 else batch,
        lambda batch: _keeping(batch, lambda entry: not entry.is_routine),
        lambda batch: replace(batch, content=""),
        lambda batch: _keeping(batch, lambda entry: False),
    )
    for cut in cuts:
        kept: list[Batch] = []
        for batch in batches:
            smaller = cut(batch) if excess > 0 else batch
            excess -= _size(batch) - _size(smaller)
            if kept and _is_spent(last := kept[-1]) and last.revision == batch.revision:
                merged = replace(smaller, omitted=smaller.omitted + kept.pop().omitted)
                excess -= _size(last) + _size(smaller) - _size(merged)
                smaller = merged
            kept.append(smaller)
        batches = kept
    while batches and excess > 0:
        excess -= _size(batches.pop(0))
    return tuple(batches)


def _keeping(batch: Batch, wanted: Callable[[Entry], bool]) -> Batch:
    entries = tuple(entry for entry in batch.entries if wanted(Entry.model_validate(entry)))
    return replace(batch, entries=entries, omitted=batch.omitted + len(batch.entries) - len(entries))


def _is_spent(batch: Batch) -> bool:
    return not (batch.entries or batch.content)


def _size(value: Batch | Outbox) -> int:
    return len(msgspec.json.encode(value))
