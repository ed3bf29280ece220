"""Keeps shared readings current, and wakes only the readers whose answer changes."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from argosy.core.findings import Severity
from argosy.core.memos import Answer, Memo, Memos, Pick, Question, Source
from argosy.core.plan import Plan
from argosy.core.world import Mode, NotYetKnown
from argosy.engine.backoff import wait_at_most
from argosy.engine.cache.cache import Cache
from argosy.engine.guard import guarded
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
        self._worlds = worlds
        self._changes = 1
        self._changes_seen = 0
        self._rests_until = 0.0

    @property
    def is_stale(self) -> bool:
        return self._changes != self._changes_seen

    @property
    def rest(self) -> float:
        return max(self._rests_until - time.monotonic(), 0) if self.result else 0

    def wake(self, urgent: bool) -> None:
        self._changes += 1
        self.changed.set()

    def refresh(self) -> None:
        """It may be cut off at any point, like the plan that calls it, and is then still stale."""
        changes, world, started = self._changes, self._worlds(self, Mode.LIVE), time.thread_time()
        world.memos, world.awaits_effects = Memos(), False
        try:
            result = world.read(self.result_in)
            world.finish()
        except NotYetKnown:
            result = None
        finally:
            self._rests_until = time.monotonic() + REST_PER_WORK * (time.thread_time() - started)
        self.store(result, changes)

    def store(self, result: Answer | None, changes: int | None = None) -> None:
        self.result, self.has_news = result, True
        self.changed.set()
        self._changes_seen = changes or self._changes


class LiveMemos(Memos):
    def __init__(self, cache: Cache, worlds: Worlds) -> None:
        self._cache = cache
        self._worlds = worlds
        self._memos: dict[tuple[Source, str], _LiveMemo] = {}

    def read(
        self, world: LiveWorld, source: Source, namespace: str, question: Question, current: bool
    ) -> Any:
        if (memo := self._memos.get((source, namespace))) is None:
            memo = _LiveMemo(source, namespace, self._worlds)
            self._cache.spawn(self._keep(memo))
            self._memos[source, namespace] = memo
        if memo.is_stale and (current or not memo.rest):
            memo.refresh()
        pick = Pick(memo, question, memo.answer(question))
        world.record(pick)
        memo.picks[pick] = None
        if memo.is_stale:
            memo.changed.set()
        if pick.answer is None:
            raise NotYetKnown
        return pick.answer.unwrap()

    async def _keep(self, memo: _LiveMemo) -> None:
        while memo.picks or memo.changed.is_set():
            memo.changed.clear()
            if memo.picks and memo.is_stale and not memo.has_news:
                await asyncio.sleep(memo.rest)
                self._guarded(memo, lambda: memo.refresh() if memo.is_stale and not memo.rest else None)
            if memo.has_news:
                self._guarded(memo, lambda: self._tell(memo))
            if not (memo.picks and (memo.is_stale or memo.has_news)):
                await wait_at_most(_UNREAD_SECONDS, memo.changed)
        self._memos.pop((memo.source, memo.namespace), None)
        self._cache.reads.keep_only(memo, frozenset())

    def _tell(self, memo: _LiveMemo) -> None:
        outdated = memo.outdated_picks()
        self._cache.reads.changed(outdated)
        for pick in outdated:
            pick.drop()
        memo.has_news = False

    def _guarded(self, memo: _LiveMemo, work: Callable[[], None]) -> None:
        """A reading that fails or overruns makes its readers wait. It is no fault of theirs."""

        def as_plan() -> Plan:
            work()
            return Plan()

        if failed := guarded(as_plan, f"{memo.source.__name__} {memo.namespace}").findings:
            memo.store(Answer(blocked=tuple(replace(each, severity=Severity.WAITING) for each in failed)))
