"""The effects that ask, and how they judge an answer. Of a response, they tell only values and labels."""

import math
from abc import abstractmethod
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from argosy.core.effects import Effect, EffectError
from argosy.core.objects import timestamp
from argosy.core.text import elided
from argosy.fleet.components.wave_checks import expectations
from argosy.fleet.components.wave_checks.model import Verdict
from argosy.fleet.outbound.request import TIME_LIMIT, Request, Response

if TYPE_CHECKING:
    from argosy.core.fairness import FairSemaphore

MAX_QUERY_RESPONSE = 1 << 20
MAX_HTTP_RESPONSE = 256 << 10
_MAX_LABELS = 150
_SMALL = 4 << 10
"""Bytes of a response that are read without waiting for a turn."""
_MEANINGS: dict[str, tuple[Verdict, str]] = {
    "true": ("Pass", ""),
    "false": ("Fail", ", and expect is false"),
    "too costly": ("Unknown", ", but expect costs too much for so large a response"),
    "no value": ("Unknown", ", but it lacks what expect reads, or has another type"),
    "no condition": ("Unknown", ", but expect gives neither true nor false"),
}
_HINTS = {
    **dict.fromkeys((301, 302, 303, 307, 308), ", and no redirect is followed"),
    **dict.fromkeys((400, 422), ", so it may not be valid PromQL"),
    **dict.fromkeys((401, 403), ", so the check's credentials are missing or wrong"),
    404: ", so url may be wrong: it is what stands before /api/v1",
}


class Measurement(NamedTuple):
    result: Verdict
    value: str
    failed_at: str = ""
    """Tells two failures apart. Other results have no time, so that the same one again causes no plan."""


@dataclass(frozen=True)
class Measuring(Effect[Measurement]):
    time_limit = TIME_LIMIT + 5
    concurrency = 32

    request: Request
    interval: int
    occasion: str
    """No run that began for one occasion counts for another."""

    @property
    def period(self) -> float:
        return self.interval

    async def run(self) -> Measurement:
        # An error is a result like any other: the next run comes after the interval, not after a back-off.
        try:
            found = await self.judge(await self.request.send(max_body=self.max_body))
        except EffectError as failed:
            return Measurement("Unknown", str(failed))
        return found._replace(failed_at=timestamp(datetime.now(UTC))) if found.result == "Fail" else found

    @property
    @abstractmethod
    def max_body(self) -> int: ...

    @abstractmethod
    async def judge(self, response: Response) -> Measurement: ...

    def _turn(self, response: Response) -> AbstractAsyncContextManager[None]:
        from argosy.core.fairness import turn_of  # asyncio is too slow to load for commands that ask nothing.

        is_small = len(response.body) + len(repr(response.headers)) <= _SMALL
        return nullcontext() if is_small else turn_of(self.request.tenant)


class _Series(msgspec.Struct):
    metric: dict[str, str]
    value: tuple[float, str]


class _Data(msgspec.Struct, rename="camel"):
    result_type: str
    result: msgspec.Raw


class _Answer(msgspec.Struct):
    data: _Data
    warnings: list[str] | None = None


@dataclass(frozen=True)
class Querying(Measuring):
    low: float | None
    high: float | None
    on_no_data: str

    @property
    def max_body(self) -> int:
        return MAX_QUERY_RESPONSE

    async def judge(self, response: Response) -> Measurement:
        async with self._turn(response):
            return self._judge_answer(response)

    def _judge_answer(self, response: Response) -> Measurement:
        if response.status != 200:
            hint = _HINTS.get(response.status, "")
            raise EffectError(f"{self.request.address} answers the query with HTTP {response.status}{hint}")
        try:
            answer = msgspec.json.decode(response.body, type=_Answer)
            samples = _samples(answer.data)
        except (ValueError, RecursionError):
            raise EffectError(f"{self.request.address} answers with no numbers in Prometheus' form") from None
        # Thanos and Mimir warn when a store did not answer. Prometheus' own remarks on style start so.
        partial = any(not warning.startswith("PromQL ") for warning in answer.warnings or ())
        found = self._judge_samples(samples)
        if partial and not (samples and found.result == "Fail"):
            return Measurement("Unknown", f"{self.request.address} warns that data may be missing")
        return found

    def _judge_samples(self, samples: list[tuple[float, dict[str, str]]]) -> Measurement:
        if not samples:
            meanings: dict[str, Verdict] = {"Pass": "Pass", "Fail": "Fail"}
            return Measurement(meanings.get(self.on_no_data, "Unknown"), "no data")
        value, labels = max(samples, key=lambda sample: self._rank(sample[0]))
        series = ", ".join(f"{key}={msgspec.json.encode(text).decode()}" for key, text in labels.items())
        shown = _number(value) + (f" for {{{elided(series, _MAX_LABELS)}}}" if series else "")
        among = f" (the worst of {len(samples)} series)" if len(samples) > 1 else ""
        if self.high is not None and value > self.high:
            return Measurement("Fail", f"{shown} is above {_number(self.high)}{among}")
        if self.low is not None and value < self.low:
            return Measurement("Fail", f"{shown} is below {_number(self.low)}{among}")
        return Measurement("Pass" if math.isfinite(value) else "Unknown", shown + among)

    def _rank(self, value: float) -> tuple[bool, bool, float]:
        """One out of bounds is worst, then one that is no finite number, then the nearest to a bound."""
        if math.isnan(value):
            return False, True, 0
        excess = max(
            -math.inf if self.high is None else value - self.high,
            -math.inf if self.low is None else self.low - value,
        )
        return excess > 0, math.isinf(value), excess


def _samples(data: _Data) -> list[tuple[float, dict[str, str]]]:
    if data.result_type == "scalar":
        return [(float(msgspec.json.decode(data.result, type=tuple[float, str])[1]), {})]
    if data.result_type != "vector":
        raise EffectError("the query gives no instant vector; reduce a range with a function such as rate")
    return [(float(s.value[1]), s.metric) for s in msgspec.json.decode(data.result, type=list[_Series])]


def _number(value: float) -> str:
    return f"{value:.10g}" if math.isfinite(value) else {"inf": "+Inf", "-inf": "-Inf"}.get(str(value), "NaN")


@dataclass(frozen=True)
class Fetching(Measuring):
    expect: str | None

    @property
    def max_body(self) -> int:
        return MAX_HTTP_RESPONSE if {"body", "json"} & expectations.names_in(self.expect or "") else 0

    async def judge(self, response: Response) -> Measurement:
        shown = f"HTTP {response.status}" + (" (not followed)" if 300 <= response.status < 400 else "")
        if self.expect is None:
            return Measurement("Pass" if 200 <= response.status < 300 else "Fail", shown)
        headers = {name: value.encode(errors="replace").decode() for name, value in response.headers.items()}
        question = expectations.Question(self.expect, response.status, headers, response.body)
        if question.is_cheap:
            async with self._turn(response):
                answer = question.answer()
        else:
            answer = await self._answer_elsewhere(question)
        result, remark = _MEANINGS[answer]
        return Measurement(result, shown + remark)

    async def _answer_elsewhere(self, question: expectations.Question) -> str:
        from argosy.core.processes import run_python

        async with _processes().held(self.request.tenant):
            code, output = await run_python("-m", expectations.__name__, stdin=msgspec.json.encode(question))
        return "too costly" if code else output.decode()


@cache
def _processes() -> "FairSemaphore":
    from argosy.core.fairness import FairSemaphore

    return FairSemaphore(limit=4, share=1)
