"""The schedule and the duration of a project's sync window, as Argo CD reads them."""

import re
from datetime import timedelta
from typing import NamedTuple


class _Field(NamedTuple):
    low: int
    high: int
    names: str = ""


_FIELDS = (
    _Field(0, 59),
    _Field(0, 23),
    _Field(1, 31),
    _Field(1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"),
    _Field(0, 6, "sun mon tue wed thu fri sat"),
)
_NUMBER = r"\+?[0-9]{1,18}"
_TERM = re.compile(
    rf"(?:[*?](?:-[^/]*)?|(?P<first>{_NUMBER}|[a-z]+)(?:-(?P<last>{_NUMBER}|[a-z]+))?)(?:/(?P<step>{_NUMBER}))?"
)
_ZONED = re.compile(r"(?:CRON_)?TZ=([^ ]*) (.*)", re.S)

_SECONDS = {"ns": 1e-9, "us": 1e-6, "\u00b5s": 1e-6, "\u03bcs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_DURATION_PART = rf"([0-9]++\.?+[0-9]*+|\.[0-9]++)({'|'.join(_SECONDS)})"
_MAX_SECONDS = 2**63 / 1e9


def standard_cron(schedule: str) -> tuple[str, str]:
    """The same times in crontab(5)'s dialect, and the zone of a `CRON_TZ=` prefix. Raises `ValueError`.

    Argo CD takes `?` for `*`, has no Sunday 7, and lets a day match either of `*/2` and a weekday.
    """
    zoned = _ZONED.fullmatch(schedule)
    zone, fields = (zoned[1], zoned[2].split()) if zoned else ("", schedule.split())
    if len(fields) != len(_FIELDS):
        raise ValueError("it needs five fields")
    return " ".join(map(_listed, fields, _FIELDS)), zone


def _listed(text: str, field: _Field) -> str:
    values: set[int] = set()
    is_star = False
    for term in filter(None, text.lower().split(",")):
        if (match := _TERM.fullmatch(term)) is None:
            raise ValueError(f"{term} is no range")
        first, last, step = field.low, field.high, int(match["step"] or 1)
        if match["first"]:
            first = _number(match["first"], field)
            last = _number(match["last"], field) if match["last"] else last if match["step"] else first
        if not (field.low <= first <= last <= field.high and step):
            raise ValueError(f"{term} is not within {field.low}-{field.high}")
        is_star |= step == 1 and not match["first"]
        values.update(range(first, last + 1, step))
    if not values:
        raise ValueError("a field is empty")
    return "*" if is_star else ",".join(map(str, sorted(values)))


def _number(word: str, field: _Field) -> int:
    names = field.names.split()
    return field.low + names.index(word) if word in names else -1 if word.isalpha() else int(word)


def go_duration(text: str) -> timedelta:
    """Such as `1.5h`. There is no unit for days. Raises `ValueError`."""
    if re.fullmatch(rf"[-+]?(0|(?:{_DURATION_PART})++)", text):
        seconds = sum(float(count) * _SECONDS[unit] for count, unit in re.findall(_DURATION_PART, text))
        if seconds < _MAX_SECONDS:
            return timedelta(seconds=-seconds if text.startswith("-") else seconds)
    raise ValueError("it needs a duration like 90m or 48h")
