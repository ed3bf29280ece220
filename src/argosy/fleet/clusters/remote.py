"""What is done on a target cluster. Each step can be repeated, from any point at which it was cut off."""

from datetime import UTC, datetime

from argosy.core.objects import Obj, dig, ref_of
from argosy.fleet.clusters.account import Account
from argosy.kube.client import Client
from argosy.kube.errors import ApiError, KubeError


async def establish(client: Client, account: Account) -> None:
    """Creates what is missing of the account.

    An account cannot delete both its role and its binding, as either takes away the right to delete
    the other. So each object has an owner, and the cluster's garbage collector finishes the job.
    """
    service_account = await _ensure(client, account, account.service_account(), None)
    for role, owner in [(account.own_role(), service_account), *((role, None) for role in account.roles())]:
        live_role = await _ensure(client, account, role, owner)
        await _ensure(client, account, account.binding(role), live_role)


async def narrow(client: Client, before: Account, after: Account) -> None:
    kept = [ref_of(role) for role in after.roles()]
    for role in before.roles():
        if ref_of(role) not in kept:
            await _delete(client, before, role)


async def revoke(client: Client, account: Account) -> None:
    """The ServiceAccount goes last: with it go all its tokens, the caller's among them."""
    for obj in (*account.roles(), account.service_account()):
        await _delete(client, account, obj)


async def request_token(client: Client, account: Account, seconds: int) -> tuple[str, datetime, datetime]:
    """A new token, with the start and end of its life by this machine's clock."""
    request = {
        "apiVersion": "authentication.k8s.io/v1",
        "kind": "TokenRequest",
        "spec": {"expirationSeconds": seconds},
    }
    issued_at = datetime.now(UTC).replace(microsecond=0)
    answer = await client.request("POST", await client.path(*account.ref, "token"), request)
    token, expiry = dig(answer, "status", "token"), dig(answer, "status", "expirationTimestamp")
    if not isinstance(token, str) or not isinstance(expiry, str):
        raise KubeError("the cluster's answer holds no token")
    # The two ends are by the cluster's clock, which may be off; the time between them is not.
    created = dig(answer, "metadata", "creationTimestamp") or issued_at.isoformat()
    life = datetime.fromisoformat(expiry) - datetime.fromisoformat(created)
    if life.total_seconds() < 60:
        raise KubeError("the cluster issued a token that lasts less than a minute")
    return token, issued_at, issued_at + life


async def _ensure(client: Client, account: Account, obj: Obj, owner: Obj | None) -> Obj:
    live = await client.get(ref_of(obj))
    if live is not None and not account.owns(live):
        raise KubeError(f"{ref_of(obj)} exists there and is not Argosy's; choose another serviceAccountName")
    if owner:
        reference = {key: owner[key] for key in ("apiVersion", "kind")}
        reference |= {key: owner["metadata"][key] for key in ("name", "uid")}
        obj["metadata"]["ownerReferences"] = [reference]
    # One that still names an earlier owner is about to be collected.
    if live and dig(live, "metadata", "ownerReferences") == dig(obj, "metadata", "ownerReferences"):
        return live
    return await client.apply(obj)


async def _delete(client: Client, account: Account, obj: Obj) -> None:
    try:
        live = await client.get(ref_of(obj))
    except ApiError as refusal:
        if refusal.code == 403:  # Where the account has lost its role, it cannot see that the role is gone.
            return
        raise
    if live and account.owns(live):
        await client.delete(ref_of(obj), uid=live["metadata"]["uid"])
