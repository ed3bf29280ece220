"""A Manual wave starts only once it is approved: by anyone, or by enough of its `approvers`."""

from argosy.fleet.components.actions.quorum import Quorum
from argosy.fleet.components.model import Wave
from argosy.fleet.components.rollout.step import Answer, Pass, Step, Wait


def gate(step: Step, wave: Wave) -> Answer:
    if not wave.is_manual or wave.name in step.actions.approve:
        return Pass()
    step.rollout.awaits_approval = True
    command = f"argosy fleet approve {step.state.component}"
    if others := Quorum(step.spec, step.state).shortfall("Approve", wave.name):
        return Wait(f"Wave {wave.name} waits for `{command} --revision {step.rollout.revision}` by {others}")
    return Wait(f"Wave {wave.name} waits for `{command}`")
