"""A planner makes a request with `request_to`, which applies the Platform's rule, and an effect sends it.

No redirect is followed. No error's text holds a credential, the URL's path or a part of the response.
"""

import base64
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from argosy.core.effects import EffectError
from argosy.core.fields import SecretKeyRef
from argosy.core.findings import Blocked, FieldPath, error, waiting
from argosy.core.world import World
from argosy.fleet.outbound.model import Access
from argosy.platform.model import platform_of

if TYPE_CHECKING:
    import aiohttp

TIME_LIMIT = 10
"""Seconds. An effect that sends a request needs a longer `time_limit`, to hear of this one."""
MAX_HEAD = 32 << 10
"""Characters of the URL and the headers together. A check keeps a request for each cluster."""

# Stricter than any parser of URLs, so that none can read another host into it.
_URL = re.compile(
    r"(?P<scheme>https?)://(?P<host>[\w-]+(\.[\w-]+)*\.?|\[[0-9a-fA-F:.]+\])"
    r"(:(?P<port>\d{1,5}))?([/?][!-~]*)?",
    re.ASCII,
)
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


class Response(NamedTuple):
    status: int
    headers: dict[str, str]
    """By their names in lower case."""
    body: bytes


@dataclass(frozen=True)
class Request:
    """It can be a field of an effect. A webhook's URL is a credential too."""

    tenant: str
    """The namespace of the resource that makes it."""
    address: str
    """The host and port, for messages."""
    url: str = field(repr=False)
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    ca: str = field(default="", repr=False)

    async def send(self, *, json: bytes | None = None, max_body: int = 0) -> Response:
        """A GET or, with `json`, a POST. Without `max_body`, no body is read. Raises `EffectError`."""
        import asyncio  # These are too slow to load for commands that send nothing.

        import aiohttp

        from argosy.kube.proxies import ProxyConnector
        from argosy.kube.tls import client_context

        try:
            context = await asyncio.to_thread(client_context, self.ca or None)
        except (OSError, ValueError):
            raise EffectError("the certificates in caSecretRef are not PEM") from None
        try:
            async with asyncio.timeout(TIME_LIMIT):
                connector = ProxyConnector(ssl=context)
                async with aiohttp.ClientSession(connector=connector, auto_decompress=False) as session:
                    return await self._exchange(session, json, max_body)
        except TimeoutError:
            raise EffectError(f"no answer from {self.address} within {TIME_LIMIT} s") from None
        except aiohttp.ClientConnectorCertificateError:
            raise EffectError(f"the TLS certificate of {self.address} is not trusted") from None
        except aiohttp.ClientConnectorSSLError:
            raise EffectError(f"no TLS handshake with {self.address}, which may serve plain http") from None
        except aiohttp.ClientConnectorError:
            raise EffectError(f"no connection to {self.address}") from None
        except (aiohttp.ClientError, OSError, ValueError):
            raise EffectError(f"no whole HTTP response from {self.address}") from None

    async def _exchange(self, session: "aiohttp.ClientSession", json: bytes | None, limit: int) -> Response:
        from yarl import URL

        method, headers = "GET" if json is None else "POST", [*self.headers, ("Accept-Encoding", "identity")]
        if json is not None:
            headers.append(("Content-Type", "application/json"))
        url, body = URL(self.url, encoded=True), bytearray()
        async with session.request(method, url, headers=headers, data=json, allow_redirects=False) as answer:
            while limit and (more := await answer.content.readany()):
                body += more
                if len(body) > limit:
                    raise EffectError(f"the response of {self.address} is larger than {limit >> 10} KiB")
            return Response(answer.status, {k.lower(): v for k, v in answer.headers.items()}, bytes(body))


def address_of(url: str) -> tuple[str, int] | None:
    """The host and port. None unless it is an encoded http or https URL without a user name."""
    if not (match := _URL.fullmatch(url)):
        return None
    port = int(match["port"] or (443 if match["scheme"] == "https" else 80))
    return (match["host"], port) if 0 < port < 65536 else None


def request_to(
    url: str,
    access: Access,
    world: World,
    namespace: str,
    path: FieldPath = (),
    fill: Callable[[str], str] = str,
) -> Request:
    """For a resource in `namespace`. Raises `Blocked` for a forbidden host, or a Secret that is not there.

    `url` has its placeholders filled in, and `fill` fills in those of a header's value.
    """
    if not (address := address_of(url)):
        remedy = "write it like https://host:port/path, without a user name"
        raise Blocked(error((*path, "url"), "the URL is not valid", remedy))
    host, port = address
    platform = platform_of(world)
    if not platform.may_contact(namespace, host.strip("[]"), port):
        problem = f"the Platform's outbound.allowedHosts does not list {host}:{port}"
        raise Blocked(waiting((*path, "url"), problem, "ask for it there", "HostNotAllowed"))
    if not platform.trusts(namespace) and any(header.name.lower() == "host" for header in access.headers):
        problem = "the header Host could name any site behind an allowed address"
        raise Blocked(
            waiting((*path, "headers"), problem, "put the site's name in the URL", "HostNotAllowed")
        )

    def secret(ref: SecretKeyRef, *place: str | int) -> str:
        # `kubectl create secret --from-file` keeps the file's last line break.
        return world.secret_text(namespace, ref, (*path, *place)).strip("\r\n")

    headers = []
    if access.token_secret_ref:
        headers.append(("Authorization", f"Bearer {secret(access.token_secret_ref, 'tokenSecretRef')}"))
    if login := access.basic_auth:
        pair = f"{login.username}:{secret(login.password_secret_ref, 'basicAuth')}"
        headers.append(("Authorization", f"Basic {base64.b64encode(pair.encode()).decode()}"))
    for index, header in enumerate(access.headers):
        ref = header.value_secret_ref
        headers.append((header.name, secret(ref, "headers", index) if ref else fill(header.value or "")))
    for name, value in headers:
        if _CONTROL.search(value):
            raise Blocked(waiting(path, f"header {name} would hold a control character", "make it one line"))
    if len(url) + sum(len(name) + len(value) for name, value in headers) > MAX_HEAD:
        problem = f"the URL and the headers would take more than {MAX_HEAD >> 10} KiB"
        raise Blocked(waiting(path, problem, "shorten them, or the Secrets and labels in them"))
    # An empty one must not mean the system's roots.
    ca = (secret(access.ca_secret_ref, "caSecretRef") or "-") if access.ca_secret_ref else ""
    return Request(namespace, f"{host}:{port}", url, tuple(headers), _one_copy(ca))


@lru_cache(maxsize=16)
def _one_copy(text: str) -> str:
    """A bundle of certificates takes 200 kB, and the requests for 500 clusters have the same."""
    return text
