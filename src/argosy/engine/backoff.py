"""How long to wait before trying again."""

import asyncio
import random
from contextlib import suppress


def backoff(failures: int, *, first: float = 0.05, longest: float = 30) -> float:
    """Doubles with each failure. The jitter keeps what failed together from coming back together."""
    return min(first * 2.0 ** min(failures, 20), longest) * random.uniform(0.75, 1)


async def wait_at_most(seconds: float, event: asyncio.Event) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
