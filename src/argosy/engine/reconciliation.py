"""One pass over one resource: finalizer, plan, children, status."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from argosy.core.apikinds import CRD
from argosy.core.kind import Kind
from argosy.core.marks import FINALIZER, is_paused
from argosy.core.objects import Obj, dig, is_deleting, ref_of
from argosy.core.plan import Event, Plan, Progress
from argosy.core.status import condition_of, status_of
from argosy.core.world import Mode, World
from argosy.engine.applier import Outdated
from argosy.engine.execution import Execution
from argosy.engine.guard import guarded
from argosy.engine.holdings import Holdings
from argosy.engine.inventory import Inventory
from argosy.engine.live_world import LiveWorld
from argosy.kube.client import JSON_PATCH

_Planner = Callable[[Obj, World], Plan]


class Reconciliation:
    def __init__(self, kind: Kind[Any], obj: Obj, world: LiveWorld, execution: Execution) -> None:
        self._kind = kind
        self._obj = obj
        self._ref = ref_of(obj)
        self._world = world
        self._client = world.cache.client
        self._execution = execution
        self._applier = execution.applier
        self._stored = Inventory.of(obj)
        self._holdings = Holdings(world, execution, self._ref, kind, self._stored)

    async def run(self) -> Plan | None:
        """The plan that was followed, or None if Argosy is done with the resource."""
        if is_deleting(self._obj) and FINALIZER not in self._finalizers:
            return None
        if is_deleting(self._obj) and await self._kind_is_being_deleted():
            self._world.watch(self._ref.api_kind).set_vanishing(True)
            await self._let_go()
            return None
        if is_paused(self._obj):
            return await self._rest()
        if is_deleting(self._obj):
            return await self._tear_down()
        return await self._converge()

    async def write_status(self, plan: Plan) -> str:
        """Gives the state that it shows."""
        plan = replace(plan, findings=[*plan.findings, *self._execution.findings])
        inventory = self._holdings.inventory(plan)
        before = condition_of(self._obj, "Stalled")
        await self._store_status(status_of(self._obj, plan, inventory.dump(), self._world.now))
        after = condition_of(self._obj, "Stalled")
        if after and after["message"] != dig(before, "message"):
            self._applier.events.append(Event(after["reason"], after["message"], warning=True))
        elif before and not after:
            self._applier.events.append(Event("Recovered", "No longer stalled"))
        return next(
            (state for state in ("Paused", "Stalled", "Reconciling") if condition_of(self._obj, state)),
            "Ready",
        )

    def is_current(self) -> bool:
        """Whether the cache holds the very version that this pass last saw or wrote."""
        entry = self._world.cache.watch(self._ref.api_kind).store.entries.get(self._ref)
        return entry is not None and str(entry.version) == self._version

    async def _converge(self) -> Plan:
        plan = self._plan_by(self._kind.plan, instead=self._kind.while_blocked)
        if FINALIZER not in self._finalizers:
            await self._set_finalizers([*self._finalizers, FINALIZER])
        await self._carry_out(plan, may_create=True)
        if self._execution.complete and not plan.blocked:
            surplus = self._holdings.surplus(plan)
            if surplus != Inventory():
                await self._confirm_current()
                await self._holdings.prune(surplus, in_turn=False)
        return plan

    async def _rest(self) -> Plan:
        self._world.mode = Mode.PREVIEW
        plan = self._plan_by(self._kind.while_paused)
        await self._carry_out(plan, may_create=False)
        return plan

    async def _tear_down(self) -> Plan | None:
        plan = self._plan_by(self._kind.teardown)
        await self._carry_out(plan, may_create=False)
        if plan.progress or plan.blocked or not self._execution.complete:
            return plan
        awaited = await self._holdings.prune(self._holdings.surplus(Plan(keep=plan.keep)), in_turn=True)
        if awaited is None:
            await self._let_go()
            return None
        way_out = (
            f"if it is stuck, look at its finalizers, or remove {FINALIZER} here to leave the rest behind"
        )
        return replace(plan, progress=Progress("Deleting", f"Waiting for {awaited} to go; {way_out}"))

    def _plan_by(self, planner: _Planner | None, *, instead: _Planner | None = None) -> Plan:
        def bound(chosen: _Planner | None) -> Callable[[], Plan]:
            return lambda: chosen(self._obj, self._world) if chosen else Plan()

        return guarded(bound(planner), self._ref, seconds=self._kind.plan_seconds, instead=bound(instead))

    async def _carry_out(self, plan: Plan, *, may_create: bool) -> None:
        stored = self._stored
        if (ahead := stored | self._holdings.unsearchable(plan)) != stored:
            await self._store_status({**dig(self._obj, "status", default={}), "inventory": ahead.dump()})
        wrote_before, self._applier.wrote = self._applier.wrote, False
        await self._holdings.carry_out(plan, may_create=may_create)
        if self._applier.wrote and self._execution.complete:
            self._applier.events += plan.events
        self._applier.wrote |= wrote_before

    async def _kind_is_being_deleted(self) -> bool:
        """To a finalizer, deleting the CRD looks like any delete. Asks the API server: the cache may lag."""
        crd = await self._client.get(CRD.ref(self._kind.crd_name), metadata_only=True)
        return crd is None or is_deleting(crd)

    async def _confirm_current(self) -> None:
        """Nothing is pruned on the word of a cache that lags, as a new leader's may."""
        live = await self._client.get(self._ref, metadata_only=True)
        if dig(live, "metadata", "resourceVersion") != self._version:
            await self._world.cache.fetch(self._ref)
            raise Outdated

    async def _let_go(self) -> None:
        await self._set_finalizers([finalizer for finalizer in self._finalizers if finalizer != FINALIZER])

    async def _set_finalizers(self, finalizers: list[str]) -> None:
        change = {"metadata": {"resourceVersion": self._version, "finalizers": finalizers}}
        self._obj = await self._applier.merge(self._ref, change) or self._obj

    async def _store_status(self, status: Obj) -> None:
        status = _without_nulls(status)
        if status != self._obj.get("status"):
            change = [
                {"op": "replace", "path": "/metadata/resourceVersion", "value": self._version},
                {"op": "add", "path": "/status", "value": status},
            ]
            request = self._client.patch(self._ref, change, content_type=JSON_PATCH, subresource="status")
            self._obj = await self._applier.write(self._ref, request) or self._obj

    @property
    def _finalizers(self) -> list[str]:
        finalizers: list[str] = dig(self._obj, "metadata", "finalizers", default=[])
        return finalizers

    @property
    def _version(self) -> str:
        return str(self._obj["metadata"]["resourceVersion"])


def _without_nulls(value: Any) -> Any:
    """As the API server stores it, so that an unchanged status compares equal."""
    if isinstance(value, dict):
        return {key: _without_nulls(member) for key, member in value.items() if member is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list | tuple) else value
