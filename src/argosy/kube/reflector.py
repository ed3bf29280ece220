"""The one list-and-watch loop: list, watch from there, and list again when the watch cannot go on."""

import asyncio
import random
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Generic, TypeVar

from argosy.core.objects import ApiKind, Obj, Ref, ref_of
from argosy.core.selectors import EVERYTHING, Selector
from argosy.kube.client import Client
from argosy.kube.errors import ApiError, KubeError

T = TypeVar("T")

# A watch that has gone silent is noticed when it fails to end on time.
_WATCH_SECONDS = (40, 60)
# 410: our version is too old. 504: it is too new, as after etcd was restored.
_NEED_A_NEW_LIST = (403, 404, 410, 504)


class Reflector(ABC, Generic[T]):
    """A subclass says what to keep of each object, and what a failure means."""

    page_size: int | None = None

    def __init__(
        self,
        client: Client,
        api_kind: ApiKind,
        selector: Selector = EVERYTHING,
        *,
        metadata_only: bool = False,
    ) -> None:
        self.client = client
        self.api_kind = api_kind
        self.namespace: str | None = None
        self.version: str | None = None
        """From which the watch goes on. With None, it lists first."""
        self.failures = 0
        self.retry_now = asyncio.Event()
        self._selector = selector
        self._metadata_only = metadata_only

    @abstractmethod
    def keep(self, obj: Obj) -> T | None:
        """What to hold of a listed object. Asked page by page, so that the rest takes no memory."""

    @abstractmethod
    def replace(self, listed: dict[Ref, T], version: str) -> None: ...

    @abstractmethod
    def observe(self, obj: Obj, *, deleted: bool) -> None: ...

    @abstractmethod
    def failed(self, failure: KubeError) -> float:
        """Returns the seconds to wait before the next try."""

    async def run(self) -> None:
        """Until it is cancelled."""
        while True:
            try:
                await self.list_and_watch()
            except KubeError as failure:
                if isinstance(failure, ApiError) and failure.code in _NEED_A_NEW_LIST:
                    self.version = None
                self.failures += 1
                self.retry_now.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(self.failed(failure)):
                        await self.retry_now.wait()

    async def list(self) -> None:
        listed: dict[Ref, T] = {}
        pages = self.client.pages(
            self.api_kind,
            self.namespace,
            self._selector,
            metadata_only=self._metadata_only,
            size=self.page_size,
        )
        async for objects, version in pages:  # noqa: B007
            listed.update((ref_of(obj), kept) for obj in objects if (kept := self.keep(obj)))
        self.version = version
        self.replace(listed, version)

    async def list_and_watch(self) -> None:
        if self.version is None:
            await self.list()
        started = time.monotonic()
        async for event, obj in self.client.watch(
            self.api_kind,
            self.version or "",
            self.namespace,
            self._selector,
            metadata_only=self._metadata_only,
            seconds=random.randint(*_WATCH_SECONDS),
        ):
            self.version, self.failures = obj["metadata"]["resourceVersion"], 0
            if event != "BOOKMARK":
                self.observe(obj, deleted=event == "DELETED")
        # A server that ends every watch at once must not be hammered.
        await asyncio.sleep(started + 0.2 - time.monotonic())
