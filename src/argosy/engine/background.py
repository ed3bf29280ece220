"""Work that a read sets off: a watch, a fetch or an effect."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from argosy.core.world import NotYetKnown


def start(tasks: asyncio.TaskGroup, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
    """While the operator stops, nothing starts, and so the read stays unanswered."""
    try:
        return tasks.create_task(work)
    except RuntimeError:
        work.close()
        raise NotYetKnown from None
