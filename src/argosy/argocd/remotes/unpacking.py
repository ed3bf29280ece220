"""Large answers are read in another process, which can be stopped, and cannot stall the event loop."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TypeVar
from weakref import WeakValueDictionary

import msgspec

from argosy.argocd.remotes.remote import Remote, TooLarge
from argosy.core.effects import EffectError
from argosy.core.fairness import FairSemaphore
from argosy.core.processes import run_python

T = TypeVar("T")

MAX_DOWNLOAD = 32 << 20
DOWNLOAD_SECONDS = 45
_MALFORMED = 2
_UNPACKER = str(Path(__file__).with_name("unpacker.py"))

_workers = FairSemaphore(limit=2, share=1)
_downloads = FairSemaphore(limit=6, share=2)
_repositories: WeakValueDictionary[Remote, asyncio.Lock] = WeakValueDictionary()


@asynccontextmanager
async def downloading(remote: Remote, what: str) -> AsyncIterator[None]:
    """Waits for room for a large answer. One slow repository takes only one of its tenant's places."""
    async with _repositories.setdefault(remote, asyncio.Lock()), _downloads.held(remote.tenant):
        try:
            async with asyncio.timeout(DOWNLOAD_SECONDS):
                yield
        except TimeoutError:
            raise TooLarge(f"{what} cannot be fetched within {DOWNLOAD_SECONDS} s") from None


async def unpacked(remote: Remote, data: bytes, what: str, shape: type[T], *arguments: str) -> T:
    """What a job of `unpacker.py` makes of the data."""
    if len(data) > MAX_DOWNLOAD:
        raise TooLarge(f"{what} is larger than {MAX_DOWNLOAD >> 20} MiB")
    async with _workers.held(remote.tenant):
        code, output = await run_python(_UNPACKER, *arguments, stdin=data)
    if code == _MALFORMED:
        raise EffectError(f"{what} cannot be read")
    if code:
        raise TooLarge(f"{what} takes too much memory or time to read")
    return msgspec.json.decode(output, type=shape)
