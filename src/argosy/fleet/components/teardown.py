"""Pausing and deleting a component. Both work from the stored state, whatever the spec says by then."""

from argosy.argocd.application_status import state_of
from argosy.argocd.cluster_secret import RegisteredCluster
from argosy.core.apikinds import APPLICATION_SET
from argosy.core.marks import is_owned_by
from argosy.core.objects import Obj, annotations_of, dig, ref_of
from argosy.core.plan import Child, Event, Plan, Progress
from argosy.core.text import some
from argosy.core.world import World
from argosy.fleet.components import inputs
from argosy.fleet.components.actions import APPROVED_REMOVALS
from argosy.fleet.components.adoption import ForeignApplications
from argosy.fleet.components.application_set import is_generated, would_take_workloads
from argosy.fleet.components.model import DEFAULT_MAX_REMOVALS
from argosy.fleet.components.rollout import membership
from argosy.fleet.components.rollout.state import State
from argosy.fleet.components.status import removals_need_approval
from argosy.fleet.components.store import encode, project_of, state_in


def while_paused(obj: Obj, world: World) -> Plan:
    """Holds every cluster, so that Argo CD stops syncing too. A cluster can still be unregistered."""
    if (stored := _own_application_set(obj, world)) is None:
        return Plan()
    _, namespace, name = ref_of(obj)
    state = state_in(stored, name)
    clusters, _ = inputs.distinct_clusters(world, namespace, state.members)
    # Left in the list, it would get its Application back when its Secret, and so the mark, is gone.
    for cluster in (cluster for cluster in clusters if cluster.leaving):
        state.members.pop(cluster.name, None)
    state.record.paused = True
    for member in state.members.values():
        member.held = True
    plan = _written(state, stored)
    apps, servers = inputs.applications_of(world, namespace, name), {c.server for c in clusters}
    strays = {key: app for key, app in apps.items() if inputs.server_of(app) not in servers}
    plan.delete = inputs.unlisted(state, strays, clusters)
    return plan


def teardown(obj: Obj, world: World) -> Plan:
    """Once this has nothing more to do the set is deleted, and garbage collection takes what it owns."""
    if (stored := _own_application_set(obj, world)) is None:
        return Plan()
    foreign = ForeignApplications(world, ref_of(obj), stored)
    if foreign.conflict():
        return Plan(keep=[ref_of(stored)])
    if edits := list(foreign.edits()):
        return Plan(edits=edits, progress=Progress("Deleting", "Orphaning what Argosy did not make"))
    _, namespace, name = ref_of(obj)
    apps = inputs.applications_of(world, namespace, name)
    if unsafe := [key for key, app in apps.items() if would_take_workloads(app, name)]:
        message = (
            f"Waiting for Argo CD to take the resources finalizer off {some(unsafe)}; or remove it yourself"
        )
        return Plan(progress=Progress("Deleting", message))
    if dig(obj, "spec", "deletionPolicy") != "Delete":
        return Plan()
    state = state_in(stored, name)
    for member in state.members.values():
        member.leaving_since = member.leaving_since or obj["metadata"]["deletionTimestamp"]
    limit = dig(obj, "spec", "maxRemovals", default=DEFAULT_MAX_REMOVALS)
    awaited = membership.awaiting_approval(state, limit)
    if awaited and annotations_of(obj).get(APPROVED_REMOVALS) != membership.removals_token(state):
        plan = _written(state, stored)
        plan.findings.append(removals_need_approval(name, awaited, limit))
        plan.progress = Progress("Deleting", "Waiting for approval")
        return plan
    clusters, _ = inputs.distinct_clusters(world, namespace)
    plan = _purge(state, stored, apps, clusters, foreign.servers(clusters))
    if awaited:
        plan.events.append(Event("RemovalsApproved", f"The removal from {some(awaited)} was approved"))
    return plan


def _purge(
    state: State, stored: Obj, apps: dict[str, Obj], clusters: list[RegisteredCluster], shared: set[str]
) -> Plan:
    for member in state.members.values():
        member.purge = True
    kept = sorted(name for name, member in state.members.items() if member.server in shared)
    for name in kept:
        del state.members[name]
    membership.drop_purgeable(state, apps, {cluster.server for cluster in clusters})
    plan = _written(state, stored)
    plan.delete = inputs.unlisted(state, apps, clusters)
    if kept:
        message = f"Keeping the workloads on {some(kept)}: an Application of the adopted set may share them"
        plan.events.append(Event("ClustersRemoved", message, warning=True))
    if left := [name for name, app in apps.items() if is_generated(app, state.component)]:
        problem = state_of(apps[left[0]]).problem
        cause = f" ({problem.message})" if problem else ""
        way_out = "if a cluster is dead, set deletionPolicy to Retain, and unregister the cluster"
        plan.progress = Progress("Deleting", f"Waiting for Argo CD to delete {some(left)}{cause}; {way_out}")
    return plan


def _own_application_set(obj: Obj, world: World) -> Obj | None:
    owner = ref_of(obj)
    stored = world.get(APPLICATION_SET.ref(owner.name, owner.namespace))
    return stored if is_owned_by(stored, owner) else None


def _written(state: State, stored: Obj) -> Plan:
    return Plan(objects=[Child(encode(state, ref_of(stored).namespace, project_of(stored), stored))])
