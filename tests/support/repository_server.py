"""Git and Helm repositories, and a registry that uses tokens, on loopback and behind one password."""

import base64
import contextlib
import os
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


@contextlib.contextmanager
def repository_server(root, password, certificate_file=None):
    """Serves the repositories below `root` to the user `deploy`. Its `password` can be changed."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    server.root, server.password, server.requests = root, password, []
    server.url = server.token_url = f"http://127.0.0.1:{server.server_port}"
    if certificate_file:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate_file)
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.url = f"https://localhost:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        path = self.path.partition("?")[0]
        if path.startswith("/v2/"):
            self._registry(path)
        elif path.startswith("/moved"):
            self._answer(302, headers={"Location": "/elsewhere"})
        elif path.startswith("/page"):
            self._answer(200, b"<html>Sign in</html>")
        elif not self._is_signed_in():
            self._answer(401, headers={"WWW-Authenticate": 'Basic realm="git"'})
        elif path == "/token":
            self._answer(200, b'{"token": "granted"}')
        elif path.endswith(("/index.yaml", ".tgz")):
            file = self.server.root / path.lstrip("/")
            self._answer(*(200, file.read_bytes()) if file.exists() else (404,))
        else:
            self._git()

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if not self._is_signed_in():
            self._answer(401, headers={"WWW-Authenticate": 'Basic realm="git"'})
        else:
            self._git(body)

    def _is_signed_in(self):
        pair = base64.b64encode(f"deploy:{self.server.password}".encode()).decode()
        return self.headers["Authorization"] in (f"Basic {pair}", f"Bearer {self.server.password}")

    def _registry(self, path):
        if self.headers["Authorization"] != "Bearer granted":
            challenge = f'Bearer realm="{self.server.token_url}/token",service="registry"'
            self._answer(401, headers={"WWW-Authenticate": challenge})
        else:
            self._answer(200 if path in ("/v2/", "/v2/shop/tags/list") else 404, b"{}")

    def _git(self, request=b""):
        """Hands the request to `git http-backend`, as a web server does."""
        path, _, query = self.path.partition("?")
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": unquote(path),
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
        }
        output = subprocess.run(["git", "http-backend"], input=request, env=variables, capture_output=True)
        head, _, body = output.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        self._answer(int(headers.pop("Status", "200")[:3]), body, headers)

    def _answer(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in {**(headers or {}), "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
