"""Warnings about windows that are valid, but are open at other times than was probably meant."""

import re
from collections.abc import Iterator
from itertools import pairwise

from cronsim import CronSim

from argosy.core.fields import seconds_of
from argosy.core.findings import FieldPath, Finding, warning
from argosy.fleet.windows.model import ChangeWindowSpec
from argosy.fleet.windows.timetable import EVER


def slips_in(spec: ChangeWindowSpec) -> Iterator[Finding]:
    yield from _of_zone(spec.time_zone)
    for field, periods in (("allow", spec.allow), ("deny", spec.deny)):
        for index, period in enumerate(periods):
            if period.schedule and period.duration:
                yield from _of_schedule(("spec", field, index, "schedule"), period.schedule, period.duration)


def _of_zone(name: str) -> Iterator[Finding]:
    if offset := re.fullmatch(r"Etc/GMT([-+])([1-9][0-9]?)", name):
        side = "behind" if offset[1] == "+" else "ahead of"
        problem = f"is {offset[2]} hours {side} UTC, as these names have the opposite sign"
        yield warning("spec.timeZone", problem, "write a name like Europe/Berlin")
    elif name in ("EST", "MST"):
        yield warning("spec.timeZone", "has no summer time", "write a name like America/New_York")


def _of_schedule(path: FieldPath, schedule: str, duration: str) -> Iterator[Finding]:
    cron, fields = CronSim(schedule, EVER), schedule.split()
    starts = sorted(hour * 60 + minute for hour in cron.hours for minute in cron.minutes)
    overlaps = any((later - earlier) * 60 < seconds_of(duration) for earlier, later in pairwise(starts))
    if overlaps and set(fields[1:]) != {"*"}:
        last = "{:02}:{:02}".format(*divmod(starts[-1], 60))
        problem = f"begins again while it lasts, and so lasts until {duration} after {last}"
        yield warning(path, problem, 'name only its beginning, like "0 9 * * 1-4"')
    if not (fields[2].startswith("*") or fields[4].startswith("*")):
        problem = "has a day and a weekday, and for cron either is enough"
        yield warning(path, problem, 'for a month\'s first Monday, write "0 9 * * 1#1"')
