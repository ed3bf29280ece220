import asyncio

from argosy.core.fairness import Slots
from argosy.engine.queue import WorkQueue


def drained(queue):
    async def drain():
        return [await queue.take() for _ in range(len(queue))]

    return asyncio.run(drain())


def test_requests_for_one_key_make_one_reconcile_and_urgent_ones_go_first():
    queue = WorkQueue()
    for key, urgent in [("a", False), ("b", False), ("c", True), ("c", False), ("b", True)]:
        queue.add(key, urgent)
    assert drained(queue) == ["c", "b", "a"]


def test_a_key_that_is_added_during_its_reconcile_gets_another_afterwards():
    queue = WorkQueue()
    queue.add("a")
    assert drained(queue) == ["a"]
    queue.add("a")
    assert drained(queue) == []
    queue.done("a")
    assert drained(queue) == ["a"]


def test_urgent_work_does_not_starve_the_rest():
    queue = WorkQueue()
    queue.add("routine", urgent=False)
    for key in range(100):
        queue.add(key)
    assert drained(queue).index("routine") < 10


def test_tenants_take_turns():
    queue = WorkQueue(tenant_of=lambda key: key[0])
    for key in ("a1", "a2", "a3", "b1", "c1", "b2"):
        queue.add(key)
    assert drained(queue) == ["a1", "b1", "c1", "a2", "b2", "a3"]


def test_no_tenant_gets_all_workers():
    async def scene():
        queue = WorkQueue(Slots(limit=3, share=2), tenant_of=lambda key: key[0])
        for key in ("a1", "a2", "a3"):
            queue.add(key)
        taken = [await queue.take(), await queue.take()]
        third = asyncio.create_task(queue.take())
        await asyncio.sleep(0)
        queue.add("b1")
        taken.append(await third)
        queue.done("a1")
        return [*taken, await queue.take()]

    assert asyncio.run(scene()) == ["a1", "a2", "b1", "a3"]
