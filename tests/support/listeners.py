"""Loopback servers that stand between the operator and a cluster, or in a cluster's place."""

import base64
import contextlib
import ipaddress
import select
import socket
import socketserver
import threading
from urllib.parse import urlsplit


class _Listener(socketserver.ThreadingTCPServer):
    daemon_threads = True
    block_on_close = False
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), None)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.callers = []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def finish_request(self, caller, _):
        self.callers.append(caller)
        with contextlib.suppress(OSError, ValueError):
            self.serve(caller)

    def server_close(self):
        self.shutdown()
        super().server_close()
        for caller in self.callers:
            with contextlib.suppress(OSError):
                caller.shutdown(socket.SHUT_RDWR)


class SilentServer(_Listener):
    """Takes every connection, and never answers."""

    @property
    def waiting(self):
        return sum(caller.fileno() != -1 for caller in self.callers)

    def serve(self, caller):
        while caller.recv(4096):
            pass


class ConnectProxy(_Listener):
    """An HTTP proxy that leads to one server, whichever is asked for. `asked` holds those, as host:port."""

    def __init__(self, server_url, login=None):
        self._server = urlsplit(server_url)
        self._login = login
        self.asked = []
        super().__init__()

    def serve(self, caller):
        request = caller.recv(4096)
        if not request.startswith(b"CONNECT "):
            return
        if self._login and base64.b64encode(self._login.encode()) not in request:
            caller.sendall(b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n")
            return
        self.asked.append(request.split()[1].decode())
        self._tunnel(caller, b"HTTP/1.1 200 OK\r\n\r\n")

    def _tunnel(self, caller, greeting):
        with socket.create_connection((self._server.hostname, self._server.port)) as server:
            caller.sendall(greeting)
            relay(caller, server)


class SocksProxy(ConnectProxy):
    """The same in SOCKS5 (RFC 1928), with its sign-in by password (RFC 1929)."""

    def serve(self, caller):
        def read(count):
            return caller.recv(count, socket.MSG_WAITALL)

        def counted():
            return read(ord(read(1) or b"\0"))

        method = b"\2" if self._login else b"\0"
        if read(1) != b"\5" or method not in counted():
            return
        caller.sendall(b"\5" + method)
        if self._login:
            accepted = read(1) and b":".join((counted(), counted())) == self._login.encode()
            caller.sendall(b"\1\0" if accepted else b"\1\1")
            if not accepted:
                return
        *_, form = read(4)
        host = counted().decode() if form == 3 else ipaddress.ip_address(read(4 if form == 1 else 16))
        self.asked.append(f"{host}:{int.from_bytes(read(2))}")
        self._tunnel(caller, b"\5\0\0\1" + bytes(6))


def relay(one, other):
    while True:
        ready = select.select([one, other], [], [])[0][0]
        if not (data := ready.recv(65536)):
            return
        (other if ready is one else one).sendall(data)
