"""Every write of a reconcile. None is sent that would change nothing."""

from collections.abc import Awaitable, Collection
from contextlib import suppress
from typing import Any, NamedTuple

from argosy.core import marks
from argosy.core.apikinds import CRD, SECRET
from argosy.core.findings import Blocked, Finding, conflict, waiting
from argosy.core.kind import Kind
from argosy.core.merging import deep_merge
from argosy.core.objects import Obj, Ref, annotations_of, api_kind_of, dig, is_deleting, ref_of, with_metadata
from argosy.core.plan import Child, Edit, Event, Patch
from argosy.core.stamping import digest_key, holds_nothing, stamped_child, stamped_patch
from argosy.engine.cache.entry import Entry, encoded_fields, version_of
from argosy.engine.cache.store import Store
from argosy.engine.managed_fields import held_alone, holders_of, lost_fields
from argosy.engine.refusals import explain
from argosy.engine.world import LiveWorld
from argosy.kube.client import JSON_PATCH
from argosy.kube.errors import ApiError, KubeError, NotServed

EDIT_MANAGER = "argosy-edit"

# No stored object has this version, so an apply that carries it creates, or answers 409. Without it, an
# apply would merge silently into someone else's object.
_ONLY_CREATE = "1"

# They hold no data of their own, so a change to an immutable field may arrive by making them anew.
_REPLACEABLE = {
    "": {"ConfigMap", "Secret", "Service"},
    "apps": {"DaemonSet", "Deployment", "StatefulSet"},
    "batch": {"Job"},
    "rbac.authorization.k8s.io": {"ClusterRoleBinding", "RoleBinding"},
}
_IMMUTABLE = ("immutable", "cannot change roleRef", "updates to statefulset spec", "may not change once set")


class Outdated(Exception):
    """The plan was made from an older state than the API server's. The cache now has the newer one."""


class Change(NamedTuple):
    wrote: bool = False
    event: Event | None = None


