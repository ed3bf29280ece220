"""HTTP to one API server: credentials, time limits, throttling and errors."""

import asyncio
import os
import socket
import ssl
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress

import aiohttp
import msgspec

from argosy import __version__
from argosy.core.objects import Obj
from argosy.kube.connection import Connection
from argosy.kube.credentials import with_credentials
from argosy.kube.errors import ApiError, Unreachable
from argosy.kube.proxies import ProxyConnector

_MAX_ATTEMPTS = 4
_CONNECT_SECONDS = 10
_MAX_ERROR_BYTES = 1 << 20


class Transport:
    def __init__(self, connection: Connection) -> None:
        self._configured = self._current = connection
        self._valid_until = 0.0
        self._tls: ssl.SSLContext | None = None
        self._renewing = asyncio.Lock()
        self._session = aiohttp.ClientSession(
            # No limit: watches hold their connections, and must never starve a write.
            connector=ProxyConnector(connection.proxy_url, limit=0),
            headers={"User-Agent": f"argosy/{__version__}"},
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    async def close(self) -> None:
        await self._session.close()

    @asynccontextmanager
    async def send(
        self,
        method: str,
        path: str,
        params: Mapping[str, str],
        headers: Mapping[str, str],
        body: bytes | None,
        seconds: float,
        before_attempt: Callable[[], None] | None = None,
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """Yields a successful response. No redirect is followed.

        A refusal that asks for patience is tried again, with at most half of `seconds` spent on waiting.
        """
        server, patience = self._configured.server, seconds / 2
        may_renew = bool(self._configured.plugin or self._configured.token_file)
        try:
            for attempt in range(1, _MAX_ATTEMPTS + 1):
                connection = await self._authenticated()
                if before_attempt:
                    before_attempt()
                async with self._session.request(
                    method,
                    server + path,
                    params=params,
                    headers=[*headers.items(), *_identity(connection)],
                    data=body,
                    ssl=self._tls or True,
                    server_hostname=connection.tls_server_name,
                    allow_redirects=False,
                    timeout=aiohttp.ClientTimeout(total=seconds, sock_connect=_CONNECT_SECONDS),
                ) as response:
                    if response.status < 300:
                        yield response
                        return
                    refusal = ApiError(response.status, await _status_of(response))
                delay = _retry_delay(response, attempt)
                if refusal.code == 401 and may_renew:
                    may_renew, delay = False, 0
                    if connection is self._current:  # Else another request has renewed them meanwhile.
                        self._valid_until = 0
                if delay is None or delay > patience or attempt == _MAX_ATTEMPTS:
                    raise refusal
                patience -= delay
                await asyncio.sleep(delay)
        except TimeoutError:
            raise Unreachable(f"{server} did not answer within {seconds:g} s") from None
        except (aiohttp.ClientError, OSError) as failed:
            raise Unreachable(f"cannot reach {server}: {_cause_of(failed)}") from None

    async def _authenticated(self) -> Connection:
        async with self._renewing:
            if time.time() >= self._valid_until:
                before = self._current
                current, valid_until = await with_credentials(self._configured)
                if self._tls is None or current.certificate_pem != before.certificate_pem:
                    self._tls = await asyncio.to_thread(current.ssl_context)
                self._current, self._valid_until = current, valid_until
        return self._current


def _retry_delay(response: aiohttp.ClientResponse, attempt: int) -> float | None:
    """As client-go, it heeds `Retry-After` on 429 and 5xx, and only in seconds."""
    asked = response.headers.get("Retry-After", "")
    if (response.status == 429 or response.status >= 500) and asked.isdecimal():
        return float(asked)
    return 0.25 * 2.0**attempt if response.status == 429 else None


def _identity(connection: Connection) -> list[tuple[str, str]]:
    headers = list(connection.impersonation)
    if connection.token:
        headers.append(("Authorization", f"Bearer {connection.token}"))
    return headers


async def _status_of(response: aiohttp.ClientResponse) -> Obj:
    """Only a Kubernetes Status is passed on: any other body is some other server's, and is not repeated."""
    body = bytearray()
    while chunk := await response.content.read(_MAX_ERROR_BYTES - len(body)):
        body += chunk
    with suppress(msgspec.DecodeError):
        status = msgspec.json.decode(body, type=dict)
        if status.get("kind") == "Status":
            return status
    return {}


def _cause_of(failed: Exception) -> str:
    """The same words for the same trouble.

    aiohttp's own texts can hold the proxy's password, or whichever of a host's addresses was tried first.
    """
    if isinstance(failed, aiohttp.ClientConnectorCertificateError):
        return f"its certificate is not trusted ({getattr(failed.certificate_error, 'verify_message', '')})"
    if isinstance(failed, aiohttp.ClientHttpProxyError):
        return f"the proxy answered {failed.status}"
    if isinstance(failed, aiohttp.ClientProxyConnectionError):
        return f"no way through the proxy ({_cause_of(failed.os_error)})"
    if isinstance(failed, aiohttp.InvalidURL) and failed.description:
        return f"{failed.url} is not valid; {failed.description}"
    if isinstance(failed, aiohttp.ClientConnectorError):
        return _cause_of(failed.os_error)
    # Errors of TLS and of name resolution have numbers of their own.
    if (
        isinstance(failed, OSError)
        and failed.errno
        and not isinstance(failed, ssl.SSLError | socket.gaierror)
    ):
        return os.strerror(failed.errno)
    return getattr(failed, "strerror", None) or type(failed).__name__
