"""Teams on a real API server: time, writes, repair and memory."""

import random
import time
from collections import Counter, defaultdict

from argosy.core import marks
from argosy.core.apikinds import CONFIG_MAP, ROLE_BINDING, SECRET
from argosy.core.objects import ApiKind, encode_data, ref_of
from argosy.core.selectors import Selector
from argosy.kinds import CATALOG
from argosy.kube.client import JSON_PATCH
from bench import load
from bench.results import Result, p99
from tests.support.instances import instance

_SERVER_SET = ("uid", "resourceVersion", "creationTimestamp", "managedFields", "generation")
_SAMPLES = 200


def measure(size):
    teams = [load.team(index) for index in range(size)]
    with load.bare_sandbox() as sandbox:
        hub = sandbox.hub
        idle = {
            "operator": load.cpu_seconds(sandbox.operator.pid),
            "server": load.cpu_seconds(hub.api_server_pid),
        }
        own_writes, started = len(hub.writes()), time.monotonic()
        load.apply_groups(hub, teams)
        seconds = load.until_settled(sandbox.operator, 2 * size) - started
        operator_cpu = load.cpu_seconds(sandbox.operator.pid) - idle["operator"]
        server_cpu = load.cpu_seconds(hub.api_server_pid) - idle["server"]
        result = _written(hub)
        writes = hub.writes()[own_writes:]
        # At once: the speed of a shared machine drifts within minutes.
        baseline = _bare_client_seconds(teams, result)
        work = f"{size} teams, applied to all written"
        yield Result(work, seconds, baseline, "s", "at most 1.3x", seconds <= 1.3 * baseline)
        yield Result("CPU of the operator, beside the API server's", operator_cpu, server_cpu, "s")
        yield _writes_per_team(writes, result, size)
        yield from _repairs(sandbox, size)
        yield from _memory(sandbox, size)


def as_applied(obj):
    metadata = {key: value for key, value in obj["metadata"].items() if key not in _SERVER_SET}
    return {key: value for key, value in obj.items() if key != "status"} | {"metadata": metadata}


def _written(hub):
    """For each resource, its status and its children as they were applied."""
    kinds = [kind for kind in CATALOG.kinds if kind.api_kind.kind in ("XNamespace", "XArgoApp")]
    children = defaultdict(list)
    for made in dict.fromkeys(made for kind in kinds for made in kind.makes):
        for child in hub.run(hub.client.list(made, None, Selector.having(marks.OWNER_LABEL))):
            children[child["metadata"]["labels"][marks.OWNER_LABEL]].append(as_applied(child))
    resources = [resource for kind in kinds for resource in hub.list(kind.api_kind)]
    return {ref_of(r): (r["status"], children[marks.owner_id(ref_of(r))]) for r in resources}


def _bare_client_seconds(teams, result):
    """The same writes, from a client that watches nothing, plans nothing and passes no webhook."""
    with load.bare_sandbox(operator=False) as sandbox:
        client = sandbox.hub.client

        async def write(team):
            for resource in team:
                ref = ref_of(resource)
                status, children = result[ref]
                await client.apply(resource)
                await client.patch(ref, {"metadata": {"finalizers": [marks.FINALIZER]}})
                for child in children:
                    await client.apply(child)
                change = [{"op": "add", "path": "/status", "value": status}]
                await client.patch(ref, change, content_type=JSON_PATCH, subresource="status")

        started = time.monotonic()
        load.concurrently(sandbox.hub, write, teams)
        return time.monotonic() - started


def _writes_per_team(writes, result, size):
    counted = Counter(write.resource for write in writes if write.resource != "events").total()
    needed = sum(len(children) + 2 for _, children in result.values())
    target = "its objects, and a finalizer and a status per resource"
    return Result("Writes per team", counted / size, needed / size, "", target, counted <= needed)


def _repairs(sandbox, size):
    hub = sandbox.hub
    bindings = hub.run(hub.client.list(ROLE_BINDING, None, Selector.having(marks.OWNER_LABEL)))
    victims = [ref_of(binding) for binding in random.Random(0).choices(bindings, k=_SAMPLES)]
    role = {"apiGroup": ROLE_BINDING.group, "kind": "ClusterRole", "name": "view"}
    plain = [ROLE_BINDING.new(f"plain-{index}", "default", roleRef=role) for index in range(_SAMPLES)]
    baseline = p99(
        hub.run(load.until_added(hub.client, [(ref_of(obj), hub.client.create, obj) for obj in plain]))
    )

    def repair_times(refs):
        return hub.run(load.until_added(hub.client, [(ref, hub.client.delete, ref) for ref in refs]))

    at_rest = p99(repair_times(victims))
    yield Result(
        "Repair of a deleted child at rest, p99", at_rest, baseline, "ms", "under 250 ms", at_rest < 250
    )

    loaded = []
    while len(loaded) < _SAMPLES // 2:
        # Another default size rewrites every team's quota and status.
        spec = {"tenancy": {"defaultSize": "large" if _default_size(hub) == "medium" else "medium"}}
        hub.apply(_PLATFORM.new("default", spec=spec))
        loaded += repair_times(random.Random(len(loaded)).sample(victims, 5))
        while load.totals(sandbox.operator)["argosy_queue_depth"] > load.CONCURRENCY:
            loaded += repair_times(random.Random(len(loaded)).sample(victims, 5))
    work = "Repair while a Platform change rewrites all teams, p99"
    yield Result(work, p99(loaded), baseline, "ms", "under 1 s", p99(loaded) < 1000)
    load.until_settled(sandbox.operator, 2 * size + 1)


_PLATFORM = ApiKind(marks.API_VERSION, "Platform")


def _default_size(hub):
    platform = hub.get(_PLATFORM, "default")
    return platform and platform["spec"]["tenancy"]["defaultSize"]


def _memory(sandbox, size):
    hub, instances, unrelated = sandbox.hub, max(size // 20, 1), 5 * size
    resources = 2 * size + 1 + instances
    load.apply_groups(hub, [[instance(f"team-{index:05}")] for index in range(instances)])
    load.until_settled(sandbox.operator, resources)
    without = load.resident_mib(sandbox.operator.pid)

    filler = {"filler": "x" * 4000}
    secrets = [
        [SECRET.new(f"unrelated-{n}", "default", data=encode_data(filler))] for n in range(unrelated // 2)
    ]
    maps = [[CONFIG_MAP.new(f"unrelated-{n}", "default", data=filler)] for n in range(unrelated // 2)]
    before = len(hub.writes())
    load.apply_groups(hub, secrets + maps)
    load.until_settled(sandbox.operator, resources)
    grown = load.resident_mib(sandbox.operator.pid)
    work = f"Memory, {size} teams and {instances} instances, +{unrelated} unrelated"
    yield Result(
        work, grown, without, "MiB", "under 150 MiB, and within 5%", grown < min(150, without * 1.05)
    )

    sandbox.restart_operator()
    load.until_settled(sandbox.operator, resources)
    yield Result("Memory after a restart", load.resident_mib(sandbox.operator.pid), without, "MiB")
    writes = len(hub.writes()) - before
    yield Result("Writes at rest and after a restart", writes, 0, "", "none", writes == 0)
