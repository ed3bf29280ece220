"""Readings that many plans share, so that N resources need not each work through what concerns all N."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from argosy.core.findings import Blocked, Finding

if TYPE_CHECKING:
    from argosy.core.world import World

Source = Callable[["World", str], Any]
Question = Callable[[Any], Any]


class Answer(NamedTuple):
    value: Any = None
    blocked: tuple[Finding, ...] | None = None

    def unwrap(self) -> Any:
        if self.blocked is not None:
            raise Blocked(*self.blocked)
        return self.value


@dataclass(eq=False, slots=True)
class Pick:
    """What one plan asked of a memo, and what it was told: None if the result was not known yet."""

    memo: "Memo"
    question: Question
    answer: Answer | None

    def drop(self) -> None:
        self.memo.picks.pop(self, None)


class Memo:
    """The result of one source for one namespace."""

    def __init__(self, source: Source, namespace: str) -> None:
        self.source = source
        self.namespace = namespace
        self.result: Answer | None = None
        self.picks: dict[Pick, None] = {}

    def result_in(self, world: "World") -> Answer:
        try:
            return Answer(self.source(world, self.namespace))
        except Blocked as blocked:
            return Answer(blocked=blocked.findings)

    def answer(self, question: Question) -> Answer | None:
        if self.result is None or self.result.blocked is not None:
            return self.result
        return Answer(question(self.result.value))

    def outdated_picks(self) -> list[Pick]:
        """Those that would get another answer now."""
        picks = [*self.picks] if self.result else []
        return [pick for pick in picks if self.answer(pick.question) != pick.answer]


class Memos:
    """The memos of a world that does not change, or that serves one plan."""

    def __init__(self) -> None:
        self._results: dict[tuple[Source, str], Answer] = {}

    def read(self, world: Any, source: Source, namespace: str, question: Question, current: bool) -> Any:
        if (source, namespace) not in self._results:
            self._results[source, namespace] = Memo(source, namespace).result_in(world)
        return question(self._results[source, namespace].unwrap())
