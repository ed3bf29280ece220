"""The highest of a server's versions, of which there can be so many that they are ranked in turns."""

import time
from collections.abc import Iterable
from itertools import islice

from argosy.argocd.version_ranges import Range
from argosy.core.fairness import turn_of

_TURN_SECONDS = 0.005
_AT_ONCE = 20


async def highest(wanted: Range, names: Iterable[str], tenant: str) -> str | None:
    best, remaining = None, iter(names)
    while True:
        async with turn_of(tenant):
            until = time.thread_time() + _TURN_SECONDS
            while time.thread_time() < until:
                if not (some := [*islice(remaining, _AT_ONCE)]):
                    return best
                best = wanted.highest([best or "", *some])
