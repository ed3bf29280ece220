"""Pausing and resuming a resource. The annotation is not in git, so a GitOps self-heal leaves it alone."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, NamedTuple

from argosy.api.discovery import find, kind_called, served_kinds
from argosy.api.status import pause_failure
from argosy.core.marks import PAUSED, is_paused
from argosy.core.objects import Obj, Ref, ref_of
from argosy.core.status import condition_of
from argosy.kube.client import Client

_POLL_SECONDS = 0.2


class Outcome(NamedTuple):
    ref: Ref
    result: Literal["Confirmed", "Unconfirmed", "Failed", "NotPaused"]
    """Unconfirmed: the annotation is written, but the operator did not answer in time."""
    cause: str = ""
    """Why the operator could not carry the pause out. It keeps trying."""


async def pause(
    client: Client, kind: str, name: str, namespace: str | None, *, reason: str | None, timeout: float
) -> Outcome:
    ref = ref_of(await _resource(client, kind, name, namespace))
    await client.patch(ref, {"metadata": {"annotations": {PAUSED: reason or "true"}}})
    return await _answer(client, ref, timeout, lambda obj: condition_of(obj, "Paused") is not None)


async def resume(client: Client, kind: str, name: str, namespace: str | None, *, timeout: float) -> Outcome:
    obj = await _resource(client, kind, name, namespace)
    ref = ref_of(obj)
    if not is_paused(obj):
        return Outcome(ref, "NotPaused")
    await client.patch(ref, {"metadata": {"annotations": {PAUSED: None}}})
    return await _answer(client, ref, timeout, lambda obj: condition_of(obj, "Paused") is None)


async def _resource(client: Client, kind: str, name: str, namespace: str | None) -> Obj:
    return await find(client, kind_called(kind, await served_kinds(client)).api_kind, name, namespace)


async def _answer(
    client: Client, ref: Ref, timeout: float, has_answered: Callable[[Obj | None], bool]
) -> Outcome:
    with suppress(TimeoutError):
        async with asyncio.timeout(timeout):
            while not has_answered(obj := await client.get(ref)):  # noqa: ASYNC110
                await asyncio.sleep(_POLL_SECONDS)
            cause = pause_failure(obj)
            return Outcome(ref, "Failed" if cause else "Confirmed", cause)
    return Outcome(ref, "Unconfirmed")