class Applier:
    """Makes the writes of one reconcile.

    A *state* stands for a plan's digest together with our fields on the live object. One that an apply left,
    or that was checked, is intact: also if the API server took a field of the plan and does not record it.
    """

    def __init__(self, world: LiveWorld, intact_before: Collection[int]) -> None:
        self.intact: list[int] = []
        self._world = world
        self._cache = world.cache
        self._client = world.cache.client
        self._intact_before = intact_before

    async def child(self, child: Child, owner: Ref, *, may_create: bool) -> Change:
        ref, desired = child.ref, stamped_child(child, owner)
        entry = await self._held(ref)
        if entry is None:
            return await self._create(desired) if may_create else Change()
        live = entry.obj()
        adopting = not marks.is_owned_by(live, owner)
        if child.if_absent or adopting:
            self._depend_on(ref)
        if child.if_absent:
            return Change()
        if ref in self._world.seen_absent:
            raise Outdated
        _require_ours(live, owner)
        if adopting:
            desired = with_metadata(desired, resourceVersion=str(entry.version))
        try:
            change = await self._update(desired, live, entry, marks.FIELD_MANAGER, force=True)
        except ApiError as refusal:
            if child.retain or not _needs_replacing(ref, refusal):
                raise
            await self._delete(ref, entry)
            await self._create(desired)
            return Change(True, Event("Replaced", f"Made {ref} anew, because an immutable field changed"))
        if not adopting:
            return change
        # A hand-over counts once. If git puts it back, it stays until the object is released.
        offers = annotations_of(live).keys() & {marks.ADOPT, marks.RELEASED_BY}
        if spent := offers - annotations_of(desired).keys():
            await self._merge(ref, {"metadata": {"annotations": dict.fromkeys(spent)}})
        return Change(True, Event("Adopted", f"Took over {ref}"))

    async def patch(self, patch: Patch, manager: str) -> Change:
        if holds_nothing(patch.obj):
            return await self.release(patch.ref, manager)
        if (entry := await self._read(patch.ref)) is None:
            raise Blocked(waiting("", f"{patch.ref} does not exist", "create it"))
        return await self._update(
            stamped_patch(patch, manager), entry.obj(), entry, manager, force=patch.force
        )

    async def release(self, ref: Ref, manager: str) -> Change:
        """Gives up the fields of a patch."""
        with suppress(NotServed):
            if (entry := await self._read(ref)) and entry.fields_of(manager):
                await self._apply(ref.api_kind.new(ref.name, ref.namespace), entry, manager, force=False)
                return Change(True)
        return Change()

    async def edit(self, edit: Edit) -> Change:
        if entry := await self._read(edit.ref):
            at_any_version = deep_merge(edit.merge, {"metadata": {"resourceVersion": str(entry.version)}})
            if _would_change(entry.obj(), at_any_version):
                await self._merge(edit.ref, edit.merge)
                return Change(True)
        return Change()

    async def prune(self, ref: Ref, owner: Ref, *, even_retained: bool = False) -> Change:
        """Deletes a child or, if it is retained, takes our marks off it."""
        entry = None
        with suppress(NotServed):
            entry = await self._held(ref)
        if entry is None or entry.owner_id != marks.owner_id(owner) or is_deleting(live := entry.obj()):
            return Change()
        if marks.RETAIN in annotations_of(live) and not even_retained:
            await self._merge(ref, _unmarking(owner, entry.version))
            return Change(True, Event("Released", f"Left {ref} in place, and no longer manages it"))
        await self._delete(ref, entry)
        return Change(True, Event("Pruned", f"Deleted {ref}"))

    async def delete(self, ref: Ref) -> Change:
        """Deletes an object that is no child."""
        if (entry := await self._read(ref)) is None or is_deleting(entry.obj()):
            return Change()
        await self._delete(ref, entry)
        return Change(True)

    def holds(self, ref: Ref, owner: Ref) -> bool:
        entry = self._cache.entry(ref)
        return entry is not None and entry.owner_id == marks.owner_id(owner)

    def explain(self, failed: KubeError, verb: str, ref: Ref) -> Finding:
        return explain(failed, verb, ref, self._cache.watch(ref.api_kind).api)

    async def set_finalizers(self, resource: Obj, finalizers: list[str]) -> Obj:
        change = {"resourceVersion": str(version_of(resource)), "finalizers": finalizers}
        return await self._merge(ref_of(resource), {"metadata": change}) or resource

    async def set_status(self, resource: Obj, status: Obj) -> Obj:
        ref, status = ref_of(resource), _without_nulls(status)
        if status == resource.get("status"):
            return resource
        change = [
            {"op": "replace", "path": "/metadata/resourceVersion", "value": str(version_of(resource))},
            {"op": "add", "path": "/status", "value": status},
        ]
        request = self._client.patch(ref, change, content_type=JSON_PATCH, subresource="status")
        return await self._write(ref, request) or resource

    async def require_current(self, resource: Obj) -> None:
        live = await self._client.get(ref_of(resource), metadata_only=True)
        if live is None or version_of(live) != version_of(resource):
            await self._cache.fetch(ref_of(resource))
            raise Outdated

    async def is_being_uninstalled(self, kind: Kind[Any]) -> bool:
        """To a finalizer, deleting the CRD looks like any delete. Asks the API server: the cache may lag."""
        crd = await self._client.get(CRD.ref(kind.crd_name), metadata_only=True)
        if vanishing := crd is None or is_deleting(crd):
            self._cache.watch(kind.api_kind).set_vanishing(True)
        return vanishing

    async def _merge(self, ref: Ref, merge: Obj) -> Obj | None:
        return await self._write(ref, self._client.patch(ref, merge, manager=EDIT_MANAGER))

    async def _delete(self, ref: Ref, entry: Entry) -> None:
        """Only the version that was seen, so only while it bears the owner's label."""
        await self._write(ref, self._client.delete(ref, uid=entry.uid, resource_version=str(entry.version)))

    async def _write(self, ref: Ref, request: Awaitable[Obj | None]) -> Obj | None:
        """Puts the answer into the cache, so that the next plan sees it before the watch does."""
        held = self._cache.entry(ref)
        try:
            with self._cache.watch(ref.api_kind).store.request() as learn:
                learn(ref, answer := await request)
        except ApiError as refusal:
            if refusal.code == 409 and refusal.causes:
                problem = f"{ref} has fields that someone else holds: {refusal}"
                raise Blocked(conflict("", problem, "remove them there, or here")) from None
            if refusal.code not in (404, 409, 422):
                raise
            self._depend_on(ref)
            await self._cache.fetch(ref)
            fetched = self._cache.entry(ref)
            if refusal.code == 409 or (held and held.uid) != (fetched and fetched.uid):
                raise Outdated from None
            raise
        return answer

    def _store_of(self, ref: Ref) -> Store:
        """Raises the refusal if the kind cannot be watched: what cannot be seen is not written."""
        watch = self._world.watch(ref.api_kind)
        if watch.refusal:
            raise watch.refusal.with_traceback(None)
        return watch.store

    async def _held(self, ref: Ref) -> Entry | None:
        """What the cache has. It has every object of ours, so None means absent or someone else's."""
        store = self._store_of(ref)
        while (entry := store.entries.get(ref)) and entry.body is None:
            await self._cache.fetch(ref)
        return entry

    async def _read(self, ref: Ref) -> Entry | None:
        store = self._store_of(ref)
        self._depend_on(ref)
        if store.answer(ref) is None:
            await self._cache.fetch(ref)
        return await self._held(ref)

    def _depend_on(self, ref: Ref) -> None:
        self._world.record(ref)
        self._cache.watch(ref.api_kind).store.ask(ref)

    async def _create(self, desired: Obj) -> Change:
        only_create = with_metadata(desired, resourceVersion=_ONLY_CREATE)
        answer = await self._write(
            ref_of(desired), self._client.apply(only_create, manager=marks.FIELD_MANAGER)
        )
        self._note_applied(desired, answer, marks.FIELD_MANAGER)
        return Change(True)

    async def _update(self, desired: Obj, live: Obj, entry: Entry, manager: str, *, force: bool) -> Change:
        key, repair = digest_key(manager), None
        stamped, state = annotations_of(live).get(key), _state(desired, entry.fields, manager)
        as_planned = stamped == annotations_of(desired)[key]
        if stamped and not (as_planned and state in self._intact_before):
            fields = entry.fields_of(manager)
            if lost_fields({"metadata": {"annotations": {key: stamped}}}, fields):
                await self._reclaim(desired, entry, manager, force=force)
                as_planned = False
            elif as_planned and (lost := lost_fields(desired, fields)):
                repair = await self._describe_drift(desired, lost)
        if as_planned and not repair and _has_secret_values(live, desired):
            self.intact.append(state)
            return Change()
        answer = await self._apply(desired, entry, manager, force=force)
        self._note_applied(desired, answer, manager)
        return Change(True, repair if answer and version_of(answer) != entry.version else None)

    async def _reclaim(self, desired: Obj, entry: Entry, manager: str, *, force: bool) -> None:
        """A tool that restores an object holds all its fields, so none that a later plan drops would go."""
        ref, same_version = ref_of(desired), {"resourceVersion": str(entry.version)}

        async def request() -> Obj:
            trial = with_metadata(desired, **same_version, uid=entry.uid)
            applied = await self._client.apply(trial, manager=manager, force=force, dry_run=True)
            change = {"metadata": {**same_version, "managedFields": held_alone(applied, manager)}}
            return await self._client.patch(ref, change, manager=EDIT_MANAGER)

        await self._write(ref, request())

    async def _apply(self, desired: Obj, entry: Entry, manager: str, *, force: bool) -> Obj | None:
        """The UID keeps it from creating the object, or landing on another of the same name."""
        only_update = with_metadata(desired, uid=entry.uid)
        return await self._write(
            ref_of(desired), self._client.apply(only_update, manager=manager, force=force)
        )

    def _note_applied(self, desired: Obj, answer: Obj | None, manager: str) -> None:
        self.intact.append(_state(desired, encoded_fields(answer or {}), manager))

    async def _describe_drift(self, desired: Obj, lost: list[str]) -> Event:
        ref = ref_of(desired)
        holders = holders_of(lost, desired, await self._client.get(ref) or {})
        culprit = f"{' and '.join(holders)} changed" if holders else "was removed"
        return Event(
            "DriftRepaired", f"Put back {', '.join(lost[:5])} of {ref}, which {culprit}", warning=True
        )


