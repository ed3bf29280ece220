"""The list of kinds."""

from argosy.argocd import application_status
from argosy.blueprints.kinds import with_blueprints
from argosy.core.apikinds import APPLICATION, NAMESPACE
from argosy.core.kind import Catalog, View
from argosy.fleet.clusters.kinds import CLUSTER_DISCOVERY, TARGET_CLUSTER
from argosy.fleet.components.kinds import APPLICATION_SETS, FLEET_COMPONENT
from argosy.instances.kinds import INSTANCE
from argosy.platform.kinds import PLATFORM
from argosy.settings import kinds as settings
from argosy.tenancy.kinds import XARGOAPP, XNAMESPACE

_BUILT_IN = Catalog(
    kinds=(
        # platform
        PLATFORM,
        # instances
        INSTANCE,
        # settings
        *settings.KINDS,
        # tenancy
        XNAMESPACE,
        XARGOAPP,
        # fleet: clusters
        TARGET_CLUSTER,
        CLUSTER_DISCOVERY,
        # fleet: components
        FLEET_COMPONENT,
        # blueprints
    ),
    folds=(settings.FOLD,),
    views=(
        View(NAMESPACE),
        View(APPLICATION, application_status.trim),
        APPLICATION_SETS,
    ),
)

CATALOG = with_blueprints(_BUILT_IN)
