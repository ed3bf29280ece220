"""Tenants take turns. A tenant is a namespace, or the name of a cluster-scoped resource."""

import asyncio
import math
import time
from collections import Counter, OrderedDict
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)


class Slots:
    """At most `limit` are in use, and at most `share` of them by one tenant."""

    def __init__(self, limit: float = math.inf, share: float = math.inf) -> None:
        self._free = limit
        self._share = share
        self._used: Counter[str] = Counter()

    @property
    def are_full(self) -> bool:
        return self._free <= 0

    def take(self, tenant: str, count: int = 1) -> bool:
        if count > self._free or self._used[tenant] + count > self._share:
            return False
        self._free -= count
        self._used[tenant] += count
        return True

    def give_back(self, tenant: str, count: int = 1) -> None:
        self._free += count
        self._used[tenant] -= count
        if not self._used[tenant]:
            del self._used[tenant]


class FairQueue(Generic[K]):
    """First in, first out for each tenant, and round robin between them."""

    def __init__(self) -> None:
        self._lanes: OrderedDict[str, OrderedDict[K, None]] = OrderedDict()
        self._tenants: dict[K, str] = {}

    def __len__(self) -> int:
        return len(self._tenants)

    def __contains__(self, key: K) -> bool:
        return key in self._tenants

    def add(self, key: K, tenant: str) -> None:
        self._tenants[key] = tenant
        self._lanes.setdefault(tenant, OrderedDict())[key] = None

    def discard(self, key: K) -> None:
        if (tenant := self._tenants.pop(key, None)) is not None:
            del self._lanes[tenant][key]
            if not self._lanes[tenant]:
                del self._lanes[tenant]

    def pop(self, slots: Slots) -> K | None:
        """The next key whose tenant gets a slot."""
        tenant = None if slots.are_full else next((each for each in self._lanes if slots.take(each)), None)
        if tenant is None:
            return None
        self._lanes.move_to_end(tenant)
        self.discard(key := next(iter(self._lanes[tenant])))
        return key


class FairSemaphore:
    def __init__(self, limit: float = math.inf, share: float = math.inf) -> None:
        self._slots = Slots(limit, share)
        self._waiting: FairQueue[tuple[str, asyncio.Event]] = FairQueue()

    async def acquire(self, tenant: str) -> None:
        if self._slots.take(tenant):
            return
        granted = asyncio.Event()
        self._waiting.add((tenant, granted), tenant)
        try:
            await granted.wait()
        except asyncio.CancelledError:
            self._waiting.discard((tenant, granted))
            if granted.is_set():
                self.release(tenant)
            raise

    def release(self, tenant: str) -> None:
        self._slots.give_back(tenant)
        if waiter := self._waiting.pop(self._slots):
            waiter[1].set()

    @asynccontextmanager
    async def held(self, tenant: str) -> AsyncIterator[None]:
        await self.acquire(tenant)
        try:
            yield
        finally:
            self.release(tenant)


_turns = FairSemaphore(share=1)


@asynccontextmanager
async def turn_of(tenant: str) -> AsyncIterator[None]:
    """For some milliseconds of an effect's work on the event loop. The tenant then rests for as long."""
    async with _turns.held(tenant):
        started = time.thread_time()
        try:
            yield
        finally:
            await asyncio.sleep(time.thread_time() - started)
