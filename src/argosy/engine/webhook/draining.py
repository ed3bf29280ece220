"""An HTTP server that stops without failing a request.

The API server keeps its connections to a replica that has left the Service, and does not send a request
again whose connection was closed under it. So it is asked to close them itself.
"""

import asyncio
import ssl
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from argosy.engine.listening import listen

_LONGEST_DRAIN_SECONDS = 15
_POLL_SECONDS = 0.02


@asynccontextmanager
async def serving(
    app: web.Application, address: str, port: int, tls: ssl.SSLContext | None, *, quiet_seconds: float = 1
) -> AsyncIterator[None]:
    """On the way out, open connections get one more answer each, until none has asked for `quiet_seconds`."""
    quiet_since: float | None = None

    async def close_if_draining(_: web.Request, response: web.StreamResponse) -> None:
        nonlocal quiet_since
        if quiet_since is not None:
            quiet_since = time.monotonic()
            response.force_close()
            response.headers["Connection"] = "close"

    app.on_response_prepare.append(close_if_draining)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=3, handler_cancellation=True)
    await runner.setup()
    assert runner.server is not None
    try:
        await listen(runner, address, port, tls)
        yield
    finally:
        for site in runner.sites:
            await site.stop()
        quiet_since = time.monotonic()
        deadline = quiet_since + _LONGEST_DRAIN_SECONDS
        while runner.server.connections:
            if time.monotonic() > min(quiet_since + quiet_seconds, deadline):
                break
            await asyncio.sleep(_POLL_SECONDS)
        await runner.cleanup()
