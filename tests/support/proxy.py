"""A loopback proxy between the operator and the real API server, where a test can make things go wrong."""

import contextlib

import aiohttp
from aiohttp import web

from argosy.sandbox.ports import LOOPBACK

_PASSED_ON = ("Accept", "Authorization", "Content-Type", "User-Agent")
_HOUSEKEEPING = ("/leases", "/events", "/validatingwebhookconfigurations")


def is_write(request):
    """A write for a resource, as against the operator's own housekeeping."""
    return request.method != "GET" and not any(part in request.path for part in _HOUSEKEEPING)


def refusal(code, reason):
    return web.json_response(
        {"kind": "Status", "code": code, "reason": reason, "message": reason}, status=code
    )


class Proxy:
    """`handle` is an async function of the request and of `forward`, which passes it on."""

    def __init__(self, cluster):
        self.url = None
        self.handle = lambda request, forward: forward(request)
        self._cluster = cluster
        self._watches = {}
        self._silent = set()

    def silence_watches(self):
        """The watches that are open tell nothing more. New ones work."""
        self._silent |= self._watches.keys()

    async def cut_watches(self):
        """Gives their paths."""
        for request in self._watches.values():
            request.transport.abort()
        return {request.path for request in self._watches.values()}

    async def start(self):
        connector = aiohttp.TCPConnector(limit=0, ssl=self._cluster.connection.ssl_context())
        self._session = aiohttp.ClientSession(connector=connector, timeout=aiohttp.ClientTimeout())
        app = web.Application(client_max_size=8 << 20)
        app.router.add_route("*", "/{path:.*}", self._serve)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, LOOPBACK, 0).start()
        self.url = f"http://{LOOPBACK}:{self._runner.addresses[0][1]}"

    async def stop(self):
        await self._runner.cleanup()
        await self._session.close()

    async def _serve(self, request):
        try:
            return await self.handle(request, self._forward)
        except (aiohttp.ClientError, ConnectionError):
            return refusal(503, "ServiceUnavailable")

    async def _forward(self, request):
        headers = {name: request.headers[name] for name in _PASSED_ON if name in request.headers}
        url = self._cluster.server + request.raw_path
        async with self._session.request(
            request.method, url, headers=headers, data=await request.read()
        ) as answer:
            if request.query.get("watch") != "true" or answer.status != 200:
                return web.Response(
                    status=answer.status, body=await answer.read(), content_type="application/json"
                )
            return await self._stream(request, answer)

    async def _stream(self, request, answer):
        response = web.StreamResponse()
        await response.prepare(request)
        self._watches[watch := object()] = request
        try:
            async for chunk in answer.content.iter_any():
                if watch not in self._silent:
                    await response.write(chunk)
        except aiohttp.ClientError:
            request.transport.abort()
        finally:
            del self._watches[watch]
        return response


@contextlib.contextmanager
def running_proxy(cluster):
    proxy = Proxy(cluster)
    cluster.run(proxy.start())
    try:
        yield proxy
    finally:
        cluster.run(proxy.stop())
