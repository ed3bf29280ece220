"""Waits for the cluster, and says what for when time is up."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from argosy.kube.errors import KubeError

Report = Callable[[str], None]
_LONGEST_PAUSE = 1.0


class NotInTime(KubeError):
    """The cluster answers, but has not come to the wanted state."""


async def until_clear(obstacle: Callable[[], Awaitable[str | None]], timeout: float) -> None:
    """`obstacle` says what is still in the way, or gives None."""
    deadline, pause = time.monotonic() + timeout, 0.1
    while found := await obstacle():
        if time.monotonic() > deadline:
            raise NotInTime(f"after {timeout:g} s, {found}")
        await asyncio.sleep(pause)
        pause = min(pause * 1.5, _LONGEST_PAUSE)
