"""Joining and leaving from a laptop or a pipeline, with the caller's own rights on both clusters."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from argosy.argocd.cluster_secret import server_identity
from argosy.core.apikinds import SECRET
from argosy.core.findings import did_you_mean
from argosy.core.marks import OWNED_BY, is_paused
from argosy.core.objects import (
    Obj,
    Ref,
    annotations_of,
    canonical_json,
    dig,
    encode_data,
    is_deleting,
    ref_of,
    without_none,
)
from argosy.core.status import condition_of, is_ready
from argosy.fleet.clusters import remote
from argosy.fleet.clusters.access import checked_addresses, route_of
from argosy.fleet.clusters.account import Account, account_name
from argosy.fleet.clusters.model import DEFAULT_KEY, DELETE_WORKLOADS, FORCE_DELETE, TargetCluster
from argosy.kube.client import Client
from argosy.kube.connection import Connection
from argosy.kube.errors import ApiError, NotServed

Report = Callable[[str], None]

_HANDOVER_SECONDS = 3600
_POLL_SECONDS = 0.5
_HOPELESS = ("Conflict", "Forbidden", "HostNotAllowed", "InvalidSpec", "KubeconfigRefused")


class Refused(Exception):
    """It did not happen. The text says why, and what to do."""


@dataclass(frozen=True)
class Joining:
    cluster: Ref
    labels: Mapping[str, str]
    annotations: Mapping[str, str]
    namespaces: Sequence[str]
    service_account_namespace: str
    server: str | None


async def join(hub: Client, admin: Connection, joining: Joining, seconds: float, report: Report) -> Obj:
    """The hub never gets the caller's credentials, only an hour's token of the new account."""
    route = route_of(admin)
    if joining.server:
        route = replace(route, server=joining.server, proxy_url=None)
    checked_addresses(route)
    existing = await _joinable(hub, joining.cluster, route.server)
    wanted = _target_cluster(hub, joining, route.server, existing)
    spec = (await _store(hub, wanted, existing, dry_run=True))["spec"]
    account = Account(
        spec["bootstrap"]["serviceAccountName"],
        spec["bootstrap"]["serviceAccountNamespace"],
        tuple(sorted(set(spec.get("namespaces", ())))),
    )
    report(f"Creating ServiceAccount {account} and its role on {admin.server}")
    async with Client(admin) as client:
        await remote.establish(client, account)
        token, _, _ = await remote.request_token(client, account, _HANDOVER_SECONDS)
    handover = _handover_ref(joining.cluster)
    data = encode_data({DEFAULT_KEY: canonical_json(_kubeconfig(route, token))})
    await hub.apply(SECRET.new(handover.name, handover.namespace, type="Opaque", data=data))
    await _store(hub, wanted, existing, dry_run=False)
    report("Waiting for the operator to take the account over")
    joined = await _until_ready(hub, joining.cluster, seconds)
    await hub.delete(handover)
    return joined


async def leave(
    hub: Client, cluster: Ref, *, delete_workloads: bool, force: bool, seconds: float, report: Report
) -> None:
    """With both options, the workloads get their time to go before the rest is forced."""
    obj = await _leavable(hub, cluster)
    reachable = dig(obj, "status", "reachable") is not False
    if not force or (delete_workloads and reachable):
        try:
            await _delete(hub, obj, {DELETE_WORKLOADS} if delete_workloads else set(), seconds, report)
            force = False
        except Refused as stuck:
            if not force:
                raise
            report(str(stuck))
    if force:
        await _delete(hub, obj, {FORCE_DELETE}, seconds, report)
        if account := dig(obj, "status", "serviceAccount"):
            report(f"If the cluster did not answer, it still has ServiceAccount {account}; delete it there")
    await hub.delete(_handover_ref(cluster))


async def _clusters_beside(hub: Client, cluster: Ref) -> dict[str, Obj]:
    try:
        return {ref_of(obj).name: obj for obj in await hub.list(cluster.api_kind, cluster.namespace)}
    except NotServed:
        raise Refused(f"{hub.connection.server} has no Argosy; choose the hub with --context") from None


async def _joinable(hub: Client, cluster: Ref, server: str) -> Obj | None:
    """The TargetCluster, if this is a second join of the same cluster."""
    others = await _clusters_beside(hub, cluster)
    existing = others.pop(cluster.name, None)
    for name, other in others.items():
        if server_identity(_server_of(other) or "") == server_identity(server):
            raise Refused(f"{server} has joined already, as {name}")
    if existing is None:
        return None
    if is_deleting(existing):
        raise Refused(f"{cluster} is leaving; wait for that, or end it with `argosy cluster leave --force`")
    if owner := annotations_of(existing).get(OWNED_BY):
        raise Refused(f"{cluster} belongs to {owner}; put a working kubeconfig into its Secret instead")
    if dig(existing, "spec", "auth") or server_identity(_server_of(existing) or server) != server_identity(
        server
    ):
        raise Refused(f"{cluster} exists, for {_server_of(existing)}; choose another name, or let it leave")
    return existing


def _server_of(obj: Obj) -> str | None:
    server: str | None = dig(obj, "status", "server") or dig(obj, "spec", "server")
    return server


def _target_cluster(hub: Client, joining: Joining, server: str, existing: Obj | None) -> Obj:
    _, namespace, name = joining.cluster
    made_in, _, made = dig(existing, "status", "serviceAccount", default="").rpartition("/")
    bootstrap: Obj = {
        "kubeconfigSecretRef": {"name": _handover_ref(joining.cluster).name, "key": DEFAULT_KEY},
        "serviceAccountName": made or account_name(hub.connection.server, namespace, name),
        "serviceAccountNamespace": made_in or joining.service_account_namespace,
    }
    if existing:
        bootstrap["context"] = None
        bootstrap["kubeconfigSecretRef"]["namespace"] = None
    spec = {"server": server, "bootstrap": bootstrap, "namespaces": list(joining.namespaces) or None}
    return TargetCluster.api_kind().new(
        name, namespace, labels=joining.labels, annotations=joining.annotations, spec=without_none(spec)
    )


async def _store(hub: Client, wanted: Obj, existing: Obj | None, *, dry_run: bool) -> Obj:
    """A second join only adds: a label that it dropped would take components off the cluster."""
    try:
        if existing:
            return await hub.patch(ref_of(wanted), wanted, dry_run=dry_run)
        return await hub.create(wanted, dry_run=dry_run)
    except ApiError as refusal:
        raise Refused(f"the hub refuses {ref_of(wanted)}: {refusal}") from None


def _handover_ref(cluster: Ref) -> Ref:
    return SECRET.ref(f"argosy-join-{cluster.name}", cluster.namespace)


def _kubeconfig(route: Connection, token: str) -> Obj:
    cluster = {
        "server": route.server,
        "insecure-skip-tls-verify": route.insecure,
        "tls-server-name": route.tls_server_name,
        "proxy-url": route.proxy_url,
        **encode_data(without_none({"certificate-authority-data": route.ca_pem})),
    }
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "target", "cluster": without_none(cluster)}],
        "users": [{"name": "argocd", "user": {"token": token}}],
        "contexts": [{"name": "target", "context": {"cluster": "target", "user": "argocd"}}],
    }


async def _until_ready(hub: Client, cluster: Ref, seconds: float) -> Obj:
    obj = None
    async for obj in _states(hub, cluster, seconds):
        if obj and is_ready(obj):
            return obj
        if obj is None or _ready_condition(obj).get("reason") in _HOPELESS:
            break
    raise Refused(f"{cluster} is not ready: {_why(obj)}")


async def _leavable(hub: Client, cluster: Ref) -> Obj:
    clusters = await _clusters_beside(hub, cluster)
    if cluster.name not in clusters:
        remedy = did_you_mean(cluster.name, clusters, "`argosy status targetcluster -A` lists them")
        raise Refused(f"there is no {cluster}; {remedy}")
    if is_paused(clusters[cluster.name]):
        raise Refused(f"{cluster} is paused; `argosy resume` it first")
    return clusters[cluster.name]


async def _delete(hub: Client, obj: Obj, options: set[str], seconds: float, report: Report) -> None:
    cluster, uid = ref_of(obj), obj["metadata"]["uid"]
    marks = {option: "true" if option in options else None for option in (DELETE_WORKLOADS, FORCE_DELETE)}
    marked = await hub.patch(cluster, {"metadata": {"annotations": marks}})
    await hub.delete(cluster, uid=uid)
    # What status says of an attempt with other options says nothing of this one.
    repeated = is_deleting(obj) and annotations_of(obj) == annotations_of(marked)
    told = None if repeated else _ready_condition(marked).get("message")
    now: Obj | None = marked
    async for now in _states(hub, cluster, seconds):
        if dig(now, "metadata", "uid") != uid:
            return
        condition = _ready_condition(now)
        if condition.get("message", told) != told:
            if condition["reason"] in ("RevocationFailed", "ApplicationComesBack"):
                break
            report(told := condition["message"])
    raise Refused(f"{cluster} is still leaving: {_why(now)}")


async def _states(hub: Client, cluster: Ref, seconds: float) -> AsyncIterator[Obj | None]:
    deadline = time.monotonic() + seconds
    yield await hub.get(cluster)
    while time.monotonic() < deadline:
        await asyncio.sleep(_POLL_SECONDS)
        yield await hub.get(cluster)


def _ready_condition(obj: Obj | None) -> Obj:
    """Empty until the operator has seen this generation."""
    condition = condition_of(obj, "Ready") or {}
    return condition if condition.get("observedGeneration") == dig(obj, "metadata", "generation") else {}


def _why(obj: Obj | None) -> str:
    if obj is None:
        return "someone deleted it"
    return str(_ready_condition(obj).get("message", "the operator has not answered; is it running?"))
