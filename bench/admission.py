"""What the webhook adds to a create."""

import time

from argosy.core.marks import OPERATOR_NAME
from bench import load
from bench.results import Result, p99
from tests.support.eventually import eventually

_WARM_UP = 20


def measure(size):
    resources = [resource for index in range(size // 2) for resource in load.team(index)]
    with load.bare_sandbox() as sandbox:
        hub = sandbox.hub
        with_webhook = p99(hub.run(_create_times(hub.client, resources)))
        sandbox.operator.stop()
        hub.delete("ValidatingWebhookConfiguration", OPERATOR_NAME)
        eventually(lambda: hub.apply(resources[0], dry_run=True))
        without = p99(hub.run(_create_times(hub.client, resources)))
    yield Result(
        "Admission of a create, p99",
        with_webhook,
        without,
        "ms",
        "adds under 25 ms",
        with_webhook - without < 25,
    )


async def _create_times(client, resources):
    """Dry runs pass admission like any create, and leave the operator nothing to reconcile meanwhile."""
    times = []
    for resource in [*resources[:_WARM_UP], *resources]:
        started = time.monotonic()
        await client.create(resource, dry_run=True)
        times.append((time.monotonic() - started) * 1000)
    return times[-len(resources) :]
