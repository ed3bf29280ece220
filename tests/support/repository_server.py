"""Git repositories, a Helm repository and an OCI registry on loopback, all behind one password."""

import base64
import contextlib
import gzip
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextlib.contextmanager
def repository_server(root, password, certificate_file=None):
    """Serves the Git repositories below `root` to the user `deploy`. Its `password` can be changed."""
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
        elif path == "/charts/index.yaml":
            self._answer(200, b"apiVersion: v1\nentries: {}\n")
        else:
            self._git(path.removesuffix("/info/refs"), "advertisement", b"", "--advertise-refs")

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if not self._is_signed_in():
            self._answer(401, headers={"WWW-Authenticate": 'Basic realm="git"'})
        else:
            body = gzip.decompress(body) if self.headers["Content-Encoding"] == "gzip" else body
            self._git(self.path.removesuffix("/git-upload-pack"), "result", body)

    def _is_signed_in(self):
        pair = base64.b64encode(f"deploy:{self.server.password}".encode()).decode()
        return self.headers["Authorization"] in (f"Basic {pair}", f"Bearer {self.server.password}")

    def _registry(self, path):
        if self.headers["Authorization"] != "Bearer granted":
            challenge = f'Bearer realm="{self.server.token_url}/token",service="registry"'
            self._answer(401, headers={"WWW-Authenticate": challenge})
        else:
            self._answer(200 if path in ("/v2/", "/v2/shop/tags/list") else 404, b"{}")

    def _git(self, name, content, request, *options):
        folder = self.server.root / name.strip("/")
        if not folder.is_dir():
            return self._answer(404)
        command = ["git", "upload-pack", "--stateless-rpc", *options, folder]
        output = subprocess.run(command, input=request, capture_output=True, check=True).stdout
        preamble = b"001e# service=git-upload-pack\n0000" if options else b""
        return self._answer(
            200, preamble + output, {"Content-Type": f"application/x-git-upload-pack-{content}"}
        )

    def _answer(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in {**(headers or {}), "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
