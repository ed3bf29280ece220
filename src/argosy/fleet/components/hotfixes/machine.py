"""The hotfixes' part of a step, apart from the waves: people's actions, and what has become of clusters."""

from itertools import takewhile

from argosy.core.text import some
from argosy.fleet.components.hotfixes.checking import run_checks_once
from argosy.fleet.components.hotfixes.editions import started_again, unshed
from argosy.fleet.components.hotfixes.state import HotfixState
from argosy.fleet.components.hotfixes.trials import end_watch, follow_trials
from argosy.fleet.components.rollout.failures import too_many
from argosy.fleet.components.rollout.step import Step


def judge_hotfixes(step: Step) -> None:
    hotfixes = step.state.record.hotfixes
    if not hotfixes:
        return
    asked = {(action.action, action.hotfix) for action in step.taken}
    for index, hotfix in enumerate(hotfixes):
        if ("Rollback", hotfix.name) in asked:
            _roll_back(step, hotfix)
        if ("Retry", hotfix.name) in asked:
            hotfixes[index] = _retried(step, hotfix)
    follow_trials(step)
    for hotfix in hotfixes:
        run_checks_once(step, hotfix)
        _halt_or_go_on(step, hotfix)


def _roll_back(step: Step, hotfix: HotfixState) -> None:
    step.event("HotfixRollingBack", f"Taking hotfix {hotfix.name} off, as ordered", warning=True)
    hotfix.taken_off, hotfix.halted, hotfix.unchecked = True, False, False
    end_watch(step, hotfix)
    unshed(step, hotfix.name)


def _retried(step: Step, hotfix: HotfixState) -> HotfixState:
    step.event("HotfixRetried", f"Trying hotfix {hotfix.edition} again")
    if hotfix.taken_off:
        return started_again(step, hotfix, hotfix.edition)
    hotfix.again = sorted({*hotfix.again, *hotfix.failures, *hotfix.unsynced})
    hotfix.failures, hotfix.halted, hotfix.unchecked = {}, False, False
    # A wave whose cluster failed after it had passed must pass again.
    members = step.state.members
    waves = {members[name].wave for name in hotfix.again if name in members}
    hotfix.passed = list(takewhile(lambda wave: wave not in waves, hotfix.passed))
    return hotfix


def _halt_or_go_on(step: Step, hotfix: HotfixState) -> None:
    members = step.state.members
    if not (hotfix.halted or hotfix.unchecked):
        # Once it has halted, neither recovery nor removal of a cluster lets it go on unasked.
        broken = {name for name in hotfix.failures if name in members and members[name].hotfix_failure}
        hotfix.failures = {name: cause for name, cause in hotfix.failures.items() if name in broken}
    if hotfix.running:
        counted = sorted(hotfix.failures.keys() - set(step.actions.skip))
        halted = bool(counted and hotfix.unchecked) or too_many(step, counted)
        if halted and not hotfix.halted:
            step.event("HotfixHalted", f"Hotfix {hotfix.name} failed on {some(counted)}", warning=True)
        hotfix.halted = halted
