"""Tells drift from the API server's record of who holds which field, without comparing any value.

Whoever changes or removes a field of ours takes it out of our set. Defaults, normalised quantities and
injected sidecars do not.
"""

from collections.abc import Iterator
from typing import Any

import msgspec

from argosy.core.marks import FIELD_MANAGER
from argosy.core.objects import Obj, api_kind_of, dig

_NEVER_RECORDED = {
    ".apiVersion",
    ".kind",
    ".metadata.name",
    ".metadata.namespace",
    ".metadata.resourceVersion",
    ".metadata.uid",
}


def our_fields(obj: Obj) -> dict[str, Obj]:
    """By manager: the children's, and one for each resource or fold that patches."""
    return {
        record["manager"]: record.get("fieldsV1", {})
        for record in dig(obj, "metadata", "managedFields", default=())
        if record["operation"] == "Apply" and record.get("manager", "").partition("/")[0] == FIELD_MANAGER
    }


def lost_fields(desired: Obj, fields: Obj) -> list[str]:
    """The paths in `desired` that the set does not hold."""
    lost = _lost(desired, fields or None, "")
    return [path.removeprefix(".") for path in lost if path not in _NEVER_RECORDED]


def drifted_fields(desired: Obj, fields: Obj, live: Obj) -> list[str]:
    """The lost paths, also where the set cannot show the loss.

    Under an open schema we hold a map as well as its members. With all of those removed, it seems held whole.
    """
    group = api_kind_of(desired).group
    is_custom = "." in group and not group.endswith(".k8s.io")
    return lost_fields(desired, _without_emptied(fields, desired, live) if is_custom else fields)


def _without_emptied(fields: Obj, desired: Obj, live: Obj) -> Obj:
    kept = dict(fields)
    for key, wanted in desired.items():
        held, found = fields.get(name := f"f:{key}"), live.get(key)
        if held is None or not (isinstance(wanted, dict) and isinstance(found, dict)):
            continue
        if held:
            kept[name] = _without_emptied(held, wanted, found)
        if not kept[name] and (held or (wanted and found.keys().isdisjoint(wanted))):
            del kept[name]
    return kept


def holders_of(paths: list[str], desired: Obj, live: Obj) -> list[str]:
    """The managers that now hold any of these paths. Nobody holds a field that was removed."""
    return sorted(
        record.get("manager", "unknown")
        for record in dig(live, "metadata", "managedFields", default=())
        if set(paths) - set(lost_fields(desired, record.get("fieldsV1", {})))
    )


def as_taken(paths: list[str], live: Obj) -> list[str]:
    """The paths, cut at a list or map that is held as a whole: nothing tells which member changed."""
    records = dig(live, "metadata", "managedFields", default=())
    wholes = {whole for record in records for whole in _wholes(record.get("fieldsV1", {}), "")}

    def shortened(path: str) -> str:
        starts = (path[:end] for end, character in enumerate(path) if character in ".[")
        return path if path in wholes else next((start for start in starts if start in wholes), path)

    return list(dict.fromkeys(map(shortened, paths)))


def held_alone(obj: Obj, manager: str) -> list[Obj]:
    """The object's `managedFields`, with no other manager sharing a field of this one's."""
    ours = our_fields(obj)[manager]
    records = [
        record
        if record.get("manager") == manager
        else {**record, "fieldsV1": _without(record.get("fieldsV1", {}), ours)}
        for record in obj["metadata"]["managedFields"]
    ]
    return [record for record in records if record["fieldsV1"]]


def _wholes(fields: Obj, path: str) -> Iterator[str]:
    for key, members in fields.items():
        # The members of these are keys, and the key `a` is no part of the key `a.b`.
        if key.startswith("f:") and key not in ("f:metadata", "f:data"):
            yield from _wholes(members, f"{path}{key[2:]}.") if members else [path + key[2:]]


def _without(fields: Obj, others: Obj) -> Obj:
    """Of a list item that we hold, nothing is left to others: its defaults would keep it alive."""
    kept = {}
    for key, members in fields.items():
        if key not in others:
            kept[key] = members
        elif not key.startswith("k:") and (rest := _without(members, others[key])).keys() - {"."}:
            kept[key] = rest
    return kept


def _lost(value: Any, fields: Obj | None, path: str) -> Iterator[str]:
    """`fields` is None where nothing is held, and empty where the value is held as a whole."""
    if fields == {} or value is None:
        return
    if isinstance(value, dict) and value:
        for key, member in value.items():
            yield from _lost(member, fields and fields.get(f"f:{key}"), f"{path}.{key}")
    elif isinstance(value, list):
        items = [(msgspec.json.decode(key[2:]), held) for key, held in (fields or {}).items() if key != "."]
        for index, item in enumerate(value):
            candidates = [held for key, held in items if _names(key, item)] or [None]
            yield from min((list(_lost(item, held, f"{path}[{index}]")) for held in candidates), key=len)
    elif fields is None:
        yield path


def _names(key: Any, item: Any) -> bool:
    """A list item's key can hold a default that the item leaves out, such as a port's protocol."""
    if isinstance(key, dict) and isinstance(item, dict):
        return all(item.get(name, value) == value for name, value in key.items())
    return bool(key == item)
