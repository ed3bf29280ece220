"""All kinds, loaded."""

from argosy.areas import catalog_for
from argosy.core.apikinds import OWN_KINDS

CATALOG = catalog_for(OWN_KINDS)
