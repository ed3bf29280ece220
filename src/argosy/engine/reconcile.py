"""One reconcile, top to bottom: plan, finalizer, children, pruning, status."""

import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from argosy.core.findings import Blocked, Finding, Severity, waiting
from argosy.core.kind import Fold, Kind
from argosy.core.marks import FINALIZER, is_paused
from argosy.core.objects import Obj, Ref, dig, is_deleting, ref_of
from argosy.core.plan import Event, Plan, Progress
from argosy.core.stamping import fold_manager, patch_manager
from argosy.core.status import condition_of, status_of
from argosy.core.world import Mode, World
from argosy.engine.apply import Applier, Change, Outdated
from argosy.engine.inventory import Inventory
from argosy.engine.refusals import is_transient
from argosy.engine.world import LiveWorld
from argosy.kube.errors import KubeError

_Planner = Callable[[Obj, World], Plan]


class Failure(NamedTuple):
    ref: Ref
    finding: Finding
    retry: bool = False
    """No watch will tell when it is over."""
    transient: bool = False


@dataclass
class Result:
    """What one reconcile did. It fills as the steps go, so that an exception loses nothing that happened."""

    events: list[Event] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    writes: int = 0
    again_in: float = math.inf
    """Seconds after which a write that is held back is due."""
    plan: Plan | None = None
    """None if Argosy is done with the resource."""
    reported: Obj | None = None
    """The resource with its new status, unless writing that was put off."""


class Reconcile:
    def __init__(
        self, kind: Kind[Any], obj: Obj, world: LiveWorld, applier: Applier, result: Result, *, patient: bool
    ) -> None:
        """While `patient`, a transient failure is retried without troubling the status."""
        self._kind = kind
        self._obj = obj
        self._ref = ref_of(obj)
        self._world = world
        self._applier = applier
        self._result = result
        self._patient = patient
        self._inventory = Inventory.of(obj)

    async def run(self, *, may_defer_status: bool) -> None:
        obj, result = self._obj, self._result
        if is_deleting(obj) and FINALIZER not in self._finalizers:
            return
        version = (obj["metadata"]["uid"], obj["metadata"].get("generation"), is_paused(obj))
        self._applier.history.begin(version, may_wait=not is_deleting(obj))
        if is_deleting(obj) and await self._applier.is_being_uninstalled(self._kind):
            await self._remove_finalizer()
        elif is_paused(obj):
            result.plan = await self._pause()
        elif is_deleting(obj):
            result.plan = await self._tear_down()
        else:
            result.plan = await self._converge()
        _add_fights(result, self._applier)
        # Our own writes call for another reconcile, which may know better, and one status write is enough.
        deferred = may_defer_status and result.writes and not result.failures
        if result.plan and not (deferred or self._retries_quietly):
            await self._report(result.plan)

    async def _converge(self) -> Plan:
        plan = await self._plan(self._kind.plan, instead=self._kind.while_blocked)
        if FINALIZER not in self._finalizers and not self._kind.ephemeral:
            await self._set_finalizers([*self._finalizers, FINALIZER])
        complete = await self._carry_out(plan, may_create=True)
        if complete and not plan.blocked and (surplus := self._held().without(plan)):
            # Nothing is pruned on the word of a cache that lags, as a new leader's may.
            await self._applier.require_current(self._obj)
            await self._prune(surplus, in_turn=False)
        return plan

    async def _pause(self) -> Plan:
        self._world.mode = Mode.PREVIEW  # No effect reaches another host.
        plan = await self._plan(self._kind.while_paused)
        await self._carry_out(plan, may_create=False)
        return plan

    async def _tear_down(self) -> Plan | None:
        plan = await self._plan(self._kind.teardown)
        if not await self._carry_out(plan, may_create=False) or plan.progress or plan.blocked:
            return plan
        if awaited := await self._prune(self._held().without(Plan(keep=plan.keep)), in_turn=True):
            way_out = f"look at its finalizers, or remove {FINALIZER} here to leave the rest behind"
            message = f"Waiting for {awaited} to go; if it is stuck, {way_out}"
            return replace(plan, progress=Progress("Deleting", message))
        if self._retries_quietly:
            return plan
        await self._remove_finalizer()
        return None

    async def _plan(self, planner: _Planner | None, *, instead: _Planner | None = None) -> Plan:
        if planner is None:
            return Plan()
        fallback = partial(instead, self._obj) if instead else None
        return await self._world.plan(
            partial(planner, self._obj), self._ref, self._kind.plan_seconds, fallback
        )

    async def _carry_out(self, plan: Plan, *, may_create: bool) -> bool:
        stored = self._inventory
        if (ahead := stored | self._unsearchable(plan)) != stored:
            await self._store_status({**dig(self._obj, "status", default={}), "inventory": ahead.dump()})
        self._inventory = stored.after(plan)
        return await carry_out(
            plan, self._ref, self._applier, self._result, may_create=may_create, is_optional=self._is_optional
        )

    async def _prune(self, surplus: Inventory, *, in_turn: bool) -> Ref | None:
        """Last made first. `in_turn`, each must be gone before the next: gives the one that is waited for."""
        applier, owner = self._applier, self._ref
        for ref in surplus.patched:
            if await _attempt(
                self._result, applier, "release", ref, applier.release(ref, patch_manager(owner))
            ):
                self._inventory = self._inventory.without_patch(ref)
            elif in_turn:
                return ref
        for ref in reversed(surplus.children):
            done = await _attempt(self._result, applier, "delete", ref, applier.prune(ref, owner))
            if in_turn and not self._is_optional(ref) and (not done or applier.holds(ref, owner)):
                return ref
        return None

    async def _report(self, plan: Plan) -> None:
        findings = [
            replace(finding, severity=Severity.WARNING) if self._is_optional(ref) else finding
            for ref, finding, *_ in self._result.failures
        ]
        plan, before = replace(plan, findings=[*plan.findings, *findings]), self._obj
        inventory = self._held() | self._unsearchable(plan)
        if dig(before, "status", "inventory"):  # What is merely labelled as ours must not swell it.
            inventory = inventory.within(self._inventory)
        await self._store_status(status_of(self._obj, plan, inventory.dump(), self._world.now))
        self._result.events += stall_events(before, self._obj)
        self._result.reported = self._obj

    def _is_optional(self, child: Ref) -> bool:
        return self._kind.optional is not None and self._kind.optional(self._ref, child)

    def _held(self) -> Inventory:
        return self._inventory.of_those(self._world.owned_by(self._ref, self._inventory.children))

    def _unsearchable(self, plan: Plan) -> Inventory:
        """What no search by label would find, and so must be in the inventory before it is written."""
        kind, refs = self._kind, (child.ref for child in plan.objects)
        children = (
            ref
            for ref in refs
            if not (ref.api_kind in kind.makes and kind.trusts_label(self._ref, ref, self._world))
        )
        return Inventory(tuple(children), tuple(patch.ref for patch in plan.patches))

    async def _remove_finalizer(self) -> None:
        await self._set_finalizers([finalizer for finalizer in self._finalizers if finalizer != FINALIZER])

    async def _set_finalizers(self, finalizers: list[str]) -> None:
        self._obj = await self._applier.set_finalizers(self._obj, finalizers)
        self._result.writes += 1

    async def _store_status(self, status: Obj) -> None:
        self._obj = await self._applier.set_status(self._obj, status)

    @property
    def _finalizers(self) -> list[str]:
        return list(dig(self._obj, "metadata", "finalizers", default=()))

    @property
    def _retries_quietly(self) -> bool:
        return self._patient and any(failure.transient for failure in self._result.failures)


