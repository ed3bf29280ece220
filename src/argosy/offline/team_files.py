"""A Team's resources stand in its `files`, and no one else's do. So CODEOWNERS on those is a boundary."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from argosy.core.findings import Finding, conflict, error
from argosy.core.objects import Ref, dig
from argosy.core.text import some
from argosy.files.documents import Problem
from argosy.offline.intake import Intake
from argosy.offline.settling import Settling
from argosy.offline.worlds import teams_folder_of
from argosy.tenancy.model import Team
from argosy.tenancy.teams.claims import Claim, Claims
from argosy.tenancy.teams.directory import TEAM_KIND, owner_of
from argosy.tenancy.teams.roster import XARGOAPP_KIND, XNAMESPACE_KIND

_REASON = "NotTheTeamsFile"


def file_problems(intake: Intake, settling: Settling) -> Iterator[Problem]:
    teams = {team.name: team for team in settling.world.resources(Team)}
    claims = Claims(Claim(glob, name) for name, team in teams.items() for glob in team.spec.files)
    if not any(team.spec.files for team in teams.values()):
        return
    for (glob, name), (rival, *_) in claims.overlaps().items():
        if document := intake.documents.get(TEAM_KIND.ref(name)):
            problem = f"{glob} overlaps {rival.glob} of the Team {rival.team}"
            field = ("spec", "files", teams[name].spec.files.index(glob))
            yield document.problem(
                conflict(field, problem, "narrow one of the two"), str(TEAM_KIND.ref(name))
            )

    folder_of, folders = cache(teams_folder_of), set()
    for root, subject, team in _reach(intake, settling, teams):
        document = intake.documents[root]
        if folder := folder_of(Path(document.file).parent):
            folders.add(folder)
            what = str(subject) if subject == root else f"{subject}, which it makes,"
            refusals = (_refusal(what, team, path, teams, claims) for path in _paths(document.file, folder))
            if refusal := next(filter(None, refusals), None):
                yield document.problem(refusal, str(root))
    for folder in sorted(folders):
        yield from _linked_folders(folder)


def _reach(
    intake: Intake, settling: Settling, teams: dict[str, Team]
) -> Iterator[tuple[Ref, Ref, str | None]]:
    """Each resource of a file, with what it is or makes that is a team's, and which team that is."""
    world = settling.world

    def team_in(namespace: str) -> str | None:
        named = dig(world.get(XNAMESPACE_KIND.ref(namespace)), "spec", "owner", "team")
        return named if isinstance(named, str) else owner_of(namespace, world)

    for ref in dict.fromkeys([*intake.documents, *settling.children]):
        _, *makers = lineage = settling.lineage(ref)
        is_implied = any(maker.api_kind in (XNAMESPACE_KIND, XARGOAPP_KIND) for maker in makers)
        if is_implied or (root := lineage[-1]) not in intake.documents:
            continue
        if ref.api_kind == XNAMESPACE_KIND:
            yield root, ref, team_in(ref.name)
        elif ref.api_kind == XARGOAPP_KIND:
            namespace = dig(world.get(ref), "spec", "destination", "namespace") or ref.name
            yield root, ref, team_in(str(namespace)) or owner_of(ref.name, world)
        elif ref.namespace and (team := team_in(ref.namespace)):
            yield root, ref, team


def _paths(file: str, folder: Path) -> list[str]:
    """A link counts where it stands and where it leads, since the owners of both decide what it holds."""
    path = Path(file).parent.resolve() / Path(file).name
    return [Path(os.path.relpath(each, folder)).as_posix() for each in (path, path.resolve())]


def _refusal(
    what: str, team: str | None, path: str, teams: dict[str, Team], claims: Claims
) -> Finding | None:
    holders = [] if path.startswith("../") else sorted({claim.team for claim in claims.on(path)})
    if team in holders:
        return None
    if team in teams and (files := teams[team].spec.files):
        problem = f"{what} is of the Team {team}, and {path} is not among its files"
        return error("", problem, f"move it to {some(files)}", _REASON)
    # An app's team is unknown while its XNamespace is not among the files, unless names tell.
    if holders and (team or teams[holders[0]].spec.names):
        whose = f"is of the team {team}" if team else "has none of its names"
        problem = f"{path} is among the files of the Team {holders[0]}, and {what} {whose}"
        return error("", problem, "move it to its own team's file, or make it this Team's", _REASON)
    return None


def _linked_folders(folder: Path) -> Iterator[Problem]:
    """Helm follows these, so what is synced could come from anywhere, and unchecked."""
    problem = "is a link to a folder, whose files would escape the Teams' `files`"
    for parent, names, _ in os.walk(folder):
        names[:] = sorted(name for name in names if not name.startswith("."))
        for link in filter(Path.is_symlink, (Path(parent, name) for name in names)):
            yield Problem(os.path.relpath(link), 1, error("", problem, "put the files here", _REASON))
