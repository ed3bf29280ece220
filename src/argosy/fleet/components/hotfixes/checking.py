"""A wave's checks, run once for the clusters that a hotfix has changed."""

from collections import defaultdict

from argosy.fleet.components.hotfixes.state import HotfixState, Trial
from argosy.fleet.components.hotfixes.trials import fail
from argosy.fleet.components.rollout.failures import note_failure
from argosy.fleet.components.rollout.state import ClusterState, after
from argosy.fleet.components.rollout.step import Fail, Step, Wait
from argosy.fleet.components.wave_checks.once import Unanswered, check_once
from argosy.fleet.components.wave_checks.results import with_readings


def run_checks_once(step: Step, hotfix: HotfixState) -> None:
    """For all that changed together, when the last is done: a check of the whole wave must see them all."""
    by_wave = _ready(step, hotfix)
    hotfix.checking_since = (hotfix.checking_since or step.time) if by_wave else ""
    for members in by_wave.values():
        wave = step.wave_of(members[0])
        answers = check_once(step, wave, members, f"{hotfix.edition} {hotfix.checking_since}")
        for member in members:
            answer, readings = answers[member.cluster]
            if isinstance(answer, Fail):
                fail(step, member, hotfix, answer.reason, by_check=True)
            elif isinstance(answer, Wait) and not _is_overdue(step, hotfix, member, answer):
                step.hotfix_waits.setdefault(hotfix.name, Wait(f"{member.cluster}: {answer.reason}"))
                continue
            else:
                member.hotfix_trial = Trial(hotfix.name, "Watched")
                if isinstance(answer, Wait):
                    _give_up(hotfix, member, f"after {wave.timeout or step.rules.timeout}, {answer.reason}")
            hotfix.checks = with_readings(hotfix.checks, wave.name, readings)


def hand_over_results(step: Step) -> None:
    """To history, as one entry for each check: when its wave has passed, or the hotfix has stopped."""
    trials = (member.hotfix_trial for member in step.state.members.values() if not step.passes_over(member))
    asking = {trial.hotfix for trial in trials if trial and trial.step == "Checking"}
    for hotfix in step.state.record.hotfixes:
        stopped = (hotfix.halted or not hotfix.running) and hotfix.name not in asking
        final = [result for result in hotfix.checks if stopped or result.wave in hotfix.passed]
        step.hotfix_results += [(hotfix.edition, result) for result in final]
        hotfix.checks = [result for result in hotfix.checks if result not in final]


def _is_overdue(step: Step, hotfix: HotfixState, member: ClusterState, answer: Wait) -> bool:
    end = after(hotfix.checking_since, step.timeout_of(member))
    return not isinstance(answer, Unanswered) and step.has_come(end)


def _ready(step: Step, hotfix: HotfixState) -> dict[str, list[ClusterState]]:
    by_wave: dict[str, list[ClusterState]] = defaultdict(list)
    for member in step.state.members.values():
        trial = member.hotfix_trial
        if not trial or trial.hotfix != hotfix.name or not step.judges(member):
            continue
        if trial.syncing and not (member.cluster in step.actions.skip or step.sync_block(member)):
            return {}
        if trial.step == "Checking":
            by_wave[member.wave].append(member)
    return by_wave


def _give_up(hotfix: HotfixState, member: ClusterState, cause: str) -> None:
    """The monitoring is at fault and not the cluster, so no maxFailures lets the hotfix go on unchecked."""
    hotfix.unchecked = True
    note_failure(hotfix.failures, member.cluster, cause)
