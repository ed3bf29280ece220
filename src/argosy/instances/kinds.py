"""The kind ArgoCDInstance."""

from argosy.core import apikinds
from argosy.core.kind import Column, Kind
from argosy.instances.access import is_admin_binding, is_elsewhere, revocation, while_paused
from argosy.instances.checks import check_instance
from argosy.instances.model import ArgoCDInstance
from argosy.instances.model.inheritance import inherit
from argosy.instances.model.status import InstanceStatus
from argosy.instances.suspension import plan_unless_suspended, with_suspension
from argosy.instances.teardown import tear_down

INSTANCE = Kind(
    model=ArgoCDInstance,
    plural="argocdinstances",
    namespaced=True,
    planner=plan_unless_suspended,
    check=check_instance,
    inherit=inherit,
    reaches=is_admin_binding,
    optional=is_elsewhere,
    while_blocked=with_suspension(revocation),
    while_paused=with_suspension(while_paused),
    teardown=with_suspension(tear_down),
    makes=(
        apikinds.CONFIG_MAP,
        apikinds.SECRET,
        apikinds.SERVICE_ACCOUNT,
        apikinds.ROLE,
        apikinds.ROLE_BINDING,
        apikinds.CLUSTER_ROLE,
        apikinds.CLUSTER_ROLE_BINDING,
        apikinds.APP_PROJECT,
        apikinds.NETWORK_POLICY,
        apikinds.SERVICE,
        apikinds.DEPLOYMENT,
        apikinds.STATEFUL_SET,
        apikinds.DISRUPTION_BUDGET,
        apikinds.INGRESS,
        apikinds.HTTP_ROUTE,
        apikinds.OPENSHIFT_ROUTE,
        apikinds.SERVICE_MONITOR,
        apikinds.PROMETHEUS_RULE,
    ),
    status=InstanceStatus,
    columns=(
        Column("Version", ".status.version"),
        Column("Channel", ".status.channel"),
        Column("Scope", ".spec.scope"),
        Column("Profile", ".spec.profile", wide=True),
        Column("URL", ".status.url", wide=True),
    ),
    short_names=("acdi",),
)
