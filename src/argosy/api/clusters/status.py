"""A TargetCluster as a row of the fleet."""

import msgspec

from argosy.api.status import State, summarize
from argosy.core.conditions import condition_of
from argosy.core.objects import Obj, dig, labels_of
from argosy.fleet.clusters.description import describing


class Cluster(msgspec.Struct, frozen=True, rename="camel"):
    name: str
    labels: dict[str, str]
    state: State
    reason: str
    server: str | None
    version: str | None
    probed: bool
    """Without a probe, nobody would notice that it has gone."""
    away_since: str
    """Since when it does not answer, or refuses Argo CD. Empty otherwise."""


def cluster_of(obj: Obj) -> Cluster:
    status = summarize(obj)
    server, version = (dig(obj, "status", key) for key in ("server", "kubernetesVersion"))
    reachable = dig(obj, "status", "reachable")
    is_away = reachable is False or status.reason == "CredentialsRejected"
    return Cluster(
        name=status.ref.name,
        labels=describing(labels_of(obj)),
        state=status.state,
        reason=status.reason,
        server=server,
        version=version,
        probed=reachable is not None,
        away_since=dig(condition_of(obj, "Ready"), "lastTransitionTime", default="") if is_away else "",
    )
