"""Every write of a reconcile. None is sent that would change nothing."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple

from argosy.core import marks
from argosy.core.apikinds import CRD
from argosy.core.findings import Blocked, Finding, conflict, waiting
from argosy.core.kind import Kind
from argosy.core.merging import deep_merge
from argosy.core.objects import (
    Obj,
    Ref,
    annotations_of,
    canonical_json,
    is_deleting,
    ref_of,
    with_metadata,
)
from argosy.core.plan import Child, Edit, Event, Patch
from argosy.core.stamping import digest_key, holds_nothing, stamped_child, stamped_patch
from argosy.core.text import some
from argosy.engine.cache.entry import Entry, encoded_fields, version_of
from argosy.engine.cache.store import Store
from argosy.engine.comparison import held_state, intent_of, mutation_of, without_nulls, would_change
from argosy.engine.history import History, Record, contested
from argosy.engine.managed_fields import as_taken, drifted_fields, held_alone, holders_of, lost_fields
from argosy.engine.refusals import explain
from argosy.engine.world import LiveWorld
from argosy.kube.client import JSON_PATCH
from argosy.kube.errors import ApiError, KubeError, NotServed, Unreachable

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


class _HeldBack(Blocked):
    """The write is part of a fight, and waits. `History.fights` has the finding."""


class Change(NamedTuple):
    wrote: bool = False
    event: Event | None = None
    warning: Finding | None = None


class Applier:
    """Makes the writes of one reconcile."""

    def __init__(self, world: LiveWorld, history: History) -> None:
        self.history = history
        self._world = world
        self._cache = world.cache
        self._client = world.cache.client

    async def child(self, child: Child, owner: Ref, *, may_create: bool) -> Change:
        try:
            async with asyncio.timeout(child.time_limit) as limit:
                return await self._child(child, owner, may_create=may_create)
        except TimeoutError:
            if not limit.expired():
                raise
            raise Unreachable(f"no answer came within {child.time_limit} s") from None

    async def _child(self, child: Child, owner: Ref, *, may_create: bool) -> Change:
        """One that is held back has been right before, so what follows it goes on."""
        desired = stamped_child(child, owner)
        record = self.history.of(child.ref, intent_of(desired, marks.FIELD_MANAGER))
        with suppress(_HeldBack):
            if entry := await self._held(child.ref):
                return await self._existing_child(child, owner, desired, entry, record)
            if may_create:
                deleted = Event("DriftRepaired", f"Made {child.ref} again, which was deleted", warning=True)
                event = deleted if record.state else None
                async with self._paced(record, desired):
                    return Change(True, event, await self._create(desired, record))
        return Change()

    async def _existing_child(
        self, child: Child, owner: Ref, desired: Obj, entry: Entry, record: Record
    ) -> Change:
        ref, live = child.ref, entry.obj()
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
            change = await self._update(desired, live, entry, record, marks.FIELD_MANAGER, force=True)
        except ApiError as refusal:
            if child.retain or not _needs_replacing(ref, refusal):
                raise
            async with self._paced(record, desired):
                await self._delete(ref, entry)
                await self._create(desired, record)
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
        desired = stamped_patch(patch, manager)
        record = self.history.of((patch.ref, manager), intent_of(desired, manager))
        return await self._update(
            desired, entry.obj(), entry, record, manager, force=patch.force, wanted_by=patch.wanted_by
        )

    async def release(self, ref: Ref, manager: str) -> Change:
        """Gives up the fields of a patch."""
        with suppress(NotServed):
            if (entry := await self._read(ref)) and entry.fields_of(manager):
                await self._apply(_named(ref), entry, manager, force=False)
                return Change(True)
        return Change()

    async def edit(self, edit: Edit) -> Change:
        if (entry := await self._read(edit.ref)) is None:
            return Change()
        fields = deep_merge(edit.merge, {"metadata": {"resourceVersion": None}})
        if not would_change(with_metadata(entry.obj(), resourceVersion=None), fields):
            return Change()
        touched = deep_merge(_named(edit.ref), _with_values(fields))
        async with self._paced(self.history.of((edit.ref, canonical_json(fields)), "edit"), touched):
            await self._merge(edit.ref, edit.merge)
        return Change(True)

    async def prune(self, ref: Ref, owner: Ref, *, even_retained: bool = False) -> Change:
        """Deletes a child or, if it is retained, takes our marks off it."""
        entry = None
        with suppress(NotServed):
            entry = await self._held(ref)
        if entry is None or entry.owner_id != marks.owner_id(owner) or is_deleting(live := entry.obj()):
            return Change()
        labelled = with_metadata(_named(ref), labels={marks.OWNER_LABEL: entry.owner_id})
        async with self._paced(self.history.of(ref, "prune"), labelled):
            if marks.RETAIN in annotations_of(live) and not even_retained:
                await self._merge(ref, _unmarking(owner, entry.version))
                event = Event("Released", f"Left {ref} in place, and no longer manages it")
            else:
                await self._delete(ref, entry)
                event = Event("Pruned", f"Deleted {ref}")
        return Change(True, event)

    async def delete(self, ref: Ref) -> Change:
        """Deletes an object that is no child."""
        if (entry := await self._read(ref)) is None or is_deleting(entry.obj()):
            return Change()
        async with self._paced(self.history.of(ref, "delete"), entry.obj()):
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
        ref, status = ref_of(resource), without_nulls(status)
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

    @asynccontextmanager
    async def _paced(self, record: Record, fields: Obj, ours: Obj | None = None) -> AsyncIterator[None]:
        """Around a write of these fields. The other side of a fight holds those that are not `ours`."""
        if self.history.holds_back(record):
            if record.fight is None:
                live = await self._client.get(ref := ref_of(fields), metadata_only=True)
                writers = holders_of(lost_fields(fields, ours or {}), fields, live) if live else None
                record.fight = ref, contested(ref, writers)
            raise _HeldBack
        yield
        self.history.wrote(record)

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
        if (entry := store.entries.get(ref)) and (entry.body is None or entry.is_large):
            self._depend_on(ref)  # Or the cache would keep only a stub.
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

    async def _create(self, desired: Obj, record: Record) -> Finding | None:
        only_create = with_metadata(desired, resourceVersion=_ONLY_CREATE)
        request = self._client.apply(only_create, manager=marks.FIELD_MANAGER)
        return _note_applied(record, desired, await self._write(ref_of(desired), request) or {})

    async def _update(
        self,
        desired: Obj,
        live: Obj,
        entry: Entry,
        record: Record,
        manager: str,
        *,
        force: bool,
        wanted_by: Mapping[str, Sequence[Ref]] | None = None,
    ) -> Change:
        """An object that is as our apply left it is right, whatever the API server made of the apply."""
        key, state = digest_key(manager), held_state(desired, live, entry.fields)
        stamped = annotations_of(live).get(key)
        as_planned = stamped == annotations_of(desired)[key]
        if as_planned and state == record.state:
            return Change(warning=mutation_of(desired, live))
        ours = entry.fields_of(manager)
        restored = stamped and lost_fields({"metadata": {"annotations": {key: stamped}}}, ours)
        lost = drifted_fields(desired, ours, live) if as_planned and not restored else []
        if as_planned and not (restored or lost or mutation_of(desired, live)):
            record.state = state
            return Change()
        if wanted_by:
            record.members = tuple(dict.fromkeys(ref for path in lost for ref in wanted_by.get(path, ())))
        async with self._paced(record, desired, ours):
            if restored:
                await self._reclaim(desired, entry, manager, force=force)
            repair = await self._describe_drift(desired, lost, manager, record.members) if lost else None
            answer = await self._apply(desired, entry, manager, force=force) or live
        changed = version_of(answer) != entry.version
        return Change(True, repair if changed else None, _note_applied(record, desired, answer))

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

    async def _describe_drift(
        self, desired: Obj, lost: list[str], manager: str, members: tuple[Ref, ...]
    ) -> Event:
        ref = ref_of(desired)
        live = await self._client.get(ref, metadata_only=True) or {}
        holders = [holder for holder in holders_of(lost, desired, live) if holder != manager]
        culprit = f"{' and '.join(holders)} changed" if holders else "was removed"
        message = f"Put back {some(as_taken(lost, live))} of {ref}, which {culprit}"
        return Event("DriftRepaired", message, warning=True, members=members)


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


def _named(ref: Ref) -> Obj:
    return ref.api_kind.new(ref.name, ref.namespace)


def _with_values(merge: Any) -> Any:
    """A merge patch in which a removal counts as a field that it touches."""
    if isinstance(merge, dict):
        return {key: _with_values(value) for key, value in merge.items()}
    return "" if merge is None else merge


def _note_applied(record: Record, desired: Obj, answer: Obj) -> Finding | None:
    record.state = held_state(desired, answer, encoded_fields(answer))
    return mutation_of(desired, answer)


def _needs_replacing(ref: Ref, refusal: ApiError) -> bool:
    return (
        ref.api_kind.kind in _REPLACEABLE.get(ref.api_kind.group, ())
        and bool(refusal.causes)
        and all(any(words in cause.get("message", "") for words in _IMMUTABLE) for cause in refusal.causes)
    )
