"""One replica of the operator: every replica watches and answers admission, and the leader reconciles."""

import asyncio
import signal
import socket
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass

import structlog
from aiohttp import web
from prometheus_client.aiohttp import make_aiohttp_handler

from argosy import __version__
from argosy.core.kind import Catalog
from argosy.core.marks import FIELD_MANAGER
from argosy.engine.controller import Controller
from argosy.engine.events import Recorder
from argosy.engine.leadership import Leadership
from argosy.engine.listening import listen
from argosy.engine.registry import Registry
from argosy.engine.webhook.server import Webhook
from argosy.kube.client import Client
from argosy.kube.connection import Connection

log = structlog.get_logger()


@dataclass(frozen=True)
class Options:
    namespace: str
    address: str
    webhook_port: int
    webhook_service_port: int
    metrics_port: int
    lease_seconds: int
    workers: int


async def run_operator(catalog: Catalog, connection: Connection, options: Options) -> None:
    """Until SIGTERM or SIGINT. Raises `LeadershipLost`, or `OSError` if a port is taken."""
    stopping = asyncio.Event()
    for signal_number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(signal_number, stopping.set)
    log.info("starting", version=__version__, server=connection.server)
    async with AsyncExitStack() as stack:
        client = await stack.enter_async_context(Client(connection, manager=FIELD_MANAGER))
        lease_client = await stack.enter_async_context(Client(connection, manager=FIELD_MANAGER))
        identity = f"{socket.gethostname()}:{options.metrics_port}"
        leadership = Leadership(lease_client, options.namespace, identity, options.lease_seconds)
        client.before_write = leadership.before_write
        stack.push_async_callback(leadership.resign)
        replica = asyncio.create_task(_serve(catalog, client, leadership, options))
        stopped = asyncio.create_task(stopping.wait())
        await asyncio.wait((replica, stopped), return_when=asyncio.FIRST_COMPLETED)
        stopped.cancel()
        replica.cancel()
        await asyncio.wait((replica,))
        if not replica.cancelled():
            replica.result()
    log.info("stopped")


async def _serve(catalog: Catalog, client: Client, leadership: Leadership, options: Options) -> None:
    # The servers close first, so that the admission requests under way still have a cache.
    async with asyncio.TaskGroup() as tasks, AsyncExitStack() as stack:
        registry = Registry(catalog, client, tasks, options.namespace)
        registry.cache.effects.check_lease = leadership.check
        webhook = Webhook(registry, client, leadership, options.namespace, options.webhook_service_port)
        stack.push_async_callback((await _serve_probes(options, lambda: webhook.registered)).cleanup)
        await registry.synced()
        await stack.enter_async_context(webhook.serving(options.address, options.webhook_port))
        tasks.create_task(webhook.keep_registered())
        tasks.create_task(leadership.run())
        await leadership.won.wait()
        webhook.look_again()
        recorder = Recorder(client)
        tasks.create_task(recorder.run())
        await Controller(registry, recorder, options.workers).run()


async def _serve_probes(options: Options, is_ready: Callable[[], bool]) -> web.AppRunner:
    async def alive(_: web.Request) -> web.Response:
        return web.Response(text="ok")

    async def ready(_: web.Request) -> web.Response:
        if not is_ready():
            raise web.HTTPServiceUnavailable(text="the caches or the webhook are not ready")
        return web.Response(text="ok")

    app = web.Application()
    app.add_routes(
        [web.get("/healthz", alive), web.get("/readyz", ready), web.get("/metrics", make_aiohttp_handler())]
    )
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    await listen(runner, options.address, options.metrics_port)
    return runner
