"""The effects that ask, and how they judge an answer. Of a response, they tell only values and labels."""

import math
from abc import abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from argosy.core.cel import Budget, CelError, OverBudgetError, Program, paths_in
from argosy.core.effects import Effect, EffectError
from argosy.core.objects import timestamp
from argosy.core.text import elided
from argosy.fleet.components.wave_checks.model import Verdict
from argosy.fleet.outbound.request import TIME_LIMIT, Request, Response

MAX_QUERY_RESPONSE = 1 << 20
MAX_HTTP_RESPONSE = 256 << 10
_MAX_LABELS = 150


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
            found = self.judge(await self.request.send(max_body=self.max_body))
        except EffectError as failed:
            return Measurement("Unknown", str(failed))
        return found._replace(failed_at=timestamp(datetime.now(UTC))) if found.result == "Fail" else found

    @property
    @abstractmethod
    def max_body(self) -> int: ...

    @abstractmethod
    def judge(self, response: Response) -> Measurement: ...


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

    def judge(self, response: Response) -> Measurement:
        if response.status != 200:
            hint = ", so it may not be valid PromQL" if response.status in (400, 422) else ""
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
        return MAX_HTTP_RESPONSE if self.expect and {"body", "json"} & _names_in(self.expect) else 0

    def judge(self, response: Response) -> Measurement:
        shown = f"HTTP {response.status}" + (" (not followed)" if 300 <= response.status < 400 else "")
        if self.expect is None:
            return Measurement("Pass" if 200 <= response.status < 300 else "Fail", shown)
        variables = _variables(response, _names_in(self.expect))
        try:
            met = expectation(self.expect).evaluate(variables, Budget(variables))
        except OverBudgetError:
            return Measurement("Unknown", f"{shown}, but expect costs too much for so large a response")
        except (CelError, RecursionError):  # Its text can quote the response.
            return Measurement("Unknown", f"{shown}, but it lacks what expect reads, or has another type")
        if not isinstance(met, bool):
            return Measurement("Unknown", f"{shown}, but expect gives neither true nor false")
        return Measurement("Pass", shown) if met else Measurement("Fail", f"{shown}, and expect is false")


@lru_cache(maxsize=256)
def expectation(source: str) -> Program:
    return Program(source, ("status", "headers", "body", "json"))


@lru_cache(maxsize=256)
def _names_in(source: str) -> frozenset[str]:
    return frozenset(path[0] for path in paths_in(source))


def _variables(response: Response, names: frozenset[str]) -> dict[str, Any]:
    """Only those that are named, since each makes the loops of an expression dearer."""
    variables: dict[str, Any] = {"status": response.status}
    if "headers" in names:
        variables["headers"] = {k: v.encode(errors="replace").decode() for k, v in response.headers.items()}
    if "body" in names:
        variables["body"] = response.body.decode(errors="replace")
    if "json" in names:
        with suppress(ValueError, RecursionError):
            variables["json"] = msgspec.json.decode(response.body)
    return variables
