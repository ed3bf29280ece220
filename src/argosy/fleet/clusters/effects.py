"""The planners' contacts with target clusters. The client is imported late, to keep `validate` quick."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from argosy.core.effects import Effect, EffectError
from argosy.core.marks import FIELD_MANAGER
from argosy.core.status import bounded
from argosy.fleet.clusters.account import Account, Membership
from argosy.kube.connection import Connection
from argosy.kube.errors import ApiError, KubeError, NotServed

if TYPE_CHECKING:
    from argosy.kube.client import Client

_REQUEST_SECONDS = 10
_MAX_ANSWER_BYTES = 1 << 20
_MAX_ERROR_LENGTH = 500


class _Denied(EffectError):
    """The cluster does not know these credentials, or does not let them do that."""

    def __init__(self, message: str, code: int) -> None:
        super().__init__(message)
        self.code = code


@asynccontextmanager
async def _contact(connection: Connection) -> AsyncIterator["Client"]:
    from argosy.kube.client import Client

    try:
        async with Client(
            connection, manager=FIELD_MANAGER, seconds=_REQUEST_SECONDS, max_answer_bytes=_MAX_ANSWER_BYTES
        ) as client:
            yield client
    except KubeError as failed:
        message = str(failed).replace(connection.token, "***") if connection.token else str(failed)
        message = bounded(message, _MAX_ERROR_LENGTH)
        if not isinstance(failed, ApiError):
            raise EffectError(message) from None
        # A gateway that signs callers in has its own words for 401, which count against credentials only.
        is_rejection = failed.code == 401 and bool(connection.token or connection.certificate_pem)
        if is_rejection or (failed.is_status and failed.code in (401, 403)):
            raise _Denied(message, failed.code) from None
        if not (failed.is_status or isinstance(failed, NotServed)):
            message = f"{connection.server} answers {failed.code}, and not as a Kubernetes API server"
        raise EffectError(message) from None
    except (AttributeError, KeyError, TypeError, ValueError):
        raise EffectError(f"{connection.server} does not answer as a Kubernetes API server") from None


async def _version_of(client: "Client") -> str:
    version: str = (await client.request("GET", "/version"))["gitVersion"].strip()[:64]
    if not re.match(r"v[0-9]+\.[0-9]+", version):
        raise ValueError(version)
    return version


@dataclass(frozen=True)
class Health:
    version: str | None = None
    rejected: bool = False
    """It answered that it does not know the caller."""


@dataclass(frozen=True)
class Probe(Effect[Health]):
    """Fails unless Kubernetes answers: with its version, or with a refusal in its own form."""

    connection: Connection

    lifetime = 60

    async def run(self) -> Health:
        try:
            async with _contact(self.connection) as client:
                return Health(version=await _version_of(client))
        except _Denied as denied:
            return Health(rejected=denied.code == 401)


@dataclass(frozen=True)
class IssueToken(Effect[Membership]):
    """Makes the account as it should be, and gets a token for it."""

    callers: tuple[Connection, ...]
    """Tried in turn, until one is allowed. The present token is among them, so each renewal is new."""
    route: Connection
    account: Account
    before: Account | None
    seconds: int

    time_limit = 60

    async def run(self) -> Membership:
        for caller in self.callers[:-1]:
            try:
                return await self._run_as(caller)
            except _Denied:
                continue
        return await self._run_as(self.callers[-1])

    async def _run_as(self, caller: Connection) -> Membership:
        from argosy.fleet.clusters import remote

        async with _contact(caller) as client:
            await remote.establish(client, self.account)
            token, issued_at, expires_at = await remote.request_token(client, self.account, self.seconds)
            connection = replace(self.route, token=token)
            # A gateway such as Rancher's knows only its own tokens, however many the cluster issues.
            if (await Probe(connection).run()).rejected:
                raise EffectError(f"{connection.server} does not accept the cluster's ServiceAccount tokens")
            if self.before:
                await remote.narrow(client, self.before, self.account)
        return Membership(self.account, connection, issued_at, expires_at, self.seconds)


@dataclass(frozen=True)
class Revoke(Effect[bool]):
    """Deletes the account. If the cluster knows none of the callers, no token of Argosy's works there."""

    callers: tuple[Connection, ...]
    account: Account

    time_limit = 20

    async def run(self) -> bool:
        from argosy.fleet.clusters import remote

        for caller in self.callers:
            await Probe(caller).run()  # The 403 or 404 of some other server must not pass for "gone".
            try:
                async with _contact(caller) as client:
                    await remote.revoke(client, self.account)
            except _Denied as denied:
                if denied.code != 401:
                    raise
        return True
