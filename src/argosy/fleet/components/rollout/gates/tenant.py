"""A team's app changes a cluster only once its namespace is ready there, and takes no one's Application."""

from argosy.core.apikinds import APPLICATION
from argosy.fleet.components.naming import may_take, taken_by
from argosy.fleet.components.rollout.gates.dependencies import is_going_back
from argosy.fleet.components.rollout.state import ClusterState
from argosy.fleet.components.rollout.step import Answer, Fail, Pass, Step, Wait


def gate(step: Step, member: ClusterState) -> Answer:
    if step.spec.tenant is None or is_going_back(step, member):
        return Pass()
    if unready := step.unready.get(member.cluster):
        return Fail(unready.reason) if unready.stalled else Wait(unready.reason)
    if not member.revision:
        app = step.inputs.world.get(APPLICATION.ref(member.application, step.inputs.namespace))
        if app and not may_take(app, step.inputs.name, member.server):
            return Fail(f"{taken_by(app)}; delete that, or give the app another name")
    return Pass()
