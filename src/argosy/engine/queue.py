"""The work queue: one reconcile at a time per key, and any number of requests for it make one."""

import asyncio
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)

# So that a steady stream of urgent work cannot starve the rest.
_ROUTINE_EVERY = 8


class WorkQueue(Generic[K]):
    """Urgent keys overtake routine ones: a repair must not wait for a thousand re-plans."""

    def __init__(self) -> None:
        self._urgent: OrderedDict[K, None] = OrderedDict()
        self._routine: OrderedDict[K, None] = OrderedDict()
        self._active: set[K] = set()
        self._again: dict[K, bool] = {}
        self._timers: dict[K, asyncio.TimerHandle] = {}
        self._waiting = asyncio.Semaphore(0)
        self._taken = 0

    def __len__(self) -> int:
        return len(self._urgent) + len(self._routine)

    def add(self, key: K, urgent: bool = True) -> None:
        if key in self._active:
            self._again[key] = urgent or self._again.get(key, False)
        elif key in self._routine and urgent:
            self._urgent[key] = self._routine.pop(key)
        elif key not in self._routine and key not in self._urgent:
            (self._urgent if urgent else self._routine)[key] = None
            self._waiting.release()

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
        await self._waiting.acquire()
        self._taken += 1
        routine_turn = self._routine and (not self._urgent or self._taken % _ROUTINE_EVERY == 0)
        key, _ = (self._routine if routine_turn else self._urgent).popitem(last=False)
        self._active.add(key)
        self._cancel_timer(key)
        return key

    def done(self, key: K) -> None:
        self._active.remove(key)
        if key in self._again:
            self.add(key, self._again.pop(key))

    def _cancel_timer(self, key: K) -> None:
        if timer := self._timers.pop(key, None):
            timer.cancel()
