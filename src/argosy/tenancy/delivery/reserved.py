"""The namespaces that are the platform's on other clusters."""

from argosy.core.apikinds import FLEET_COMPONENT
from argosy.core.marks import APP_LABEL
from argosy.core.objects import Obj, dig
from argosy.core.selectors import Requirement, Selector
from argosy.core.world import World
from argosy.platform.model import platform_of
from argosy.tenancy.delivery.clusters import all_clusters
from argosy.tenancy.grants import reserved_for

_NO_TEAMS_APP = Selector((Requirement(APP_LABEL, "DoesNotExist"),))


def platform_use(name: str, world: World) -> str | None:
    """Whose it is, if it can never be a team's."""
    return reserved_for(name, platform_of(world), world) or component_in(name, world)


def component_in(name: str, world: World) -> str | None:
    """A platform component that deploys to it. A role there would give a team that component's rights."""
    platform = platform_of(world)
    for argocd in sorted(
        {platform.tenancy.instance_namespace, *platform.instances.cluster_scoped_namespaces}
    ):
        if component := world.shared(_destinations, argocd, lambda components: components.get(name)):
            return f"FleetComponent {argocd}/{component}"
    return None


def _destinations(world: World, argocd: str) -> dict[str, str]:
    """For each namespace that a component deploys to on any cluster, or may, that component."""
    components: dict[str, str] = {}
    for component, written in world.summaries(FLEET_COMPONENT, argocd, _NO_TEAMS_APP, _written):
        for text in written:
            for namespace in _filled_in(text, argocd, world) if "${" in text else [text]:
                components.setdefault(namespace, component)
    return components


def _written(component: Obj) -> tuple[str, list[str]]:
    """From an invalid one too, whose last good revision still runs."""
    name, overrides = component["metadata"]["name"], dig(component, "spec", "overrides")
    blocks = [component.get("spec"), *(overrides if isinstance(overrides, list) else ())]
    own, *others = (dig(block, "destination", "namespace") for block in blocks)
    return name, [text for text in (own or name, *others) if isinstance(text, str)]


def _filled_in(text: str, argocd: str, world: World) -> list[str]:
    from argosy.fleet.model import RenderError, facts_in, facts_of, filled  # Slow to load.

    names = []
    for cluster in all_clusters(world, argocd):
        try:
            names.append(filled(text, facts_of(cluster, facts_in(text))))
        except RenderError:
            continue
    return names
