"""Pausing and deleting a component. Both work from the stored state, whatever the spec says by then."""

from argosy.core.marks import is_owned_by
from argosy.core.objects import Obj, annotations_of, dig, labels_of, ref_of, without_none
from argosy.core.plan import Event, Plan, Progress
from argosy.core.text import some
from argosy.core.world import World
from argosy.fleet.components import store
from argosy.fleet.components.actions.annotations import APPROVED_REMOVALS
from argosy.fleet.components.actions.intake import take_removal_approval
from argosy.fleet.components.application_set import is_generated, would_take_workloads
from argosy.fleet.components.inputs import Inputs
from argosy.fleet.components.model import DEFAULT_MAX_REMOVALS
from argosy.fleet.components.rollout.app_health import health_of
from argosy.fleet.components.rollout.membership import drop_purgeable, purge_when_open
from argosy.fleet.components.rollout.window_waits import shared_reasons
from argosy.fleet.components.status import (
    cluster_statuses,
    policy_findings,
    removals_need_approval,
    unreachable_members,
)
from argosy.fleet.components.tenants.report import member_status
from argosy.fleet.windows.component import ComponentWindows


def while_paused(obj: Obj, world: World) -> Plan:
    """Holds every cluster, so that Argo CD stops syncing too. A cluster can still be unregistered."""
    inputs = Inputs(world, ref_of(obj))
    if not is_owned_by(inputs.stored, ref_of(obj)):
        return Plan()
    state = inputs.state
    # Left in the list, it would get its Application back when its Secret, and so the mark, is gone.
    for name in inputs.unregistering:
        state.members.pop(name, None)
    state.record.paused = True
    for member in state.members.values():
        member.held = True
        if not member.leaving_since:
            member.purge = member.cluster in inputs.purging
    strays = [ref for ref in inputs.unlisted() if inputs.apps[ref.name].server not in inputs.clusters]
    status = without_none(dig(obj, "status", default={}) | {"unreachable": unreachable_members(inputs)})
    if "tenant" in status:
        statuses = cluster_statuses(
            state, lambda m: health_of(state, m, inputs.apps.get(m.application)), inputs.unreachable
        )
        status["tenant"] = status["tenant"] | {"clusters": list(map(member_status, statuses))}
    child = store.write(state, inputs.namespace)
    return Plan(objects=[child], delete=strays, findings=policy_findings(inputs), status=status)


def teardown(obj: Obj, world: World) -> Plan:
    """Once this has nothing more to do the set is deleted, and garbage collection takes what it owns."""
    inputs = Inputs(world, ref_of(obj))
    plan = _tear_down_set(obj, inputs)
    if not plan.progress:
        plan.delete += (record.ref for record in inputs.history.all)
    return plan


def _tear_down_set(obj: Obj, inputs: Inputs) -> Plan:
    if not (inputs.stored and is_owned_by(inputs.stored, ref_of(obj))):
        return Plan()
    if inputs.foreign.conflict():
        return Plan(keep=[ref_of(inputs.stored)])
    if edits := list(inputs.foreign.edits()):
        return Plan(edits=edits, progress=Progress("Deleting", "Orphaning what Argosy did not make"))
    if unsafe := [name for name, app in inputs.apps.items() if would_take_workloads(app.obj, inputs.name)]:
        message = f"Waiting for Argo CD to take the resources finalizer off {some(unsafe)}; or do so yourself"
        return Plan(progress=Progress("Deleting", message), findings=policy_findings(inputs))
    if dig(obj, "spec", "deletionPolicy") != "Delete":
        return Plan()
    state = inputs.state
    for member in state.members.values():
        member.leaving_since = member.leaving_since or obj["metadata"]["deletionTimestamp"]
    limit = dig(obj, "spec", "maxRemovals", default=DEFAULT_MAX_REMOVALS)
    awaited = state.removals_over(limit)
    annotated = annotations_of(obj).get(APPROVED_REMOVALS) == state.removals_token()
    if awaited and not (annotated or take_removal_approval(inputs)):
        finding = removals_need_approval(inputs.name, awaited, limit)
        progress = Progress("Deleting", "Waiting for approval")
        return Plan(objects=[store.write(state, inputs.namespace)], findings=[finding], progress=progress)
    plan = _purge(inputs, ComponentWindows(inputs.world, inputs.namespace, labels_of(obj), state))
    if awaited:
        plan.events.append(Event("RemovalsApproved", f"The removal from {some(awaited)} was approved"))
    return plan


def _purge(inputs: Inputs, windows: ComponentWindows) -> Plan:
    state, shared = inputs.state, inputs.foreign.servers(inputs.clusters.values())
    kept = sorted(name for name, member in state.members.items() if member.server in shared)
    for name in kept:
        del state.members[name]
    closures = [purge_when_open(inputs, windows, member) for member in state.members.values()]
    state.record.windows = shared_reasons(state, windows)
    drop_purgeable(inputs)
    plan = Plan(objects=[store.write(state, inputs.namespace)], delete=inputs.unlisted())
    if kept:
        message = f"Keeping the workloads on {some(kept)}: an Application of the adopted set may share them"
        plan.events.append(Event("ClustersRemoved", message, warning=True))
    if left := [name for name, app in inputs.apps.items() if is_generated(app.obj, inputs.name)]:
        problem = inputs.apps[left[0]].state.problem
        cause = f" ({problem.message})" if problem else ""
        way_out = "if a cluster is dead, set deletionPolicy to Retain, and unregister the cluster"
        plan.progress = Progress("Deleting", f"Waiting for Argo CD to delete {some(left)}{cause}; {way_out}")
        plan.findings += policy_findings(inputs)
    if closure := min(filter(None, closures), key=lambda each: each.until, default=None):
        waiting = sorted(name for name, member in state.members.items() if member.waits_for == closure.reason)
        message = f"Waiting to delete the workloads on {some(waiting)}: {closure.reason}"
        plan.progress, plan.wake_at = Progress("Deleting", message), closure.until
    return plan
