"""Deleting an instance leaves what it deployed running, and nothing behind that could hang later."""

from datetime import datetime, timedelta

from argosy.argocd.workloads import APPLICATION_SET_CONTROLLER, COMPONENT_LABEL, CONTROLLER
from argosy.core.apikinds import APP_PROJECT, APPLICATION, APPLICATION_SET
from argosy.core.marks import OWNER_LABEL, is_owned_by
from argosy.core.objects import Obj, dig, labels_of, ref_of
from argosy.core.plan import Edit, Plan, Progress
from argosy.core.selectors import Selector
from argosy.core.world import World
from argosy.instances.access import withdrawn
from argosy.instances.model import holder_in

_CONTROLLERS = (CONTROLLER, APPLICATION_SET_CONTROLLER)
# A controller that is still shutting down would put its finalizers back.
_SHUTDOWN = timedelta(seconds=5)
_STOPPING = Progress("StoppingControllers", "Waiting for Argo CD's controllers to stop")


def tear_down(instance: Obj, world: World) -> Plan:
    """A finalizer on any child can hold up pruning for ever, so withdrawn rights go first."""
    plan = _stop_controllers(instance, world)
    plan.remove += withdrawn(ref_of(instance), world)
    return plan


def _stop_controllers(instance: Obj, world: World) -> Plan:
    """Stops the controllers, then drops their finalizers, which no one would be left to serve."""
    if not _takes_the_controller_along(instance, world):
        return Plan()
    ref = ref_of(instance)
    controllers = {workload.ref(ref.namespace) for workload in _CONTROLLERS}
    running = sorted(controllers.intersection(map(ref_of, world.children(ref))))
    edits = _finalizer_edits(world, ref.namespace)
    stopped_by = datetime.fromisoformat(instance["metadata"]["deletionTimestamp"]) + _SHUTDOWN
    if edits and world.now < stopped_by:
        return Plan(remove=running, progress=_STOPPING, wake_at=stopped_by)
    return Plan(remove=running, edits=edits)


def _takes_the_controller_along(instance: Obj, world: World) -> bool:
    """Not if it runs elsewhere, or is another's: a second instance's, or one that was never handed over."""
    ref = ref_of(instance)
    holder = holder_in(world, ref.namespace)
    if holder is None or ref_of(holder) != ref or dig(instance, "spec", "controller", "enabled") is False:
        return False
    component = Selector.of({COMPONENT_LABEL: CONTROLLER.labels[COMPONENT_LABEL]})
    controllers = world.list(CONTROLLER.api_kind, ref.namespace, component)
    return all(is_owned_by(controller, ref) for controller in controllers)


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
