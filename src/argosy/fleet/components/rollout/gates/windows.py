"""No change starts on a cluster while a ChangeWindow, or a sync window of the project, is closed for it."""

from datetime import timedelta

from argosy.argocd.cluster_secret import RegisteredCluster
from argosy.core.apikinds import SECRET
from argosy.core.objects import dig, timestamp
from argosy.fleet.components.rollout.state import ClusterState
from argosy.fleet.components.rollout.step import Answer, Pass, Step, Wait
from argosy.fleet.windows.timetable import Closure

JOINING = timedelta(days=1)
"""For how long after it was registered a cluster counts as one that joins."""


def gate(step: Step, member: ClusterState) -> Answer:
    return (of_project if step.state.must_return(member) else of_all)(step, member)


def of_all(step: Step, member: ClusterState) -> Answer:
    return _answer(closure_for(step, member))


def of_project(step: Step, member: ClusterState) -> Answer:
    """Argo CD makes no exception, not even for the way back."""
    cluster = step.selected[member.cluster].cluster
    return _answer(step.windows.closure(step.windows.ahead_of(member, cluster)))


def closure_for(step: Step, member: ClusterState) -> Closure | None:
    """Of the windows that a change must wait for before it starts."""
    cluster = step.selected[member.cluster].cluster
    own = step.windows.on(cluster)
    if own and not member.revision and _joins(step, cluster):
        own = ()
    return step.windows.closure((*own, *step.windows.ahead_of(member, cluster)))


def _answer(closure: Closure | None) -> Answer:
    return Wait(closure.reason, closure.until) if closure else Pass()


def _joins(step: Step, cluster: RegisteredCluster) -> bool:
    """Not one that was there before the component, nor one that a label or a selector has brought in."""
    secret = step.inputs.world.get(SECRET.ref(cluster.secret_name, step.inputs.namespace))
    registered: str = dig(secret, "metadata", "creationTimestamp", default="")
    return registered > max(step.created, timestamp(step.now - JOINING))
