"""Tokens of ServiceAccounts."""

from argosy.core.apikinds import SERVICE_ACCOUNT
from argosy.core.objects import Obj
from argosy.kube.client import Client

_TEN_YEARS = 10 * 365 * 24 * 3600  # outlasts any sandbox, so nothing has to renew it


async def request_token(client: Client, namespace: str, account: str, spec: Obj | None = None) -> str:
    path = await client.path(SERVICE_ACCOUNT, namespace, account, "token")
    answer = await client.request("POST", path, {"spec": {"expirationSeconds": _TEN_YEARS, **(spec or {})}})
    return str(answer["status"]["token"])
