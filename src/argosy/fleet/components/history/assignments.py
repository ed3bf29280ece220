"""What each cluster was given: as the state has it, and as entries tell it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from argosy.fleet.components.history.model import DEPLOYED, REMOVED, Entry
from argosy.fleet.components.rollout.state import State

MAX_VERSION = 200


class Assignment(NamedTuple):
    revision: str
    version: str
    hotfixes: tuple[str, ...]

    @classmethod
    def in_entry(cls, entry: Entry) -> "Assignment":
        return cls(entry.revision, entry.version, tuple(entry.hotfixes))


def in_state(state: State) -> dict[str, Assignment]:
    return {
        member.cluster: Assignment(
            member.revision, state.variant(member).version[:MAX_VERSION], member.hotfixes
        )
        for member in state.deployed()
    }


def after_entries(entries: Iterable[Entry]) -> dict[str, Assignment]:
    assignments: dict[str, Assignment] = {}
    for entry in entries:
        if entry.event == DEPLOYED:
            assignments |= dict.fromkeys(entry.clusters, Assignment.in_entry(entry))
        elif entry.event == REMOVED:
            for cluster in entry.clusters:
                assignments.pop(cluster, None)
    return assignments


def fingerprint(assignments: Mapping[str, Assignment]) -> int:
    return hash(frozenset(assignments.items()))


def changes(
    before: Mapping[str, Assignment], after: Mapping[str, Assignment], time: str, *, found: bool = False
) -> Iterator[Entry]:
    """One entry for all clusters that got the same."""
    groups: dict[Assignment, list[str]] = defaultdict(list)
    for cluster, assignment in after.items():
        if before.get(cluster) != assignment:
            groups[assignment].append(cluster)
    for (revision, version, hotfixes), clusters in sorted(groups.items()):
        given = {"revision": revision, "version": version, "hotfixes": list(hotfixes)}
        yield Entry.of(time=time, event=DEPLOYED, found=found, clusters=sorted(clusters), **given)
    if gone := sorted(before.keys() - after.keys()):
        yield Entry.of(time=time, event=REMOVED, found=found, clusters=gone)
