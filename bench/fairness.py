"""What one namespace sees while another sends its costliest requests without a pause."""

import asyncio
import time
from datetime import datetime
from itertools import pairwise

from argosy.core import marks
from argosy.core.apikinds import LEASE, ROLE_BINDING
from argosy.core.objects import ref_of
from argosy.core.selectors import Selector
from bench import load
from bench.results import Result, p99
from tests.support.flood import flooding
from tests.support.settings import config, health_check

_LEASE = LEASE.ref(marks.OPERATOR_NAME, marks.SYSTEM_NAMESPACE)


def measure(size):
    teams = max(size // 10, 10)
    with load.bare_sandbox() as sandbox:
        hub = sandbox.hub
        load.apply_groups(hub, [load.team(index)[:1] for index in range(teams)])
        load.until_settled(sandbox.operator, teams)
        calm = hub.run(_observe(hub.client, 3 * teams))
        with flooding(hub) as answers:
            flooded = hub.run(_observe(hub.client, 3 * teams))
        seconds = hub.run(hub.client.get(_LEASE))["spec"]["leaseDurationSeconds"]
        leads = "argosy_leader 1.0" in sandbox.operator.metrics()
    beside = f"beside {answers.total()} costly requests"
    yield Result(f"Admission {beside}, p99", flooded[0], calm[0], "ms", "under 250 ms", flooded[0] < 250)
    yield Result(
        "The same: repair of a deleted child, p99", flooded[1], calm[1], "ms", "under 1 s", flooded[1] < 1000
    )
    # The leader stops writing after two thirds of its Lease.
    kept = leads and flooded[2] < seconds * 2 / 3
    yield Result(
        "The same: longest time between renewals of the Lease", flooded[2], calm[2], "s", "never lost", kept
    )


async def _observe(client, samples):
    renewals, renewed_twice = set(), asyncio.Event()

    async def follow_lease():
        while True:
            renewals.add(datetime.fromisoformat((await client.get(_LEASE))["spec"]["renewTime"]))
            if len(renewals) > 2:
                renewed_twice.set()
            await asyncio.sleep(0.5)

    following = asyncio.create_task(follow_lease())
    admissions = []
    for number in range(samples):
        check = health_check(lua=f'return {{status = "Healthy"}} -- {time.time()}')
        started = time.monotonic()
        await client.create(check if number % 2 else config(url="https://argocd.localhost"), dry_run=True)
        admissions.append((time.monotonic() - started) * 1000)
    bindings = map(ref_of, await client.list(ROLE_BINDING, None, Selector.having(marks.OWNER_LABEL)))
    repairs = await load.until_added(client, [(ref, client.delete, ref) for ref in bindings])
    await renewed_twice.wait()
    following.cancel()
    gaps = [(later - sooner).total_seconds() for sooner, later in pairwise(sorted(renewals))]
    return p99(admissions), p99(repairs), max(gaps)
