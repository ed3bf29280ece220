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
    claimants: tuple[Claimant, ...]
    names: Names


def ask(world: World, question: Callable[[Directory], T]) -> T:
    return world.shared(_directory, "", question)


def team_named(name: str, world: World) -> Team | None:
    """One that is invalid blocks the reader."""
    team = ask(world, lambda directory: directory.teams.get(name))
    if isinstance(team, Finding):
        raise Blocked(team)
    return team


def owner_of(name: str, world: World) -> str | None:
    """The Team that owns this name of an XNamespace or XArgoApp."""
    return ask(world, lambda directory: directory.names.owner_of(name))


def _directory(world: World, _: str) -> Directory:
    entries = world.summaries(TEAM_KIND, None, EVERYTHING, _entry)
    claimants = tuple(claimant for claimant, _ in entries)
    return Directory({claimant.name: team for claimant, team in entries}, claimants, _names(claimants))


@lru_cache(maxsize=2)  # Most changes to a Team leave its names alone.
def _names(claimants: tuple[Claimant, ...]) -> Names:
    return Names(claimants)


def _entry(obj: Obj) -> tuple[Claimant, Team | Finding]:
    claimant = Claimant.of(obj)
    try:
        return claimant, parse(Team, TEAM_KIND.new(claimant.name, spec=obj.get("spec")))
    except Blocked as invalid:
        problem = f"Team {claimant.name} is invalid ({invalid.findings[0]})"
        return claimant, waiting("", problem, "fix that first", "ReferenceInvalid")


def _texts(value: object) -> tuple[str, ...]:
    return tuple(each for each in value if isinstance(each, str)) if isinstance(value, list) else ()
