"""Giving an order to a rollout on a live hub."""

import asyncio
from collections.abc import Callable
from datetime import UTC, datetime

from argosy.core.apikinds import APPLICATION_SET
from argosy.core.findings import Blocked, did_you_mean
from argosy.core.objects import Obj, Ref, is_deleting, ref_of
from argosy.core.parsing import parse
from argosy.fleet.components.actions import ORDERS, Action, ActionBuilder, Refused
from argosy.fleet.components.model import FleetComponent
from argosy.fleet.components.revisions import content_of
from argosy.kube.client import Client
from argosy.kube.errors import ApiError
from argosy.api.fleet.matrix import rollout_state
from argosy.api.fleet.reader import COMPONENT, readable_scope

_TRIES = 10


async def find_component(client: Client, namespace: str | None, name: str) -> Ref:
    scope = await readable_scope(client, namespace)
    refs = [ref_of(obj) for obj in await client.list(COMPONENT, scope)]
    found = [ref for ref in refs if ref.name == name]
    if len(found) > 1:
        raise Refused(f"{name} is in {' and '.join(ref.namespace for ref in found)}; choose one with -n")
    if not found:
        remedy = did_you_mean(name, (ref.name for ref in refs), "see `argosy fleet status`")
        raise Refused(f'there is no FleetComponent "{name}"{f" in {scope}" if scope else ""}; {remedy}')
    return found[0]


async def give_order(client: Client, ref: Ref, write: Callable[[ActionBuilder], Action]) -> str:
    """Returns the confirmation. The operator carries the order out, and records it as an Event."""
    for _ in range(_TRIES):
        obj = await client.get(ref)
        if obj is None:
            raise Refused(f"{ref} is gone")
        order = _order_for(obj, await client.get(APPLICATION_SET.ref(ref.name, ref.namespace)), write)
        lock = {"resourceVersion": obj["metadata"]["resourceVersion"]}
        try:
            await client.patch(ref, {"metadata": {**lock, "annotations": order.annotations}})
        except ApiError as refusal:
            if refusal.code != 409:
                raise
            await asyncio.sleep(0.1)
        else:
            return order.confirmation
    raise Refused(f"{ref} keeps changing; try again")


def _order_for(obj: Obj, application_set: Obj | None, write: Callable[[ActionBuilder], Action]) -> Action:
    state = rollout_state(obj, application_set)
    if not state.rollout.revision:
        raise Refused("its rollout has not begun; see `argosy fleet status`")
    try:
        component = parse(FleetComponent, obj)
        order = write(ActionBuilder(component, state, datetime.now(UTC)))
    except Blocked as invalid:
        raise Refused(str(invalid.findings[0])) from None
    behind = state.contents[state.rollout.revision] != content_of(component.spec)
    if ORDERS in order.annotations and (behind or is_deleting(obj)):
        raise Refused(
            "its latest spec is not being rolled out yet; see `argosy fleet status`, then try again"
        )
    return order
