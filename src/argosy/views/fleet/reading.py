"""The matrix of a live hub, once or as it changes."""

import asyncio
from collections.abc import AsyncGenerator, Sequence

from argosy.argocd import application_status
from argosy.core.apikinds import APPLICATION, APPLICATION_SET
from argosy.core.objects import ApiKind, Obj, Ref, ref_of
from argosy.core.selectors import EVERYTHING, Selector
from argosy.fleet.components.application_set import COMPONENT_LABEL
from argosy.fleet.components.model import FleetComponent
from argosy.kube.client import Client
from argosy.kube.errors import ApiError, KubeError, NotServed
from argosy.views.fleet.matrix import Matrix, matrix_of

COMPONENT = FleetComponent.api_kind()

_PAUSE = 0.5
_RETRY_PAUSE = 2


class FleetReader:
    """With no namespace it reads all, and with no name every component."""

    def __init__(self, client: Client, namespace: str | None = None, name: str | None = None) -> None:
        self._client, self._namespace, self._name = client, namespace, name
        self._objects: dict[ApiKind, dict[Ref, Obj]] = {COMPONENT: {}, APPLICATION_SET: {}, APPLICATION: {}}
        self._versions: dict[ApiKind, str] = {}

    async def read(self) -> Matrix:
        for api_kind in self._objects:
            await self._list(api_kind)
        return self.matrix()

    async def keep_current(self, changed: asyncio.Event) -> None:
        """After `read`, and until it is cancelled. It outlasts a hub that is away for a while."""
        await asyncio.gather(*(self._watch(api_kind, changed) for api_kind in self._objects))

    def matrix(self) -> Matrix:
        components, sets, apps = (objects.values() for objects in self._objects.values())
        named = (obj for obj in components if self._name in (None, obj["metadata"]["name"]))
        return matrix_of(named, sets, apps, self._client.connection.context)

    def _selector(self, api_kind: ApiKind) -> Selector:
        if api_kind == COMPONENT:
            return EVERYTHING
        return Selector.of({COMPONENT_LABEL: self._name}) if self._name else Selector.having(COMPONENT_LABEL)

    async def _list(self, api_kind: ApiKind) -> None:
        listed: dict[Ref, Obj] = {}
        try:
            async for page, version in self._client.pages(
                api_kind, self._namespace, self._selector(api_kind)
            ):
                listed |= {ref_of(obj): _trimmed(obj) for obj in page}
                self._versions[api_kind] = version
        except NotServed:
            if api_kind == COMPONENT:
                raise
        self._objects[api_kind] = listed

    async def _watch(self, api_kind: ApiKind, changed: asyncio.Event) -> None:
        while True:
            try:
                if api_kind not in self._versions:
                    await self._list(api_kind)
                    changed.set()
                await self._take_events(api_kind, changed)
            except KubeError:
                self._versions.pop(api_kind, None)
                await asyncio.sleep(_RETRY_PAUSE)

    async def _take_events(self, api_kind: ApiKind, changed: asyncio.Event) -> None:
        version, selector = self._versions.get(api_kind, ""), self._selector(api_kind)
        async for event, obj in self._client.watch(api_kind, version, self._namespace, selector):
            self._versions[api_kind] = obj["metadata"]["resourceVersion"]
            if event == "DELETED":
                self._objects[api_kind].pop(ref_of(obj), None)
            elif event != "BOOKMARK":
                self._objects[api_kind][ref_of(obj)] = _trimmed(obj)
            changed.set()


async def follow_all(readers: Sequence[FleetReader]) -> AsyncGenerator[list[Matrix], None]:
    """The hubs' matrices: at once, and then whenever one differs."""
    yield (shown := list(await asyncio.gather(*(reader.read() for reader in readers))))
    changed = asyncio.Event()
    watches = [asyncio.create_task(reader.keep_current(changed)) for reader in readers]
    try:
        while await changed.wait():
            await asyncio.sleep(_PAUSE)
            changed.clear()
            if (matrices := [reader.matrix() for reader in readers]) != shown:
                yield (shown := matrices)
    finally:
        for watch in watches:
            watch.cancel()


async def readable_scope(client: Client, namespace: str | None) -> str | None:
    """With no namespace given: all of them or, for someone who may not list all, the context's."""
    if namespace is None:
        try:
            await client.request("GET", await client.path(COMPONENT), params={"limit": "1"})
        except ApiError as refusal:
            if refusal.code != 403:
                raise
            return client.connection.namespace
    return namespace


def _trimmed(obj: Obj) -> Obj:
    obj["metadata"].pop("managedFields", None)
    return application_status.trim(obj) if obj["kind"] == APPLICATION.kind else obj
