"""A wave's checks for a change that has no soak, such as a hotfix."""

from collections.abc import Iterable

from argosy.fleet.components.model import Wave
from argosy.fleet.components.rollout.state import ClusterState
from argosy.fleet.components.rollout.step import Answer, Fail, Pass, Step, Wait
from argosy.fleet.components.wave_checks.readings import Reading, read, worst


class Unanswered(Wait):
    """The first run has yet to end, as after each restart. That is no reason to give up."""


def check_once(
    step: Step, wave: Wave, members: Iterable[ClusterState], since: str
) -> dict[str, tuple[Answer, list[Reading]]]:
    """By cluster, from runs that began no earlier than the first call with this `since`.

    One failed run is a Fail. An unknown one is repeated at the check's interval, and is a Wait, which the
    caller must time out. Nothing is stored, so keep each Pass and Fail, and ask no more for that cluster.
    """
    clusters = [(step.selected[member.cluster].cluster, member.since) for member in members]
    readings = read(step.inputs, wave.checks or (), clusters, f"once {since}")
    by_cluster = {
        cluster.name: readings[index :: len(clusters)] for index, (cluster, _) in enumerate(clusters)
    }
    return {name: (_answer(own), own) for name, own in by_cluster.items()}


def _answer(readings: list[Reading]) -> Answer:
    if (reading := worst(readings)) is None:
        return Pass()
    if reading.found.result == "Fail":
        return Fail(reading.failure)
    wait = Unanswered if reading.found.result == "Pending" else Wait
    return wait(f"check {reading.check.name} has not passed: {reading.found.value}")
