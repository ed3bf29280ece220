"""Team, XNamespace and XArgoApp, as the engine and the commands know them."""

from argosy.argocd import application_status
from argosy.core.apikinds import (
    APP_PROJECT,
    APPLICATION,
    CLUSTER_ROLE,
    CLUSTER_ROLE_BINDING,
    FLEET_COMPONENT,
    NAMESPACE,
    ROLE_BINDING,
)
from argosy.core.kind import Column, Kind, View
from argosy.platform.model import instance_namespace
from argosy.tenancy import revocation, teardown
from argosy.tenancy.app_checks import check_app
from argosy.tenancy.apps import plan_app
from argosy.tenancy.delivery.planner import deliver
from argosy.tenancy.delivery.revocation import revoke
from argosy.tenancy.delivery.teardown import pause, tear_down
from argosy.tenancy.guardrails import GUARDRAIL_KINDS
from argosy.tenancy.model import Team, TeamStatus, XArgoApp, XArgoAppStatus, XNamespace, XNamespaceStatus
from argosy.tenancy.namespaces import check_namespace, plan_namespace, reaches
from argosy.tenancy.teams.bounds import bounded
from argosy.tenancy.teams.membership import complete_namespace
from argosy.tenancy.teams.planner import hold_while_named, plan_team

TEAM = Kind(
    Team,
    plural="teams",
    namespaced=False,
    planner=plan_team,
    makes=(CLUSTER_ROLE, CLUSTER_ROLE_BINDING),
    teardown=hold_while_named,
    status=TeamStatus,
    columns=(Column("Email", ".spec.email"), Column("Suspended", ".spec.suspended", "boolean")),
    max_name_length=63,
)

XNAMESPACE = Kind(
    XNamespace,
    plural="xnamespaces",
    namespaced=False,
    inherit=complete_namespace,
    check=check_namespace,
    planner=plan_namespace,
    finish=deliver,
    makes=(NAMESPACE, *GUARDRAIL_KINDS, ROLE_BINDING, APP_PROJECT, APPLICATION),
    reaches=reaches,
    while_blocked=revoke,
    while_paused=pause,
    teardown=tear_down,
    status=XNamespaceStatus,
    reads_status=False,
    columns=(
        Column("Team", ".spec.owner.team"),
        Column("Email", ".spec.owner.email"),
        Column("Size", ".status.size"),
        Column("Clusters", ".status.readyClusters"),
        Column("Managed by", ".spec.managedBy", wide=True),
    ),
    short_names=("xns",),
    max_name_length=63,
)

XARGOAPP = Kind(
    XArgoApp,
    plural="xargoapps",
    namespaced=False,
    check=check_app,
    planner=plan_app,
    makes=(APP_PROJECT, APPLICATION, FLEET_COMPONENT),
    reaches=lambda app, ref, world: ref.namespace == instance_namespace(world),
    while_blocked=revocation.revoke_from_app,
    while_paused=teardown.pause_app,
    teardown=teardown.tear_down_app,
    status=XArgoAppStatus,
    reads_status=False,
    columns=(
        Column("Destination", ".status.destination"),
        Column("Sync", ".status.sync"),
        Column("Health", ".status.health"),
        Column("Revision", ".status.revision", wide=True),
    ),
    short_names=("xapp",),
    # Argo CD may track an app's objects by a label that holds its name.
    max_name_length=63,
)

XNAMESPACE, XARGOAPP = bounded(XNAMESPACE), bounded(XARGOAPP)

NAMESPACES = View(NAMESPACE)
APPLICATIONS = View(APPLICATION, application_status.trim)
