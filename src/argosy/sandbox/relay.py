"""A loopback port that stands for a Service: each connection is passed on to a backend chosen then."""

import asyncio
import contextlib
import socket
from collections.abc import Awaitable, Callable, Sequence

from argosy.sandbox.ports import LOOPBACK


class Relay:
    """Connections are accepted from the moment that it is made, and served while `serve` runs."""

    def __init__(self, port: int, backends: Callable[[], Awaitable[Sequence[int]]]) -> None:
        self.port = port
        self._backends = backends
        self._listener = socket.create_server((LOOPBACK, port))
        self._listener.setblocking(False)

    async def serve(self) -> None:
        with self._listener:
            async with asyncio.TaskGroup() as connections:
                while True:
                    client, _ = await asyncio.get_running_loop().sock_accept(self._listener)
                    connections.create_task(self._pass_on(client))

    async def _pass_on(self, client: socket.socket) -> None:
        with client, contextlib.suppress(OSError):
            for port in await self._backends():
                with socket.socket() as backend, contextlib.suppress(ConnectionRefusedError):
                    backend.setblocking(False)
                    await asyncio.get_running_loop().sock_connect(backend, (LOOPBACK, port))
                    await join(client, backend)
                    return


async def join(client: socket.socket, backend: socket.socket) -> None:
    """Pass on what either sends, until both have finished."""
    async with asyncio.TaskGroup() as directions:
        directions.create_task(_copy(client, backend))
        directions.create_task(_copy(backend, client))


async def _copy(source: socket.socket, sink: socket.socket) -> None:
    loop = asyncio.get_running_loop()
    with contextlib.suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := await loop.sock_recv(source, 65536):
            await loop.sock_sendall(sink, data)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_WR)
