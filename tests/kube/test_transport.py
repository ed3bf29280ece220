"""What the client does about refusals that a real API server cannot be made to give on demand."""

import asyncio
import ssl
import sys
from contextlib import closing

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from argosy.kube.client import Client
from argosy.kube.connection import Connection, CredentialPlugin
from argosy.kube.errors import ApiError, Unreachable
from argosy.sandbox.ports import LOOPBACK, Ports


@pytest.fixture
def waits(monkeypatch):
    waited, sleep = [], asyncio.sleep

    async def note(seconds):
        waited.extend([seconds] if seconds else [])
        await sleep(0)

    monkeypatch.setattr(asyncio, "sleep", note)
    return waited


def with_client(answer, work, **connection):
    async def handle(request):
        status, headers = answer(request)
        return web.json_response({}, status=status, headers=headers)

    async def scenario():
        app = web.Application()
        app.router.add_route("*", "/", handle)
        async with (
            Server(app) as server,
            Client(Connection(f"http://{LOOPBACK}:{server.port}", **connection)) as client,
        ):
            return await work(client)

    return asyncio.run(scenario())


async def code_of(client, method="GET"):
    try:
        await client.request(method, "/")
    except ApiError as refusal:
        return refusal.code
    return 200


@pytest.mark.parametrize(
    ("refusals", "waited", "code"),
    [
        ([(429, "3"), (503, "2")], [3, 2], 200),
        ([(429, None), (429, "Fri, 01 Jan 2100 00:00:00 GMT")], [0.5, 1], 200),
        ([(503, None)], [], 503),
        ([(403, "1")], [], 403),
        ([(429, "9" * 5000)], [], 429),
        ([(429, "8")] * 2, [8], 429),
        ([(500, "1")] * 4, [1, 1, 1], 500),
    ],
)
def test_retry_after_is_heeded_within_bounds(waits, refusals, waited, code):
    answers = iter([(status, {"Retry-After": after} if after else {}) for status, after in refusals])
    assert with_client(lambda _: next(answers, (200, {})), code_of) == code
    assert waits == waited


def test_a_write_is_not_tried_again_once_the_lease_is_lost(waits):
    seen = []

    def throttle(request):
        seen.append(request.method)
        return 429, {"Retry-After": "1"}

    def check_lease():
        if waits:
            raise RuntimeError("no longer the leader")

    async def write(client):
        client.before_write = check_lease
        await code_of(client, "PATCH")

    with pytest.raises(RuntimeError, match="leader"):
        with_client(throttle, write)
    assert seen == ["PATCH"]


@pytest.mark.parametrize(("accepted", "callers", "code"), [("2", 5, 200), ("never", 1, 401)])
def test_a_plugin_without_expiry_is_run_once_more_after_a_401(tmp_path, accepted, callers, code):
    runs = tmp_path / "runs"
    script = (
        f"runs = open({str(runs)!r}, 'a'); runs.write('.');"
        """print('{"status": {"token": "%d"}}' % runs.tell())"""
    )
    plugin = CredentialPlugin("client.authentication.k8s.io/v1", (sys.executable, "-Sc", script))

    def judge(request):
        return (200 if request.headers["Authorization"] == f"Bearer {accepted}" else 401), {}

    async def at_once(client):
        return await asyncio.gather(*(code_of(client) for _ in range(callers)))

    assert with_client(judge, at_once, plugin=plugin) == [code] * callers
    assert runs.read_text() == ".."


def test_a_refused_connection_is_told_without_the_address_that_was_tried():
    async def ask(server):
        async with Client(Connection(server)) as client:
            await client.request("GET", "/")

    with closing(Ports()) as ports, pytest.raises(Unreachable, match=r"\d: Connection refused$"):
        asyncio.run(ask(f"http://localhost:{ports.take()}"))


def test_the_systems_roots_are_loaded_once_and_only_where_they_count(monkeypatch):
    shared = Connection("https://a.example").ssl_context()
    monkeypatch.setattr(ssl.SSLContext, "load_default_certs", lambda *_: pytest.fail("loaded again"))
    assert Connection("https://b.example", token="other").ssl_context() is shared
    assert Connection("https://a.example", insecure=True).ssl_context().verify_mode == ssl.CERT_NONE
