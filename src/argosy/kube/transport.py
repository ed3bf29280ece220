"""HTTP to one API server: credentials, time limits, throttling and errors."""

import asyncio
import ssl
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress

import aiohttp
import msgspec

from argosy import __version__
from argosy.core.objects import Obj
from argosy.kube.connection import Connection
from argosy.kube.credentials import with_credentials
from argosy.kube.errors import ApiError, Unreachable

_THROTTLED_TRIES = 4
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
            connector=aiohttp.TCPConnector(limit=0),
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
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """Yields a successful response. No redirect is followed."""
        server = self._configured.server
        try:
            for attempt in range(1, _THROTTLED_TRIES + 1):
                connection = await self._authenticated()
                async with self._session.request(
                    method,
                    server + path,
                    params=params,
                    headers=[*headers.items(), *_identity(connection)],
                    data=body,
                    ssl=self._tls or True,
                    server_hostname=connection.tls_server_name,
                    proxy=connection.proxy_url,
                    allow_redirects=False,
                    timeout=aiohttp.ClientTimeout(total=seconds, sock_connect=_CONNECT_SECONDS),
                ) as response:
                    if response.status < 300:
                        yield response
                        return
                    refusal = ApiError(response.status, await _status_of(response))
                if refusal.code == 401 and attempt == 1 and self._valid_until != float("inf"):
                    self._valid_until = 0
                elif refusal.code == 429 and attempt < _THROTTLED_TRIES:
                    await asyncio.sleep(0.25 * 2**attempt)
                else:
                    raise refusal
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
                    self._tls = current.ssl_context()
                self._current, self._valid_until = current, valid_until
        return self._current


def _identity(connection: Connection) -> list[tuple[str, str]]:
    headers = [("Impersonate-Group", group) for group in connection.impersonate_groups]
    if connection.impersonate_user:
        headers.append(("Impersonate-User", connection.impersonate_user))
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
    """aiohttp's own texts can hold the proxy's URL, and so its password."""
    if isinstance(failed, aiohttp.ClientConnectorCertificateError):
        return f"its certificate is not trusted ({getattr(failed.certificate_error, 'verify_message', '')})"
    if isinstance(failed, aiohttp.ClientHttpProxyError):
        return f"the proxy answered {failed.status}"
    if isinstance(failed, OSError) and failed.strerror:
        return failed.strerror
    return type(failed).__name__
