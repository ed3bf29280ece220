"""A cluster that a check has failed, and that changes again after its wave has passed.

No gate would ask about it any more, so it keeps `failed_check` until the wave's checks have passed once.
"""

from collections.abc import Iterator

from argosy.fleet.components.rollout.state import ClusterState
from argosy.fleet.components.rollout.step import Step
from argosy.fleet.components.rollout.timeouts import has_run_out
from argosy.fleet.components.wave_checks.readings import read, worst
from argosy.fleet.components.wave_checks.results import correct_results


def awaits_checks(step: Step, member: ClusterState) -> bool:
    return bool(member.failed_check) and member.step == "Updating" and step.health(member).done()


def check_again(step: Step) -> Iterator[tuple[ClusterState, str]]:
    """The clusters whose failure stands, with the cause. Sets `waits_for`, so it follows `move_members`."""
    for member in step.state.deployed():
        if not awaits_checks(step, member) or not step.judges(member):
            continue
        cluster = step.selected[member.cluster].cluster
        checks = step.wave_of(member).checks or ()
        readings = read(step.inputs, checks, [(cluster, member.since)], f"again {member.since}")
        if (reading := worst(readings)) is None:
            correct_results(step, member, readings)
            member.step, member.troubled_since, member.failed_check = "Done", "", ""
        elif reading.found.result == "Fail":
            correct_results(step, member, readings)
            member.failed_check = reading.check.name
            yield member, reading.failure
        elif has_run_out(step, member, member.since):
            yield member, f"check {member.failed_check} failed, and has not passed since: {reading.account}"
        else:
            member.waits_for = f"check {reading.check.name} has not passed: {reading.found.value}"
