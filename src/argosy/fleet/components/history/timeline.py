"""What one cluster was given and when, from a component's records."""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from argosy.fleet.components.history.assignments import Assignment, after_entries
from argosy.fleet.components.history.model import DEPLOYED, REMOVED, Entry, FleetRevisionSpec
from argosy.fleet.components.revisions import serial_of

_GAP = "Gap"


class Stay(msgspec.Struct, frozen=True, rename="camel"):
    """A time for which a cluster's Application had one revision, with the same hotfixes."""

    revision: str
    version: str
    hotfixes: tuple[str, ...]
    since: str
    found: bool
    """It was there by `since`, and its arrival was not recorded."""
    until: str = ""
    """Empty if it is current, or if its end was not recorded."""
    current: bool = False


def stays_on(cluster: str, records: Sequence[FleetRevisionSpec]) -> list[Stay]:
    """Both are the oldest first."""
    stays: list[Stay] = []
    has: Assignment | None = None
    for entry in sorted(_entries(cluster, records), key=lambda entry: entry.time):
        given = Assignment.in_entry(entry) if entry.event == DEPLOYED else None
        if given == has:
            continue
        if has and not entry.found:
            stays[-1] = replace(stays[-1], until=entry.time)
        if has := given:
            stays.append(Stay(*has, since=entry.time, found=entry.found))
    if has and cluster in after_entries(max(records, key=_last_time).entries):
        stays[-1] = replace(stays[-1], current=True)
    return stays


def clusters_in(records: Sequence[FleetRevisionSpec]) -> set[str]:
    return {cluster for record in records for entry in record.entries for cluster in entry.clusters}


def _entries(cluster: str, records: Sequence[FleetRevisionSpec]) -> Iterator[Entry]:
    last = 0
    for record in records:
        # Anything may have happened under a revision that is no longer kept.
        if serial_of(record.revision) != last + 1:
            yield Entry.of(time=record.started_at, event=_GAP, found=True)
        last = serial_of(record.revision)
        yield from (e for e in record.entries if e.event in (DEPLOYED, REMOVED) and cluster in e.clusters)


def _last_time(record: FleetRevisionSpec) -> tuple[str, str, int]:
    """Only the record that is or was the present one last says what clusters have."""
    times = (entry.time for entry in record.entries if entry.event in (DEPLOYED, REMOVED))
    return max(times, default=record.started_at), record.started_at, serial_of(record.revision)
