"""Many teams on a sandbox, and knowing when the operator is through with them."""

import asyncio
import contextlib
import tempfile
import time
import urllib.parse
import urllib.request
from pathlib import Path

import psutil
from prometheus_client.parser import text_string_to_metric_families

from argosy.core.apikinds import ROLE_BINDING
from argosy.core.objects import ref_of
from tests.support.sandbox import running_sandbox
from tests.support.teams import xargoapp, xnamespace

CONCURRENCY = 16
_PATIENCE_SECONDS = 3600
_WATCHED = ("argosy_writes_total", "argosy_reconciles_total", "argosy_queue_depth", "argosy_resources")


@contextlib.contextmanager
def bare_sandbox(**options):
    """No Pod runs, so Argo CD's controller takes no time."""
    with (
        tempfile.TemporaryDirectory() as directory,
        running_sandbox(Path(directory), pods=False, **options) as sandbox,
    ):
        sandbox.hub.create_namespace("argocd")
        yield sandbox


def team(index):
    name = f"team-{index:05}"
    return [xnamespace(name), xargoapp(name, roles={"developers": "edit"})]


def concurrently(cluster, work, items):
    async def worker(remaining):
        for item in remaining:
            await work(item)

    async def run():
        remaining = iter(items)
        await asyncio.gather(*(worker(remaining) for _ in range(CONCURRENCY)))

    cluster.run(run())


def apply_groups(cluster, groups):
    async def apply(group):
        for obj in group:
            await cluster.client.apply(obj)

    concurrently(cluster, apply, groups)


async def until_added(client, steps):
    """Milliseconds from each request until a watch shows that its RoleBinding was created."""
    version = (await client.request("GET", await client.path(ROLE_BINDING), params={"limit": "1"}))[
        "metadata"
    ]
    events = client.watch(ROLE_BINDING, version["resourceVersion"], seconds=3600)
    times = []
    for ref, request, argument in steps:
        started = time.monotonic()
        await request(argument)
        async for event, obj in events:
            if event == "ADDED" and ref_of(obj) == ref:
                break
        times.append((time.monotonic() - started) * 1000)
        await asyncio.sleep(0.01)
    await events.aclose()
    return times


def totals(operator):
    """Only the few that are needed: rendering all would cost the operator more than some of its work."""
    query = urllib.parse.urlencode([("name[]", name) for name in _WATCHED])
    with urllib.request.urlopen(f"{operator.url}/metrics?{query}") as response:
        text = response.read().decode()
    sums = {}
    for family in text_string_to_metric_families(text):
        for sample in family.samples:
            sums[sample.name] = sums.get(sample.name, 0) + sample.value
    return sums


def until_settled(operator, resources):
    """When the operator made its last write, once it has reported on so many resources and is idle."""
    started = last_write = last_pass = time.monotonic()
    before = {}
    while time.monotonic() < started + _PATIENCE_SECONDS:
        now, seen = time.monotonic(), totals(operator)
        if seen.get("argosy_writes_total") != before.get("argosy_writes_total"):
            last_write = now
        if seen.get("argosy_reconciles_total") != before.get("argosy_reconciles_total"):
            last_pass = now
        idle = not seen["argosy_queue_depth"] and now - max(last_pass, last_write) > 2
        if idle and seen.get("argosy_resources", 0) == resources:
            return last_write
        before = seen
        time.sleep(0.25)
    raise TimeoutError("the operator does not settle")


def cpu_seconds(pid):
    times = psutil.Process(pid).cpu_times()
    return times.user + times.system


def resident_mib(pid):
    return psutil.Process(pid).memory_info().rss / 2**20
