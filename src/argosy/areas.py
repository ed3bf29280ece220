"""The list of kinds, by area. An area is imported only when one of its kinds is asked for.

Whatever needs all kinds uses `argosy.kinds.CATALOG`. A new kind is named here, and nowhere else.
"""

from collections.abc import Callable, Collection

from argosy.core.apikinds import APPLICATION, NAMESPACE
from argosy.core.kind import Catalog, View


def _platform() -> Catalog:
    from argosy.platform.kinds import PLATFORM

    return Catalog((PLATFORM,))


def _instances() -> Catalog:
    from argosy.instances.kinds import INSTANCE

    return Catalog((INSTANCE,))


def _settings() -> Catalog:
    from argosy.settings.kinds import FOLD, KINDS

    return Catalog(KINDS, folds=(FOLD,))


def _tenancy() -> Catalog:
    from argosy.argocd import application_status
    from argosy.tenancy.kinds import XARGOAPP, XNAMESPACE

    views = (View(NAMESPACE), View(APPLICATION, application_status.trim))
    return Catalog((XNAMESPACE, XARGOAPP), views=views)


def _clusters() -> Catalog:
    from argosy.fleet.clusters.kinds import CLUSTER_DISCOVERY, TARGET_CLUSTER

    return Catalog((TARGET_CLUSTER, CLUSTER_DISCOVERY))


def _components() -> Catalog:
    from argosy.fleet.components.kinds import APPLICATION_SETS, FLEET_COMPONENT

    return Catalog((FLEET_COMPONENT,), views=(APPLICATION_SETS,))


# Each area, with the kinds whose planning needs it. An instance's settings are written by their fold.
_AREAS: dict[Callable[[], Catalog], set[str]] = {
    _platform: {"Platform"},
    _instances: {"ArgoCDInstance"},
    _settings: {
        "ArgoCDConfig",
        "ArgoCDInstance",
        "ConfigManagementPlugin",
        "CustomHealthCheck",
        "Repository",
        "RepositoryCredentials",
    },
    _tenancy: {"XArgoApp", "XNamespace"},
    _clusters: {"ClusterDiscovery", "TargetCluster"},
    _components: {"FleetComponent"},
}
_BLUEPRINT = "Blueprint"
KIND_NAMES = frozenset({_BLUEPRINT}.union(*_AREAS.values()))


def catalog_for(kind_names: Collection[str]) -> Catalog:
    """All that is needed to plan resources of these kinds. A Blueprint can make any, and so needs all."""
    needs_all = _BLUEPRINT in kind_names
    areas = [load() for load, names in _AREAS.items() if needs_all or not names.isdisjoint(kind_names)]
    catalog = Catalog(
        kinds=tuple(kind for area in areas for kind in area.kinds),
        folds=tuple(fold for area in areas for fold in area.folds),
        views=tuple(view for area in areas for view in area.views),
    )
    if not needs_all:
        return catalog
    from argosy.blueprints.kinds import with_blueprints

    return with_blueprints(catalog)
