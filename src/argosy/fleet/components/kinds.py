"""FleetComponent, for the catalog."""

from argosy.core.apikinds import APPLICATION_SET, FLEET_REVISION
from argosy.core.kind import Column, Kind, Record, View
from argosy.fleet.components import application_set, checks, planner, policy, teardown
from argosy.fleet.components.actions import planner as action_planner
from argosy.fleet.components.actions.model import RolloutAction, RolloutActionStatus
from argosy.fleet.components.history import deeds
from argosy.fleet.components.history.model import FleetRevision
from argosy.fleet.components.model import FleetComponent, FleetComponentStatus, RolloutPolicy
from argosy.fleet.components.tenants.model import tenant_of

FLEET_COMPONENT = Kind(
    model=FleetComponent,
    plural="fleetcomponents",
    namespaced=True,
    planner=planner.plan,
    check=checks.check,
    makes=(APPLICATION_SET, FLEET_REVISION),
    optional=lambda component, child: child.api_kind == FLEET_REVISION,
    tenant=tenant_of,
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

HISTORY = Record(
    model=FleetRevision,
    plural="fleetrevisions",
    columns=(
        Column("Component", ".spec.component"),
        Column("Revision", ".spec.revision"),
        Column("Version", ".spec.version"),
        Column("Outcome", ".spec.outcome"),
        Column("Started", ".spec.startedAt", "date"),
    ),
)

ROLLOUT_ACTION = Kind(
    model=RolloutAction,
    plural="rolloutactions",
    namespaced=True,
    planner=action_planner.plan,
    status=RolloutActionStatus,
    columns=(
        Column("Component", ".spec.component"),
        Column("Action", ".spec.action"),
        Column("Revision", ".spec.revision"),
        Column("User", ".spec.by.user"),
        Column("Outcome", ".status.outcome"),
    ),
    ephemeral=True,
)

FLEET_REVISIONS = View(FLEET_REVISION)
# History names the field manager that edits a wave's approvers, or the hotfixes.
COMPONENTS = View(
    FLEET_COMPONENT.api_kind, managed=(deeds.WAVES_OF_COMPONENT, deeds.POLICY_OF_COMPONENT, deeds.HOTFIXES)
)
POLICIES = View(ROLLOUT_POLICY.api_kind, managed=(deeds.WAVES_OF_POLICY,))
APPLICATION_SETS = View(APPLICATION_SET, application_set.trim)
