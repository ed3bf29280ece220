"""A wave's checks, as users write them and as status shows them."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from argosy.core.fields import DnsLabel, Duration, seconds_of
from argosy.core.model import Model
from argosy.fleet.outbound.model import Access, HttpUrl

MAX_CHECKS_OF_WAVE = 10
MAX_CHECKS = 100
"""Of all waves together. Their results are part of an annotation."""

Verdict = Literal["Fail", "Unknown", "Pending", "Pass"]
"""The worst first."""


class PrometheusCheck(Access):
    """An instant query, each of whose series must be within bounds."""

    url: HttpUrl
    """The server, without /api/v1. It may hold placeholders, and so may the headers' values."""
    query: str = Field(min_length=1, max_length=4096)
    """PromQL. Placeholders such as ${cluster.name} may stand inside its quotes."""
    min: float | None = Field(default=None, allow_inf_nan=False)
    """The lowest value that passes."""
    max: float | None = Field(default=None, allow_inf_nan=False)
    """The highest value that passes."""
    on_no_data: Literal["Wait", "Pass", "Fail"] = "Wait"
    """What it means if the query gives no series. With Wait, the result is unknown."""

    @model_validator(mode="after")
    def _can_pass_and_fail(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("has no bound, and so could not fail; give min, max or both")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("has a min above its max, and so could not pass; swap them")
        return self


class HttpCheck(Access):
    """A GET request, and what its response must be."""

    url: HttpUrl
    """It may hold placeholders such as ${cluster.name}, and so may the headers' values."""
    expect: str | None = Field(default=None, min_length=1, max_length=2048)
    """A condition in CEL on `status`, `headers`, `body` and `json`. Default: any status from 200 to 299."""


class Check(Model):
    """Runs for each changed cluster, from when it is done until its wave passes. One without a
    placeholder runs once for all of them."""

    name: DnsLabel
    """How status calls it."""
    interval: Duration = "1m"
    """How often it runs."""
    failures_in_a_row: int = Field(default=1, ge=1, le=1000)
    """After so many failed runs with no pass between them, the cluster fails."""
    prometheus: PrometheusCheck | None = None
    """A query. Give this or http."""
    http: HttpCheck | None = None
    """A request."""

    @field_validator("interval")
    @classmethod
    def _is_in_range(cls, interval: str) -> str:
        if not 1 <= seconds_of(interval) <= seconds_of("1d"):
            raise ValueError("is out of range; use between 1s and 1d")
        return interval

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if (self.prometheus is None) == (self.http is None):
            raise ValueError("needs exactly one thing to ask; give prometheus or http")
        return self

    @property
    def target(self) -> PrometheusCheck | HttpCheck:
        target = self.prometheus or self.http
        assert target
        return target


class CheckValueStatus(Model):
    """What a check last found on one cluster."""

    cluster: str
    """Its name. Empty for a check that runs once for the wave."""
    result: Verdict
    """Pending until the first answer."""
    value: str
    """The value with its series' labels, the HTTP status, or why there is none."""


class CheckStatus(Model):
    """The last results of one check."""

    wave: str
    """Its wave."""
    name: str
    """Its name."""
    result: Verdict
    """The worst among its clusters."""
    clusters: dict[str, int]
    """How many clusters have each result."""
    values: list[CheckValueStatus]
    """Those of the first few clusters, the worst first."""
