"""Runs effects off the queue, and remembers each outcome for as long as someone reads it."""

import asyncio
import random
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any

from argosy.core.effects import Effect, Outcome, outcome_of
from argosy.core.fairness import FairSemaphore
from argosy.engine.backoff import backoff, wait_at_most
from argosy.engine.cache.reads import Read
from argosy.engine.logs import log_bug
from argosy.engine.scheduler import Scheduler
from argosy.kube.client import BEFORE_WRITE

# So many tenants can each run all that they may, before another has to wait for its turn.
_TENANTS_AT_ONCE = 4


@dataclass
class _Memo:
    outcome: Outcome[Any] | None = None
    unread: asyncio.Event = field(default_factory=asyncio.Event)


class EffectRunner:
    def __init__(
        self,
        spawn: Callable[[Coroutine[Any, Any, None]], object],
        arrived: Callable[[Read], None],
        scheduler: Scheduler,
    ) -> None:
        self.check_lease: Callable[[], None] | None = None
        self._spawn = spawn
        self._arrived = arrived
        self._scheduler = scheduler
        self._limits: dict[type, FairSemaphore] = {}
        self._memos: dict[Effect[Any], _Memo] = {}

    def outcome(self, effect: Effect[Any], tenant: str) -> Outcome[Any] | None:
        """None while its first run is under way."""
        if effect not in self._memos:
            self._memos[effect] = _Memo()
            self._spawn(self._keep_fresh(effect, tenant, self._memos[effect]))
        return self._memos[effect].outcome

    def forget(self, effect: Effect[Any]) -> None:
        """A run that is under way goes on to its end: it may be changing another cluster."""
        if memo := self._memos.pop(effect, None):
            memo.unread.set()

    async def _keep_fresh(self, effect: Effect[Any], tenant: str, memo: _Memo) -> None:
        BEFORE_WRITE.set(self.check_lease)
        limit = self._limits.setdefault(
            type(effect), FairSemaphore(effect.concurrency * _TENANTS_AT_ONCE, effect.concurrency)
        )
        failures = 0
        while True:
            async with limit.held(tenant):
                # Setting up a connection takes a millisecond or two, and hundreds may be due together.
                if effect.remote:
                    await self._scheduler.turn("effects")
                if memo.unread.is_set():
                    return
                outcome = await _run(effect)
            if outcome != memo.outcome:
                memo.outcome = outcome
                self._arrived(effect)
            failures = failures + 1 if outcome.error else 0
            if failures:
                await wait_at_most(backoff(failures, first=1, longest=120), memo.unread)
            elif effect.period:
                await wait_at_most(effect.period * random.uniform(0.75, 1), memo.unread)
            else:
                return


async def _run(effect: Effect[Any]) -> Outcome[Any]:
    try:
        return await outcome_of(effect)
    except Exception as bug:
        log_bug(bug, effect=type(effect).__name__)
        return Outcome(error="an internal error, which the operator's log describes")
