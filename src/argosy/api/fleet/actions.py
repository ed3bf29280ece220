"""Steering a rollout. An action returns its confirmation; the operator carries it out."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from argosy.api.discovery import find
from argosy.api.errors import Refused
from argosy.api.fleet.matrix import rollout_state
from argosy.core.apikinds import APPLICATION_SET
from argosy.core.findings import Blocked
from argosy.core.objects import Obj, is_deleting, ref_of
from argosy.core.parsing import parse
from argosy.fleet.components import actions
from argosy.fleet.components.actions import ORDERS, Action, ActionBuilder
from argosy.fleet.components.model import FleetComponent
from argosy.fleet.components.policy import in_force
from argosy.fleet.components.revisions import content_of
from argosy.kube.client import Client
from argosy.kube.errors import ApiError

_TRIES = 10
_Build = Callable[[ActionBuilder], Action]


@dataclass(frozen=True)
class Rollout:
    """The rollout of one FleetComponent on a live hub."""

    client: Client
    component: str
    namespace: str | None = None

    async def approve(
        self, *, wave: str | None = None, removals: bool = False, skip_soak: bool = False
    ) -> str:
        return await self._submit(lambda b: b.approve(wave=wave, removals=removals, skip_soak=skip_soak))

    async def retry(self) -> str:
        return await self._submit(ActionBuilder.retry)

    async def rollback(self) -> str:
        return await self._submit(ActionBuilder.rollback)

    async def skip(self, cluster: str, *, undo: bool = False) -> str:
        return await self._submit(lambda builder: builder.skip(cluster, undo=undo))

    async def hold(self, cluster: str, seconds: int) -> str:
        """0 seconds release the cluster."""
        return await self._submit(lambda builder: builder.hold(cluster, seconds))

    async def _submit(self, build: _Build) -> str:
        namespace = self.namespace
        for _ in range(_TRIES):
            obj = await find(self.client, FleetComponent.api_kind(), self.component, namespace)
            ref = ref_of(obj)
            namespace = ref.namespace
            action = _action_for(obj, await self.client.get(APPLICATION_SET.ref(ref.name, namespace)), build)
            lock = {"resourceVersion": obj["metadata"]["resourceVersion"]}
            try:
                await self.client.patch(ref, {"metadata": {**lock, "annotations": action.annotations}})
            except ApiError as refusal:
                if refusal.code != 409:
                    raise
                await asyncio.sleep(0.1)
            else:
                return action.confirmation
        raise Refused(f"{ref} keeps changing; try again")


def _action_for(obj: Obj, application_set: Obj | None, build: _Build) -> Action:
    state = rollout_state(obj, application_set)
    if not state.rollout.revision:
        raise Refused("its rollout has not begun; see `argosy fleet status`")
    try:
        component = parse(FleetComponent, obj)
        component = component.model_copy(update={"spec": in_force(component.spec, state)})
        action = build(ActionBuilder(component, state, datetime.now(UTC)))
    except (Blocked, actions.Refused) as refusal:
        raise Refused(refusal.args[0]) from None
    behind = state.contents[state.rollout.revision] != content_of(component.spec)
    if ORDERS in action.annotations and (behind or is_deleting(obj)):
        raise Refused(
            "its latest spec is not being rolled out yet; see `argosy fleet status`, then try again"
        )
    return action
