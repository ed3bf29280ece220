"""The spans of a cron schedule, between readings of a clock, so that it knows of no clock change.

cronsim parses it and says which days match. Its own search takes up to milliseconds, and a plan may ask
about a hundred schedules in each of hundreds of time zones.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from cronsim import CronSim

_DAY = timedelta(days=1)
_MINUTE = timedelta(minutes=1)
_LONGEST_GAP = timedelta(days=50 * 366)


class BadSchedule(ValueError):
    """Its text names the field, like "bad hour"."""


def _parsed(schedule: str) -> "CronSim":
    from cronsim import CronSim, CronSimError  # Most commands meet no schedule.

    try:
        return CronSim(schedule, datetime.min.replace(tzinfo=UTC))
    except CronSimError as error:
        raise BadSchedule(str(error).lower()) from None


class _Days:
    """Those of a schedule. It remembers the last long gap between two."""

    def __init__(self, fields: str) -> None:
        self._parsed = _parsed(f"0 0 {fields}")
        self._gap = date.max, date.max

    def _has(self, day: date) -> bool:
        return day.month in self._parsed.months and self._parsed.match_day(day)

    def first_from(self, start: date) -> date | None:
        since, day = self._gap
        if since <= start <= day:
            return day
        day = start
        while not self._has(day):
            if day - start > _LONGEST_GAP:
                return None
            day = (
                day + _DAY
                if day.month in self._parsed.months
                else (day.replace(day=1) + 31 * _DAY).replace(day=1)
            )
        if day - start > 7 * _DAY:
            self._gap = start, day
        return day

    def last_until(self, day: date) -> date:
        """There must be one."""
        while not self._has(day):
            day = (day if day.month in self._parsed.months else day.replace(day=1)) - _DAY
        return day


_days_of = lru_cache(maxsize=1024)(_Days)


@dataclass(frozen=True)
class Cron:
    days: str
    """The last three fields."""
    minutes: tuple[int, ...]
    """Of the day, in order."""
    duration: timedelta

    @classmethod
    @lru_cache(maxsize=1024)
    def of(cls, schedule: str, duration: timedelta) -> Self:
        """Joins the spans of an hour, then of a day, where they touch: `* * * * 6,0` has 2,880 a week.

        Raises `BadSchedule`.
        """
        parsed = _parsed(schedule)
        minutes, hours = sorted(parsed.minutes), sorted(60 * hour for hour in parsed.hours)
        for starts in (minutes, hours):
            if any((later - earlier) * _MINUTE > duration for earlier, later in pairwise(starts)):
                break
            duration += (starts[-1] - starts[0]) * _MINUTE
            del starts[1:]
        of_day = tuple(hour + minute for hour in hours for minute in minutes)
        return cls(" ".join(schedule.split()[2:]), of_day, duration)

    def spans(self, reading: datetime) -> Iterator[tuple[datetime, datetime]]:
        """Those that end after `reading`. Of several that have begun, the last alone, which ends last."""
        start = self._first_after(reading - self.duration)
        if start and start <= reading:
            start = self._last_until(reading)
        while start:
            yield start, start + self.duration
            start = self._first_after(start)

    def _first_after(self, reading: datetime) -> datetime | None:
        today, past = reading.date(), self._count_until(reading)
        day = _days_of(self.days).first_from(today if past < len(self.minutes) else today + _DAY)
        return self._start(day, past if day == today else 0) if day else None

    def _last_until(self, reading: datetime) -> datetime:
        today, past = reading.date(), self._count_until(reading)
        day = _days_of(self.days).last_until(today if past else today - _DAY)
        return self._start(day, past - 1 if day == today else -1)

    def _count_until(self, reading: datetime) -> int:
        return bisect_right(self.minutes, 60 * reading.hour + reading.minute)

    def _start(self, day: date, index: int) -> datetime:
        return datetime.combine(day, time(*divmod(self.minutes[index], 60)))
