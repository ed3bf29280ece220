"""Keeps one store current: list, watch from there, and list again when the watch has expired."""

import asyncio
import random
import time
from collections.abc import Callable

import structlog

from argosy.core.objects import Ref, ref_of
from argosy.core.world import Api
from argosy.engine import metrics
from argosy.engine.backoff import backoff, wait_at_most
from argosy.engine.entry import Entry
from argosy.engine.logs import log_bug
from argosy.engine.store import Store
from argosy.kube.client import Client
from argosy.kube.errors import ApiError, KubeError, NotServed

log = structlog.get_logger()

# A watch that has gone silent is noticed when it fails to end on time.
_WATCH_SECONDS = (40, 60)
# An API server that has just started refuses what it will allow a moment later.
_PATIENCE_SECONDS = 5


class Watch:
    def __init__(self, client: Client, store: Store, state_changed: Callable[[], None]) -> None:
        self.store = store
        self.api: Api | None = None
        """How the kind was last served. It outlasts the CRD, whose return is recognised by it."""
        self.refusal: ApiError | None = None
        """Why the kind cannot be read: it is not served, or not to us, or listing it keeps failing."""
        self.vanishing = False
        """Its CRD is being deleted, or is gone, and takes every object of the kind with it."""
        self.settled = asyncio.Event()
        """Set once the store is filled, or the refusal known."""
        self._client = client
        self._state_changed = state_changed
        self._version: str | None = None
        self._failures = 0
        self._refused_since: float | None = None
        self._nudged = asyncio.Event()

    def nudge(self) -> None:
        """Something happened that may end a refusal."""
        if self.refusal:
            self._failures = 0
            self._nudged.set()

    def set_vanishing(self, vanishing: bool) -> None:
        if vanishing != self.vanishing:
            self.vanishing = vanishing
            self._state_changed()

    async def run(self) -> None:
        while True:
            try:
                if self._version is None:
                    await self._list()
                await self._follow()
                continue
            except KubeError as failed:
                self._note(failed)
            except Exception as bug:
                log_bug(bug, watch=self.store.api_kind.kind)
                self._version = None
                self._note(
                    ApiError(500, {"message": "an internal error, which the operator's log describes"})
                )
            self._failures += 1
            self._nudged.clear()
            await wait_at_most(backoff(self._failures, longest=15 if self.refusal else 5), self._nudged)

    async def _list(self) -> None:
        store = self.store
        api = await self._client.api(store.api_kind, refresh=self.settled.is_set())
        if api is None:
            raise NotServed(*store.api_kind)
        self.api = api
        before, version = dict(store.entries), "0"
        listed: dict[Ref, Entry] = {}
        async for objects, version in self._client.pages(store.api_kind, metadata_only=store.metadata_only):  # noqa: B007
            listed.update((ref_of(obj), entry) for obj in objects if (entry := store.watched_entry(obj)))
        store.replace(listed, before, int(version))
        self._version = version
        self._settle(None)

    async def _follow(self) -> None:
        assert self._version is not None
        store, started = self.store, time.monotonic()
        async for event, obj in self._client.watch(
            store.api_kind,
            self._version,
            metadata_only=store.metadata_only,
            seconds=random.randint(*_WATCH_SECONDS),
        ):
            self._version = obj["metadata"]["resourceVersion"]
            self._failures = 0
            if event != "BOOKMARK":
                store.observe(obj, deleted=event == "DELETED")
        # A server that ends every watch at once must not be hammered.
        await asyncio.sleep(started + 0.2 - time.monotonic())

    def _note(self, failed: KubeError) -> None:
        kind = self.store.api_kind.kind
        code = failed.code if isinstance(failed, ApiError) else None
        # 410: our version is too old. 504: it is too new, as after etcd was restored.
        if code in (403, 404, 410, 504):
            self._version = None
        if self.refusal is None and not isinstance(failed, NotServed):
            metrics.WATCH_FAILURES.labels(kind).inc()
            log.info("watch interrupted", kind=kind, error=str(failed))
        # A kind that cannot even be listed, as when its own API server is down, must hold up no other.
        if isinstance(failed, ApiError) and self._version is None and code not in (401, 410, 429):
            self._refused_since = self._refused_since or time.monotonic()
            certain = code in (403, 404) and not self.settled.is_set()
            lasting = time.monotonic() - self._refused_since > _PATIENCE_SECONDS
            if (certain or lasting) and code != (self.refusal and self.refusal.code):
                self.store.replace({}, dict(self.store.entries), 0)
                self._settle(failed)

    def _settle(self, refusal: ApiError | None) -> None:
        if refusal is None:
            self._refused_since = None
            self.vanishing &= self.refusal is None
        self.refusal = refusal
        self.settled.set()
        self._state_changed()
