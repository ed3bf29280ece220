"""The writes that a settled set of plans would lead to, told from the live objects alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, get_args

from argosy.core import marks
from argosy.core.apikinds import SECRET
from argosy.core.kind import planned
from argosy.core.merging import apply_merge, deep_merge, merge_patch
from argosy.core.objects import Obj, Ref, annotations_of, dig, is_deleting, ref_of
from argosy.core.plan import Plan
from argosy.core.stamping import digest_key, holds_nothing, stamped_child, stamped_patch
from argosy.engine.inventory import Inventory, identity_of
from argosy.engine.managed_fields import drifted_fields
from argosy.offline.field_sets import applied_by, only
from argosy.offline.rendering import HIDDEN
from argosy.offline.settling import Settling

Action = Literal["delete", "release", "update", "create"]
ACTIONS: tuple[Action, ...] = get_args(Action)
"""The gravest first. To release an object is to leave it in place, and no longer manage it."""


@dataclass(frozen=True)
class Change:
    action: Action
    ref: Ref
    owner: Ref | None = None
    before: Obj | None = None
    after: Obj | None = None
    """These two hold only the fields that are Argosy's business, and no value of a Secret."""
    danger: str = ""
    """What a reviewer must not miss."""
    hubs: tuple[str, ...] = ()
    """Where it happens, if the files describe several hubs."""


def compared(ref: Ref, owner: Ref | None, before: Obj | None, after: Obj) -> Iterator[Change]:
    before, after = before and _shown(before), _shown(after)
    if before != after:
        if ref.api_kind == SECRET:
            before, after = _hidden(before, after, "old"), _hidden(after, before or after, "new") or {}
        yield Change("create" if before is None else "update", ref, owner, before, after)


def writes(settling: Settling) -> Iterator[Change]:
    applied: dict[Ref, tuple[Ref | None, Obj | None, Obj]] = {}
    for ref, applies in _applies(settling).items():
        owned = settling.children.get(ref)
        live = settling.world.base.get(ref)
        if (live or owned) and not (live and all(_is_in_place(live, *each) for each in applies.items())):
            after: Obj = {}
            for desired in applies.values():
                after = apply_merge(after, desired)
            applied[ref] = owned and owned.owner, live and _our_part(live, after, list(applies)), after
    edited: list[Change] = []
    for planner, edits in settling.edits.items():
        for edit in edits:
            if not (live := settling.world.base.get(edit.ref)):
                continue
            touched = _common(live, edit.merge)
            owner = None if settling.is_fold(planner) else planner
            # To the reader, a planner's patch and its edit of the same object are one write.
            if edit.ref in applied and (owner is None or planner in settling.patches.get(edit.ref, ())):
                holder, before, after = applied[edit.ref]
                before, after = deep_merge(touched, before or {}), merge_patch(after, edit.merge)
                applied[edit.ref] = holder or owner, before, after
            else:
                edited += compared(
                    edit.ref, owner, touched, _common(merge_patch(live, edit.merge), edit.merge)
                )
    for ref, write in applied.items():
        yield from compared(ref, *write)
    yield from edited


def removals(settling: Settling) -> Iterator[Change]:
    for planner, plan in settling.plans.items():
        if not settling.is_fold(planner) and settling.world.peek(planner):
            yield from _removals_of(planner, plan, settling)


def deletion(ref: Ref, owner: Ref | None, settling: Settling) -> Iterator[Change]:
    """Of an object and, if it is a resource, of all that goes with it."""
    live = settling.world.base.get(ref)
    if live is None or is_deleting(live):
        return
    yield Change("delete", ref, owner)
    if kind := settling.kinds.get(ref.api_kind):
        teardown = kind.teardown
        plan = planned(lambda: teardown(live, settling.world.base)) if teardown else Plan()
        yield from _removals_of(ref, Plan(remove=plan.remove, delete=plan.delete, keep=plan.keep), settling)


def _removals_of(owner: Ref, plan: Plan, settling: Settling) -> Iterator[Change]:
    wanted = {identity_of(ref) for ref in (*(child.ref for child in plan.objects), *plan.keep)}
    for live in settling.world.base.children(owner):
        ref = ref_of(live)
        is_surplus = identity_of(ref) not in wanted and not plan.blocked
        if ref in plan.remove or (is_surplus and marks.RETAIN not in annotations_of(live)):
            yield from deletion(ref, owner, settling)
        elif is_surplus and ref not in plan.delete:
            yield Change("release", ref, owner)
    for ref in plan.delete:
        yield from deletion(ref, owner, settling)


def _applies(settling: Settling) -> dict[Ref, dict[str, Obj]]:
    """By object and field manager, what the engine would apply."""
    applies: dict[Ref, dict[str, Obj]] = {}
    for ref, (owner, child) in settling.children.items():
        applies[ref] = {marks.FIELD_MANAGER: stamped_child(child, owner)}
    for planner, plan in settling.plans.items():
        if not settling.is_fold(planner) and not plan.blocked:
            for ref in Inventory.of(settling.world.base.get(planner) or {}).patched:
                release = ref.api_kind.new(ref.name, ref.namespace)
                applies.setdefault(ref, {})[settling.manager_of(planner)] = release
    for ref, patches in settling.patches.items():
        for planner, patch in patches.items():
            manager = settling.manager_of(planner)
            applies.setdefault(ref, {})[manager] = stamped_patch(patch, manager)
    return applies


def _is_in_place(live: Obj, manager: str, desired: Obj) -> bool:
    """By the engine's own test, so that defaults and normalised values make no difference."""
    fields, key = applied_by(live, manager), digest_key(manager)
    if holds_nothing(desired):
        return not fields
    if ref_of(live).api_kind == SECRET and _common(live, desired).get("data") != desired.get("data"):
        return False
    as_planned = annotations_of(live).get(key) == annotations_of(desired)[key]
    return as_planned and not drifted_fields(desired, fields, live)


def _our_part(live: Obj, desired: Obj, managers: list[str]) -> Obj:
    fields: Obj = {}
    for manager in managers:
        fields = deep_merge(fields, applied_by(live, manager))
    part: Obj = deep_merge(_common(live, desired), only(live, fields))
    return part


def _common(value: Any, shape: Any) -> Any:
    """What `value` holds at the keys that `shape` has."""
    if not (isinstance(value, dict) and isinstance(shape, dict)):
        return value
    return {key: _common(value[key], inner) for key, inner in shape.items() if key in value}


def _shown(obj: Obj) -> Obj:
    """Without bookkeeping, and without what the API server does not store."""
    annotations = {key: text for key, text in annotations_of(obj).items() if not key.startswith(marks.DIGEST)}
    metadata = {"annotations": annotations or None, "resourceVersion": None}
    shown: Obj = _stored({**obj, "metadata": dig(obj, "metadata", default={}) | metadata})
    return {key: value for key, value in shown.items() if value != {}}


def _stored(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _stored(member) for key, member in value.items() if member not in (None, [])}
    return [_stored(item) for item in value] if isinstance(value, list) else value


def _hidden(secret: Obj | None, other: Obj | None, age: str) -> Obj | None:
    if secret is None or "data" not in secret:
        return secret
    others = dig(other, "data", default={})
    same = {key: others.get(key, value) == value for key, value in secret["data"].items()}
    return secret | {"data": {key: HIDDEN if same[key] else f"(hidden, {age})" for key in same}}
