"""A wave passes only once its clusters have stayed healthy for its soak."""

from datetime import timedelta

from argosy.core.fields import seconds_of
from argosy.core.objects import timestamp
from argosy.fleet.components.model import Wave
from argosy.fleet.components.rollout.state import ClusterState, after
from argosy.fleet.components.rollout.step import Answer, Pass, Step, Wait


def gate(step: Step, wave: Wave, changed: list[ClusterState]) -> Answer:
    if not wave.soak or wave.name in step.actions.skip_soak:
        return Pass()
    rollout = step.rollout
    # Rounded up, so that no soak is short.
    rollout.soaking_since = rollout.soaking_since or timestamp(step.now + timedelta(microseconds=999_999))
    end = timestamp(until := after(rollout.soaking_since, seconds_of(wave.soak)))
    if step.now < until:
        return Wait(f"Wave {wave.name} soaks until {end}", until)
    # A controller that has stopped leaves the last status in place for ever.
    stale = [member for member in changed if member.step == "Done" and not step.health(member).done(end)]
    for member in stale:
        step.refresh(member, end)
    return Wait(f"Wave {wave.name} has soaked, and waits for Argo CD to compare again") if stale else Pass()
