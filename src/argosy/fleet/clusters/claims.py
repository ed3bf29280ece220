"""Argo CD can hold a server only once. Of two that claim one, its holder wins, else the older."""

from argosy.argocd.cluster_secret import CLUSTER_SECRETS, TYPE_LABEL, cluster_of, server_identity
from argosy.core.apikinds import SECRET
from argosy.core.findings import Finding, conflict
from argosy.core.marks import ADOPT, OWNED_BY, is_owned_by, may_take
from argosy.core.objects import Obj, Ref, annotations_of, dig, digest, labels_of, seniority
from argosy.core.selectors import Requirement, Selector
from argosy.core.world import World
from argosy.fleet.clusters.model import TargetCluster

SERVER_LABEL = "argosy.dev/server"
"""Lets a cluster find its rivals without reading, and being planned again for, the whole fleet."""

_NOT_OF_A_TARGET_CLUSTER = Selector(
    (*CLUSTER_SECRETS.requirements, Requirement(SERVER_LABEL, "DoesNotExist"))
)


def server_label(server: str) -> dict[str, str]:
    return {SERVER_LABEL: digest(server_identity(server))}


def own_secret(cluster: Ref, world: World) -> Obj | None:
    """The Secret by which this TargetCluster is registered."""
    return next((child for child in world.children(cluster) if TYPE_LABEL in labels_of(child)), None)


def claim(cluster: TargetCluster, server: str, mine: Obj | None, world: World) -> str | Finding:
    """The name of the Secret under which to register `server`, or why that must not be."""
    usual = mine["metadata"]["name"] if mine else f"cluster-{cluster.name}"
    holding = mine if holds(mine, server) else None
    for rival in world.list(SECRET, cluster.namespace, Selector.of(server_label(server))):
        if may_take(rival, cluster.ref):
            usual = usual if mine else rival["metadata"]["name"]
        elif not holding or seniority(rival) < seniority(holding):
            holder = annotations_of(rival).get(OWNED_BY) or f"Secret {rival['metadata']['name']}"
            return _taken(f"{holder} has registered {server}")
    if holding:
        return str(usual)
    for other in world.list(SECRET, cluster.namespace, _NOT_OF_A_TARGET_CLUSTER):
        known = cluster_of(other)
        if is_owned_by(other, cluster.ref) or not (holds(other, server) or known.name == cluster.name):
            continue
        if mine or not may_take(other, cluster.ref):
            problem = f'Secret {known.secret_name} has registered {known.server} as "{known.name}"'
            return conflict("spec", problem, f"delete it, or hand it over with the annotation {ADOPT}=true")
        usual = known.secret_name
    return _older_claim(cluster, server, world) or str(usual)


def holds(secret: Obj | None, server: str) -> bool:
    return secret is not None and server_identity(cluster_of(secret).server) == server_identity(server)


def _older_claim(cluster: TargetCluster, server: str, world: World) -> Finding | None:
    """Only a server in the spec is compared: of two kubeconfigs, the first to be registered wins."""
    if cluster.spec.server is None:
        return None
    for other in world.list(TargetCluster.api_kind(), cluster.namespace):
        stated, name = dig(other, "spec", "server"), other["metadata"]["name"]
        if name == cluster.name or not isinstance(stated, str) or seniority(other) > cluster.seniority:
            continue
        if server_identity(stated) == server_identity(server):
            return _taken(f"the older TargetCluster {name} names {server} too")
    return None


def _taken(problem: str) -> Finding:
    return conflict("spec", problem, "Argo CD can hold a server only once, so delete one of the two")
