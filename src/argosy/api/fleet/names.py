"""Which component a name means: the one of that name, or else that of the XArgoApp of that name."""

from contextlib import suppress

from argosy.api.discovery import find
from argosy.api.errors import NotFound
from argosy.core.objects import Obj
from argosy.fleet.components.model import FleetComponent
from argosy.fleet.components.tenants.model import component_name
from argosy.kube.client import Client


def meanings_of(name: str) -> tuple[str, str]:
    """The first that exists counts, so that no team's app can stand in front of a platform's component."""
    return name, component_name(name)


async def find_component(client: Client, name: str, namespace: str | None) -> Obj:
    own, of_app = meanings_of(name)
    try:
        return await find(client, FleetComponent.api_kind(), own, namespace)
    except NotFound:
        with suppress(NotFound):
            return await find(client, FleetComponent.api_kind(), of_app, namespace)
        raise
