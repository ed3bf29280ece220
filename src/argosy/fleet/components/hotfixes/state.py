"""What a rollout remembers of its hotfixes. These are stored formats, and ignore unknown fields."""

from collections.abc import Mapping
from typing import Literal

import msgspec

from argosy.fleet.components.actions.vote import Vote
from argosy.fleet.components.wave_checks.state import CheckResult

Editions = tuple[str, ...]
"""Those on one cluster, the last on top."""


class Trial(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True):
    """The last change to a cluster was a hotfix's, so what becomes of the cluster is put down to that."""

    hotfix: str
    step: Literal["Updating", "Syncing", "Excused", "Undoing", "Checking", "Watched"] = "Updating"
    """Updating: it must become healthy. Syncing: it was not healthy before, and must only sync. Excused: it
    did not even sync before. Checking: it is healthy. Watched: it is through, and other clusters are not."""
    troubled_since: str = ""

    @property
    def syncing(self) -> bool:
        return self.step in ("Updating", "Syncing", "Excused", "Undoing")

    @property
    def pending(self) -> bool:
        """Any other change to the cluster would blur the verdict."""
        return self.step != "Watched" or bool(self.troubled_since)

    def restarted(self) -> "Trial":
        return Trial(self.hotfix, self.step if self.syncing else "Updating")


class Failure(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True):
    """A hotfix has broken this cluster, and it has not recovered."""

    hotfix: str
    by_check: bool = False
    """Argo CD finds it healthy, so that is no recovery."""


class HotfixState(msgspec.Struct, rename="camel", omit_defaults=True):
    """The way of one edition of a hotfix through the waves. Each edit of a hotfix is a new edition."""

    edition: str
    """Its name, an @, and a hash of its content."""
    began_at: str = ""
    proved: str = ""
    """The last edition that passed all waves."""
    passed: list[str] = []
    open_wave: str = ""
    awaits_approval: bool = False
    complete: bool = False
    votes: list[Vote] = []
    checking_since: str = ""
    unchecked: bool = False
    """A check stayed unknown until the timeout."""
    failures: dict[str, str] = {}
    """By cluster, and for the first few with the cause."""
    again: list[str] = []
    """Clusters on which it had failed, and must be tried again even if nothing changes there."""
    unsynced: list[str] = []
    """Clusters that were given it, but where Argo CD could not sync it."""
    halted: bool = False
    taken_off: bool = False
    until: int = 0
    """Once it has left the spec, the serial number of the first revision that goes without it."""
    checks: list[CheckResult] = []
    """The results of a wave's checks so far, until history is given them."""

    @property
    def name(self) -> str:
        return name_of(self.edition)

    @property
    def running(self) -> bool:
        return not (self.complete or self.taken_off or self.until)


def name_of(edition: str) -> str:
    return edition.partition("@")[0]


def without(editions: Editions, name: str) -> Editions:
    return tuple(edition for edition in editions if name_of(edition) != name)


def with_edition(editions: Editions, edition: str, ranks: Mapping[str, int]) -> Editions:
    """`ranks` are the places in the spec. It only rises, so each answers for its own part of a new order."""
    name = name_of(edition)
    if edition not in editions:
        editions = tuple(sorted(editions, key=lambda each: name_of(each) in ranks))
    lower = (
        i + 1
        for i, each in enumerate(editions)
        if name_of(each) in ranks and ranks[name_of(each)] <= ranks[name]
    )
    place = max(lower, default=sum(name_of(each) not in ranks for each in editions))
    return (*without(editions[:place], name), edition, *editions[place:])
