"""FleetComponent, for the catalog."""

from argosy.core.apikinds import APPLICATION_SET
from argosy.core.kind import Column, Kind, View
from argosy.fleet.components import application_set, checks, planner, policy, teardown
from argosy.fleet.components.model import FleetComponent, FleetComponentStatus, RolloutPolicy

FLEET_COMPONENT = Kind(
    model=FleetComponent,
    plural="fleetcomponents",
    namespaced=True,
    planner=planner.plan,
    check=checks.check,
    makes=(APPLICATION_SET,),
    teardown=teardown.teardown,
    while_paused=teardown.while_paused,
    status=FleetComponentStatus,
    reads_status=False,
    columns=(
        Column("Version", ".status.version"),
        Column("Phase", ".status.phase"),
        Column("Wave", ".status.wave"),
        Column("Healthy", ".status.healthy", "integer"),
        Column("Clusters", ".status.clusters", "integer"),
        Column("Running", ".status.running"),
        Column("Revision", ".status.revision", wide=True),
    ),
    short_names=("fc",),
    max_name_length=application_set.MAX_RELEASE_NAME,
)

ROLLOUT_POLICY = Kind(
    model=RolloutPolicy,
    plural="rolloutpolicies",
    namespaced=True,
    planner=policy.plan,
    check=policy.check,
    reads_status=False,
    columns=(Column("On failure", ".spec.onFailure"),),
)

APPLICATION_SETS = View(APPLICATION_SET, application_set.trim)
