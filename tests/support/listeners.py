"""Loopback servers that stand between the operator and a cluster, or in a cluster's place."""

import contextlib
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
    """An HTTP proxy that leads to one server, whichever is asked for."""

    def __init__(self, server_url):
        self._server = urlsplit(server_url)
        super().__init__()

    def serve(self, caller):
        if not caller.recv(4096).startswith(b"CONNECT "):
            return
        with socket.create_connection((self._server.hostname, self._server.port)) as server:
            caller.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            while True:
                ready = select.select([caller, server], [], [])[0][0]
                if not (data := ready.recv(65536)):
                    return
                (server if ready is caller else caller).sendall(data)
