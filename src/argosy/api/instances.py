"""Each Argo CD, with its workloads and where each of them points."""

import msgspec

from argosy.api.status import State, summarize
from argosy.argocd.workloads import WORKLOADS
from argosy.core.objects import Obj, dig


class Location(msgspec.Struct, frozen=True):
    name: str
    address: str
    remote: bool
    tls: str
    database: int


class Workload(msgspec.Struct, frozen=True):
    name: str
    image: str
    replicas: int
    ready: int
    locations: list[Location]


class Instance(msgspec.Struct, frozen=True, rename="camel"):
    namespace: str
    name: str
    state: State
    version: str
    namespaces: list[str] | None
    """Those that it deploys to. None for the whole cluster."""
    workloads: list[Workload]
    channel: str
    channel_version: str
    held_back: list[str]
    """Why it does not have its channel's version."""


def instance_of(obj: Obj) -> Instance:
    status = summarize(obj)
    workloads = dig(obj, "status", "workloads", default={})
    whole_cluster = dig(obj, "spec", "scope") == "Cluster"
    return Instance(
        namespace=status.ref.namespace,
        name=status.ref.name,
        state=status.state,
        version=dig(obj, "status", "version", default=""),
        namespaces=None if whole_cluster else dig(obj, "status", "namespaces", default=[]),
        workloads=[_workload(each.key, workloads[each.key]) for each in WORKLOADS if each.key in workloads],
        channel=dig(obj, "status", "channel", default=""),
        channel_version=dig(obj, "status", "channelVersion", default=""),
        held_back=dig(obj, "status", "heldBack", default=[]),
    )


def _workload(name: str, status: Obj) -> Workload:
    locations = [
        Location(dependency, place["address"], place["remote"], place["tls"], place.get("database", 0))
        for dependency, place in sorted(status.get("locations", {}).items())
    ]
    return Workload(name, status["image"], status["replicas"], status["readyReplicas"], locations)
