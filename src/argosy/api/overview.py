"""The whole platform of one context, kept current with the user's own rights."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from argosy.api.discovery import served_kinds
from argosy.api.feed import Feed
from argosy.api.status import Limit, limits_of
from argosy.argocd.workloads import PART_OF
from argosy.core.apikinds import APPLICATION, APPLICATION_SET, CONFIG_MAP, RESOURCE_QUOTA
from argosy.core.marks import OWNER_LABEL
from argosy.core.objects import ApiKind, Obj
from argosy.core.selectors import EVERYTHING, Selector
from argosy.fleet.components.application_set import COMPONENT_LABEL
from argosy.kube.client import Client
from argosy.kube.errors import KubeError

_DISCOVERY_SECONDS = 15
_OTHERS_KINDS = {
    APPLICATION: Selector.having(COMPONENT_LABEL),
    APPLICATION_SET: Selector.having(COMPONENT_LABEL),
    CONFIG_MAP: Selector.of(PART_OF),
    RESOURCE_QUOTA: Selector.having(OWNER_LABEL),
}


@dataclass(frozen=True)
class Reading:
    context: str
    resources: Sequence[Obj]
    """Of Argosy's kinds, and of those that Blueprints define."""
    others: Sequence[Obj] = ()
    limits: Sequence[Limit] = ()
    failure: str = ""


class Overview:
    def __init__(self, client: Client, namespace: str | None) -> None:
        self.context = client.connection.context or client.connection.server
        self.changes = 0
        self._client = client
        self._namespace = namespace
        self._feeds: dict[ApiKind, Feed] = {}
        self._failure: KubeError | None = None

    @property
    def failure(self) -> KubeError | None:
        failures = (self._failure, *(feed.failure for feed in self._feeds.values()))
        return next(filter(None, failures), None)

    async def read(self) -> None:
        """Begins to read the kinds that it does not know yet: a Blueprint can add one at any time."""
        before = str(self._failure)
        try:
            own = dict.fromkeys((kind.api_kind for kind in await served_kinds(self._client)), EVERYTHING)
            feeds = [
                Feed(self._client, api_kind, self._changed, self._namespace, selector, or_own=True)
                for api_kind, selector in (own | _OTHERS_KINDS).items()
                if api_kind not in self._feeds
            ]
            await asyncio.gather(*(feed.read() for feed in feeds))
        except KubeError as failed:
            feeds, self._failure = [], failed
        else:
            self._failure = None
        self._feeds |= {feed.api_kind: feed for feed in feeds}
        if feeds or str(self._failure) != before:
            self._changed()

    async def keep_current(self) -> None:
        """After `read`, and until it is cancelled."""
        followed: set[Feed] = set()
        async with asyncio.TaskGroup() as tasks:
            while True:
                for feed in set(self._feeds.values()) - followed:
                    followed.add(feed)
                    tasks.create_task(feed.run())
                await asyncio.sleep(_DISCOVERY_SECONDS)
                await self.read()

    def reading(self) -> Reading:
        feeds = self._feeds.values()
        return Reading(
            context=self.context,
            resources=[obj for f in feeds if f.api_kind not in _OTHERS_KINDS for obj in f.objects.values()],
            others=[obj for f in feeds if f.api_kind in _OTHERS_KINDS for obj in f.objects.values()],
            # ConfigMaps only give the links into an Argo CD that Argosy did not install.
            limits=limits_of(feed for feed in feeds if feed.api_kind != CONFIG_MAP),
            failure=str(self.failure or ""),
        )

    def _changed(self) -> None:
        self.changes += 1
