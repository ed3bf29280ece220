"""Deleting a team's file takes its roles away, but not its own Argo CD."""

from collections.abc import Iterator
from contextlib import suppress

from argosy.core.findings import Blocked, warning
from argosy.core.names import label_value
from argosy.core.objects import Obj, Ref, dig
from argosy.core.world import World
from argosy.files.documents import Problem
from argosy.instances.model import ArgoCDInstance
from argosy.tenancy.model import Team, XNamespace
from argosy.tenancy.teams.roster import namespaces_naming


def offboarding_problems(gone: list[Ref], before: World, after: World) -> Iterator[Problem]:
    for ref in gone:
        if ref.api_kind == XNamespace.api_kind() and (obj := before.get(ref)):
            with suppress(Blocked):  # The user may not read instances.
                yield from _unsuspended(ref, obj, before, after)


def _unsuspended(ref: Ref, obj: Obj, before: World, after: World) -> Iterator[Problem]:
    name = str(dig(obj, "spec", "owner", "team"))
    team = before.get(Team.api_kind().ref(label_value(name)))
    if dig(team, "spec", "suspended") or dig(obj, "spec", "deletionPolicy") == "Delete":
        return
    if after.list(ArgoCDInstance.api_kind(), ref.name):
        problem = (
            f"the Argo CD in {ref.name} goes on running, and the team {name} can still log in and deploy"
        )
    elif team and not namespaces_naming(name, after):
        problem = f"it is the last namespace of the Team {name}, which is not suspended"
    else:
        return
    how = "set `suspended: true` in its Team" if team else f"add a Team {name} with `suspended: true`"
    finding = warning("", problem, f"to offboard the team, suspend it first: {how}", "NotSuspended")
    yield Problem(str(ref), 0, finding, str(ref))
