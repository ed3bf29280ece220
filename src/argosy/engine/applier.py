"""The one place where a child or a patch is applied, unless that would change nothing."""

from collections.abc import Awaitable, Collection

from argosy.core import marks
from argosy.core.apikinds import SECRET
from argosy.core.findings import Blocked, conflict, waiting
from argosy.core.merging import deep_merge
from argosy.core.objects import Obj, Ref, annotations_of, api_kind_of, dig, is_deleting, ref_of, with_metadata
from argosy.core.plan import Child, Edit, Event, Patch
from argosy.core.stamping import digest_key, holds_nothing, stamped_child, stamped_patch
from argosy.engine.entry import Entry, encoded_fields
from argosy.engine.live_world import LiveWorld
from argosy.engine.managed_fields import held_alone, holders_of, lost_fields
from argosy.engine.store import Store
from argosy.kube.errors import ApiError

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


class Applier:
    """Serves one pass.

    A *state* stands for a plan's digest together with our fields on the live object. One that an apply left,
    or that was checked, is intact: also if the API server took a field of the plan and does not record it.
    """

    def __init__(self, world: LiveWorld, intact_before: Collection[int]) -> None:
        self.intact: list[int] = []
        self.wrote = False
        self.events: list[Event] = []
        self._world = world
        self._cache = world.cache
        self._client = world.cache.client
        self._intact_before = intact_before

    async def child(self, child: Child, owner: Ref, *, may_create: bool) -> None:
        ref, desired = child.ref, stamped_child(child, owner)
        entry = await self.held(ref)
        if entry is None:
            if may_create:
                await self._create(desired)
            return
        live = entry.obj()
        if child.if_absent or not marks.is_owned_by(live, owner):
            self._depend_on(ref)
        if child.if_absent:
            return
        if ref in self._world.seen_absent:
            raise Outdated
        self._require_ours(live, owner)
        if not marks.is_owned_by(live, owner):
            desired = with_metadata(desired, resourceVersion=str(entry.version))
            self.events.append(Event("Adopted", f"Took over {ref}"))
        try:
            await self._update(desired, live, entry, marks.FIELD_MANAGER, force=True)
        except ApiError as refusal:
            if child.retain or not _needs_replacing(ref, refusal):
                raise
            await self.delete(ref, entry)
            await self._create(desired)
            self.events.append(Event("Replaced", f"Made {ref} anew, because an immutable field changed"))
        # A hand-over counts once: left in place, it would offer the object to the next claimant.
        if (
            spent := annotations_of(live).keys()
            & {marks.ADOPT, marks.RELEASED_BY} - annotations_of(desired).keys()
        ):
            await self.merge(ref, {"metadata": {"annotations": dict.fromkeys(spent)}})

    async def patch(self, patch: Patch, manager: str) -> None:
        entry = await self.read(patch.ref)
        if holds_nothing(patch.obj):
            if entry and entry.fields_of(manager):
                await self._apply(patch.obj, entry, manager, force=False)
        elif entry is None:
            raise Blocked(waiting("", f"{patch.ref} does not exist", "create it"))
        else:
            await self._update(stamped_patch(patch, manager), entry.obj(), entry, manager, force=patch.force)

    async def edit(self, edit: Edit) -> None:
        entry = await self.read(edit.ref)
        if entry and _would_change(
            entry.obj(), deep_merge(edit.merge, {"metadata": {"resourceVersion": str(entry.version)}})
        ):
            await self.merge(edit.ref, edit.merge)

    async def merge(self, ref: Ref, merge: Obj) -> Obj | None:
        return await self.write(ref, self._client.patch(ref, merge, manager=EDIT_MANAGER))

    async def delete(self, ref: Ref, entry: Entry) -> Obj | None:
        """Only the version that was seen, so only while it bears the owner's label."""
        return await self.write(
            ref, self._client.delete(ref, uid=entry.uid, resource_version=str(entry.version))
        )

    async def write(self, ref: Ref, request: Awaitable[Obj | None]) -> Obj | None:
        """Puts the answer into the cache, so that the next plan sees it before the watch does."""
        store = self._cache.watch(ref.api_kind).store
        held = store.entries.get(ref)
        try:
            with store.request() as learn:
                learn(ref, answer := await request)
        except ApiError as refusal:
            if refusal.code == 409 and refusal.causes:
                problem = f"{ref} has fields that someone else holds: {refusal}"
                raise Blocked(conflict("", problem, "remove them there, or here")) from None
            if refusal.code not in (404, 409, 422):
                raise
            self._depend_on(ref)
            await self._cache.fetch(ref)
            fetched = store.entries.get(ref)
            if refusal.code == 409 or (held and held.uid) != (fetched and fetched.uid):
                raise Outdated from None
            raise
        self.wrote = True
        return answer

    def _store_of(self, ref: Ref) -> Store:
        """Raises the refusal if the kind cannot be watched: what cannot be seen is not written."""
        watch = self._world.watch(ref.api_kind)
        if watch.refusal:
            raise watch.refusal.with_traceback(None)
        return watch.store

    async def held(self, ref: Ref) -> Entry | None:
        """What the cache has. It has every object of ours, so None means absent or someone else's."""
        store = self._store_of(ref)
        while (entry := store.entries.get(ref)) and entry.body is None:
            await self._cache.fetch(ref)
        return entry

    async def read(self, ref: Ref) -> Entry | None:
        store = self._store_of(ref)
        self._depend_on(ref)
        if store.answer(ref) is None:
            await self._cache.fetch(ref)
        return await self.held(ref)

    def _depend_on(self, ref: Ref) -> None:
        self._world.record(ref)
        self._cache.watch(ref.api_kind).store.ask(ref)

    def _require_ours(self, live: Obj, owner: Ref) -> None:
        ref = ref_of(live)
        if not marks.may_take(live, owner):
            raise Blocked(marks.not_ours(live))
        if is_deleting(live):
            raise Blocked(
                waiting("", f"{ref} is being deleted", "it is made again once it is gone", "Terminating")
            )

    async def _create(self, desired: Obj) -> None:
        only_create = with_metadata(desired, resourceVersion=_ONLY_CREATE)
        answer = await self.write(
            ref_of(desired), self._client.apply(only_create, manager=marks.FIELD_MANAGER)
        )
        self._note_applied(desired, answer, marks.FIELD_MANAGER)

    async def _update(self, desired: Obj, live: Obj, entry: Entry, manager: str, *, force: bool) -> None:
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
            return
        answer = await self._apply(desired, entry, manager, force=force)
        self._note_applied(desired, answer, manager)
        if repair and dig(answer, "metadata", "resourceVersion") != str(entry.version):
            self.events.append(repair)

    async def _reclaim(self, desired: Obj, entry: Entry, manager: str, *, force: bool) -> None:
        """A tool that restores an object holds all its fields, so none that a later plan drops would go."""
        ref, same_version = ref_of(desired), {"resourceVersion": str(entry.version)}

        async def request() -> Obj:
            trial = with_metadata(desired, **same_version, uid=entry.uid)
            applied = await self._client.apply(trial, manager=manager, force=force, dry_run=True)
            change = {"metadata": {**same_version, "managedFields": held_alone(applied, manager)}}
            return await self._client.patch(ref, change, manager=EDIT_MANAGER)

        await self.write(ref, request())

    async def _apply(self, desired: Obj, entry: Entry, manager: str, *, force: bool) -> Obj | None:
        """The UID keeps it from creating the object, or landing on another of the same name."""
        only_update = with_metadata(desired, uid=entry.uid)
        return await self.write(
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
