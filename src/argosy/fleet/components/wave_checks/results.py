"""The checks' last results, for status, metrics and history."""

from collections import Counter

from msgspec.structs import replace

from argosy.core.status import bounded
from argosy.fleet.components.rollout.state import ClusterState
from argosy.fleet.components.rollout.step import Step
from argosy.fleet.components.wave_checks.measurements import Measurement
from argosy.fleet.components.wave_checks.model import Check
from argosy.fleet.components.wave_checks.readings import WORST_FIRST, Reading, is_for_wave
from argosy.fleet.components.wave_checks.state import CheckResult, CheckValue

VALUES_SHOWN = 10
VALUES_KEPT = 3
_MAX_VALUE = 250


def results_of(step: Step, values: int = VALUES_SHOWN) -> list[CheckResult]:
    """Those that were kept, and the open wave's of this moment."""
    results = {(result.wave, result.name): result for result in step.rollout.checks.results}
    if step.readings:
        wave = step.wave_of(step.state.members[step.readings[0].cluster])
        for check in wave.checks or ():
            key = (wave.name, check.name)
            results[key] = _present(step, wave.name, check, results.get(key), values)
    return list(results.values())


def keep_results(step: Step) -> None:
    if step.readings:
        step.rollout.checks = replace(step.rollout.checks, results=tuple(results_of(step, VALUES_KEPT)))


def correct_results(step: Step, member: ClusterState, readings: list[Reading]) -> None:
    """For a cluster that is asked again after its wave has passed. It still has its old `failed_check`."""
    results = {(result.wave, result.name): result for result in step.rollout.checks.results}
    for check, cluster, found, _ in readings:
        if not (kept := results.get((member.wave, check.name))):
            continue
        name, values = "" if is_for_wave(check) else cluster, {value.cluster: value for value in kept.values}
        unlisted = "Fail" if check.name == member.failed_check else "Pass"
        before = values[name].result if name and name in values else unlisted
        values[name] = CheckValue(name, found.result, bounded(found.value, _MAX_VALUE))
        counts = Counter(kept.clusters) - Counter([before]) + Counter([found.result])
        results[member.wave, check.name] = replace(
            kept,
            result=next(each for each in WORST_FIRST if each in counts),
            clusters=dict(counts),
            values=sorted(values.values(), key=_rank)[:VALUES_KEPT],
        )
    step.rollout.checks = replace(step.rollout.checks, results=tuple(results.values()))


def with_readings(results: list[CheckResult], wave: str, readings: list[Reading]) -> list[CheckResult]:
    """With the last word of a wave's checks on one more cluster."""
    by_check = {(result.wave, result.name): result for result in results}
    for check, cluster, found, _ in readings:
        kept = by_check.get((wave, check.name)) or CheckResult(wave, check.name, found.result, {}, [])
        new = CheckValue(
            "" if is_for_wave(check) else cluster, found.result, bounded(found.value, _MAX_VALUE)
        )
        values = sorted({*kept.values, new}, key=lambda value: (_rank(value), value.value))[:VALUES_KEPT]
        counts = dict(Counter(kept.clusters) + Counter([found.result]))
        by_check[wave, check.name] = replace(kept, result=values[0].result, clusters=counts, values=values)
    return list(by_check.values())


def _rank(value: CheckValue) -> tuple[int, str]:
    return WORST_FIRST.index(value.result), value.cluster


def room_for_results(step: Step) -> int:
    """Bytes that those which are kept may take."""
    return sum(len(wave.checks or ()) for wave in step.rules.waves) * VALUES_KEPT * 2 * _MAX_VALUE


def _present(step: Step, wave: str, check: Check, kept: CheckResult | None, limit: int) -> CheckResult:
    # A cluster that the check has failed is not asked again.
    earlier = {
        value.cluster: value.value for value in (kept.values if kept else ()) if value.result == "Fail"
    }
    found = {
        name: Measurement("Fail", earlier.get(name) or earlier.get("", "it failed earlier"))
        for name, member in step.state.members.items()
        if member.failed_check == check.name and member.wave == wave and member.on_trial
    }
    found |= {r.cluster: r.found for r in step.readings if r.check is check}
    values = [CheckValue(name, result, value) for name, (result, value, _) in found.items()]
    values.sort(key=_rank)
    shown = [replace(values[0], cluster="")] if is_for_wave(check) else values[:limit]
    shown = [replace(value, value=bounded(value.value, _MAX_VALUE)) for value in shown]
    return CheckResult(wave, check.name, values[0].result, dict(Counter(v.result for v in values)), shown)
