"""The faults. Each is a context manager, and the run's edits are made inside it."""

import asyncio
import contextlib
import os
import random
import signal

from aiohttp import web

from argosy.core.apikinds import APPLICATION_SET, CONFIG_MAP, CRD, NAMESPACE, SECRET
from argosy.core.objects import without_none
from tests.chaos import oracle
from tests.chaos.neighbours import DEFACED, admission_flood, exhausted_quota, mutating_webhook
from tests.chaos.operator import PROBE
from tests.support.eventually import eventually
from tests.support.proxy import is_write, refusal

_NOT_RESTORED = ("uid", "resourceVersion", "creationTimestamp", "generation")


def killed_after_nth_write(rig, rng):
    remaining, victim = rng.randint(1, 12), rig.operator

    async def handle(request, forward):
        nonlocal remaining
        answer = await forward(request)
        remaining -= is_write(request)
        if remaining == 0 and victim.running:
            with contextlib.suppress(ProcessLookupError):  # A request before this one may have ended it.
                os.kill(victim.pid, signal.SIGKILL)
        return answer

    return rig.handled_by(handle)


def unreliable_network(rig, rng):
    dice = random.Random(rng.random())

    async def handle(request, forward):
        mishap = dice.choice(["delay", "lose request", "lose answer", 429, 500, *[None] * 10])
        if mishap == "delay":
            await asyncio.sleep(dice.random())
        if mishap in (429, 500):
            return refusal(mishap, "Injected")
        if mishap == "lose answer" and is_write(request):
            await forward(request)
        if mishap in ("lose request", "lose answer"):
            request.transport.abort()
            return web.Response()
        return await forward(request)

    return rig.handled_by(handle)


@contextlib.contextmanager
def expired_watches(rig, rng):
    """Nothing that happens meanwhile is ever told by a watch."""
    expired = set()

    async def handle(request, forward):
        if request.query.get("watch") == "true" and request.path not in expired:
            expired.add(request.path)
            return web.json_response(
                text='{"type": "ERROR", "object": {"kind": "Status", "code": 410, "reason": "Expired"}}\n'
            )
        return await forward(request)

    rig.proxy.silence_watches()
    yield
    with rig.handled_by(handle):
        cut = rig.cluster.run(rig.proxy.cut_watches())
        eventually(lambda: expired >= cut)


@contextlib.contextmanager
def api_server_restart(rig, rng):
    yield
    rig.cluster.restart_api_server()


@contextlib.contextmanager
def etcd_restart(rig, rng):
    yield
    rig.sandbox.restart_etcd()


@contextlib.contextmanager
def frozen_leader(rig, rng):
    frozen = rig.operator
    os.kill(frozen.pid, signal.SIGSTOP)
    try:
        rig.suspend_admission()
        rig.start_operator()
        eventually(lambda: "argosy_leader 1.0" in rig.operator.metrics())
        rig.suspend_admission()
        eventually(lambda: rig.cluster.run(_is_admitted_promptly(rig.cluster.client)))
        yield
    finally:
        os.kill(frozen.pid, signal.SIGCONT)
    eventually(lambda: not frozen.running)


async def _is_admitted_promptly(client):
    """Giving up closes a connection to the frozen replica, on which an edit would wait for ten seconds."""
    with contextlib.suppress(TimeoutError):
        return await asyncio.wait_for(client.apply(PROBE, dry_run=True), 1)


@contextlib.contextmanager
def operator_away(rig, rng):
    rig.operator.kill()
    with rig.unattended():
        yield


@contextlib.contextmanager
def restored_backup(rig, rng):
    """All but Namespaces and CRDs comes back with a new UID and no status."""
    cluster = rig.cluster
    rig.operator.kill()
    with rig.unattended():
        backup = oracle.listed(cluster, oracle.RESOURCE_KINDS) | oracle.children(cluster)
        for ref, obj in backup.items():
            if ref.api_kind not in (NAMESPACE, CRD):
                restore(cluster, ref, obj)
    rig.require_settled()
    yield


def restore(cluster, ref, obj):
    if obj["metadata"].get("finalizers"):
        cluster.patch(ref.api_kind, ref.name, ref.namespace, patch={"metadata": {"finalizers": None}})
    cluster.delete(ref.api_kind, ref.name, ref.namespace)
    metadata = {key: value for key, value in obj["metadata"].items() if key not in _NOT_RESTORED}
    cluster.run(cluster.client.create(without_none({**obj, "metadata": metadata, "status": None})))
    # Whoever creates an object holds its fields. The operator must cope, but our own applies would not.
    if ref.api_kind in oracle.RESOURCE_KINDS:
        managers = {"metadata": {"managedFields": metadata["managedFields"]}}
        cluster.patch(ref.api_kind, ref.name, ref.namespace, patch=managers)


@contextlib.contextmanager
def vandalism(rig, rng):
    """Deletes or defaces children, but none that holds the only copy of something."""
    for ref in rng.sample(sorted(oracle.children(rig.cluster)), 5):
        if ref.api_kind in (NAMESPACE, CRD, SECRET, CONFIG_MAP, APPLICATION_SET) or rng.random() < 0.5:
            rig.cluster.patch(ref.api_kind, ref.name, ref.namespace, patch=DEFACED)
        else:
            rig.cluster.delete(ref.api_kind, ref.name, ref.namespace, wait=False)
    yield


# With their weights: the flood and the ones that restart a program are slow.
FAULTS = {
    killed_after_nth_write: 6,
    unreliable_network: 6,
    expired_watches: 4,
    vandalism: 4,
    operator_away: 2,
    frozen_leader: 2,
    restored_backup: 2,
    api_server_restart: 1,
    etcd_restart: 1,
    mutating_webhook: 3,
    exhausted_quota: 3,
    admission_flood: 1,
}
