"""Large answers are read in another process, which can be stopped, and cannot stall the event loop."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import TypeVar
from weakref import WeakValueDictionary

import msgspec

from argosy.argocd.remotes.remote import Remote, TooLarge
from argosy.core.effects import EffectError

T = TypeVar("T")

MAX_DOWNLOAD = 32 << 20
DOWNLOAD_SECONDS = 45
_MALFORMED = 2

_workers = asyncio.Semaphore(2)
_downloads: WeakValueDictionary[Remote, asyncio.Lock] = WeakValueDictionary()


@asynccontextmanager
async def downloading(remote: Remote, what: str) -> AsyncIterator[None]:
    """One at a time from a repository, so that fifty components do not hold fifty copies."""
    async with _downloads.setdefault(remote, asyncio.Lock()):
        try:
            async with asyncio.timeout(DOWNLOAD_SECONDS):
                yield
        except TimeoutError:
            raise TooLarge(f"{what} cannot be fetched within {DOWNLOAD_SECONDS} s") from None


async def unpacked(data: bytes, what: str, shape: type[T], *arguments: str) -> T:
    """What a job of `unpacker.py` makes of the data."""
    if len(data) > MAX_DOWNLOAD:
        raise TooLarge(f"{what} is larger than {MAX_DOWNLOAD >> 20} MiB")
    command = [sys.executable, "-S", "-P", str(Path(__file__).with_name("unpacker.py")), *arguments]
    variables = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    async with _workers:
        worker = await asyncio.create_subprocess_exec(
            *command, env=variables, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
        )
        try:
            output, _ = await worker.communicate(data)
        finally:
            if worker.returncode is None:
                worker.kill()
                await worker.wait()
    if worker.returncode == _MALFORMED:
        raise EffectError(f"{what} cannot be read")
    if worker.returncode:
        raise TooLarge(f"{what} takes too much memory or time to read")
    return msgspec.json.decode(output, type=shape)
