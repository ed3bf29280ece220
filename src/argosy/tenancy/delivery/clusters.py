"""Which clusters a namespace is meant for: those that both it and its Team select."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from argosy.argocd.cluster_secret import RegisteredCluster, registered_clusters
from argosy.argocd.cluster_selector import ClusterSelector, Matcher
from argosy.core.findings import Blocked, waiting
from argosy.core.marks import API_VERSION
from argosy.core.objects import ApiKind, Obj, dig
from argosy.core.selectors import EVERYTHING
from argosy.core.world import World
from argosy.platform.model import platform_of
from argosy.tenancy.model import Team, XNamespace
from argosy.tenancy.teams.membership import team_of

ANY_CLUSTER = RegisteredCluster("any-cluster", "https://any-cluster.invalid", {}, {}, "")
"""Stands in where files are rendered without their TargetClusters."""

_TARGET_CLUSTER = ApiKind(API_VERSION, "TargetCluster")


class Choice(NamedTuple):
    """The clusters that a namespace selects, by name."""

    allowed: list[RegisteredCluster]
    refused: list[str]
    """Those that its Team may not use."""


class _Fleet(NamedTuple):
    clusters: list[RegisteredCluster]
    unreachable: frozenset[str]


def clusters_of(namespace: XNamespace, world: World) -> list[RegisteredCluster]:
    """Empty without `clusters`. Blocks while the Team is missing, which must not pass for `nowhere`."""
    return choice_of(namespace, world).allowed


def team_for(namespace: XNamespace, world: World) -> Team:
    team = team_of(namespace, world)
    if team is None:
        problem = f"needs a Team, which says where {namespace.spec.owner.team} may go, and there is none"
        raise Blocked(waiting("spec.clusters", problem, "have the platform team add it", "TeamNotFound"))
    return team


def choice_of(namespace: XNamespace, world: World) -> Choice:
    if namespace.spec.clusters is None:
        return Choice([], [])
    return choice_within(namespace.spec.clusters, team_for(namespace, world).spec.clusters, world)


def choice_within(selector: ClusterSelector, limit: ClusterSelector | None, world: World) -> Choice:
    selects, allows = Matcher(selector), None if limit is None else Matcher(limit)

    def choose(fleet: _Fleet) -> Choice:
        choice = Choice([], [])
        for cluster in filter(selects, fleet.clusters):
            if allows and allows(cluster):
                choice.allowed.append(cluster)
            else:
                choice.refused.append(cluster.name)
        return choice

    return world.shared(_fleet, _argocd(world), choose)


def unreachable_among(names: Iterable[str], world: World) -> frozenset[str]:
    """By their TargetClusters' probes. Argo CD goes on showing a cluster's last known state for minutes."""
    asked = frozenset(names)
    return world.shared(_fleet, _argocd(world), lambda fleet: fleet.unreachable & asked)


def registered_among(servers: Iterable[str], world: World) -> frozenset[str]:
    """Those that Argo CD still knows, and that are not leaving."""
    asked = frozenset(servers)
    return world.shared(_fleet, _argocd(world), lambda fleet: asked & {c.server for c in fleet.clusters})


def all_clusters(world: World, argocd: str) -> list[RegisteredCluster]:
    return _fleet(world, argocd).clusters


def _argocd(world: World) -> str:
    return platform_of(world).tenancy.instance_namespace


def _fleet(world: World, namespace: str) -> _Fleet:
    """A shared reading, or each renewal of a cluster's token would plan every team again."""
    probed = world.summaries(_TARGET_CLUSTER, namespace, EVERYTHING, _unreachable_name)
    if world.offline and probed:
        from argosy.fleet.model import known_clusters  # Slow to load, unless the files have done so.

        known = known_clusters(world, namespace)
    else:
        known = registered_clusters(world, namespace)
    # Of two Secrets with one name or one server, the first counts.
    by_name: dict[str, RegisteredCluster] = {}
    servers = set()
    for found in known:
        cluster = found if found.name else replace(found, name=found.secret_name)
        if not (cluster.leaving or cluster.name in by_name or cluster.server in servers):
            by_name[cluster.name] = cluster
            servers.add(cluster.server)
    return _Fleet([by_name[name] for name in sorted(by_name)], frozenset(filter(None, probed)))


def _unreachable_name(cluster: Obj) -> str | None:
    return cluster["metadata"]["name"] if dig(cluster, "status", "reachable") is False else None
