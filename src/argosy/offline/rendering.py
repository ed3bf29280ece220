"""The objects that the operator would write, as they stand once all has settled."""

from collections.abc import Iterator
from typing import NamedTuple

from argosy.core.apikinds import SECRET
from argosy.core.merging import apply_merge
from argosy.core.objects import Obj, Ref, api_kind_of, dig
from argosy.core.stamping import holds_nothing, stamped_child, stamped_patch
from argosy.files.writer import to_yaml
from argosy.offline.settling import Settling

HIDDEN = "(hidden)"
_PATCH_NOTE = "Someone else's object: Argosy sets only these fields"


class Rendered(NamedTuple):
    obj: Obj
    owner: Ref | None
    """None for fields that Argosy sets on an object of someone else's."""


def rendered(settling: Settling) -> Iterator[Rendered]:
    """With the engine's marks, and with the values of Secrets."""
    for ref, (owner, child) in settling.children.items():
        yield Rendered(_patched(stamped_child(child, owner), ref, settling), owner)
    for ref in settling.patches:
        if ref not in settling.children and (fields := _patched({}, ref, settling)):
            yield Rendered(fields, None)


def objects_of(settling: Settling) -> list[Obj]:
    """As `argosy render` shows them."""
    return [hidden(each.obj) for each in rendered(settling)]


def as_yaml(settling: Settling) -> str:
    return "".join(
        f"---\n# {f'Made for {owner}' if owner else _PATCH_NOTE}\n{to_yaml(hidden(obj))}"
        for obj, owner in rendered(settling)
    )


def hidden(obj: Obj) -> Obj:
    """A Secret's keys alone. The stand-in is not base64, so it cannot be applied by mistake."""
    if api_kind_of(obj) != SECRET:
        return obj
    return obj | {key: dict.fromkeys(obj[key], HIDDEN) for key in ("data", "stringData") if dig(obj, key)}


def _patched(obj: Obj, ref: Ref, settling: Settling) -> Obj:
    for planner, patch in settling.patches.get(ref, {}).items():
        if not holds_nothing(patch.obj):
            obj = apply_merge(obj, stamped_patch(patch, settling.manager_of(planner)))
    return obj
