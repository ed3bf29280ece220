"""The probe over HTTP: Git, Helm repositories and OCI registries. It follows no redirect."""

import base64
import re
import ssl
import tempfile
from typing import NamedTuple

import aiohttp
import msgspec
from yarl import URL

from argosy.core.effects import EffectError
from argosy.platform.model import PlatformSpec
from argosy.settings.repositories.probe import NOT_FOUND, REACHABLE, Probe, Verdict

_MAX_BODY = 64 << 10


class _Answer(NamedTuple):
    status: int
    challenge: str
    body: bytes


class _Token(msgspec.Struct):
    token: str = ""
    access_token: str = ""


async def probe_web(probe: Probe) -> Verdict:
    address = probe.address
    try:
        context = _tls_context(probe)
    except (ssl.SSLError, ValueError):
        return Verdict(
            "WrongCredentials", "the client certificate, its key or the host's certificate is not PEM"
        )
    try:
        connector = aiohttp.TCPConnector(ssl=context)
        async with aiohttp.ClientSession(connector=connector, proxy=probe.fields.get("proxy")) as session:
            return await (_ask_registry if address.scheme in ("oci", "") else _ask_server)(session, probe)
    except aiohttp.ClientConnectorCertificateError:
        return Verdict("UntrustedCertificate", f"the TLS certificate of {address.host} is not trusted")
    except (aiohttp.ClientError, ValueError):
        # Their text can hold the URL of the proxy, with its password.
        raise EffectError(f"no connection to {address.host}:{address.port}") from None


def _tls_context(probe: Probe) -> ssl.SSLContext:
    context, fields = ssl.create_default_context(cadata=probe.trusted or None), probe.fields
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    if probe.insecure:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    if "tlsClientCertData" in fields:
        with tempfile.NamedTemporaryFile("w") as file:
            print(
                fields["tlsClientCertData"],
                fields.get("tlsClientCertKey", ""),
                sep="\n",
                file=file,
                flush=True,
            )
            context.load_cert_chain(file.name, password="")
    return context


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
    # The URL of a Helm registry leaves out the chart's name, so only the sign-in can be tried.
    name = probe.address.path.strip("/") if probe.address.scheme == "oci" else ""
    scheme = "http" if probe.fields.get("insecureOCIForceHttp") == "true" else "https"
    url, authorization = (
        _url(probe, scheme, f"/v2/{name}/tags/list" if name else "/v2/"),
        _authorization(probe.fields),
    )
    answer = await _get(session, url, None)
    if answer.status != 401:
        return _verdict(answer.status, probe)
    if answer.challenge.lower().startswith("bearer "):
        challenge = dict(re.findall(r'(\w+)="([^"]*)"', answer.challenge))
        realm = URL(challenge.pop("realm", ""))
        if realm.scheme not in ("https", scheme) or not _may_contact(probe, realm):
            return Verdict(
                "NotProbed", "The Platform does not allow the host that gives the registry's tokens"
            )
        answer = await _get(session, realm.update_query(challenge), authorization)
        if answer.status != 200:
            return _verdict(answer.status, probe)
        grant = msgspec.json.decode(answer.body, type=_Token)
        authorization = f"Bearer {grant.token or grant.access_token}"
    return _verdict((await _get(session, url, authorization)).status, probe)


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
