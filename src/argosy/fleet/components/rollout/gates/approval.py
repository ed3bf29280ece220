"""A Manual wave starts only once it is approved."""

from argosy.fleet.components.model import Wave
from argosy.fleet.components.rollout.step import Answer, Pass, Step, Wait


def gate(step: Step, wave: Wave) -> Answer:
    if wave.approval != "Manual" or wave.name in step.actions.approve:
        return Pass()
    step.rollout.awaits_approval = True
    return Wait(f"Wave {wave.name} waits for `argosy fleet approve {step.state.component}`")
