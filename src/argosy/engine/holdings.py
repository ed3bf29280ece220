"""What one resource holds: the children and patches of its plan are applied, and the rest taken away."""

from typing import Any

from argosy.core import marks
from argosy.core.kind import Kind
from argosy.core.objects import Obj, Ref, annotations_of, is_deleting
from argosy.core.plan import Event, Patch, Plan
from argosy.core.stamping import patch_manager
from argosy.engine.execution import Execution
from argosy.engine.inventory import Inventory, identity_of
from argosy.engine.live_world import LiveWorld
from argosy.engine.reads import OwnedBy
from argosy.kube.errors import NotServed


class Holdings:
    def __init__(
        self, world: LiveWorld, execution: Execution, owner: Ref, kind: Kind[Any], stored: Inventory
    ) -> None:
        self._world = world
        self._execution = execution
        self._applier = execution.applier
        self._owner = owner
        self._owner_id = marks.owner_id(owner)
        self._kind = kind
        self._known = stored
        self._patched = list(stored.patched)
        world.record(OwnedBy(self._owner_id))

    def unsearchable(self, plan: Plan) -> Inventory:
        """What no search by label would find, and so must be in the inventory before it is written."""
        children = tuple(child.ref for child in plan.objects if not self._is_searchable(child.ref))
        return Inventory(children, tuple(patch.ref for patch in plan.patches))

    async def carry_out(self, plan: Plan, *, may_create: bool) -> None:
        execution = self._execution
        planned = Inventory(tuple(child.ref for child in plan.objects))
        self._known = self._known | planned if plan.blocked else planned | self._known
        self._patched = list(dict.fromkeys((*self._patched, *(patch.ref for patch in plan.patches))))
        for child in plan.objects:
            step = self._applier.child(child, self._owner, may_create=may_create or child.parting)
            if not await execution.attempt("apply", child.ref, step) and not child.independent:
                execution.complete = False
                break
        else:
            await execution.patch_and_edit(plan, patch_manager(self._owner))
        for ref in plan.remove:
            execution.complete &= await execution.attempt(
                "delete", ref, self._take_away(ref, even_retained=True)
            )
        for ref in plan.delete if execution.complete else ():
            execution.complete &= await execution.attempt("delete", ref, self._delete_foreign(ref))

    def children(self) -> list[Ref]:
        """In the order in which they were made. Of a kind that may not be read, those that were listed."""
        found = self._world.owned_by(self._owner, self._known.children)
        for ref in self._known.children:
            if (refusal := self._world.watch(ref.api_kind).refusal) and refusal.code != 404:
                found.append(ref)
        position = {ref: index for index, ref in enumerate(self._known.children)}
        found.sort(key=lambda ref: position.get(ref, len(position)))
        first_of_each = {identity_of(ref): ref for ref in reversed(found)}
        return [ref for ref in found if first_of_each[identity_of(ref)] == ref]

    def surplus(self, plan: Plan) -> Inventory:
        wanted = {identity_of(ref) for ref in (*(child.ref for child in plan.objects), *plan.keep)}
        patched = {patch.ref for patch in plan.patches}
        return Inventory(
            tuple(ref for ref in self.children() if identity_of(ref) not in wanted),
            tuple(ref for ref in self._patched if ref not in patched),
        )

    async def prune(self, surplus: Inventory, *, in_turn: bool) -> Ref | None:
        """Last made first. `in_turn`, each must be gone before the next: gives the one that is waited for."""
        for ref in surplus.patched:
            if await self._execution.attempt("release", ref, self._release_patch(ref)):
                self._patched.remove(ref)
            elif in_turn:
                return ref
        for ref in reversed(surplus.children):
            done = await self._execution.attempt("delete", ref, self._take_away(ref, even_retained=False))
            if in_turn and (not done or self._holds(ref)):
                return ref
        return None

    def inventory(self, plan: Plan) -> Inventory:
        return Inventory(tuple(self.children()), tuple(self._patched)) | self.unsearchable(plan)

    def _is_searchable(self, ref: Ref) -> bool:
        return ref.api_kind in self._kind.makes and self._kind.trusts_label(self._owner, ref, self._world)

    def _holds(self, ref: Ref) -> bool:
        entry = self._world.cache.watch(ref.api_kind).store.entries.get(ref)
        return entry is not None and entry.owner_id == self._owner_id

    async def _release_patch(self, ref: Ref) -> None:
        try:
            await self._applier.patch(
                Patch(ref.api_kind.new(ref.name, ref.namespace)), patch_manager(self._owner)
            )
        except NotServed:
            return

    async def _delete_foreign(self, ref: Ref) -> None:
        entry = await self._applier.read(ref)
        if entry and not is_deleting(entry.obj()):
            await self._applier.delete(ref, entry)

    async def _take_away(self, ref: Ref, *, even_retained: bool) -> None:
        try:
            entry = await self._applier.held(ref)
        except NotServed:
            return
        if entry is None or entry.owner_id != self._owner_id:
            return
        live = entry.obj()
        if marks.RETAIN in annotations_of(live) and not even_retained and not is_deleting(live):
            await self._applier.merge(ref, _letting_go(self._owner_id, entry.version))
            self._applier.events.append(Event("Released", f"Left {ref} in place, and no longer manages it"))
        elif not is_deleting(live):
            await self._applier.delete(ref, entry)
            self._applier.events.append(Event("Pruned", f"Deleted {ref}"))


def _letting_go(owner_id: str, version: int) -> Obj:
    annotations = {**dict.fromkeys((marks.OWNED_BY, marks.DIGEST, marks.RETAIN)), marks.RELEASED_BY: owner_id}
    labels = {marks.OWNER_LABEL: None}
    return {"metadata": {"resourceVersion": str(version), "labels": labels, "annotations": annotations}}
