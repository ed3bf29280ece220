"""Whether an operator is at work. Without one, every status stays as it was, green or not."""

from datetime import UTC, datetime, timedelta

from argosy.core.apikinds import LEASE
from argosy.core.marks import OPERATOR_NAME
from argosy.core.objects import Obj, dig, timestamp
from argosy.kube.client import Client
from argosy.kube.errors import ApiError, KubeError

OPERATOR_PODS = f"app.kubernetes.io/name={OPERATOR_NAME}"
"""As a label selector."""
_CLOCK_SKEW = timedelta(minutes=1)


async def absent_since(client: Client) -> str:
    """When the last leader renewed its Lease. Empty if one leads, or if this user may not know."""
    named = {"fieldSelector": f"metadata.name={OPERATOR_NAME}"}
    try:
        leases = (await client.request("GET", await client.path(LEASE), params=named))["items"]
    except ApiError as refusal:
        if refusal.code != 403:
            raise
        return ""
    return lapsed_at(
        [lease["spec"] for lease in leases if dig(lease, "spec", "renewTime")], datetime.now(UTC)
    )


async def absent_if_known(client: Client) -> str:
    """For a warning, which must not fail what it goes with."""
    try:
        return await absent_since(client)
    except KubeError:
        return ""


def lapsed_at(leases: list[Obj], now: datetime) -> str:
    renewed = [datetime.fromisoformat(lease["renewTime"]) for lease in leases]
    for lease, moment in zip(leases, renewed, strict=True):
        end = moment + timedelta(seconds=lease.get("leaseDurationSeconds", 0)) + _CLOCK_SKEW
        if lease.get("holderIdentity") and now < end:
            return ""
    return timestamp(max(renewed)) if renewed else ""
