"""When a window is open, and when several are open together."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cached_property, lru_cache
from typing import NamedTuple, Protocol

from argosy.core.objects import timestamp
from argosy.core.text import elided, some
from argosy.fleet.windows.clocks import first_reached, reading_at
from argosy.fleet.windows.cron import Cron

EVER = datetime(1, 1, 2, tzinfo=UTC)
NEVER = datetime(9999, 1, 1, tzinfo=UTC)

_MAX_LOOKS = 400
"""At how many periods one search looks. Windows that never meet would otherwise be searched for ever."""
_MIN_STEPS = 10
_LONGEST_SLEEP = timedelta(days=1)


class Stretch(NamedTuple):
    """Whether something holds at a moment. The answer is the same at least up to `until`."""

    holds: bool
    until: datetime


class Period(Protocol):
    @property
    def reason(self) -> str: ...

    def at(self, moment: datetime) -> Stretch: ...


@dataclass(frozen=True)
class Dated:
    start: datetime = EVER
    end: datetime = NEVER
    reason: str = ""

    def at(self, moment: datetime) -> Stretch:
        if moment < self.start:
            return Stretch(False, self.start)
        return Stretch(True, self.end) if moment < self.end else Stretch(False, NEVER)


@dataclass(frozen=True)
class Recurring:
    """Begins and ends by the clock on the wall, each when that first gets there."""

    cron: Cron
    zone: tzinfo
    reason: str = ""
    _pause: list[datetime] = field(default_factory=lambda: [NEVER, NEVER], compare=False, repr=False)
    """The last time found in which it does not hold. A search asks each period at each of its steps."""

    def at(self, moment: datetime) -> Stretch:
        since, until = self._pause
        if since <= moment < until:
            return Stretch(False, until)
        if not (stretch := self._stretch_at(moment)).holds:
            self._pause[:] = moment, stretch.until
        return stretch

    def _stretch_at(self, moment: datetime) -> Stretch:
        for readings in self.cron.spans(reading_at(moment, self.zone)):
            start, end = (first_reached(reading, self.zone) for reading in readings)
            if end > max(start, moment):
                return Dated(start, end).at(moment)
        return Stretch(False, NEVER)


@dataclass(frozen=True)
class Timetable:
    """Open within any period of `allow`, or always if there is none, except within those of `deny`."""

    name: str
    allow: tuple[Period, ...] = ()
    deny: tuple[Period, ...] = ()
    fault: str = ""
    """Why nobody can tell when it is open, and the remedy. It then never is."""

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """Each cluster looks its timetables up."""
        return hash((self.name, self.allow, self.deny, self.fault))

    def at(self, moment: datetime) -> Stretch:
        """Whether it is open."""
        if self.fault:
            return Stretch(False, NEVER)
        allow, deny = ([period.at(moment) for period in periods] for periods in (self.allow, self.deny))
        allowed = [each.until for each in allow if each.holds] if allow else [NEVER]
        closed = [each.until for each in deny if each.holds]
        if not allowed:
            closed.append(min(each.until for each in allow))
        if closed:
            return Stretch(False, max(closed))
        return Stretch(True, min([max(allowed), *(each.until for each in deny)]))

    def why_closed(self, moment: datetime) -> str:
        if self.fault:
            return f"{self.name} counts as closed: {self.fault}"
        reason = next((each.reason for each in self.deny if each.reason and each.at(moment).holds), "")
        return f"{self.name} is closed" + (f" ({elided(reason, 100)})" if reason else "")

    def open_seconds(self, start: datetime, end: datetime) -> int:
        """What lies beyond the limit of a search counts as closed."""
        total = timedelta()
        for _ in range(_steps((self,))):
            is_open, until = self.at(start)
            total += (min(until, end) - start) * is_open
            if (start := until) >= end:
                break
        return int(total.total_seconds())


Timetables = tuple[Timetable, ...]


class Closure(NamedTuple):
    """Why a change has to wait."""

    reason: str
    names: tuple[str, ...]
    """Of the windows that are closed."""
    opens: datetime | None
    """When all windows are open together, if that is in sight."""
    until: datetime
    """When to look again, since the reason may change."""
    faulty: bool
    """A window cannot be read, so someone has to act."""


def closure_of(timetables: Timetables, moment: datetime) -> Closure | None:
    stretches = ((timetable, timetable.at(moment)) for timetable in timetables)
    closed = [(timetable, until) for timetable, (is_open, until) in stretches if not is_open]
    if not closed:
        return None
    names = tuple(timetable.name for timetable, _ in closed)
    soonest = min(moment + _LONGEST_SLEEP, *(until for _, until in closed))
    if faulty := next((timetable for timetable, _ in closed if timetable.fault), None):
        return Closure(faulty.why_closed(moment), names, None, soonest, faulty=True)
    reasons = some([timetable.why_closed(moment) for timetable, _ in closed], 3)
    opens = _next_opening(timetables, max(until for _, until in closed))
    outlook = f"the next opening is at {timestamp(opens)}" if opens else "no opening is in sight"
    return Closure(f"{reasons}; {outlook}", names, opens, soonest, faulty=False)


@lru_cache(maxsize=1024)
def _next_opening(timetables: Timetables, moment: datetime) -> datetime | None:
    for _ in range(_steps(timetables)):
        if moment >= NEVER:
            break
        stretches = [timetable.at(moment) for timetable in timetables]
        if all(is_open for is_open, _ in stretches):
            return moment
        moment = max(until for is_open, until in stretches if not is_open)
    return None


def _steps(timetables: Timetables) -> int:
    periods = sum(len(timetable.allow) + len(timetable.deny) for timetable in timetables)
    return max(_MIN_STEPS, _MAX_LOOKS // (periods or 1))
