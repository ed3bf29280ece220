"""Runs effects off the queue, and remembers each outcome for as long as someone reads it."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any

from argosy.core.effects import Effect, Outcome, outcome_of
from argosy.engine.backoff import backoff, wait_at_most
from argosy.engine.cache.reads import Read
from argosy.engine.logs import log_bug
from argosy.kube.client import BEFORE_WRITE


@dataclass
class _Memo:
    outcome: Outcome[Any] | None = None
    unread: asyncio.Event = field(default_factory=asyncio.Event)


class EffectRunner:
    def __init__(
        self, spawn: Callable[[Coroutine[Any, Any, None]], object], arrived: Callable[[Read], None]
    ) -> None:
        self.check_lease: Callable[[], None] | None = None
        self._spawn = spawn
        self._arrived = arrived
        self._memos: dict[Effect[Any], _Memo] = {}

    def outcome(self, effect: Effect[Any]) -> Outcome[Any] | None:
        """None while its first run is under way."""
        if effect not in self._memos:
            self._memos[effect] = _Memo()
            self._spawn(self._keep_fresh(effect, self._memos[effect]))
        return self._memos[effect].outcome

    def forget(self, effect: Effect[Any]) -> None:
        """A run that is under way goes on to its end: it may be changing another cluster."""
        if memo := self._memos.pop(effect, None):
            memo.unread.set()

    async def _keep_fresh(self, effect: Effect[Any], memo: _Memo) -> None:
        BEFORE_WRITE.set(self.check_lease)
        failures = 0
        while not memo.unread.is_set():
            try:
                outcome = await outcome_of(effect)
            except Exception as bug:
                log_bug(bug, effect=type(effect).__name__)
                outcome = Outcome(error="an internal error, which the operator's log describes")
            if outcome != memo.outcome:
                memo.outcome = outcome
                self._arrived(effect)
            failures = failures + 1 if outcome.error else 0
            rest = backoff(failures, first=1, longest=120) if failures else effect.lifetime
            if rest is None:
                return
            await wait_at_most(rest, memo.unread)
