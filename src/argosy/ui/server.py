"""Serves the page on loopback. It answers GET alone, and passes no request on to a cluster."""

import contextlib
import re
import secrets
from collections.abc import AsyncIterator, Sequence
from typing import Protocol

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from argosy.core.objects import Obj
from argosy.ui.content import Content
from argosy.ui.page import live_page

LOOPBACK = "127.0.0.1"

# Any port, so that a tunnel works. Another site can point its own name at loopback, but not these.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Source(Protocol):
    context: str

    @property
    def changes(self) -> int: ...

    def content(self) -> Content: ...

    async def until_listed(self) -> None: ...


@contextlib.asynccontextmanager
async def serving(hubs: Sequence[Source], port: int) -> AsyncIterator[str]:
    """Gives the page's URL. Port 0 is any free one."""
    routes = _Routes(hubs)
    application = web.Application(middlewares=[_guard])
    application.add_routes(
        [
            web.get("/", routes.page),
            web.get("/api/hubs", routes.hubs),
            web.get("/api/component", routes.component),
            web.get("/api/cell", routes.cell),
        ]
    )
    runner = web.AppRunner(application, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, LOOPBACK, port).start()
        yield f"http://{LOOPBACK}:{runner.addresses[0][1]}/"
    finally:
        await runner.cleanup()


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    if not _OWN_HOST.fullmatch(request.headers.get("Host", "")):
        raise web.HTTPForbidden(text="This page answers only to the names 127.0.0.1 and localhost.\n")
    response = await handler(request)
    response.headers.update(_HEADERS)
    return response


class _Routes:
    def __init__(self, hubs: Sequence[Source]) -> None:
        self._hubs = {hub.context: hub for hub in hubs}
        # A tab that outlives this process must not take the next one's count of changes for its own.
        self._run = secrets.token_hex(4)

    async def page(self, request: web.Request) -> web.Response:
        return web.Response(text=live_page(), content_type="text/html")

    async def hubs(self, request: web.Request) -> web.Response:
        await self._until_whole(request)
        tag = {"ETag": f'"{self._run}-{sum(hub.changes for hub in self._hubs.values())}"'}
        if request.headers.get("If-None-Match") == tag["ETag"]:
            return web.Response(status=304, headers=tag)
        documents = [hub.content().document for hub in self._hubs.values()]
        return web.Response(body=msgspec.json.encode(documents), content_type="application/json", headers=tag)

    async def component(self, request: web.Request) -> web.Response:
        await self._until_whole(request)
        name, *key = (request.query.get(key, "") for key in ("hub", "namespace", "component"))
        return _found(self._hubs[name].content().panel(*key) if name in self._hubs else None, "component")

    async def cell(self, request: web.Request) -> web.Response:
        await self._until_whole(request)
        name, *key = (request.query.get(key, "") for key in ("hub", "namespace", "component", "cluster"))
        return _found(self._hubs[name].content().detail(*key) if name in self._hubs else None, "cell")

    async def _until_whole(self, request: web.Request) -> None:
        """The page asks again, and so takes what there is. A program that asks once must get all."""
        for hub in () if "partial" in request.query else self._hubs.values():
            await hub.until_listed()


def _found(detail: Obj | None, noun: str) -> web.Response:
    if detail is None:
        raise web.HTTPNotFound(text=f"There is no such {noun}.\n")
    return web.Response(body=msgspec.json.encode(detail), content_type="application/json")
