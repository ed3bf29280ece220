"""The probe over HTTP: Git, Helm repositories and OCI registries. It follows no redirect."""

import asyncio
import base64
import re
import ssl
from typing import NamedTuple

import aiohttp
import msgspec
from yarl import URL

from argosy.core.effects import EffectError
from argosy.kube.proxies import ProxyConnector
from argosy.kube.tls import client_context
from argosy.platform.model import PlatformSpec
from argosy.settings.repositories.probe import NOT_FOUND, REACHABLE, Probe, Verdict

_MAX_BODY = 64 << 10
_ANONYMOUS = Verdict("Reachable", "The registry answers, and there are no credentials to try")


class _Answer(NamedTuple):
    status: int
    challenge: str
    body: bytes

    @property
    def asks_for_token(self) -> bool:
        return self.status == 401 and self.challenge.lower().startswith("bearer ")


class _TokenHostNotAllowed(Exception):
    pass


class _Token(msgspec.Struct):
    token: str = ""
    access_token: str = ""


async def probe_web(probe: Probe) -> Verdict:
    address = probe.address
    try:
        context = await asyncio.to_thread(_tls_context, probe)
    except (ssl.SSLError, ValueError):
        return Verdict(
            "WrongCredentials", "the client certificate, its key or the host's certificate is not PEM"
        )
    try:
        connector = ProxyConnector(probe.fields.get("proxy"), probe.fields.get("noProxy"), ssl=context)
        async with aiohttp.ClientSession(connector=connector) as session:
            return await (_ask_registry if address.scheme in ("oci", "") else _ask_server)(session, probe)
    except aiohttp.ClientConnectorCertificateError:
        return Verdict("UntrustedCertificate", f"the TLS certificate of {address.host} is not trusted")
    except (aiohttp.ClientError, ValueError):
        # Their text can hold the URL of the proxy, with its password.
        raise EffectError(f"no connection to {address.host}:{address.port}") from None


def _tls_context(probe: Probe) -> ssl.SSLContext:
    certificate, key = (probe.fields.get(name, "") for name in ("tlsClientCertData", "tlsClientCertKey"))
    key_pair = (certificate, key) if certificate else None
    return client_context(probe.trusted or None, insecure=probe.insecure, key_pair=key_pair)


def _authorization(fields: dict[str, str]) -> str | None:
    if token := fields.get("bearerToken"):
        return f"Bearer {token}"
    pair = f"{fields.get('username', '')}:{fields.get('password', '')}"
    return f"Basic {base64.b64encode(pair.encode()).decode()}" if pair != ":" else None


async def _get(session: aiohttp.ClientSession, url: URL, authorization: str | None) -> _Answer:
    headers = {"Authorization": authorization} if authorization else {}
    async with session.get(url, headers=headers, allow_redirects=False) as response:
        body = b""
        while len(body) < _MAX_BODY and (more := await response.content.read(_MAX_BODY)):
            body += more
        return _Answer(response.status, response.headers.get("WWW-Authenticate", ""), body)


def _url(probe: Probe, scheme: str, path: str) -> URL:
    """Built from the host that the Platform allowed, so that no second reading of the URL can differ."""
    return URL.build(scheme=scheme, host=probe.address.host, port=probe.address.port).join(URL(path))


async def _ask_server(session: aiohttp.ClientSession, probe: Probe) -> Verdict:
    is_git, base = probe.fields.get("type") == "git", f"/{probe.address.path.strip('/')}".rstrip("/")
    path = f"{base}/info/refs?service=git-upload-pack" if is_git else f"{base}/index.yaml"
    answer = await _get(session, _url(probe, probe.address.scheme, path), _authorization(probe.fields))
    if answer.status == 200 and answer.body.lstrip().startswith(b"<"):
        return Verdict("NotFound", "the server answers with a web page, not with a repository")
    return _verdict(answer.status, probe)


async def _ask_registry(session: aiohttp.ClientSession, probe: Probe) -> Verdict:
    name = probe.address.path.strip("/") if probe.address.scheme == "oci" else ""
    try:
        if not name:
            return await _sign_in(session, probe)
        answer = await _registry_get(session, probe, f"/v2/{name}/tags/list")
        if answer.status == 404 and await _has_images_below(session, probe, name):
            return REACHABLE
    except _TokenHostNotAllowed:
        return Verdict("NotProbed", "The Platform does not allow the host that gives the registry's tokens")
    return _verdict(answer.status, probe)


async def _sign_in(session: aiohttp.ClientSession, probe: Probe) -> Verdict:
    """All that can be tried where the URL names no image, as that of a registry of charts does not."""
    if _authorization(probe.fields):
        return _verdict((await _registry_get(session, probe, "/v2/")).status, probe)
    answer = await _get(session, _registry_url(probe, "/v2/"), None)
    # Public registries ask for a token too, and some give an anonymous one only for a named image.
    return _ANONYMOUS if answer.asks_for_token else _verdict(answer.status, probe)


async def _has_images_below(session: aiohttp.ClientSession, probe: Probe, name: str) -> bool:
    """Whether the name is a folder, such as one of charts. Only a registry with a catalog tells."""
    answer = await _registry_get(session, probe, f"/v2/_catalog?n=1&last={name}/")
    return answer.status == 200 and f'"{name}/'.encode() in answer.body


def _registry_url(probe: Probe, path: str) -> URL:
    return _url(probe, "http" if probe.fields.get("insecureOCIForceHttp") == "true" else "https", path)


async def _registry_get(session: aiohttp.ClientSession, probe: Probe, path: str) -> _Answer:
    """The registry's answer after its challenge is met, or the refusal of the host that gives its tokens."""
    url, authorization = _registry_url(probe, path), _authorization(probe.fields)
    answer = await _get(session, url, None)
    if answer.status != 401:
        return answer
    if answer.asks_for_token:
        challenge = dict(re.findall(r'(\w+)="([^"]*)"', answer.challenge))
        realm = URL(challenge.pop("realm", ""))
        if realm.scheme not in ("https", url.scheme) or not _may_contact(probe, realm):
            raise _TokenHostNotAllowed
        answer = await _get(session, realm.update_query(challenge), authorization)
        if answer.status != 200:
            return answer
        grant = msgspec.json.decode(answer.body, type=_Token)
        authorization = f"Bearer {grant.token or grant.access_token}"
    return await _get(session, url, authorization)


def _may_contact(probe: Probe, url: URL) -> bool:
    if probe.allowed_hosts is None:
        return True
    rules = PlatformSpec.of(outbound={"allowed_hosts": list(probe.allowed_hosts)})
    return rules.may_contact("", url.raw_host or "", url.port)


def _verdict(status: int, probe: Probe) -> Verdict:
    if status == 200:
        return REACHABLE
    if status in (401, 403):
        given = _authorization(probe.fields) or "tlsClientCertData" in probe.fields
        return Verdict("WrongCredentials", f"the server {'refuses the' if given else 'asks for'} credentials")
    if status in (404, 410):
        return NOT_FOUND
    if 300 <= status < 400:
        return Verdict("NotProbed", "The server redirects, which Argo CD follows and the operator does not")
    raise EffectError(f"the server answers with HTTP status {status}")
