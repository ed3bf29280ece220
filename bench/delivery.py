"""Teams on five clusters each, on a real API server. A stand-in answers for Argo CD, in both runs."""

import asyncio
import contextlib
import time
from collections import Counter

from argosy.core import marks
from argosy.core.apikinds import APP_PROJECT, APPLICATION
from argosy.core.objects import labels_of, ref_of
from argosy.core.status import is_ready
from argosy.kube.client import JSON_PATCH
from argosy.tenancy.delivery.applications import STAGE, XNAMESPACE_LABEL, Stage
from argosy.tenancy.delivery.delivered import summarize
from bench import load
from bench.results import Result
from bench.teams import as_applied
from tests.support.delivery import answered, platform, roaming_team
from tests.support.fleet import labelled, registered
from tests.support.teams import XNAMESPACE

CLUSTERS = 5


def measure(size):
    count = max(size // 5, 1)
    teams = [_team(f"team-{index:05}") for index in range(count)]
    with load.bare_sandbox() as sandbox:
        hub = sandbox.hub
        _prepare(hub, teams)
        load.until_settled(sandbox.operator, count + 1)
        own_writes = len(hub.writes())
        with _answering(hub):
            started = time.monotonic()
            load.apply_groups(hub, [[namespace] for _, namespace in teams])
            seconds = load.until_settled(sandbox.operator, 2 * count + 1) - started
        written = _written(hub)
        writes = Counter(write.resource for write in hub.writes()[own_writes:])
        yield from _writes_at_rest(sandbox, 2 * count + 1)
    baseline = _bare_client_seconds(teams, written, comparing=True)
    work = f"{count} teams on {CLUSTERS} clusters each, applied to all written"
    yield Result(work, seconds, baseline, "s", "at most 1.5x", seconds <= 1.5 * baseline)
    work = "The same, beside a client that compares no cluster first"
    yield Result(work, seconds, _bare_client_seconds(teams, written, comparing=False), "s")
    yield Result("Writes of status per team", writes["xnamespaces/status"] / count, 1, "")
    each, target = writes["applications"] / count / CLUSTERS, "a comparison, the namespace and the roles"
    yield Result("Writes of Applications per team and cluster", each, 3, "", target, each <= 3)


def _team(name):
    spec = {"owner": {"team": name}, "clusters": labelled(env="prod"), "roles": {"developers": "edit"}}
    return roaming_team(name, names=[name]), XNAMESPACE.new(name, spec=spec)


def _prepare(hub, teams):
    hub.apply([platform(), *(registered(f"prod-{index}", env="prod") for index in range(CLUSTERS))])
    load.apply_groups(hub, [[team] for team, _ in teams])


@contextlib.contextmanager
def _answering(hub):
    """Says of each new spec at once what Argo CD would: the Namespace is free, or all is in sync."""
    client = hub.client

    async def watch(queue, version):
        stages = {}
        while True:  # The API server ends a watch that falls behind.
            async for _, app in client.watch(APPLICATION, version):
                version = app["metadata"]["resourceVersion"]
                if (stage := labels_of(app).get(STAGE)) and stages.get(ref_of(app)) != stage:
                    stages[ref_of(app)] = stage
                    queue.put_nowait(app)

    async def answer(queue):
        while app := await queue.get():
            await client.patch(ref_of(app), {"status": answered(app)})

    async def start():
        listed = await client.request("GET", await client.path(APPLICATION), params={"limit": "1"})
        queue, version = asyncio.Queue(), listed["metadata"]["resourceVersion"]
        return asyncio.gather(watch(queue, version), *(answer(queue) for _ in range(load.CONCURRENCY)))

    async def stop(tasks):
        tasks.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await tasks

    tasks = hub.run(start())
    try:
        yield
    finally:
        hub.run(stop(tasks))


def _written(hub):
    """For each namespace, its status and its children."""
    namespaces = hub.list(XNAMESPACE)
    for each in namespaces:
        assert is_ready(each) and len(each["status"]["clusters"]) == CLUSTERS, each["status"]
    written = {each["metadata"]["name"]: (each["status"], []) for each in namespaces}
    for child in (*hub.list(APP_PROJECT, "argocd"), *hub.list(APPLICATION, "argocd")):
        written[labels_of(child)[XNAMESPACE_LABEL]][1].append(as_applied(child))
    return written


def _bare_client_seconds(teams, written, *, comparing):
    """The same objects, from a client that watches nothing, plans nothing and waits for no answer."""
    with load.bare_sandbox(operator=False) as sandbox:
        hub, client = sandbox.hub, sandbox.hub.client
        _prepare(hub, teams)

        async def write(namespace):
            ref = ref_of(namespace)
            status, children = written[ref.name]
            await client.apply(namespace)
            await client.patch(ref, {"metadata": {"finalizers": [marks.FINALIZER]}})
            for child in (*(_comparisons(children) if comparing else ()), *children):
                await client.apply(child)
            change = [{"op": "add", "path": "/status", "value": status}]
            await client.patch(ref, change, content_type=JSON_PATCH, subresource="status")

        with _answering(hub):
            started = time.monotonic()
            load.concurrently(hub, write, [namespace for _, namespace in teams])
            return time.monotonic() - started


def _comparisons(children):
    for child in children:
        if (app := summarize(child)) and app.stage is Stage.NAMESPACE:
            yield app.carrier.comparison(app.cluster, app.server)


def _writes_at_rest(sandbox, resources):
    before = len(sandbox.hub.writes())
    sandbox.restart_operator()
    load.until_settled(sandbox.operator, resources)
    writes = len(sandbox.hub.writes()) - before
    yield Result("Writes for them after a restart", writes, 0, "", "none", writes == 0)
