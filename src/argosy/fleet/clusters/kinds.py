"""The kinds of this package, for the catalog."""

from argosy.core.apikinds import SECRET
from argosy.core.kind import Column, Kind
from argosy.fleet.clusters import discovery, leaving, target
from argosy.fleet.clusters.discovery_model import ClusterDiscovery, ClusterDiscoveryStatus
from argosy.fleet.clusters.model import MAX_NAME_LENGTH, TargetCluster, TargetClusterStatus

TARGET_CLUSTER = Kind(
    TargetCluster,
    plural="targetclusters",
    namespaced=True,
    planner=target.plan,
    check=target.check,
    teardown=leaving.teardown,
    makes=(SECRET,),
    status=TargetClusterStatus,
    columns=(
        Column("Server", ".status.server", wide=True),
        Column("Reachable", ".status.reachable", "boolean"),
        Column("Version", ".status.kubernetesVersion"),
        Column("Token expires", ".status.tokenExpiresAt"),
    ),
    short_names=("tc",),
    max_name_length=MAX_NAME_LENGTH,
)

CLUSTER_DISCOVERY = Kind(
    ClusterDiscovery,
    plural="clusterdiscoveries",
    namespaced=True,
    planner=discovery.plan,
    check=discovery.check,
    makes=(TargetCluster.api_kind(),),
    status=ClusterDiscoveryStatus,
    reads_status=False,
    columns=(
        Column("Clusters", ".status.clusters", "integer"),
        Column("Missing", ".status.missing", "integer"),
        Column("Left", ".status.left", "integer", wide=True),
    ),
)
