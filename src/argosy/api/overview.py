"""The whole platform of one context, kept current with the user's own rights."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from argosy.api.discovery import served_kinds
from argosy.api.feed import Feed
from argosy.api.leader import absent_since
from argosy.api.status import Limit, limits_of
from argosy.argocd.workloads import PART_OF
from argosy.core.apikinds import APPLICATION, APPLICATION_SET, CONFIG_MAP, FLEET_REVISION, RESOURCE_QUOTA
from argosy.core.marks import COMPONENT_LABEL, OWNER_LABEL
from argosy.core.objects import ApiKind, Obj, timestamp
from argosy.core.selectors import EVERYTHING, Selector
from argosy.kube.client import Client
from argosy.kube.errors import KubeError, Unreachable

_DISCOVERY_SECONDS = 15
_ANSWER_SECONDS = 10
_OTHERS_KINDS = {
    APPLICATION: Selector.having(COMPONENT_LABEL),
    APPLICATION_SET: Selector.having(COMPONENT_LABEL),
    CONFIG_MAP: Selector.of(PART_OF),
    FLEET_REVISION: Selector.having(COMPONENT_LABEL),
    RESOURCE_QUOTA: Selector.having(OWNER_LABEL),
}
_BULKY = (APPLICATION, APPLICATION_SET, FLEET_REVISION)
"""They grow with clusters times components, and take many times as long to list as all the rest."""


@dataclass(frozen=True)
class Reading:
    context: str
    resources: Sequence[Obj]
    """Of Argosy's kinds, and of those that Blueprints define."""
    others: Sequence[Obj] = ()
    limits: Sequence[Limit] = ()
    failure: str = ""
    heard_at: str = ""
    """With a failure, when the cluster last answered. Empty if it never has."""
    unattended_since: str = ""
    """Since when no operator keeps the resources' status current."""
    namespace: str | None = None
    """The only one that was asked for."""
    pending: Sequence[ApiKind] = ()
    """The kinds whose first list has not come yet."""


class Overview:
    def __init__(self, client: Client, namespace: str | None) -> None:
        self.context = client.connection.context or client.connection.server
        self.changes = 0
        self._client = client
        self._namespace = namespace
        self._feeds: dict[ApiKind, Feed] = {}
        self._failure: KubeError | None = None
        self._heard_at = self._unattended_since = ""
        self._news = asyncio.Event()

    @property
    def failure(self) -> KubeError | None:
        failures = (self._failure, *(feed.failure for feed in self._feeds.values()))
        return next(filter(None, failures), None)

    async def read(self, *, whole: bool = False) -> None:
        """Begins to read the kinds that it does not know yet: a Blueprint can add one at any time.

        Unless `whole`, it leaves the bulky ones to `keep_current`.
        """
        before = (str(self._failure), self._unattended_since)
        try:
            feeds = [
                Feed(self._client, api_kind, self._changed, self._namespace, selector, or_own=True)
                for api_kind, selector in (await self._own_kinds() | _OTHERS_KINDS).items()
                if api_kind not in self._feeds
            ]
            lists = (feed.read() for feed in feeds if whole or feed.api_kind not in _BULKY)
            self._unattended_since, _ = await asyncio.gather(
                absent_since(self._client), asyncio.gather(*lists)
            )
        except KubeError as failed:
            feeds, self._failure = [], failed
        else:
            self._failure = None
        self._feeds |= {feed.api_kind: feed for feed in feeds}
        self._note_the_time()
        if feeds or (str(self._failure), self._unattended_since) != before:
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

    async def until_listed(self) -> None:
        """Returns once every kind has had its first list, or the hub fails."""
        while not (self.failure or all(feed.answered for feed in self._feeds.values())):
            self._news.clear()
            await self._news.wait()

    def reading(self) -> Reading:
        feeds = self._feeds.values()
        return Reading(
            context=self.context,
            resources=[obj for f in feeds if f.api_kind not in _OTHERS_KINDS for obj in f.objects.values()],
            others=[obj for f in feeds if f.api_kind in _OTHERS_KINDS for obj in f.objects.values()],
            # ConfigMaps only give the links into an Argo CD that Argosy did not install.
            limits=limits_of(feed for feed in feeds if feed.api_kind != CONFIG_MAP),
            failure=str(self.failure or ""),
            heard_at=self._heard_at if self.failure else "",
            unattended_since=self._unattended_since,
            namespace=self._namespace,
            pending=[feed.api_kind for feed in feeds if not feed.answered],
        )

    async def _own_kinds(self) -> dict[ApiKind, Selector]:
        """A watch is silent on a hub that hangs as on one without news, so this is also the heartbeat."""
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                return dict.fromkeys((kind.api_kind for kind in await served_kinds(self._client)), EVERYTHING)
        except TimeoutError:
            server = self._client.connection.server
            raise Unreachable(f"cannot reach {server}: no answer within {_ANSWER_SECONDS} s") from None

    def _note_the_time(self) -> None:
        if self._feeds and not self.failure:
            self._heard_at = timestamp(datetime.now(UTC))

    def _changed(self) -> None:
        self.changes += 1
        self._news.set()
        self._note_the_time()
