import asyncio
from contextlib import AsyncExitStack, closing

import pytest
from aiohttp import web

from argosy.engine.webhook.draining import serving
from argosy.sandbox.ports import LOOPBACK, Ports


async def started(port, quiet_seconds):
    async def answer(_):
        return web.Response()

    app = web.Application()
    app.router.add_post("/", answer)
    server = AsyncExitStack()
    await server.enter_async_context(serving(app, LOOPBACK, port, None, quiet_seconds=quiet_seconds))
    return server


async def ask(connection):
    reader, writer = connection
    writer.write(b"POST / HTTP/1.1\r\nHost: argosy\r\nContent-Length: 0\r\n\r\n")
    return (await reader.readuntil(b"\r\n\r\n")).decode()


@pytest.fixture
def port():
    with closing(Ports()) as ports:
        yield ports.take()


def test_a_server_that_stops_answers_each_open_connection_and_asks_the_client_to_close_it(port):
    async def scenario():
        server = await started(port, quiet_seconds=600)
        connections = [await asyncio.open_connection(LOOPBACK, port) for _ in range(3)]
        for connection in connections:
            assert "Connection: close" not in await ask(connection)

        stopping = asyncio.create_task(server.aclose())
        await asyncio.sleep(0.1)

        with pytest.raises(ConnectionRefusedError):
            await asyncio.open_connection(LOOPBACK, port)
        for connection in connections:
            assert not stopping.done()
            answer = await ask(connection)
            assert answer.startswith("HTTP/1.1 200")
            assert "Connection: close" in answer
        await stopping

    asyncio.run(scenario())


def test_a_connection_that_stays_quiet_does_not_keep_it_running(port):
    async def scenario():
        server = await started(port, quiet_seconds=0.05)
        reader, _ = connection = await asyncio.open_connection(LOOPBACK, port)
        await ask(connection)

        await server.aclose()

        assert await reader.read() == b""

    asyncio.run(scenario())
