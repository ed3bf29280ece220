"""The operator's cache, in this process, against a real API server."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import dataclass

import pytest

from argosy.core.apikinds import CONFIG_MAP
from argosy.core.effects import Effect
from argosy.core.kind import Catalog
from argosy.core.world import Mode
from argosy.engine.registry import Registry
from argosy.engine.world import Waiter

pytestmark = pytest.mark.sandbox(pods=False, operator=False, install=False)


@asynccontextmanager
async def reading(cluster, api_kind):
    before = asyncio.all_tasks()
    async with asyncio.TaskGroup() as tasks:
        registry = Registry(Catalog(()), cluster.client, tasks, "default")
        await registry.cache.watch(api_kind).settled.wait()
        try:
            yield registry, Waiter(registry.world)
        finally:
            for task in asyncio.all_tasks() - before:
                task.cancel()


def test_a_plan_with_a_hundred_misses_is_made_twice(cluster):
    refs = [CONFIG_MAP.ref(f"missed-{number}", "default") for number in range(100)]
    cluster.apply(CONFIG_MAP.new(ref.name, ref.namespace, data={"name": ref.name}) for ref in refs)
    runs = []

    def plan(world):
        runs.append([world.get(ref) for ref in refs])
        return [obj["data"]["name"] for obj in runs[-1]]

    async def names():
        async with reading(cluster, CONFIG_MAP) as (_, waiter):
            return await waiter.read(plan)

    assert cluster.run(names()) == [ref.name for ref in refs]
    assert len(runs) == 2


def test_no_other_host_is_contacted_on_account_of_what_was_only_missed(cluster):
    cluster.apply(CONFIG_MAP.new("token", "default"))
    contacts = []

    @dataclass(frozen=True)
    class Contact(Effect):
        has_token: bool

        async def run(self):
            contacts.append(self.has_token)
            return "done"

    def plan(world):
        world.mode = Mode.LIVE
        return world.outcome(Contact(world.get(CONFIG_MAP.ref("token", "default")) is not None)).value

    async def outcome():
        async with reading(cluster, CONFIG_MAP) as (_, waiter):
            return await waiter.read(plan)

    assert (cluster.run(outcome()), contacts) == ("done", [True])
