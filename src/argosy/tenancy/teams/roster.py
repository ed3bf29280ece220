"""The XNamespaces and XArgoApps of a Team."""

from collections.abc import Iterator
from typing import NamedTuple

from argosy.core.objects import Obj, dig, ref_of, seniority
from argosy.core.world import World
from argosy.platform.model import platform_of
from argosy.tenancy.model import Team, XArgoApp, XNamespace
from argosy.tenancy.teams.names import name_refusal

XNAMESPACE_KIND, XARGOAPP_KIND = XNamespace.api_kind(), XArgoApp.api_kind()


class Roster(NamedTuple):
    """As they are stored, so perhaps invalid. One with a name that it may not have is left out."""

    namespaces: list[Obj]
    apps: list[Obj]

    @classmethod
    def of(cls, team: Team, world: World) -> "Roster":
        def may_have(obj: Obj) -> bool:
            return name_refusal("", ref_of(obj).name, team, world) is None

        namespaces = list(filter(may_have, namespaces_naming(team.name, world)))
        rules = platform_of(world).tenancy
        apps = [
            app
            for namespace in namespaces
            for app in world.lookup(XARGOAPP_KIND, None, _destination, ref_of(namespace).name)
            if may_have(app) and not rules.privileged_app(ref_of(app).name)
        ]
        return cls(sorted(namespaces, key=ref_of), sorted(apps, key=ref_of))


def namespaces_naming(team: str, world: World) -> list[Obj]:
    """The oldest first."""
    return sorted(world.lookup(XNAMESPACE_KIND, None, _owner, team), key=seniority)


def _owner(namespace: Obj) -> Iterator[str]:
    yield namespace["spec"]["owner"]["team"]


def _destination(app: Obj) -> Iterator[str]:
    yield dig(app, "spec", "destination", "namespace") or app["metadata"]["name"]
