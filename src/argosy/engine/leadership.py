"""Leader election by Lease. Only the leader writes, and only while its last renewal vouches for it."""

import asyncio
import time
from contextlib import suppress
from datetime import UTC, datetime

import structlog

from argosy.core.apikinds import LEASE
from argosy.core.marks import OPERATOR_NAME
from argosy.core.objects import Obj, dig
from argosy.engine import metrics
from argosy.kube.client import Client
from argosy.kube.errors import KubeError

log = structlog.get_logger()

# The rest of the lease is for a write that is on its way when the deadline passes.
_WRITABLE_SHARE = 2 / 3
_TRIES_PER_LEASE = 6


class LeadershipLost(Exception):
    """Another replica holds the Lease. What this one has under way is void, so it exits."""


class Leadership:
    def __init__(self, client: Client, namespace: str, identity: str, lease_seconds: int) -> None:
        """No two living replicas share an `identity`, so one that restarts need not wait for itself."""
        self.won = asyncio.Event()
        self._client = client
        self._ref = LEASE.ref(OPERATOR_NAME, namespace)
        self._identity = identity
        self._seconds = lease_seconds
        self._term = _now()
        self._deadline = 0.0
        self._last_seen: tuple[Obj, float] = ({}, 0)

    def check(self) -> None:
        """While the API server is away nobody can take the Lease, so writes only wait for a renewal."""
        if time.monotonic() >= self._deadline:
            raise KubeError("the leader's Lease has not been renewed in time")

    def before_write(self) -> None:
        self.check()
        metrics.WRITES.inc()

    async def run(self) -> None:
        while True:
            try:
                async with asyncio.timeout(self._seconds * _WRITABLE_SHARE):
                    await self._try_to_hold()
            except (KubeError, TimeoutError) as failed:
                log.warning("cannot get or renew the lease", error=str(failed))
            await asyncio.sleep(self._seconds / _TRIES_PER_LEASE)

    async def resign(self) -> None:
        """Lets the next replica lead at once."""
        self._deadline = 0
        with suppress(KubeError, TimeoutError):
            async with asyncio.timeout(2):
                lease = await self._client.get(self._ref) if self.won.is_set() else None
                if lease and self._is_ours(lease["spec"]):
                    await self._client.update({**lease, "spec": {**lease["spec"], "holderIdentity": None}})

    async def _try_to_hold(self) -> None:
        started = time.monotonic()
        lease = await self._client.get(self._ref)
        spec = dig(lease, "spec", default={})
        if not self._is_ours(spec):
            if self.won.is_set() and lease:
                self._deadline = 0
                raise LeadershipLost(f"{spec.get('holderIdentity') or 'another replica'} took the lead")
            if not self._is_free(spec):
                return
            if not self.won.is_set():
                self._term = _now()
        held = {
            "holderIdentity": self._identity,
            "leaseDurationSeconds": self._seconds,
            "acquireTime": self._term,
            "renewTime": _now(),
        }
        if lease:
            await self._client.update({**lease, "spec": held})
        else:
            await self._client.create(LEASE.new(self._ref.name, self._ref.namespace, spec=held))
        self._deadline = started + self._seconds * _WRITABLE_SHARE
        if not self.won.is_set():
            log.info("leading", identity=self._identity)
            metrics.LEADER.set(1)
            self.won.set()

    def _is_ours(self, spec: Obj) -> bool:
        return (spec.get("holderIdentity"), spec.get("acquireTime")) == (self._identity, self._term)

    def _is_free(self, spec: Obj) -> bool:
        """Judged by our own clock, from when we saw it change: the holder's clock may differ."""
        if spec != self._last_seen[0]:
            self._last_seen = (spec, time.monotonic())
        unrenewed = time.monotonic() - self._last_seen[1]
        return spec.get("holderIdentity") in (None, "", self._identity) or unrenewed > spec.get(
            "leaseDurationSeconds", 0
        )


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
