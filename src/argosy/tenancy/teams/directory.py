"""All Teams as one shared reading, so that a resource is planned again only when its own Team changes."""

from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeVar

from argosy.core.findings import Blocked, Finding, waiting
from argosy.core.globs import matches
from argosy.core.objects import Obj, dig, seniority
from argosy.core.parsing import parse
from argosy.core.selectors import EVERYTHING
from argosy.core.world import World
from argosy.tenancy.model import Team
from argosy.tenancy.teams.claims import Claim, Claims
from argosy.tenancy.teams.ledger import Ledger

T = TypeVar("T")

TEAM_KIND = Team.api_kind()


class Claimant(NamedTuple):
    """A Team, as far as names go. These are read from an invalid one too."""

    name: str
    globs: tuple[str, ...]
    held: tuple[str, ...]
    seniority: tuple[str, str, str]

    @classmethod
    def of(cls, obj: Obj) -> "Claimant":
        globs, held = (_texts(dig(obj, part, "names")) for part in ("spec", "status"))
        return cls(obj["metadata"]["name"], globs, held, seniority(obj))


class Names:
    """Whose each name is. Of two Teams that claim one, the holder has it, else the older."""

    def __init__(self, claimants: Iterable[Claimant]) -> None:
        self._claimants = {claimant.name: claimant for claimant in claimants}
        self._claims = Claims(
            Claim(glob, claimant.name) for claimant in self._claimants.values() for glob in claimant.globs
        )

    def with_claimant(self, claimant: Claimant) -> "Names":
        """For a Team under admission, which no shared reading sees."""
        stored = self._claimants.get(claimant.name)
        if stored and stored.globs == claimant.globs:
            return self
        return Names((self._claimants | {claimant.name: claimant}).values())

    def owner_of(self, name: str) -> str | None:
        rivals = [self._claimants[claim.team] for claim in self._claims.on(name)]
        if len(rivals) > 1:
            rivals.sort(key=lambda rival: (not matches(name, rival.held), rival.seniority))
        return rivals[0].name if rivals else None

    def lost_by(self, team: str) -> dict[str, Claim]:
        """Each of its globs that overlaps a better claim, with that claim."""
        globs = self._claimants[team].globs if team in self._claimants else ()
        own = (Claim(glob, team) for glob in globs)
        best = {claim: min([claim, *self._overlaps.get(claim, ())], key=self._rank) for claim in own}
        return {claim.glob: winner for claim, winner in best.items() if winner != claim}

    @cached_property
    def _overlaps(self) -> dict[Claim, list[Claim]]:
        return self._claims.overlaps()

    def _rank(self, claim: Claim) -> tuple[bool, tuple[str, str, str]]:
        claimant = self._claimants[claim.team]
        return claim.glob not in claimant.held, claimant.seniority


class Directory(NamedTuple):
    teams: dict[str, Team | Finding]
    """Without their status. Of an invalid one, why its resources wait."""
    ledgers: dict[str, Ledger]
    names: Names


class _Entry(NamedTuple):
    claimant: Claimant
    team: Team | Finding
    ledger: Ledger


def ask(world: World, question: Callable[[Directory], T]) -> T:
    return world.shared(_directory, "", question)


def team_named(name: str, world: World) -> Team | None:
    """One that is invalid blocks the reader."""
    team = world.once(_team_reading(name))
    if isinstance(team, Finding):
        raise Blocked(team)
    return team


def owner_of(name: str, world: World) -> str | None:
    """The Team that owns this name of an XNamespace or XArgoApp."""
    return world.once(_owner_reading(name))


# A plan asks several times, and the world remembers each question for as long as the resource exists.
@lru_cache(maxsize=64)
def _team_reading(name: str) -> Callable[[World], Team | Finding | None]:
    return lambda world: ask(world, lambda directory: directory.teams.get(name))


@lru_cache(maxsize=64)
def _owner_reading(name: str) -> Callable[[World], str | None]:
    return lambda world: ask(world, lambda directory: directory.names.owner_of(name))


def _directory(world: World, _: str) -> Directory:
    entries = world.summaries(TEAM_KIND, None, EVERYTHING, _entry)
    return Directory(
        teams={entry.claimant.name: entry.team for entry in entries},
        ledgers={entry.claimant.name: entry.ledger for entry in entries},
        names=_names(tuple(entry.claimant for entry in entries)),
    )


@lru_cache(maxsize=2)  # Most changes to a Team leave its names alone.
def _names(claimants: tuple[Claimant, ...]) -> Names:
    return Names(claimants)


def _entry(obj: Obj) -> _Entry:
    claimant = Claimant.of(obj)
    team: Team | Finding
    try:
        team = parse(Team, TEAM_KIND.new(claimant.name, spec=obj.get("spec")))
    except Blocked as invalid:
        problem = f"Team {claimant.name} is invalid ({invalid.findings[0]})"
        team = waiting("", problem, "fix that first", "ReferenceInvalid")
    return _Entry(claimant, team, Ledger.stored_in(obj))


def _texts(value: object) -> tuple[str, ...]:
    return tuple(each for each in value if isinstance(each, str)) if isinstance(value, list) else ()