def _require_ours(live: Obj, owner: Ref) -> None:
    if not marks.may_take(live, owner):
        raise Blocked(marks.not_ours(live))
    if is_deleting(live):
        problem = f"{ref_of(live)} is being deleted"
        raise Blocked(waiting("", problem, "it is made again once it is gone", "Terminating"))


def _unmarking(owner: Ref, version: int) -> Obj:
    removed = dict.fromkeys((marks.OWNED_BY, marks.DIGEST, marks.RETAIN, marks.ADOPT))
    annotations = {**removed, marks.RELEASED_BY: marks.owner_id(owner)}
    labels = {marks.OWNER_LABEL: None}
    return {"metadata": {"resourceVersion": str(version), "labels": labels, "annotations": annotations}}


def _without_nulls(value: Any) -> Any:
    """As the API server stores it, so that an unchanged status compares equal."""
    if isinstance(value, dict):
        return {key: _without_nulls(member) for key, member in value.items() if member is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list | tuple) else value


def _state(desired: Obj, fields: bytes, manager: str) -> int:
    return hash((desired["metadata"]["annotations"][digest_key(manager)], fields))


def _has_secret_values(live: Obj, desired: Obj) -> bool:
    """They are not in the digest."""
    if api_kind_of(desired) != SECRET:
        return True
    return bool(dig(desired, "data", default={}).items() <= dig(live, "data", default={}).items())


def _would_change(live: object, merge: object) -> bool:
    """Removing a key from a map that is not there changes nothing, and nor does emptying such a list."""
    if isinstance(merge, dict) and merge:
        return any(_would_change(dig(live, key), value) for key, value in merge.items())
    if merge == {}:
        return not isinstance(live, dict)
    return live != merge and not (live is None and merge == [])


def _needs_replacing(ref: Ref, refusal: ApiError) -> bool:
    return (
        ref.api_kind.kind in _REPLACEABLE.get(ref.api_kind.group, ())
        and bool(refusal.causes)
        and all(any(words in cause.get("message", "") for words in _IMMUTABLE) for cause in refusal.causes)
    )
