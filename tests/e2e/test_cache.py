"""The operator's cache, in this process, against a real API server."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import dataclass

import pytest

from argosy.core.apikinds import CONFIG_MAP, SECRET
from argosy.core.effects import Effect
from argosy.core.kind import Catalog
from argosy.core.selectors import Selector
from argosy.core.world import Mode
from argosy.engine.registry import Registry
from argosy.engine.world import Waiter
from argosy.kube.client import Client

pytestmark = pytest.mark.sandbox(pods=False, operator=False, install=False)


@asynccontextmanager
async def reading(cluster, api_kind):
    before = asyncio.all_tasks()
    async with Client(cluster.connection) as client, asyncio.TaskGroup() as tasks:
        registry = Registry(Catalog(()), client, tasks, "default")
        await registry.cache.watch(api_kind).settled.wait()
        try:
            yield client, Waiter(registry.world)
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

    assert asyncio.run(names()) == [ref.name for ref in refs]
    assert len(runs) == 2


def test_one_edit_among_listed_secrets_fetches_that_one(cluster):
    labels, requests = {"listed": "yes"}, []
    cluster.apply(SECRET.new(f"listed-{number}", "default", labels=labels) for number in range(30))

    def keys(world):
        return [
            key for obj in world.list(SECRET, "default", Selector.of(labels)) for key in obj.get("data", ())
        ]

    async def after_an_edit():
        async with reading(cluster, SECRET) as (client, waiter):
            assert await waiter.read(keys) == []
            request = client.request
            client.request = lambda *sent, **options: requests.append(sent[:2]) or request(*sent, **options)
            await client.patch(SECRET.ref("listed-7", "default"), {"stringData": {"new": "value"}})
            await waiter.changed.wait()
            return await waiter.read(keys)

    assert asyncio.run(after_an_edit()) == ["new"]
    assert requests == [(verb, "/api/v1/namespaces/default/secrets/listed-7") for verb in ("PATCH", "GET")]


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

    assert (asyncio.run(outcome()), contacts) == ("done", [True])
