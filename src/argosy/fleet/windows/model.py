"""ChangeWindow, as users write it."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from argosy.argocd.cluster_selector import ClusterSelector
from argosy.core.fields import Duration, LabelSelector, Line, seconds_of
from argosy.core.findings import did_you_mean
from argosy.core.model import Model, Resource
from argosy.fleet.components import placeholders
from argosy.fleet.windows.clocks import moment_of, reading_at, zone_named, zone_names
from argosy.fleet.windows.cron import BadSchedule, Cron

MAX_PERIODS = 50
MAX_DAYS = 366


def _schedule(text: str) -> str:
    remedy = 'write minute, hour, day, month and weekday, like "0 9 * * 1-4"'
    if len(text.split()) != 5:
        raise ValueError(f"is not a cron schedule of five fields; {remedy}")
    try:
        first = next(
            Cron.of(text, timedelta()).spans(reading_at(datetime(2000, 1, 1, tzinfo=UTC), UTC)), None
        )
    except BadSchedule as error:
        raise ValueError(f"has a {error}; {remedy}") from None
    except (AssertionError, TypeError):  # cronsim, for a step after `#` or `L`
        raise ValueError(f"has a bad day-of-week; {remedy}") from None
    if first is None:
        raise ValueError("names a day that never comes; check the day, the month and the weekday")
    return text


def _length(duration: str) -> str:
    if not 0 < seconds_of(duration) <= MAX_DAYS * 86400:
        raise ValueError(f"is not between 1s and {MAX_DAYS}d; for a longer time, write from and until")
    return duration


def _date(text: str) -> str:
    moment_of(text, UTC)
    return text


def _time_zone(text: str) -> str:
    facts = placeholders.facts_in(text)
    if not all(map(placeholders.is_known, facts)):
        raise ValueError("has an unknown placeholder; write it like ${cluster.annotations.timezone}")
    if not facts and zone_named(text) is None:
        raise ValueError(f"is not a time zone; {zone_remedy(text)}")
    return text


def zone_remedy(name: str) -> str:
    """Only places are offered: CEST is a letter away from EST, and six hours."""
    places = sorted(zone for zone in zone_names() if "/" in zone and not zone.startswith("Etc/"))
    city = "/" + name.lower().replace(" ", "_")
    name = next((zone for zone in places if zone.lower().endswith(city)), name)
    return did_you_mean(name, places if "/" in name else (), "write a name like Europe/Berlin")


Date = Annotated[str, Field(max_length=40), AfterValidator(_date)]


class WindowPeriod(Model):
    """Either a schedule with a duration, or dates."""

    schedule: Annotated[str, Field(max_length=256), AfterValidator(_schedule)] | None = None
    """When it begins, in cron's five fields: minute, hour, day, month and weekday."""
    duration: Annotated[Duration, AfterValidator(_length)] | None = None
    """How long it lasts, by the clock on the wall: 8h from 22:00 ends at 06:00 across a clock change too."""
    from_: Date | None = Field(default=None, alias="from")
    """When it begins, like 2026-12-20 or 2026-12-20T16:00. Default: it has begun."""
    until: Date | None = None
    """When it ends. A date without a time includes that day. Default: never."""
    reason: Line | None = None
    """Why. Status shows it while a period of `deny` lasts."""

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if bool(self.schedule or self.duration) == bool(self.from_ or self.until):
            raise ValueError(
                "needs either a schedule or dates; write schedule and duration, or from and until"
            )
        if bool(self.schedule) != bool(self.duration):
            raise ValueError("has only one of schedule and duration; write both")
        return self


class WindowScope(Model):
    """What a window applies to."""

    clusters: ClusterSelector = Field(default={}, validate_default=True)
    """The clusters, of those that are registered in this namespace's Argo CD. Default: all."""
    components: LabelSelector = Field(default={}, validate_default=True)
    """The FleetComponents of this namespace, by their labels. Default: all."""


class ChangeWindowSpec(WindowScope):
    """When changes may start."""

    time_zone: Annotated[Line, AfterValidator(_time_zone)] = "UTC"
    """The zone of its schedules and dates: a name like Europe/Berlin, or each cluster's own, like
    ${cluster.annotations.timezone}. It is closed for a cluster whose zone is missing or unknown."""
    allow: list[WindowPeriod] = Field(default=[], max_length=MAX_PERIODS)
    """It is open only within these. Default: always."""
    deny: list[WindowPeriod] = Field(default=[], max_length=MAX_PERIODS)
    """It is closed within these, whatever `allow` says."""


class ChangeWindow(Resource):
    """When FleetComponents may start to change a cluster. Of several that apply, every one must be open."""

    spec: ChangeWindowSpec


class ChangeWindowStatus(Model):
    """How it stands now, by itself."""

    clusters: int | None = None
    """How many clusters it selects."""
    open: int | None = None
    """For how many of them it is open."""
    next_opening: str | None = None
    """When it next opens for one of the others."""
