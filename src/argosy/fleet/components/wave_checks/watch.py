"""Runs the open wave's checks at each step, and tells on which clusters one has failed or stays unknown."""

from collections import defaultdict
from typing import NamedTuple

from msgspec.structs import replace

from argosy.core.fields import seconds_of
from argosy.core.status import bounded
from argosy.fleet.components.hotfixes.overlay import answers_for
from argosy.fleet.components.model import Wave
from argosy.fleet.components.rollout.failures import MAX_CAUSE
from argosy.fleet.components.rollout.state import ClusterState, after
from argosy.fleet.components.rollout.step import Step
from argosy.fleet.components.rollout.window_waits import waits_for_window
from argosy.fleet.components.wave_checks.readings import Reading, read
from argosy.fleet.components.wave_checks.results import keep_results
from argosy.fleet.components.wave_checks.state import NO_CHECKS, ChecksState, Streak


class _Tally(NamedTuple):
    streaks: dict[str, Streak]
    unknown_since: str


def run_checks(step: Step) -> dict[str, str]:
    """The clusters that fail now, with the cause."""
    rollout, checks = step.rollout, step.rollout.checks
    wave = step.waves.get(rollout.open_wave) if rollout.running else None
    watched = {m.cluster: m for m in step.state.members.values() if _is_watched(step, wave, m)}
    for member in step.state.members.values():
        if (member.streaks or member.unknown_since) and member.cluster not in watched:
            member.streaks, member.unknown_since = {}, ""
    if checks.final_since:
        # It lasts only for as long as every step reaches the gate, which puts it back.
        step.checks_final_since, rollout.checks = checks.final_since, replace(checks, final_since="")
    if not (wave and wave.checks and watched):
        return {}
    clusters = [(step.selected[name].cluster, member.since) for name, member in watched.items()]
    step.readings = read(step.inputs, wave.checks, clusters, f"{rollout.revision} {checks.final_since}")
    by_cluster: dict[str, list[Reading]] = defaultdict(list)
    for reading in step.readings:
        by_cluster[reading.cluster].append(reading)
    step.unchecked = {reading.cluster for reading in step.readings if reading.found.result != "Pass"}
    tallies = {name: _tally(step, member, by_cluster[name]) for name, member in watched.items()}
    if patient := waits_for_window(step.state, wave.name):
        # The wave could not pass anyway, and a night without traffic must not halt it.
        tallies = {name: tally._replace(unknown_since="") for name, tally in tallies.items()}
    failed = {}
    for name, member in watched.items():
        if failing := next((r for r in by_cluster[name] if _is_decided(r, tallies[name])), None):
            member.failed_check, failed[name] = failing.check.name, failing.failure
            tallies[name] = _Tally({}, "")
        elif not patient:
            _time_out(step, member, by_cluster[name])
    _note(step, tallies, min(seconds_of(check.interval) for check in wave.checks), at_once=bool(failed))
    if failed:
        keep_results(step)
    return failed


def _is_watched(step: Step, wave: Wave | None, member: ClusterState) -> bool:
    if not (wave and wave.checks and member.wave == wave.name and member.on_trial and member.step == "Done"):
        return False
    left_out = not step.judges(member) or member.cluster in step.actions.skip
    return not (left_out or answers_for(member))


def _tally(step: Step, member: ClusterState, readings: list[Reading]) -> _Tally:
    streaks = {}
    for check, _, found, _ in readings:
        streak = member.streaks.get(check.name)
        if found.result == "Fail" and found.failed_at >= member.since:
            # A restart or the end of the soak brings a run forward, and that is no second opinion.
            pause = max(1, seconds_of(check.interval) // 2)
            if streak is None or after(found.failed_at, 0) >= after(streak.last, pause):
                streak = Streak(streak.failures + 1 if streak else 1, found.failed_at)
        if streak and found.result != "Pass":
            streaks[check.name] = streak
    results = {reading.found.result for reading in readings}
    if "Unknown" in results:
        return _Tally(streaks, member.unknown_since or step.time)
    return _Tally(streaks, member.unknown_since if "Pending" in results else "")


def _is_decided(reading: Reading, tally: _Tally) -> bool:
    streak = tally.streaks.get(reading.check.name)
    return bool(
        reading.found.result == "Fail" and streak and streak.failures >= reading.check.failures_in_a_row
    )


def _time_out(step: Step, member: ClusterState, readings: list[Reading]) -> None:
    unknown = next((reading for reading in readings if reading.found.result == "Unknown"), None)
    if not unknown or halts_on_unknown(step):
        return
    if step.has_come(after(member.unknown_since or step.time, step.timeout_of(member))):
        lasted = step.wave_of(member).timeout or step.rules.timeout
        cause = f"check {unknown.check.name} was unknown on {member.cluster} for {lasted} ({unknown.account})"
        step.rollout.checks = replace(
            step.rollout.checks, unknown_on=member.cluster, unknown_cause=bounded(cause, MAX_CAUSE)
        )


def halts_on_unknown(step: Step) -> bool:
    cluster = step.rollout.checks.unknown_on
    return bool(cluster and step.spec.rollout) and cluster not in step.actions.skip


def _note(step: Step, tallies: dict[str, _Tally], interval: int, *, at_once: bool) -> None:
    """At most twice in an interval, however many clusters there are. That misses no run."""
    members, noted_at = step.state.members, step.rollout.checks.noted_at
    news = {
        n: tally for n, tally in tallies.items() if tally != (members[n].streaks, members[n].unknown_since)
    }
    if news and (at_once or not noted_at or step.has_come(after(noted_at, interval // 2))):
        for name, tally in news.items():
            members[name].streaks, members[name].unknown_since = tally
        step.rollout.checks = replace(step.rollout.checks, noted_at=step.time)


def start_again(step: Step) -> None:
    """For a retry. The results of the waves that have passed stay."""
    rollout = step.rollout
    kept = tuple(result for result in rollout.checks.results if result.wave in rollout.passed)
    rollout.checks = ChecksState(results=kept) if kept else NO_CHECKS
    for member in step.state.members.values():
        member.streaks, member.unknown_since = {}, ""


def assume_the_worst(step: Step, member: ClusterState) -> None:
    """Gives a cluster as much state as its checks ever can."""
    if checks := step.wave_of(member).checks:
        member.unknown_since = step.time
        member.streaks = {check.name: Streak(check.failures_in_a_row, step.time) for check in checks}
