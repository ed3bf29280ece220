"""The field sets of `managedFields`: which part of an object a manager holds."""

from collections.abc import Callable
from typing import Any

import msgspec

from argosy.core.merging import deep_merge
from argosy.core.objects import Obj, dig


def fields_of(live: Obj | None, holds: Callable[[Obj], bool]) -> Obj:
    """The fields of those entries of `managedFields` that are picked."""
    fields: Obj = {}
    for record in filter(holds, dig(live, "metadata", "managedFields", default=())):
        fields = deep_merge(fields, record.get("fieldsV1", {}))
    return fields


def applied_by(live: Obj | None, manager: str) -> Obj:
    return fields_of(live, lambda record: (record.get("manager"), record["operation"]) == (manager, "Apply"))


def only(value: Any, fields: Obj) -> Any:
    """The part of a value that a field set holds."""
    if isinstance(value, dict):
        held = ((key, member, fields.get(f"f:{key}")) for key, member in value.items())
        return {
            key: only(member, inner) if inner else member for key, member, inner in held if inner is not None
        }
    if isinstance(value, list):
        items = ((item, _item_fields(item, fields)) for item in value)
        return [only(item, inner) if inner else item for item, inner in items if inner is not None]
    return value


def without(value: Any, fields: Obj) -> Any:
    """What is left of a value when the holder of a field set releases it."""
    if isinstance(value, dict):
        held = ((key, member, fields.get(f"f:{key}")) for key, member in value.items())
        return {
            key: without(member, inner) if inner else member for key, member, inner in held if inner != {}
        }
    if isinstance(value, list):
        return [item for item in value if _item_fields(item, fields) is None]
    return value


def _item_fields(item: Any, fields: Obj) -> Obj | None:
    for name, inner in fields.items():
        if name.startswith(("k:", "v:")):
            key = msgspec.json.decode(name[2:])
            if key == item or (name[0] == "k" and key.items() <= item.items()):
                found: Obj = inner
                return found
    return None
