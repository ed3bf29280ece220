"""A wave passes only when each of its checks has passed on each cluster, by a run after the soak."""

from msgspec.structs import replace

from argosy.core.text import some
from argosy.fleet.components.model import Wave
from argosy.fleet.components.rollout.state import ClusterState
from argosy.fleet.components.rollout.step import Answer, Pass, Step, Wait
from argosy.fleet.components.wave_checks.readings import is_for_wave, worst
from argosy.fleet.components.wave_checks.results import keep_results


def gate(step: Step, wave: Wave, changed: list[ClusterState]) -> Answer:
    # That some have failed is for maxFailures to judge.
    if not wave.checks or all(member.step == "Failed" for member in changed):
        return Pass()
    if not (done := {member.cluster for member in changed if member.step == "Done"}):
        return Wait(f"Wave {wave.name} has no cluster on which its checks could run")
    if unread := sorted(done - {reading.cluster for reading in step.readings}):
        return Wait(f"Wave {wave.name} cannot check {some(unread)} while a hotfix changes or fails there")
    final, reading = step.checks_final_since, worst(step.readings)
    if final and not reading:
        keep_results(step)
        return Pass()
    # The write of this brings on the next step, which starts the final runs.
    step.rollout.checks = replace(step.rollout.checks, final_since=final or step.time)
    if not reading:
        return Wait(f"Wave {wave.name} waits for its checks to pass once more")
    where = "" if is_for_wave(reading.check) else f" on {reading.cluster}"
    return Wait(f"Wave {wave.name} waits for check {reading.check.name}{where} ({reading.found.value})")
