import asyncio

from argosy.engine.queue import WorkQueue


def drained(queue):
    async def drain():
        return [await queue.take() for _ in range(len(queue))]

    return asyncio.run(drain())


def test_requests_for_one_key_make_one_pass_and_urgent_ones_go_first():
    queue = WorkQueue()
    for key, urgent in [("a", False), ("b", False), ("c", True), ("c", False), ("b", True)]:
        queue.add(key, urgent)
    assert drained(queue) == ["c", "b", "a"]


def test_a_key_that_is_added_during_its_pass_gets_another_afterwards():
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
