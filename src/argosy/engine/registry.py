"""The kinds that the operator serves now: the catalog's, and those that resources define."""

import asyncio
from collections.abc import Callable
from typing import Any

from argosy.core.findings import Blocked
from argosy.core.kind import Catalog, Kind, View
from argosy.core.objects import ApiKind, Ref
from argosy.core.world import Mode
from argosy.engine.cache.cache import Cache
from argosy.engine.cache.reads import Reader
from argosy.engine.logs import log_bug
from argosy.engine.memos import LiveMemos
from argosy.engine.scheduler import Scheduler
from argosy.engine.world import LiveWorld, Waiter
from argosy.kube.client import Client


class Registry:
    def __init__(
        self, catalog: Catalog, client: Client, tasks: asyncio.TaskGroup, operator_namespace: str
    ) -> None:
        self.catalog = catalog
        self.kinds: dict[ApiKind, Kind[Any]] = {kind.api_kind: kind for kind in catalog.kinds}
        self._scheduler = Scheduler()
        self.cache = Cache(client, tasks, (*map(View, self.kinds), *catalog.views), self._scheduler)
        self.kinds_changed: Callable[[], None] | None = None
        self._memos = LiveMemos(self.cache, self._scheduler, self.world)
        self._operator_namespace = operator_namespace
        self._resource_changed: Callable[[Ref, bool], None] | None = None
        self._defined_known = asyncio.Event()
        tasks.create_task(self._follow_definitions())

    def world(self, reader: Reader, mode: Mode) -> LiveWorld:
        world = LiveWorld(self.cache, self._scheduler, reader, mode, self._operator_namespace, self.kinds)
        world.memos = self._memos
        return world

    async def synced(self) -> None:
        await self._defined_known.wait()
        made = (made for kind in self.kinds.values() for made in kind.makes)
        viewed = (view.api_kind for view in self.catalog.views)
        for watch in [self.cache.watch(api_kind) for api_kind in (*self.kinds, *viewed, *made)]:
            await watch.settled.wait()

    def follow(self, resource_changed: Callable[[Ref, bool], None]) -> None:
        """Tells of every resource that there is, and from then on of each change, as an edit."""
        self._resource_changed = resource_changed
        for api_kind in self.kinds:
            self._serve(api_kind)

    def _serve(self, api_kind: ApiKind) -> None:
        store = self.cache.watch_all(api_kind).store
        if tell := self._resource_changed:
            store.on_change = lambda ref: tell(ref, True)
            for ref in store.entries:
                tell(ref, False)

    async def _follow_definitions(self) -> None:
        waiter = Waiter(self.world)
        while True:
            try:
                self._adopt(await waiter.read(self.catalog.kinds_in))
            except Blocked:
                pass  # What cannot be read now takes no kind away.
            except Exception as bug:
                log_bug(bug, while_doing="reading the defined kinds")
            self._defined_known.set()
            await waiter.changed.wait()

    def _adopt(self, kinds: dict[ApiKind, Kind[Any]]) -> None:
        before, self.kinds = self.kinds, kinds
        for api_kind, kind in kinds.items():
            if kind is not before.get(api_kind):
                self._serve(api_kind)
        if kinds != before and self.kinds_changed:
            self.kinds_changed()
