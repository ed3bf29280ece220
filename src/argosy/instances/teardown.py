"""Deleting an instance leaves what it deployed running, and nothing behind that could hang later."""

from datetime import datetime, timedelta

from argosy.argocd.workloads import APPLICATION_SET_CONTROLLER, CONTROLLER
from argosy.core.apikinds import APP_PROJECT, APPLICATION, APPLICATION_SET, POD
from argosy.core.marks import OWNER_LABEL
from argosy.core.objects import Obj, dig, is_deleting, labels_of, ref_of
from argosy.core.plan import Edit, Plan, Progress
from argosy.core.selectors import Selector
from argosy.core.world import World
from argosy.instances.model import holder_in

_CONTROLLERS = (CONTROLLER, APPLICATION_SET_CONTROLLER)
_PATIENCE = timedelta(seconds=30)


def tear_down(instance: Obj, world: World) -> Plan:
    """Stops the controllers, then drops their finalizers, which no one would be left to serve."""
    ref = ref_of(instance)
    holder = holder_in(world, ref.namespace)
    if holder is None or ref_of(holder) != ref or dig(instance, "spec", "controller", "enabled") is False:
        return Plan()
    controllers = {workload.ref(ref.namespace) for workload in _CONTROLLERS}
    remaining = sorted(controllers.intersection(map(ref_of, world.children(ref))))
    deadline = datetime.fromisoformat(instance["metadata"]["deletionTimestamp"]) + _PATIENCE
    if world.now < deadline and (remaining or _has_running_pods(world, ref.namespace)):
        progress = Progress("StoppingControllers", "Waiting for Argo CD's controllers to stop")
        return Plan(remove=remaining, progress=progress, wake_at=deadline)
    return Plan(remove=remaining, edits=_finalizer_edits(world, ref.namespace))


def _has_running_pods(world: World, namespace: str) -> bool:
    selectors = (Selector.of(workload.selector) for workload in _CONTROLLERS)
    return any(not is_deleting(pod) for selector in selectors for pod in world.list(POD, namespace, selector))


def _finalizer_edits(world: World, namespace: str) -> list[Edit]:
    edits = []
    for api_kind in filter(world.serves, (APPLICATION_SET, APPLICATION, APP_PROJECT)):
        for obj in world.list(api_kind, namespace):
            finalizers = dig(obj, "metadata", "finalizers", default=[])
            others = [name for name in finalizers if not name.split("/")[0].endswith(".argocd.argoproj.io")]
            # What another of Argosy's resources made, that one's own teardown looks after.
            if others != finalizers and OWNER_LABEL not in labels_of(obj):
                metadata = {"finalizers": others, "resourceVersion": obj["metadata"].get("resourceVersion")}
                edits.append(Edit(ref_of(obj), {"metadata": metadata}))
    return edits
