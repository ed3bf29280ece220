"""One operator with a large fleet: its memory, the cost of a rollout, and the gap between two waves.

The TargetClusters are real resources, and are probed: each is the hub again, under a name of its own behind a
loopback proxy. No Argo CD runs, so the Applications and their status are simulated: the benchmark writes
them. A wave has started when a watch shows the ApplicationSet that gives its clusters the new revision.
"""

import time
from statistics import median
from typing import NamedTuple

from argosy.core.apikinds import APPLICATION_SET, SECRET
from argosy.core.objects import encode_data
from argosy.fleet.clusters.model import TargetCluster
from argosy.fleet.components.store import state_in
from bench import load
from bench.results import Result
from tests.support.eventually import eventually
from tests.support.fleet import CHART, NAMESPACE, compared, component, generated, labelled
from tests.support.listeners import ConnectProxy

_WAVES = 10
_COMPONENTS = ("mesh", "certs", "dns", "logs", "metrics")
_SET = APPLICATION_SET.ref("mesh", NAMESPACE)
_MEMORY_MIB = 500
_GROWTH = 12
_IDLE_SECONDS = 15
_FEWEST_PROBES = 50


class Figures(NamedTuple):
    gaps: list[float]
    update: float
    processor: float
    memory: float


def measure(size):
    many = max(2 * size, 10 * _WAVES)
    large, small = _run(many), _run(many // 10)
    fleet = f"{many} TargetClusters, {len(_COMPONENTS)} components"
    met = large.memory < _MEMORY_MIB
    yield Result(f"Memory, {fleet}", large.memory, small.memory, "MiB", f"under {_MEMORY_MIB} MiB", met)
    met = large.processor <= _GROWTH * small.processor
    work = f"CPU of a rollout, {many} clusters beside {many // 10}"
    yield Result(work, large.processor, small.processor, "s", f"at most {_GROWTH}x", met)
    for name, gap in (("median", median(large.gaps)), ("worst", max(large.gaps))):
        work = f"Last healthy app to next wave, {many} clusters, {name}"
        yield Result(work, gap * 1000, large.update * 1000, "ms", "under 1 s", gap < 1)


def _run(count):
    with load.bare_sandbox(audit=False, operator=False) as sandbox, ConnectProxy(sandbox.hub.server) as proxy:
        hub = sandbox.hub
        _register(hub, proxy, count)
        operator = sandbox.start_operator()
        # Probes never stop, so the operator is never idle.
        eventually(lambda: load.totals(operator).get("argosy_resources") == count, timeout=900)
        for name in _COMPONENTS:
            hub.apply(_component(name, "1.0.0"))
            load.apply_groups(hub, [[app] for app in _updated_apps(hub, name, "all")])
            hub.wait_ready("FleetComponent", name, NAMESPACE)

        per_probe = _cost_of_a_probe(operator, proxy)
        before, probes = load.cpu_seconds(operator.pid), len(proxy.asked)
        waves = [{"name": f"wave-{n}", "clusters": labelled(ring=str(n))} for n in range(_WAVES)]
        hub.apply(_component("mesh", "1.1.0", rollout={"waves": waves}))
        gaps = [_gap_after(hub, wave["name"]) for wave in waves[:-1]]
        processor = load.cpu_seconds(operator.pid) - before - per_probe * (len(proxy.asked) - probes)
        memory = load.resident_mib(operator.pid)
        operator.stop()
        return Figures(gaps, median(hub.run(_update_time(hub.client)) for _ in range(5)), processor, memory)


def _cost_of_a_probe(operator, proxy):
    """Probes are no part of a rollout's cost. They come in bursts, so they are counted and not timed."""
    before, probes = load.cpu_seconds(operator.pid), len(proxy.asked)
    time.sleep(_IDLE_SECONDS)
    eventually(lambda: len(proxy.asked) - probes >= _FEWEST_PROBES)
    return (load.cpu_seconds(operator.pid) - before) / (len(proxy.asked) - probes)


def _register(hub, proxy, count):
    hub.wait_for("ServiceAccount", "default", NAMESPACE)
    token = hub.token("default", NAMESPACE)
    hub.apply(SECRET.new("token", NAMESPACE, data=encode_data({"token": token, "ca": hub.connection.ca_pem})))

    def cluster(number):
        spec = {
            "server": f"https://cluster-{number}.invalid",
            "proxyURL": f"http://{proxy.address}",
            "tlsServerName": "kubernetes.default.svc",
            "caSecretRef": {"name": "token", "key": "ca"},
            "auth": {"bearer": {"tokenSecretRef": {"name": "token", "key": "token"}}},
        }
        labels = {"ring": str(number % _WAVES)}
        return TargetCluster.api_kind().new(f"cluster-{number}", NAMESPACE, labels=labels, spec=spec)

    load.apply_groups(hub, [[cluster(number)] for number in range(count)])


def _component(name, version, **spec):
    values = {"clusterName": "${cluster.name}", "proxy": {"replicas": 2, "logLevel": "warn"}}
    return component(name, source=CHART | {"targetRevision": version, "values": values}, **spec)


def _updated_apps(hub, name, wave):
    """The wave's Applications, synced and healthy, once the set has given them the change."""

    def applications():
        state = state_in(hub.get("ApplicationSet", name, NAMESPACE), name)
        return [generated(state, m) for m in state.deployed() if (m.wave, m.step) == (wave, "Updating")]

    apps = eventually(applications)
    for app in apps:
        # An owner reference needs a UID, and nothing here is deleted.
        del app["metadata"]["ownerReferences"]
        app["status"] = compared(app)
    return apps


def _gap_after(hub, wave):
    """The last app follows the others at once, so the operator is as busy as it would really be."""
    *others, last = _updated_apps(hub, "mesh", wave)
    load.apply_groups(hub, [[app] for app in others])
    return hub.run(_until_passed(hub.client, last, wave))


async def _until_passed(client, last, wave):
    version = (await client.get(_SET, metadata_only=True))["metadata"]["resourceVersion"]
    started = time.monotonic()
    await client.apply(last)
    async for _, stored in client.watch(APPLICATION_SET, version, NAMESPACE):
        seen = time.monotonic()
        if stored["metadata"]["name"] == "mesh" and wave in state_in(stored, "mesh").rollout.passed:
            return seen - started
    raise TimeoutError(f"{wave} did not pass")


async def _update_time(client):
    stored = await client.get(_SET)
    stored["spec"]["generators"][0]["merge"]["generators"][0]["list"]["elementsYaml"] += "\n"
    started = time.monotonic()
    await client.update(stored)
    async for _ in client.watch(APPLICATION_SET, stored["metadata"]["resourceVersion"], NAMESPACE):
        return time.monotonic() - started
    raise TimeoutError("the update was not seen")
