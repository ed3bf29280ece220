"""The earliest time at which each wave could start, if changes took no time and were approved at once."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from argosy.core.fields import seconds_of
from argosy.fleet.components.model import Wave
from argosy.fleet.components.rollout.state import after
from argosy.fleet.windows.timetable import Timetables, closure_of


class WaveStart(NamedTuple):
    first: datetime | None = None
    """When its first cluster could start. None if it changes none, or none has an opening in sight."""
    last: datetime | None = None
    """The same for its last."""
    reason: str = ""
    """Of the windows that its last cluster waits for."""


def earliest_starts(
    waves: Sequence[Wave],
    timetables: Mapping[str, set[Timetables]],
    sizes: Mapping[str, int],
    start: datetime,
) -> Iterator[WaveStart]:
    """`timetables` has, by wave, those of the clusters that would change."""
    ready: datetime | None = start
    for wave in waves:
        if ready and sizes[wave.name] < (wave.min_clusters or 0) and any(timetables.values()):
            ready = None
            yield WaveStart(reason="it has fewer clusters than minClusters")
            continue
        if not timetables[wave.name]:
            yield WaveStart()
            continue
        if ready is None:
            yield WaveStart(reason="an earlier wave never passes")
            continue
        closures = [closure_of(each, ready) for each in timetables[wave.name]]
        starts = [(each.opens, each.reason) if each else (ready, "") for each in closures]
        known = sorted((moment, reason) for moment, reason in starts if moment)
        endless = sorted(reason for moment, reason in starts if moment is None)
        last, reason = (None, endless[0]) if endless else known[-1]
        yield WaveStart(known[0][0] if known else None, last, reason)
        ready = last and after(last.isoformat(), seconds_of(wave.soak or ""))
