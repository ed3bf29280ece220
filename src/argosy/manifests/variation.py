"""Values that differ between two renderings of the same input: passwords, certificates, times."""

import itertools
import re
from typing import Any

from argosy.core.objects import Obj

VARIES = "(differs with each rendering)"
_PIECE = re.compile(r"[ \t]*-----BEGIN [^\n]*\n(?:[ \t]*[A-Za-z0-9+/=]+\r?\n)*+|[^\n]*\n|[^\n]+")


def steady(first: list[Obj], second: list[Obj]) -> list[Obj]:
    """The first rendering, with a stand-in for each value that the second does not share."""
    if [obj["kind"] for obj in first] != [obj["kind"] for obj in second]:
        return first
    # By position, as a name may vary too.
    return [_masked(one, other) for one, other in zip(first, second, strict=True)]


def _masked(one: Any, other: Any) -> Any:
    if one == other:
        return one
    if isinstance(one, dict) and isinstance(other, dict):
        shared = {key: _masked(value, other[key]) for key, value in one.items() if key in other}
        return shared if one.keys() == other.keys() else shared | {VARIES: VARIES}
    if isinstance(one, list) and isinstance(other, list):
        return list(map(_masked, one, other)) if len(one) == len(other) else [VARIES]
    if isinstance(one, str) and isinstance(other, str) and "\n" in one.strip():
        # In a file, one line that varies must not hide a real change to another.
        common = set(_PIECE.findall(other))
        runs = itertools.groupby(_PIECE.findall(one), common.__contains__)
        return "".join("".join(pieces) if is_steady else f"{VARIES}\n" for is_steady, pieces in runs)
    return VARIES
