"""All kinds, loaded. They are listed in `argosy.areas`."""

from argosy.areas import KIND_NAMES, catalog_for

CATALOG = catalog_for(KIND_NAMES)