async def reconcile_fold(
    fold: Fold, namespace: str, world: LiveWorld, applier: Applier, result: Result
) -> None:
    ref = fold.ref(namespace)
    applier.history.begin()
    result.plan = await world.plan(partial(fold.plan, namespace), ref)
    await carry_out(result.plan, ref, applier, result, manager=fold_manager(fold.name))
    _add_fights(result, applier)


async def carry_out(
    plan: Plan,
    owner: Ref,
    applier: Applier,
    result: Result,
    *,
    may_create: bool = True,
    manager: str = "",
    is_optional: Callable[[Ref], bool] = lambda ref: False,
) -> bool:
    """In the order that `Plan` gives. Returns whether every step went through that pruning relies on."""
    complete, events = True, list(plan.events)

    async def step(verb: str, ref: Ref, write: Awaitable[Change], *, alone: bool = False) -> bool:
        writes = result.writes
        done = await _attempt(result, applier, verb, ref, write, alone=alone or is_optional(ref))
        # The first write stores the step that the Events describe, and no later plan gives them again.
        if complete and result.writes > writes:
            result.events += events
            events.clear()
        return done or is_optional(ref)

    for child in plan.objects:
        write = applier.child(child, owner, may_create=may_create or child.parting)
        if not await step("apply", child.ref, write, alone=child.independent) and not child.independent:
            complete = False
            break
    else:
        for patch in plan.patches:
            write = applier.patch(patch, manager or patch_manager(owner))
            complete &= await step("patch", patch.ref, write, alone=patch.independent) or patch.independent
        for edit in plan.edits:
            complete &= (
                await step("edit", edit.ref, applier.edit(edit), alone=edit.independent) or edit.independent
            )
    for ref in plan.remove:
        complete &= await step("delete", ref, applier.prune(ref, owner, even_retained=True), alone=True)
    for ref in plan.delete if complete else ():
        complete &= await step("delete", ref, applier.delete(ref))
    return complete


async def _attempt(
    result: Result, applier: Applier, verb: str, ref: Ref, write: Awaitable[Change], *, alone: bool = True
) -> bool:
    """Whether it went through. An object that changed under the plan ends the reconcile, unless `alone`."""
    try:
        change = await write
    except Blocked as blocked:
        result.failures += (Failure(ref, finding) for finding in blocked.findings)
    except KubeError as failed:
        result.failures.append(Failure(ref, applier.explain(failed, verb, ref), True, is_transient(failed)))
    except Outdated:
        if not alone:
            raise
        finding = waiting(
            "", f"cannot {verb} {ref}: it keeps changing", "Argosy keeps trying", "RequestFailed"
        )
        result.failures.append(Failure(ref, finding, retry=True, transient=True))
    else:
        result.writes += change.wrote
        result.events += filter(None, [change.event])
        result.failures += [Failure(ref, change.warning)] if change.warning else []
        return True
    return False


def _add_fights(result: Result, applier: Applier) -> None:
    for ref, finding, seconds in applier.history.fights():
        result.failures.append(Failure(ref, finding))
        result.again_in = min(seconds, result.again_in)


def stall_events(before: Obj, after: Obj) -> list[Event]:
    was, now = condition_of(before, "Stalled"), condition_of(after, "Stalled")
    if now and now["message"] != dig(was, "message"):
        return [Event(now["reason"], now["message"], warning=True)]
    return [Event("Recovered", "No longer stalled")] if was and not now else []
