"""From a wave's last healthy app to the start of the next, beside one update of the ApplicationSet.

No Argo CD runs: the benchmark writes the Applications and their status. A wave has started when the
watch shows the ApplicationSet that gives its clusters the new revision.
"""

import time
from statistics import median

from argosy.core.apikinds import APPLICATION_SET
from argosy.fleet.components.store import state_in
from bench import load
from bench.results import Result
from tests.support.eventually import eventually
from tests.support.fleet import (
    NAMESPACE,
    compared,
    generated,
    large_component,
    large_fleet_labels,
    registered,
)

_WAVES = 10
_SET = APPLICATION_SET.ref("mesh", NAMESPACE)


def measure(size):
    labels = large_fleet_labels(max(size // 2, _WAVES))
    names = list(labels)
    waves = [{"name": f"wave-{n}", "clusters": {"names": names[n::_WAVES]}} for n in range(_WAVES)]
    with load.bare_sandbox() as sandbox:
        hub = sandbox.hub
        load.apply_groups(hub, [[registered(name, **its)] for name, its in labels.items()])
        hub.apply(large_component("mesh", labels, waves=[]))
        load.apply_groups(hub, [[_healthy(app)] for app in _updating(hub, "all")])
        hub.wait_ready("FleetComponent", "mesh", NAMESPACE)

        hub.apply(large_component("mesh", labels, "1.1.0", waves=waves))
        gaps = [_gap_after(sandbox, wave["name"]) for wave in waves[:-1]]
        sandbox.operator.stop()
        baseline = median(hub.run(_update_time(hub.client)) for _ in range(_WAVES))
    for name, figure in (("median", median(gaps)), ("worst", max(gaps))):
        work = f"Last healthy app to next wave, {len(labels)} clusters, {name}"
        yield Result(work, figure * 1000, baseline * 1000, "ms", "under 1 s", figure < 1)


def _updating(hub, wave):
    def applications():
        state = state_in(hub.run(hub.client.get(_SET)), "mesh")
        return [generated(state, m) for m in state.deployed() if (m.wave, m.step) == (wave, "Updating")]

    return eventually(applications)


def _healthy(app):
    # An owner reference needs a UID, and nothing here is deleted.
    del app["metadata"]["ownerReferences"]
    return app | {"status": compared(app)}


def _gap_after(sandbox, wave):
    """The last app follows the others at once, so the operator is as busy as it would really be."""
    hub = sandbox.hub
    *others, last = map(_healthy, _updating(hub, wave))
    version = hub.run(hub.client.get(_SET))["metadata"]["resourceVersion"]
    load.apply_groups(hub, [[app] for app in others])
    return hub.run(_until_passed(hub.client, last, wave, version))


async def _until_passed(client, last, wave, version):
    started = time.monotonic()
    await client.apply(last)
    async for _, stored in client.watch(APPLICATION_SET, version, NAMESPACE):
        if wave in state_in(stored, "mesh").rollout.passed:
            return time.monotonic() - started
    raise TimeoutError(f"{wave} did not pass")


async def _update_time(client):
    stored = await client.get(_SET)
    stored["spec"]["generators"][0]["merge"]["generators"][0]["list"]["elementsYaml"] += "\n"
    started = time.monotonic()
    await client.update(stored)
    async for _ in client.watch(APPLICATION_SET, stored["metadata"]["resourceVersion"], NAMESPACE):
        return time.monotonic() - started
    raise TimeoutError("the update was not seen")
