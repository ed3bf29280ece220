"""A TargetCluster as a row of the fleet."""

import msgspec

from argosy.api.status import State, summarize
from argosy.core.objects import Obj, dig, labels_of
from argosy.fleet.clusters.description import describing


class Cluster(msgspec.Struct, frozen=True):
    name: str
    labels: dict[str, str]
    state: State
    reason: str
    server: str | None
    version: str | None


def cluster_of(obj: Obj) -> Cluster:
    status = summarize(obj)
    server, version = (dig(obj, "status", key) for key in ("server", "kubernetesVersion"))
    return Cluster(status.ref.name, describing(labels_of(obj)), status.state, status.reason, server, version)
