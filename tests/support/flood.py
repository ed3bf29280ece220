"""One namespace that sends its costliest requests without a pause."""

import asyncio
import itertools
from collections import Counter
from contextlib import contextmanager

import msgspec

from argosy.core.objects import api_kind_of
from argosy.kube.errors import KubeError
from tests.support.instances import instance
from tests.support.settings import config, health_check

NAMESPACE = "greedy"
_SENDERS = 2
"""For each of the requests."""


def costliest():
    """Each is within the limits, and takes the operator long: text, lists, a patch, and Lua."""
    volumes = [{"name": f"v{number}", "emptyDir": {}} for number in range(12_000)]
    patch = {
        "target": {"kind": "Deployment", "name": "argocd-server"},
        "merge": {"spec": {"template": {"spec": {"volumes": volumes}}}},
    }
    policy = "\n".join(f"p, role:r{number}, app*, g*, */*, allow" for number in range(12_000))
    groups = {f"nmae-{number}": f"nmae-{number}" for number in range(1000)}
    return [
        config("brackets", NAMESPACE, rbac={"csv": f"p, role:a, {'[' * 100_000}, get, */*, allow"}),
        config("policy", NAMESPACE, rbac={"csv": policy}),
        config(
            "misspelt", NAMESPACE, rbac={"roles": {f"name-{n}": {} for n in range(1000)}, "groups": groups}
        ),
        instance(NAMESPACE, patches=[patch]),
        health_check("endless", NAMESPACE, lua="while true do end -- NUMBER"),
    ]


@contextmanager
def flooding(cluster):
    """Dry runs, which no quota counts. Gives the number of answers so far, by the resource's name."""
    answers, client = Counter(), cluster.sandbox.open_client(cluster.connection)
    numbers = itertools.count()

    async def send(obj):
        path, body = await client.path(api_kind_of(obj), NAMESPACE), msgspec.json.encode(obj)
        while True:
            # Each script is new, so that no outcome is remembered.
            fresh = msgspec.Raw(body.replace(b"NUMBER", b"%d" % next(numbers)))
            try:
                await client.request("POST", path, fresh, params={"dryRun": "All"})
            except KubeError as refusal:
                if "validate.argosy.dev" not in str(refusal):
                    raise
            answers[obj["metadata"]["name"]] += 1

    async def start():
        return [asyncio.create_task(send(obj)) for obj in costliest() for _ in range(_SENDERS)]

    async def stop(senders):
        for sender in senders:
            sender.cancel()
        endings = await asyncio.gather(*senders, return_exceptions=True)
        assert all(isinstance(ending, asyncio.CancelledError) for ending in endings), endings

    cluster.create_namespace(NAMESPACE)
    senders = cluster.run(start())
    try:
        yield answers
    finally:
        cluster.run(stop(senders))
