import asyncio
import errno
import socket
from contextlib import closing

import pytest
from aiohttp import web

from argosy.engine.listening import listen
from argosy.sandbox.ports import Ports

LOOPBACKS = {socket.AF_INET: "127.0.0.1", socket.AF_INET6: "::1"}


def answering(monkeypatch, failures):
    """The addresses that take a connection, if binding fails with these error numbers, by family."""
    create_server = socket.create_server

    def bind(address, family):
        if family in failures:
            raise OSError(failures[family], "cannot bind")
        return create_server(address, family=family)

    async def scenario(port):
        runner = web.AppRunner(web.Application())
        await runner.setup()
        try:
            await listen(runner, ",".join(LOOPBACKS.values()), port)
            for host, *_ in runner.addresses:
                socket.create_connection((host, port)).close()
            return [host for host, *_ in runner.addresses]
        finally:
            await runner.cleanup()

    monkeypatch.setattr(socket, "create_server", bind)
    with closing(Ports()) as ports:
        return asyncio.run(scenario(ports.take()))


@pytest.mark.parametrize(
    ("failures", "expected"),
    [
        ({}, ["127.0.0.1", "::1"]),
        ({socket.AF_INET6: errno.EAFNOSUPPORT}, ["127.0.0.1"]),
        ({socket.AF_INET6: errno.EADDRNOTAVAIL}, ["127.0.0.1"]),
        ({socket.AF_INET: errno.EADDRNOTAVAIL}, ["::1"]),
    ],
)
def test_it_listens_on_the_families_that_the_machine_has(monkeypatch, failures, expected):
    assert answering(monkeypatch, failures) == expected


@pytest.mark.parametrize(
    ("failures", "words"),
    [
        (dict.fromkeys(LOOPBACKS, errno.EADDRNOTAVAIL), "no such address"),
        ({socket.AF_INET6: errno.EADDRINUSE}, "cannot bind"),
    ],
)
def test_no_address_at_all_and_a_port_that_is_taken_are_errors(monkeypatch, failures, words):
    with pytest.raises(OSError, match=words):
        answering(monkeypatch, failures)
