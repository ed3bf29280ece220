"""The list of kinds."""

from argosy.core.apikinds import NAMESPACE
from argosy.core.kind import Catalog, View

CATALOG = Catalog(
    kinds=(
        # platform
        # instances
        # settings
        # tenancy
        # fleet: clusters
        # fleet: components
        # blueprints
    ),
    folds=(),
    views=(View(NAMESPACE),),
)
