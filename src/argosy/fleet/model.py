"""What tenancy may know of a FleetComponent, which it makes of a team's app: what one means, not its rollout.

It is slow to load, so nothing imports it for an app that stays on the hub.
"""

from argosy.fleet.clusters.target import known_clusters
from argosy.fleet.components.application_set import applications_glob
from argosy.fleet.components.checks import check as check_component
from argosy.fleet.components.follow.references import reference_of
from argosy.fleet.components.model import FleetComponent
from argosy.fleet.components.placeholders import facts_in, filled
from argosy.fleet.components.revisions import RenderError, content_of, facts_of, revision_of
from argosy.fleet.components.tenants.model import component_name
from argosy.fleet.components.tenants.report import repositories_of

__all__ = [
    "FleetComponent",
    "RenderError",
    "applications_glob",
    "check_component",
    "component_name",
    "content_of",
    "facts_in",
    "facts_of",
    "filled",
    "known_clusters",
    "reference_of",
    "repositories_of",
    "revision_of",
]
