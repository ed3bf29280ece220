"""Keeps shared readings current, and wakes only the readers whose answer changes."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from argosy.core.findings import Severity
from argosy.core.memos import Answer, Memo, Memos, Pick, Question, Source
from argosy.core.plan import Plan
from argosy.core.slicing import unsliced
from argosy.core.world import Mode, NotYetKnown
from argosy.engine.backoff import wait_at_most
from argosy.engine.cache.cache import Cache
from argosy.engine.scheduler import Scheduler, own_seconds
from argosy.engine.world import LiveWorld, Worlds

REST_PER_WORK = 9
"""Work whose cost grows with a namespace rests this many times as long as it took. So a burst of N changes
is taken in batches, and does not cost N x N."""

# A replica that does not lead has readers only while it answers admission.
_UNREAD_SECONDS = 30


class _LiveMemo(Memo):
    def __init__(self, source: Source, namespace: str, worlds: Worlds) -> None:
        super().__init__(source, namespace)
        self.changed = asyncio.Event()
        self.has_news = False
        """Whether the result is newer than what some readers were told."""
        self.tenant = namespace
        self.runs = 0
        """Under way. Plans take turns, so several may refresh it at once."""
        self._worlds = worlds
        self._changes = 1
        self._changes_seen = 0
        self._rests_until = 0.0

    @property
    def is_stale(self) -> bool:
        return self._changes != self._changes_seen

    @property
    def is_due(self) -> bool:
        return bool(self.picks) and self.is_stale and not self.runs

    @property
    def rest(self) -> float:
        return max(self._rests_until - time.monotonic(), 0) if self.result else 0

    def wake(self, urgent: bool) -> None:
        self._changes += 1
        self.changed.set()

    def refresh(self) -> None:
        """It may be cut off at any point, like the plan that calls it, and is then still stale."""
        changes, world, started = self._changes, self._worlds(self, Mode.LIVE), own_seconds()
        world.memos, world.awaits_effects = Memos(), False
        self.runs += 1
        try:
            result = world.read(self.result_in)
        except NotYetKnown:
            result = None
        finally:
            self.runs -= 1
            self._rests_until = time.monotonic() + REST_PER_WORK * (own_seconds() - started)
            self.changed.set()
        self.store(result, changes, world)

    @unsliced
    def store(
        self, result: Answer | None, changes: int | None = None, world: LiveWorld | None = None
    ) -> None:
        if changes and changes < self._changes_seen:
            return
        self.result, self.has_news = result, True
        self.changed.set()
        self._changes_seen = changes or self._changes
        if world and result and not self.runs:
            world.finish()


class LiveMemos(Memos):
    def __init__(self, cache: Cache, scheduler: Scheduler, worlds: Worlds) -> None:
        self._cache = cache
        self._scheduler = scheduler
        self._worlds = worlds
        self._memos: dict[tuple[Source, str], _LiveMemo] = {}

    def read(
        self, world: LiveWorld, source: Source, namespace: str, question: Question, current: bool
    ) -> Any:
        memo, pick = self._pick(world, source, namespace, question)
        if memo.is_stale and (current or not (memo.rest or memo.runs)):
            memo.refresh()
        pick.answer = memo.answer(question)
        if memo.is_stale:
            memo.changed.set()
        if pick.answer is None:
            raise NotYetKnown
        return pick.answer.unwrap()

    @unsliced
    def _pick(
        self, world: LiveWorld, source: Source, namespace: str, question: Question
    ) -> tuple[_LiveMemo, Pick]:
        """Noted before it is answered, so that no news slips by while its plan is suspended."""
        if (memo := self._memos.get((source, namespace))) is None:
            memo = _LiveMemo(source, namespace, self._worlds)
            self._cache.spawn(self._keep(memo))
            self._memos[source, namespace] = memo
        world.record(pick := Pick(memo, question, None))
        memo.picks[pick] = None
        return memo, pick

    async def _keep(self, memo: _LiveMemo) -> None:
        while memo.picks or memo.runs or memo.changed.is_set():
            memo.changed.clear()
            if memo.is_due and not memo.has_news:
                await asyncio.sleep(memo.rest)
                await self._schedule(memo, lambda: memo.refresh() if memo.is_due and not memo.rest else None)
            if memo.has_news:
                await self._schedule(memo, lambda: self._tell(memo))
            if not (memo.is_due or memo.has_news):
                await wait_at_most(_UNREAD_SECONDS, memo.changed)
        self._memos.pop((memo.source, memo.namespace), None)
        self._cache.reads.keep_only(memo, frozenset())

    def _tell(self, memo: _LiveMemo) -> None:
        memo.has_news = False
        outdated = memo.outdated_picks()
        self._cache.reads.changed(outdated)
        for pick in outdated:
            pick.drop()

    async def _schedule(self, memo: _LiveMemo, work: Callable[[], None]) -> None:
        """A reading that fails or overruns makes its readers wait. It is no fault of theirs."""

        def as_plan() -> Plan:
            work()
            return Plan()

        plan, _ = await self._scheduler.plan(as_plan, f"{memo.source.__name__} {memo.namespace}", memo.tenant)
        if plan.findings:
            memo.store(
                Answer(blocked=tuple(replace(each, severity=Severity.WAITING) for each in plan.findings))
            )
