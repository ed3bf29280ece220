"""How many Pods a workload has, and who decides that."""

from argosy.argocd.workloads import APPLICATION_SET_CONTROLLER, CONTROLLER, REPO_SERVER, SERVER, Workload
from argosy.core.apikinds import AUTOSCALER
from argosy.core.objects import annotations_of, dig
from argosy.instances.context import Context
from argosy.instances.model import InstanceSpec

AUTOSCALED = "argosy.dev/autoscaled"
"""On a workload whose replicas Argosy has left to an autoscaler."""

SCALABLE = (SERVER, REPO_SERVER, APPLICATION_SET_CONTROLLER)


def wanted_replicas(spec: InstanceSpec, workload: Workload) -> int | None:
    """None leaves the number to Kubernetes' default, and then to whoever scales the workload."""
    if (replicas := spec.workload(workload).replicas) is not None:
        return replicas
    if workload is CONTROLLER:  # Every shard must be told how many there are.
        return spec.controller.shards or 1
    return 2 if spec.profile == "ha" and workload in SCALABLE else None


def is_left_to_autoscaler(context: Context, workload: Workload) -> bool:
    """Only once the autoscaler has set a number: a field that no one holds would fall back to one Pod."""
    wanted = wanted_replicas(context.spec, workload)
    if workload not in SCALABLE or wanted is None or not _has_autoscaler(context, workload):
        return False
    live = context.live(workload.api_kind, workload.name)
    return AUTOSCALED in annotations_of(live) or dig(live, "spec", "replicas", default=wanted) != wanted


def _has_autoscaler(context: Context, workload: Workload) -> bool:
    autoscalers = context.world.list(AUTOSCALER, context.namespace)
    targets = (dig(autoscaler, "spec", "scaleTargetRef", default={}) for autoscaler in autoscalers)
    return any((t.get("kind"), t.get("name")) == (workload.api_kind.kind, workload.name) for t in targets)
