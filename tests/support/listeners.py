"""Loopback servers that stand between the operator and a cluster, or in a cluster's place."""

import base64
import contextlib
import ipaddress
import selectors
import socket
import socketserver
import ssl
import threading
from urllib.parse import urlsplit


class _Listener(socketserver.ThreadingTCPServer):
    daemon_threads = True
    block_on_close = False
    request_queue_size = 128

    def __init__(self, ipv6=False):
        self.address_family = socket.AF_INET6 if ipv6 else socket.AF_INET
        super().__init__(("::1" if ipv6 else "127.0.0.1", 0), None)
        self.port = self.server_address[1]
        self.address = f"{'[::1]' if ipv6 else '127.0.0.1'}:{self.port}"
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
            _relay(caller, server)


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


class Gateway(_Listener):
    """Stands before a real API server, with TLS of its own or none.

    `answers` are whole HTTP responses, which it gives in the server's place until they run out.
    """

    def __init__(self, connection, tls, ipv6=False):
        self._connection, self._tls = connection, tls
        self.answers = iter(())
        super().__init__(ipv6)

    def serve(self, caller):
        with self._tls.wrap_socket(caller, server_side=True) if self._tls else caller as front:
            if answer := next(self.answers, None):
                front.recv(65536)
                front.sendall(answer)
                while front.recv(65536):
                    pass
                return
            url = urlsplit(self._connection.server)
            plain = socket.create_connection((url.hostname, url.port))
            with self._connection.ssl_context().wrap_socket(plain, server_hostname=url.hostname) as server:
                _relay(front, server)


def _relay(one, other):
    with selectors.DefaultSelector() as selector:
        selector.register(one, selectors.EVENT_READ, other)
        selector.register(other, selectors.EVENT_READ, one)
        while True:
            ready, _ = selector.select()[0]
            # A TLS record may hold no data, and a read must not wait for the next.
            ready.fileobj.setblocking(False)
            try:
                data = ready.fileobj.recv(65536)
            except ssl.SSLWantReadError:
                continue
            finally:
                ready.fileobj.setblocking(True)
            if not data:
                return
            ready.data.sendall(data)
