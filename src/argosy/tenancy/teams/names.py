"""A Team's resources keep to its names, and all others keep off them."""

from collections.abc import Iterator

from argosy.core.findings import Field, Finding, conflict
from argosy.core.text import some
from argosy.core.world import World
from argosy.platform.model import platform_of
from argosy.tenancy.grants import DESTINATION
from argosy.tenancy.model import Team, XArgoApp
from argosy.tenancy.teams.directory import Claimant, ask, owner_of
from argosy.tenancy.teams.membership import Member

_REASON = "NotTheTeamsName"


def check_names(resource: Member, team: Team | None, world: World) -> Iterator[Finding]:
    for field, name in _names_in(resource, world):
        if refusal := name_refusal(field, name, team, world):
            yield refusal


def name_refusal(field: Field, name: str, team: Team | None, world: World) -> Finding | None:
    owner, globs = owner_of(name, world), team.spec.names if team else []
    if owner == (team.name if team else None) or (owner is None and not globs):
        return None
    remedy = f"use a name that matches {some(globs)}" if globs else "use another name"
    if owner:
        whose = f"the Team {team.name}" if team else "no Team"
        problem = f"{name} is one of the names of the Team {owner}, and this belongs to {whose}"
        return conflict(field, problem, remedy, _REASON)
    problem = f"{name} is not among the names of the Team {team and team.name}"
    return conflict(field, problem, f"{remedy}, or have the platform team add it there", _REASON)


def _names_in(resource: Member, world: World) -> Iterator[tuple[Field, str]]:
    if isinstance(resource, XArgoApp):
        if not platform_of(world).tenancy.privileged_app(resource.name):
            yield "metadata.name", resource.name
            if (destination := resource.spec.destination.namespace) and destination != resource.name:
                yield DESTINATION, destination
    else:
        yield "metadata.name", resource.name
        # A glob grants no more than this either, since each app is judged by its own name.
        yield from ((("spec", "apps", i), app) for i, app in enumerate(resource.spec.apps) if "*" not in app)
        if resource.spec.managed_by:
            yield "spec.managedBy", resource.spec.managed_by


def held_names(team: Team, world: World) -> tuple[list[str], list[Finding]]:
    """The Team's globs that stand, and a conflict for each that another Team had first."""
    own = Claimant.of(team.dump())
    rivals = ask(world, lambda directory: directory.names.with_claimant(own).lost_by(team.name))
    findings = [
        conflict(
            ("spec", "names", team.spec.names.index(glob)),
            f"{glob} overlaps {theirs} of the Team {rival}, which keeps the names that match both",
            "narrow one of the two",
        )
        for glob, (theirs, rival) in rivals.items()
    ]
    return [glob for glob in team.spec.names if glob not in rivals], findings
