"""The list of kinds."""

from argosy.argocd import application_status
from argosy.core.apikinds import APPLICATION, NAMESPACE
from argosy.core.kind import Catalog, View
from argosy.fleet.clusters.kinds import CLUSTER_DISCOVERY, TARGET_CLUSTER
from argosy.instances.kinds import INSTANCE

CATALOG = Catalog(
    kinds=(
        # platform
        # instances
        INSTANCE,
        # settings
        # tenancy
        # fleet: clusters
        TARGET_CLUSTER,
        CLUSTER_DISCOVERY,
        # fleet: components
        # blueprints
    ),
    folds=(),
    views=(
        View(NAMESPACE),
        View(APPLICATION, application_status.trim),
    ),
)
