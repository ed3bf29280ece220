"""The engine's coroutines, for synchronous tests."""

import asyncio

from argosy.engine.scheduler import Scheduler


def guarded(planner, subject, **options):
    """The plan as the operator would get it."""
    plan, _ = asyncio.run(Scheduler().plan(planner, subject, "tenant", **options))
    return plan


def run_now(coroutine):
    """Runs a coroutine that never waits, without the cost of an event loop."""
    try:
        coroutine.send(None)
    except StopIteration as end:
        return end.value
    raise AssertionError("it waits for something")
