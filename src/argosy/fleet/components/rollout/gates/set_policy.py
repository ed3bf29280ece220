"""No change starts, only to time out, while Argo CD may not update Applications."""

from argosy.fleet.components.rollout.state import ClusterState
from argosy.fleet.components.rollout.step import Answer, Pass, Step, Wait


def gate(step: Step, member: ClusterState) -> Answer:
    if step.inputs.policy.updates or member.application not in step.inputs.apps:
        return Pass()
    return Wait(f"Argo CD updates no Application while {step.inputs.policy}")
