"""Requests to users' URLs, sent to servers on loopback."""

import asyncio
import ssl

import pytest

from argosy.core.apikinds import SECRET
from argosy.core.effects import EffectError
from argosy.core.findings import Blocked
from argosy.core.objects import encode_data
from argosy.core.snapshot import Snapshot
from argosy.core.world import Mode
from argosy.fleet.outbound import request as outbound
from argosy.fleet.outbound.model import Access
from argosy.kube.tls import load_key_pair
from argosy.platform.model import Platform
from tests.support.certificates import loopback_key_pair
from tests.support.listeners import SilentServer
from tests.support.web import WebServer


def request(url, namespace="argocd", allowed=(), secret=None, **access):
    platform = Platform.api_kind().new("default", spec={"outbound": {"allowedHosts": list(allowed)}})
    stored = SECRET.new("web", namespace, data=encode_data(secret or {}))
    world = Snapshot([platform, stored], mode=Mode.LIVE)
    return outbound.request_to(url, Access.model_validate(access), world, namespace)


def send(url, json=None, **options):
    return asyncio.run(request(url, **options).send(json=json, max_body=1024))


def key(name):
    return {"name": "web", "key": name}


def test_credentials_and_headers_arrive():
    secret = {"token": "t0ken\n", "password": "sesame", "tenant": "blue"}
    headers = [{"name": "X-Tenant", "valueSecretRef": key("tenant")}, {"name": "X-Team", "value": "red"}]
    with WebServer() as web:
        send(web.url, secret=secret, tokenSecretRef=key("token"), headers=headers)
        send(
            web.url, b"{}", secret=secret, basicAuth={"username": "me", "passwordSecretRef": key("password")}
        )

    get, post = web.asked
    assert [get.headers[n] for n in ("Authorization", "X-Tenant", "X-Team")] == [
        "Bearer t0ken",
        "blue",
        "red",
    ]
    assert (post.method, post.body, post.headers["Authorization"]) == ("POST", b"{}", "Basic bWU6c2VzYW1l")
    assert "t0ken" not in repr(request(f"{web.url}/t0ken", secret=secret, tokenSecretRef=key("token")))


def test_a_secret_cannot_add_a_header():
    with pytest.raises(Blocked, match="Authorization would hold a control character"):
        request("http://127.0.0.1:1", secret={"token": "a\r\nX-More: b"}, tokenSecretRef=key("token"))


def test_only_the_given_authority_is_trusted():
    pair, other = ({k: v.decode() for k, v in loopback_key_pair(name).items()} for name in ("one", "other"))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    load_key_pair(tls, pair["tls.crt"], pair["tls.key"])
    with WebServer(tls=tls) as web:
        assert send(web.url, secret=pair, caSecretRef=key("tls.crt")).status == 200
        with pytest.raises(EffectError, match="is not trusted"):
            send(web.url, secret=other, caSecretRef=key("tls.crt"))
        with pytest.raises(EffectError, match="are not PEM"):
            send(web.url, secret={"empty": ""}, caSecretRef=key("empty"))


def test_no_redirect_is_followed():
    with WebServer() as elsewhere, WebServer(lambda _: (302, "", ("Location", elsewhere.url))) as web:
        assert send(web.url).status == 302
    assert elsewhere.asked == []


def test_a_response_is_bounded_in_size_and_time(monkeypatch):
    with WebServer(lambda asked: (200, "x" * int(asked.path[1:]))) as web:
        assert len(send(f"{web.url}/1024").body) == 1024
        with pytest.raises(EffectError, match="larger than 1 KiB"):
            send(f"{web.url}/1025")
    monkeypatch.setattr(outbound, "TIME_LIMIT", 0.05)
    with SilentServer() as silent, pytest.raises(EffectError, match=f"no answer from {silent.address}"):
        send(f"http://{silent.address}")


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://a.example.com/x", True),
        ("https://A.Example.com.:8443", True),
        ("http://metrics:9090?x", True),
        ("http://metrics/", False),
        ("https://example.org/a.example.com", False),
        ("https://example.org?.example.com", False),
        ("https://a.example.com@example.org", False),
        ("https://example.org\\.example.com", False),
        ("https://a.example.com:99999", False),
    ],
)
def test_a_team_reaches_only_the_allowed_hosts(url, allowed):
    try:
        made = request(url, "team", ["*.example.com", "metrics:9090"])
    except Blocked:
        made = None
    assert bool(made) == allowed
