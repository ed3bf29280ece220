"""Makes an account on a cluster, and hands it to the hub's operator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from argosy.api.clusters.hub import Report, clusters_beside, handover_ref, ready_condition, states, why
from argosy.api.errors import Refused
from argosy.argocd.cluster_secret import server_identity
from argosy.core.apikinds import SECRET
from argosy.core.marks import OWNED_BY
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
from argosy.core.status import is_ready
from argosy.fleet.clusters import claims, remote
from argosy.fleet.clusters.access import checked_addresses, route_of
from argosy.fleet.clusters.account import Account, account_name, membership_ref
from argosy.fleet.clusters.model import DEFAULT_KEY, TargetCluster
from argosy.kube.client import Client
from argosy.kube.connection import Connection
from argosy.kube.errors import ApiError

_HANDOVER_SECONDS = 3600
_HOPELESS = ("Conflict", "Forbidden", "HostNotAllowed", "InvalidSpec", "KubeconfigRefused")


@dataclass(frozen=True)
class Joining:
    cluster: Ref
    labels: Mapping[str, str]
    annotations: Mapping[str, str]
    namespaces: Sequence[str]
    service_account_namespace: str
    server: str | None


async def join_cluster(
    hub: Client, admin: Connection, joining: Joining, seconds: float, report: Report
) -> Obj:
    """The hub never gets the caller's credentials, only an hour's token of the new account."""
    route = route_of(admin)
    if joining.server:
        route = replace(route, server=joining.server, proxy_url=None)
    checked_addresses(route)
    if claims.takes_reserved_name(joining.cluster.name, route.server):
        raise Refused(f"{claims.RESERVED_NAME}; choose another name")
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
        was_there = await client.get(account.ref) is not None
        try:
            await remote.establish(client, account)
        except ApiError as refusal:
            if not account.is_in_managed_namespace(str(refusal)):
                raise
            remedy = "name another in --service-account-namespace, which sets serviceAccountNamespace"
            raise Refused(f"{refusal}; {remedy}") from None
        token, _, _ = await remote.request_token(client, account, _HANDOVER_SECONDS)
    handover = handover_ref(joining.cluster)
    data = encode_data({DEFAULT_KEY: canonical_json(_kubeconfig(route, token))})
    await hub.apply(SECRET.new(handover.name, handover.namespace, type="Opaque", data=data))
    await _store(hub, wanted, existing, dry_run=False)
    # Tokens end with their ServiceAccount, but status says Ready until the operator's next probe.
    dead_expiry = None if was_there else _expiry_of(existing)
    if dead_expiry:
        await hub.delete(membership_ref(joining.cluster))
    report("Waiting for the operator to take the account over")
    joined = await _until_ready(hub, joining.cluster, dead_expiry, seconds)
    await hub.delete(handover)
    return joined


async def _joinable(hub: Client, cluster: Ref, server: str) -> Obj | None:
    """The TargetCluster, if this is a second join of the same cluster."""
    others = await clusters_beside(hub, cluster)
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
    is_elsewhere = server_identity(_server_of(existing) or server) != server_identity(server)
    if is_elsewhere or dig(existing, "spec", "auth"):
        raise Refused(f"{cluster} exists, for {_server_of(existing)}; choose another name, or let it leave")
    return existing


def _server_of(obj: Obj) -> str | None:
    server: str | None = dig(obj, "status", "server") or dig(obj, "spec", "server")
    return server


def _expiry_of(obj: Obj | None) -> str | None:
    """It tells one token from the next."""
    expiry: str | None = dig(obj, "status", "tokenExpiresAt")
    return expiry


def _target_cluster(hub: Client, joining: Joining, server: str, existing: Obj | None) -> Obj:
    _, namespace, name = joining.cluster
    made_in, _, made = dig(existing, "status", "serviceAccount", default="").rpartition("/")
    bootstrap: Obj = {
        "kubeconfigSecretRef": {"name": handover_ref(joining.cluster).name, "key": DEFAULT_KEY},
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


async def _until_ready(hub: Client, cluster: Ref, dead_expiry: str | None, seconds: float) -> Obj:
    obj = None
    async for obj in states(hub, cluster, seconds):
        if obj and is_ready(obj) and _expiry_of(obj) != dead_expiry:
            return obj
        if obj is None or ready_condition(obj).get("reason") in _HOPELESS:
            break
    raise Refused(f"{cluster} is not ready: {why(obj)}")
