"""Waits for a process to come up, and gives up as soon as it dies."""

import asyncio
import ssl
import time
from collections.abc import Awaitable, Callable

import aiohttp

from argosy.sandbox.ports import LOOPBACK
from argosy.sandbox.processes import Process

PATIENCE = 300  # seconds; a loaded machine is slow, and a process that fails ends the wait early


async def until_ready(process: Process, is_ready: Callable[[], Awaitable[bool]]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not await is_ready():
        process.check_running()
        if time.monotonic() > deadline:
            raise process.failure(f"is not ready after {PATIENCE} s")
        await asyncio.sleep(0.2)


async def answers(url: str, tls: ssl.SSLContext | bool = True, timeout: float = 10) -> bool:
    try:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(timeout)) as session,
            session.get(url, ssl=tls, allow_redirects=False) as response,
        ):
            return response.ok
    except (aiohttp.ClientError, TimeoutError):
        return False


async def listens(port: int) -> bool:
    try:
        _, writer = await asyncio.open_connection(LOOPBACK, port)
    except OSError:
        return False
    writer.close()
    return True
