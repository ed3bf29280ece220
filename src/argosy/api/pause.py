"""Pausing and resuming a resource. The annotation is not in git, so a GitOps self-heal leaves it alone."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, NamedTuple

from argosy.api.discovery import find, kind_called, served_kinds
from argosy.core.marks import PAUSED, is_paused
from argosy.core.objects import Obj, Ref, dig, ref_of
from argosy.core.status import condition_of, pause_failure
from argosy.kube.client import Client
from argosy.tenancy.on_clusters.steering import why_not_resumable

_POLL_SECONDS = 0.2


class Outcome(NamedTuple):
    ref: Ref
    result: Literal["Confirmed", "Unconfirmed", "Failed", "NotPaused"]
    """Unconfirmed: the annotation is written, but the operator did not answer in time."""
    cause: str = ""
    """Why the operator could not carry it out, or why the resumed resource is stalled."""


async def pause(
    client: Client, kind: str, name: str, namespace: str | None, *, reason: str | None, timeout: float
) -> Outcome:
    before = await _resource(client, kind, name, namespace)
    ref, earlier = ref_of(before), pause_failure(before)

    def has_answered(obj: Obj | None) -> bool:
        # An earlier failure may be over, which only the operator's next try shows.
        return condition_of(obj, "Paused") is not None and not (earlier and pause_failure(obj) == earlier)

    await client.patch(ref, {"metadata": {"annotations": {PAUSED: reason or "true"}}})
    answer = await _answer(client, ref, timeout, has_answered)
    if cause := pause_failure(answer) if answer else earlier:
        return Outcome(ref, "Failed", cause)
    return Outcome(ref, "Confirmed" if answer else "Unconfirmed")


async def resume(client: Client, kind: str, name: str, namespace: str | None, *, timeout: float) -> Outcome:
    obj = await _resource(client, kind, name, namespace)
    ref = ref_of(obj)
    if not is_paused(obj):
        return Outcome(ref, "NotPaused")
    if cause := why_not_resumable(obj):
        return Outcome(ref, "Failed", cause)
    await client.patch(ref, {"metadata": {"annotations": {PAUSED: None}}})
    answer = await _answer(client, ref, timeout, lambda obj: condition_of(obj, "Paused") is None)
    stall = dig(condition_of(answer, "Stalled"), "message", default="")
    return Outcome(ref, "Unconfirmed" if answer is None else "Confirmed", stall)


async def _resource(client: Client, kind: str, name: str, namespace: str | None) -> Obj:
    return await find(client, kind_called(kind, await served_kinds(client)).api_kind, name, namespace)


async def _answer(
    client: Client, ref: Ref, timeout: float, has_answered: Callable[[Obj | None], bool]
) -> Obj | None:
    """The resource as the operator answered, empty if it is gone, and None at the timeout."""
    with suppress(TimeoutError):
        async with asyncio.timeout(timeout):
            while not has_answered(obj := await client.get(ref)):  # noqa: ASYNC110
                await asyncio.sleep(_POLL_SECONDS)
            return obj or {}
    return None
