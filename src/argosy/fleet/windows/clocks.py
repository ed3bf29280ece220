"""Time zones, and what a clock shows in one. A reading is a datetime without a zone."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

_DATE = re.compile(
    r"([0-9]{4})-([0-9]{1,2})-([0-9]{1,2})"
    r"(?:(?:[Tt]| +)([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})(?:\.[0-9]+)?)?"
    r" *(?:([Zz])|([-+])([0-9]{1,2})(?::?([0-5][0-9]))?)?)?"
)
_YEARS = range(1970, 3000)
_MINUTE = timedelta(minutes=1)


@cache
def zone_names() -> frozenset[str]:
    return frozenset(files("tzdata").joinpath("zones").read_text(encoding="ascii").split())


def zone_named(name: str) -> tzinfo | None:
    """From the package tzdata and never from the host, so that the command and the operator agree."""
    return UTC if name == "UTC" else _load(name) if name in zone_names() else None


@cache
def _load(name: str) -> ZoneInfo:
    with files("tzdata").joinpath(f"zoneinfo/{name}").open("rb") as data:
        return ZoneInfo.from_file(data, name)


def reading_at(moment: datetime, zone: tzinfo) -> datetime:
    return moment.astimezone(zone).replace(tzinfo=None, fold=0)


def first_reached(reading: datetime, zone: tzinfo) -> datetime:
    """When the clock first shows this or, if a clock change skips it, jumps past it."""
    while reading_at(moment := reading.replace(tzinfo=zone).astimezone(UTC), zone) != reading:
        reading = reading.replace(second=0) + _MINUTE
    return moment


def moment_of(text: str, zone: tzinfo, *, day_ends: bool = False) -> datetime:
    """Of a date as YAML writes it, in `zone` unless it has an offset. Raises `ValueError`.

    One without a time stands for the start of that day, or for its end.
    """
    if (match := _DATE.fullmatch(text)) is None or int(match[1]) not in _YEARS:
        raise ValueError("is not a date; write it like 2026-12-20, 2026-12-20T08:00 or 2026-12-20T08:00Z")
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
    try:
        reading = datetime(year, month, day, hour, minute, second)  # noqa: DTZ001
    except ValueError:
        raise ValueError("does not exist; write year-month-day, and a time from 00:00 to 23:59") from None
    if match[7] or match[8]:
        offset = timedelta(hours=int(match[9] or 0), minutes=int(match[10] or 0))
        return reading.replace(tzinfo=UTC) - (-offset if match[8] == "-" else offset)
    return first_reached(reading + timedelta(days=day_ends and not match[4]), zone)
