"""Listening on IPv4 and IPv6, on a machine that may have only one of them."""

import errno
import socket
import ssl

from aiohttp import web

_NO_SUCH_ADDRESS = (errno.EAFNOSUPPORT, errno.EADDRNOTAVAIL)


async def listen(runner: web.AppRunner, addresses: str, port: int, tls: ssl.SSLContext | None = None) -> None:
    """On those of the comma-separated addresses that the machine has. Raises `OSError` if it has none."""
    found = (
        socket.getaddrinfo(host.strip() or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        for host in addresses.split(",")
    )
    for family, address in dict.fromkeys((each[0], each[4]) for infos in found for each in infos):
        try:
            # An IPv6 socket of `create_server` takes no IPv4, so :: and 0.0.0.0 can share a port.
            listener = socket.create_server(address, family=family)
        except OSError as failed:
            if failed.errno not in _NO_SUCH_ADDRESS:
                raise
        else:
            await web.SockSite(runner, listener, ssl_context=tls).start()
    if not runner.sites:
        raise OSError(f"cannot listen on {addresses}: this machine has no such address")
