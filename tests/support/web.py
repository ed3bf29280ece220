"""A web server on loopback that answers as a test tells it to, and keeps what it was asked."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Asked(NamedTuple):
    method: str
    path: str
    headers: dict
    body: bytes


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.asked.append(asked := Asked(self.command, self.path, dict(self.headers), body))
        status, text, *headers = self.server.answer(asked)
        self.send_response(status)
        for header in (*headers, ("Content-Length", len(text.encode()))):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(text.encode())

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


class WebServer(ThreadingHTTPServer):
    """`answer` gets what was `Asked`, and gives a status, a text, and any headers as pairs."""

    def __init__(self, answer=lambda asked: (200, ""), tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.answer, self.asked = answer, []
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"{'https' if tls else 'http'}://{self.address}"
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def handle_error(self, *_):
        """A client may hang up early."""

    def server_close(self):
        self.shutdown()
        super().server_close()
