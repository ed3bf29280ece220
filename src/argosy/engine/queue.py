"""The work queue: one reconcile at a time per key, and any number of requests for it make one."""

import asyncio
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from argosy.core.fairness import FairQueue, Slots

K = TypeVar("K", bound=Hashable)

# So that a steady stream of urgent work cannot starve the rest.
_ROUTINE_EVERY = 8


class WorkQueue(Generic[K]):
    """Tenants take turns. Urgent keys overtake routine ones: a repair must not wait for a sweep."""

    def __init__(self, workers: Slots | None = None, tenant_of: Callable[[K], str] = lambda key: "") -> None:
        self._workers = workers or Slots()
        self._tenant_of = tenant_of
        self._urgent: FairQueue[K] = FairQueue()
        self._routine: FairQueue[K] = FairQueue()
        self._active: set[K] = set()
        self._again: dict[K, bool] = {}
        self._timers: dict[K, asyncio.TimerHandle] = {}
        self._changed = asyncio.Event()
        self._taken = 0

    def __len__(self) -> int:
        return len(self._urgent) + len(self._routine)

    def add(self, key: K, urgent: bool = True) -> None:
        if key in self._active:
            self._again[key] = urgent or self._again.get(key, False)
        elif key not in self._urgent and (urgent or key not in self._routine):
            self._routine.discard(key)
            (self._urgent if urgent else self._routine).add(key, self._tenant_of(key))
            self._changed.set()

    def add_after(self, key: K, seconds: float) -> None:
        """The earliest request counts. It lapses when the key is next taken, which decides anew."""
        loop = asyncio.get_running_loop()
        if key not in self._timers or loop.time() + seconds < self._timers[key].when():
            self._cancel_timer(key)
            self._timers[key] = loop.call_later(seconds, self.add, key)

    def is_active(self, key: K) -> bool:
        return key in self._active

    def is_outdated(self, key: K) -> bool:
        """Whether the key was added again since it was taken."""
        return key in self._again

    async def take(self) -> K:
        """Waits for a key whose tenant may have a worker, which it keeps until `done`."""
        self._taken += 1
        queues = (
            (self._urgent, self._routine) if self._taken % _ROUTINE_EVERY else (self._routine, self._urgent)
        )
        while True:
            for queue in queues:
                if (key := queue.pop(self._workers)) is not None:
                    self._active.add(key)
                    self._cancel_timer(key)
                    return key
            self._changed.clear()
            await self._changed.wait()

    def done(self, key: K) -> None:
        self._active.remove(key)
        self._workers.give_back(self._tenant_of(key))
        self._changed.set()
        if key in self._again:
            self.add(key, self._again.pop(key))

    def _cancel_timer(self, key: K) -> None:
        if timer := self._timers.pop(key, None):
            timer.cancel()
