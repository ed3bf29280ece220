"""Free loopback ports that no two sandboxes on a machine can both pick."""

import contextlib
import random
import socket

from argosy.sandbox import SandboxError

LOOPBACK = "127.0.0.1"
_CANDIDATES = range(20000, 32000)  # below those that Linux gives to outgoing connections


class Ports:
    """Leases ports until `close`, whether or not a program listens on them yet.

    A lease is an abstract Unix socket named after the port: only one process can bind that name, and
    the kernel frees it when the process dies.
    """

    def __init__(self) -> None:
        self._leases: list[socket.socket] = []

    def take(self) -> int:
        for port in random.sample(_CANDIDATES, 200):
            lease = socket.socket(socket.AF_UNIX)
            with contextlib.suppress(OSError), socket.socket() as trial:
                lease.bind(f"\0argosy-sandbox-port-{port}")
                trial.bind(("", port))
                self._leases.append(lease)
                return port
            lease.close()
        raise SandboxError(f"no free port between {_CANDIDATES.start} and {_CANDIDATES.stop}")

    def close(self) -> None:
        while self._leases:
            self._leases.pop().close()
