"""The Argo CD of a suspended Team stands still with no Pods, and comes back as it was.

Nothing here needs the instance's spec, so the team can hold it up neither by a mistake nor by a pause.
"""

from collections.abc import Callable
from dataclasses import replace

from argosy.core.apikinds import DEPLOYMENT, NAMESPACE, PROMETHEUS_RULE, STATEFUL_SET
from argosy.core.findings import warning
from argosy.core.marks import API_VERSION
from argosy.core.objects import ApiKind, Obj, Ref, annotations_of, api_kind_of, dig, labels_of, ref_of
from argosy.core.plan import Edit, Plan, Progress
from argosy.core.text import some
from argosy.core.world import World
from argosy.instances.model import ArgoCDInstance
from argosy.instances.planner import plan_instance

REPLICAS_BEFORE = "argosy.dev/replicas-before-suspension"

_TEAM = ApiKind(API_VERSION, "Team")


def suspension(instance: Ref, world: World) -> Plan | None:
    """What takes the place of the instance's plan, while it is suspended or on its way back."""
    if world.offline:
        return None
    from argosy.tenancy.model import GOVERNED_BY, TEAM  # Only here: `validate` starts faster without it.

    namespace = world.get(NAMESPACE.ref(instance.namespace))
    if not (name := labels_of(namespace).get(TEAM)):
        return None
    children = world.children(instance)
    workloads = [child for child in children if api_kind_of(child) in (DEPLOYMENT, STATEFUL_SET)]
    stopped = [workload for workload in workloads if REPLICAS_BEFORE in annotations_of(workload)]
    team = world.get(_TEAM.ref(name))
    plan = Plan(keep=list(map(ref_of, children)))
    if dig(team, "spec", "suspended") is True:
        cause, remedy = f"the Team {name} is suspended", ""
    elif team is None and stopped and GOVERNED_BY in annotations_of(namespace):
        cause = f"the Team {name} was suspended, and is gone"
        remedy = f"to start it again: kubectl annotate namespace {instance.namespace} {GOVERNED_BY}-"
    elif stopped:
        plan.edits = list(map(_start, stopped))
        plan.progress = Progress("Resuming", "Scaling Argo CD up again")
        return plan
    else:
        return None
    plan.edits = [_stop(workload) for workload in workloads if dig(workload, "spec", "replicas") != 0]
    # Its alerts would say that it is down.
    plan.remove = [ref for ref in plan.keep if ref.api_kind == PROMETHEUS_RULE]
    plan.findings = [warning("", f"{cause}, so this Argo CD is scaled to zero", remedy, "TeamSuspended")]
    plan.summary = f"Suspended with the Team {name}"
    if running := [ref_of(each).name for each in workloads if dig(each, "status", "replicas")]:
        plan.progress = Progress("Suspending", f"Waiting for the Pods of {some(running)} to stop")
    return plan


def plan_unless_suspended(instance: ArgoCDInstance, world: World) -> Plan:
    plan = plan_instance(instance, world)
    if plan.blocked or (instead := suspension(instance.ref, world)) is None:
        return plan
    return replace(instead, remove=[*plan.remove, *instead.remove], status=plan.status)


def with_suspension(planner: Callable[[Obj, World], Plan]) -> Callable[[Obj, World], Plan]:
    """For an instance that is blocked, paused or being deleted."""

    def plan_both(obj: Obj, world: World) -> Plan:
        plan = planner(obj, world)
        if suspended := suspension(ref_of(obj), world):
            plan.edits += suspended.edits
            plan.remove += suspended.remove
        return plan

    return plan_both


def _stop(workload: Obj) -> Edit:
    """An autoscaler leaves a workload at zero alone, and never scales it up again: hence the note."""
    before = annotations_of(workload).get(REPLICAS_BEFORE, str(dig(workload, "spec", "replicas", default=1)))
    return _scaled(workload, 0, before)


def _start(workload: Obj) -> Edit:
    before = annotations_of(workload)[REPLICAS_BEFORE]
    return _scaled(workload, int(before) if before.isdecimal() and len(before) < 6 else 1, None)


def _scaled(workload: Obj, replicas: int, before: str | None) -> Edit:
    note = {"annotations": {REPLICAS_BEFORE: before}}
    return Edit(ref_of(workload), {"metadata": note, "spec": {"replicas": replicas}})
