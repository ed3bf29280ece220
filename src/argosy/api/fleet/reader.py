"""The matrices of live hubs, once or as they change."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from typing import Self

import msgspec

from argosy.api.discovery import asking_for_the_namespace, readable_scope
from argosy.api.feed import Feed
from argosy.api.fleet.matrix import Matrix, matrix_of
from argosy.api.fleet.names import meanings_of
from argosy.api.leader import absent_if_known
from argosy.core.apikinds import APPLICATION, APPLICATION_SET
from argosy.core.selectors import EVERYTHING, Requirement, Selector
from argosy.fleet.components.application_set import COMPONENT_LABEL
from argosy.fleet.components.model import FleetComponent
from argosy.kube.client import Client
from argosy.kube.errors import KubeError, NotServed

_COMPONENT = FleetComponent.api_kind()
_DEBOUNCE_SECONDS = 0.5
_LEASE_SECONDS = 15


class FleetReader:
    """Reads one hub: with no namespace all of them, and with no name every component."""

    def __init__(
        self, client: Client, namespace: str | None, name: str | None, *, guessed: bool = False
    ) -> None:
        self._client, self._guessed, self._unattended_since = client, guessed, ""
        self.own_namespace = client.connection.namespace
        self._context, self._names = client.connection.context, meanings_of(name) if name else ()
        self._changed: asyncio.Event | None = None
        generated = Selector((Requirement(COMPONENT_LABEL, "In" if name else "Exists", self._names),))
        selectors = {_COMPONENT: EVERYTHING, APPLICATION_SET: generated, APPLICATION: generated}
        self._feeds = [Feed(client, kind, self._notify, namespace, selectors[kind]) for kind in selectors]

    @classmethod
    async def open(
        cls, client: Client, name: str | None, namespace: str | None, *, all_namespaces: bool = False
    ) -> Self:
        scope = None if all_namespaces else await readable_scope(client, _COMPONENT, namespace)
        return cls(client, scope, name, guessed=bool(scope) and namespace is None)

    async def read(self) -> Matrix:
        for feed in self._feeds:
            await feed.read()
            if failure := _failure_of(feed):
                with asking_for_the_namespace(guessed=self._guessed):
                    raise failure
        self._unattended_since = await absent_if_known(self._client)
        return self.matrix()

    async def keep_current(self, changed: asyncio.Event) -> None:
        """After `read`, and until it is cancelled. It outlasts a hub that is away for a while."""
        self._changed = changed
        await asyncio.gather(self._follow_the_lease(), *(feed.run() for feed in self._feeds))

    def matrix(self) -> Matrix:
        components, sets, apps = (feed.objects.values() for feed in self._feeds)
        meanings = ([obj for obj in components if obj["metadata"]["name"] == name] for name in self._names)
        named = next(filter(None, meanings), []) if self._names else components
        failure = next(filter(None, map(_failure_of, self._feeds)), "")
        matrix = matrix_of(named, sets, apps, self._context)
        return msgspec.structs.replace(matrix, failure=str(failure), unattended_since=self._unattended_since)

    async def _follow_the_lease(self) -> None:
        while True:
            await asyncio.sleep(_LEASE_SECONDS)
            if (since := await absent_if_known(self._client)) != self._unattended_since:
                self._unattended_since = since
                self._notify()

    def _notify(self) -> None:
        if self._changed:
            self._changed.set()


def _failure_of(feed: Feed) -> KubeError | None:
    """A hub that has no Argo CD yet lacks its kinds, and the components say so themselves."""
    is_harmless = isinstance(feed.refusal, NotServed) and feed.api_kind != _COMPONENT
    return feed.failure or (None if is_harmless else feed.refusal)


async def read_all(readers: Sequence[FleetReader]) -> list[Matrix]:
    return await asyncio.gather(*(reader.read() for reader in readers))


async def follow_all(readers: Sequence[FleetReader]) -> AsyncGenerator[list[Matrix], None]:
    """The hubs' matrices: at once, and then whenever one differs."""
    yield (shown := await read_all(readers))
    changed = asyncio.Event()
    watches = [asyncio.create_task(reader.keep_current(changed)) for reader in readers]
    try:
        while await changed.wait():
            await asyncio.sleep(_DEBOUNCE_SECONDS)
            changed.clear()
            if (matrices := [reader.matrix() for reader in readers]) != shown:
                yield (shown := matrices)
    finally:
        for watch in watches:
            watch.cancel()
