"""Slow work that a planner reads the result of: a repository probe, a remote token, a Lua run."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

T = TypeVar("T")


class EffectError(Exception):
    """An effect failed in a way that users should read about. Its text holds no secret."""


class Effect(ABC, Generic[T]):
    """A subclass is a frozen dataclass: equal effects share one run and one memoised outcome.

    Give fields that hold a secret `repr=False`.
    """

    time_limit: ClassVar[float] = 10
    remote: ClassVar[bool] = True
    """It contacts another host, so only the leading operator runs it: not `validate`, not admission."""
    concurrency: ClassVar[int] = 128
    """How many the operator runs at once for one tenant. Waiting is no part of the time limit."""
    lifetime: ClassVar[float | None] = None
    """Within so many seconds it is run again, while the old outcome still serves. One that failed
    is always run again, with back-off."""

    @property
    def period(self) -> float | None:
        """Its `lifetime`, unless users choose that for each."""
        return self.lifetime

    @abstractmethod
    async def run(self) -> T: ...


@dataclass(frozen=True)
class Outcome(Generic[T]):
    """With neither value nor error, the effect has not run."""

    value: T | None = None
    error: str | None = None


async def outcome_of(effect: Effect[T]) -> Outcome[T]:
    import asyncio  # Only here: `validate` starts noticeably faster without it.

    try:
        async with asyncio.timeout(effect.time_limit):
            return Outcome(value=await effect.run())
    except TimeoutError:
        return Outcome(error=f"no answer within {effect.time_limit:g} s")
    except EffectError as failed:
        return Outcome(error=str(failed))
