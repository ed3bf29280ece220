"""Argo CD can hold a server only once. Of two that claim one, its holder wins, else the older.

Every read here is by a label or an index, so that a cluster is planned again only for its own rivals.
"""

from argosy.argocd.cluster_secret import (
    CLUSTER_SECRETS,
    IN_CLUSTER_NAME,
    IN_CLUSTER_SERVER,
    TYPE_LABEL,
    cluster_of,
    is_in_cluster,
    server_identity,
)
from argosy.core.apikinds import SECRET
from argosy.core.findings import Finding, conflict
from argosy.core.marks import ADOPT, OWNED_BY, is_owned_by, may_take
from argosy.core.objects import Obj, Ref, annotations_of, dig, digest, labels_of, ref_of, seniority
from argosy.core.selectors import Requirement, Selector
from argosy.core.world import World
from argosy.fleet.clusters.model import TargetCluster

SERVER_LABEL = "argosy.dev/server"
"""On the Secret of a TargetCluster: a hash of its server."""

NOT_OF_A_TARGET_CLUSTER = Requirement(SERVER_LABEL, "DoesNotExist")
_FOREIGN_SECRETS = Selector((*CLUSTER_SECRETS.requirements, NOT_OF_A_TARGET_CLUSTER))

RESERVED_NAME = f'"{IN_CLUSTER_NAME}" is Argo CD\'s name for its own cluster, {IN_CLUSTER_SERVER}'


def server_label(server: str) -> dict[str, str]:
    return {SERVER_LABEL: digest(server_identity(server))}


def takes_reserved_name(name: str, server: str | None) -> bool:
    """Applications that are meant for the hub would then go to another cluster, or go when it leaves."""
    return name == IN_CLUSTER_NAME and not (server and is_in_cluster(server))


def own_secret(cluster: Ref, world: World) -> Obj | None:
    """The Secret by which this TargetCluster is registered."""
    return next((child for child in world.children(cluster) if TYPE_LABEL in labels_of(child)), None)


def claim(cluster: TargetCluster, server: str, mine: Obj | None, world: World) -> str | Finding:
    """The name of the Secret under which to register `server`, or why that must not be."""
    if takes_reserved_name(cluster.name, server):
        return conflict("metadata.name", RESERVED_NAME, f"register {server} under another name")
    usual = mine["metadata"]["name"] if mine else f"cluster-{cluster.name}"
    holding = mine if holds(mine, server) else None
    for rival in _registrations(world, cluster.namespace, server):
        if may_take(rival, cluster.ref):
            usual = usual if mine else rival["metadata"]["name"]
        elif not holding or seniority(rival) < seniority(holding):
            holder = annotations_of(rival).get(OWNED_BY) or f"Secret {rival['metadata']['name']}"
            return _taken(f"{holder} has registered {server}")
    if holding:
        return str(usual)
    for other in _foreign_secrets(world, cluster.namespace, cluster.name, server):
        known = cluster_of(other)
        if is_owned_by(other, cluster.ref):
            continue
        if mine or not may_take(other, cluster.ref):
            problem = f'Secret {known.secret_name} has registered {known.server} as "{known.name}"'
            return conflict("spec", problem, f"delete it, or hand it over with the annotation {ADOPT}=true")
        usual = known.secret_name
    return _older_claim(cluster, server, world) or str(usual)


def holds(secret: Obj | None, server: str) -> bool:
    return secret is not None and server_identity(cluster_of(secret).server) == server_identity(server)


def other_secrets(secret: Obj, world: World) -> list[Obj]:
    """The cluster Secrets beside this one that have its name or its server."""
    ref, cluster = ref_of(secret), cluster_of(secret)
    found = (
        *_registrations(world, ref.namespace, cluster.server),
        *_foreign_secrets(world, ref.namespace, cluster.name, cluster.server),
    )
    return [other for other in found if ref_of(other) != ref]


def other_claimants(cluster: Ref, server: str, world: World) -> list[Obj]:
    """The TargetClusters beside this one that name this server, or have registered it."""
    found = world.lookup(cluster.api_kind, cluster.namespace, _servers_of, server_identity(server))
    return [other for other in found if ref_of(other) != cluster]


def _registrations(world: World, namespace: str, server: str) -> list[Obj]:
    return world.list(SECRET, namespace, Selector.of(server_label(server)))


def _foreign_secrets(world: World, namespace: str, name: str, server: str) -> list[Obj]:
    found = (
        world.lookup(SECRET, namespace, _foreign_keys, key, _FOREIGN_SECRETS) for key in _keys(name, server)
    )
    return list({ref_of(secret): secret for secrets in found for secret in secrets}.values())


def _foreign_keys(secret: Obj) -> tuple[str, ...]:
    if not _FOREIGN_SECRETS.matches(labels_of(secret)):
        return ()
    cluster = cluster_of(secret)
    return _keys(cluster.name, cluster.server)


def _keys(name: str, server: str) -> tuple[str, ...]:
    return f"name={name}", f"server={server_identity(server)}"


def _servers_of(cluster: Obj) -> list[str]:
    return [
        server_identity(server) for part in ("spec", "status") if (server := dig(cluster, part, "server"))
    ]


def _older_claim(cluster: TargetCluster, server: str, world: World) -> Finding | None:
    """Only a server in the spec is compared: of two kubeconfigs, the first to be registered wins."""
    if cluster.spec.server is None:
        return None
    for other in other_claimants(cluster.ref, server, world):
        name, stated = other["metadata"]["name"], dig(other, "spec", "server", default="")
        is_valid = server_identity(stated) == server_identity(server) and not takes_reserved_name(
            name, stated
        )
        if is_valid and seniority(other) <= cluster.seniority:
            return _taken(f"the older TargetCluster {name} names {server} too")
    return None


def _taken(problem: str) -> Finding:
    return conflict("spec", problem, "Argo CD can hold a server only once, so delete one of the two")
