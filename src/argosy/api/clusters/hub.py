"""Finds a TargetCluster on the hub, and follows what the operator says of it."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable

from argosy.api.errors import Refused
from argosy.core.apikinds import SECRET
from argosy.core.objects import Obj, Ref, dig, ref_of
from argosy.core.status import condition_of
from argosy.kube.client import Client
from argosy.kube.errors import NotServed

Report = Callable[[str], None]
_POLL_SECONDS = 0.5


async def clusters_beside(hub: Client, cluster: Ref) -> dict[str, Obj]:
    try:
        return {ref_of(obj).name: obj for obj in await hub.list(cluster.api_kind, cluster.namespace)}
    except NotServed:
        raise Refused(f"{hub.connection.server} has no Argosy; choose the hub with --context") from None


def handover_ref(cluster: Ref) -> Ref:
    return SECRET.ref(f"argosy-join-{cluster.name}", cluster.namespace)


async def states(hub: Client, cluster: Ref, seconds: float) -> AsyncIterator[Obj | None]:
    deadline = time.monotonic() + seconds
    yield await hub.get(cluster)
    while time.monotonic() < deadline:
        await asyncio.sleep(_POLL_SECONDS)
        yield await hub.get(cluster)


def ready_condition(obj: Obj | None) -> Obj:
    """Empty until the operator has seen this generation."""
    condition = condition_of(obj, "Ready") or {}
    return condition if condition.get("observedGeneration") == dig(obj, "metadata", "generation") else {}


def why(obj: Obj | None) -> str:
    if obj is None:
        return "someone deleted it"
    return str(ready_condition(obj).get("message", "the operator has not answered; is it running?"))
