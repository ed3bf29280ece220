"""Kubernetes Events, written apart from the reconciles so that they never hold one up."""

import asyncio
from collections import OrderedDict
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime

import structlog

from argosy.core.apikinds import EVENT
from argosy.core.marks import OPERATOR_NAME
from argosy.core.objects import Obj, Ref, ref_of, timestamp, without_none
from argosy.core.plan import Event
from argosy.core.status import bounded
from argosy.engine.backoff import backoff
from argosy.engine.refusals import is_transient
from argosy.kube.client import Client
from argosy.kube.errors import ApiError, KubeError

log = structlog.get_logger()

_BACKLOG = 1000
_REMEMBERED = 1000
_TRIES = 3
_MAX_MESSAGE = 1024


class Recorder:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._backlog: asyncio.Queue[Obj] = asyncio.Queue(_BACKLOG)
        self._recent: OrderedDict[int, tuple[Ref, int]] = OrderedDict()

    def record(self, ref: Ref, uid: str, events: Iterable[Event]) -> None:
        for event in events:
            log.info("event", resource=str(ref), reason=event.reason, message=event.message)
            with suppress(asyncio.QueueFull):
                self._backlog.put_nowait(_event_object(ref, uid, event))

    async def run(self) -> None:
        while True:
            await self._deliver(await self._backlog.get())

    async def _deliver(self, event: Obj) -> None:
        for failures in range(_TRIES):
            try:
                await self._write(event)
                return
            except KubeError as failed:
                log.debug("event not recorded", error=str(failed))
                if not is_transient(failed):
                    return
                await asyncio.sleep(backoff(failures, first=0.2))

    async def _write(self, event: Obj) -> None:
        """A repeat is counted on the first Event, so that a fight does not bury the others."""
        key = hash((event["involvedObject"]["uid"], event["type"], event["reason"], event["message"]))
        stored = None
        if earlier := self._recent.pop(key, None):
            ref, count = earlier
            with suppress(ApiError):  # It has expired.
                repeat = {"count": count + 1, "lastTimestamp": event["lastTimestamp"]}
                stored = await self._client.patch(ref, repeat)
        stored = stored or await self._client.create(event)
        self._recent[key] = ref_of(stored), stored["count"]
        if len(self._recent) > _REMEMBERED:
            self._recent.popitem(last=False)


def _event_object(ref: Ref, uid: str, event: Event) -> Obj:
    now = timestamp(datetime.now(UTC))
    api_version, kind = ref.api_kind
    involved = {"apiVersion": api_version, "kind": kind, "namespace": ref.namespace or None, "name": ref.name}
    return {
        "apiVersion": EVENT.api_version,
        "kind": EVENT.kind,
        "metadata": {
            "generateName": f"{ref.name[:50].rstrip('.-')}-",
            "namespace": ref.namespace or "default",
        },
        "involvedObject": without_none({**involved, "uid": uid}),
        "type": "Warning" if event.warning else "Normal",
        "reason": event.reason,
        "message": bounded(event.message, _MAX_MESSAGE),
        "source": {"component": OPERATOR_NAME},
        "count": 1,
        "firstTimestamp": now,
        "lastTimestamp": now,
    }
