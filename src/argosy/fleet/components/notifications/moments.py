"""Which of the things that are so in a rollout's state are news."""

from collections.abc import Collection, Iterator

from argosy.fleet.components.hotfixes.state import HotfixState
from argosy.fleet.components.notifications.mailbag import Moment
from argosy.fleet.components.rollout.state import State
from argosy.fleet.components.rollout.step import Step

# A canary that flickers, or a cluster that joins, ends these for a while. That makes them no news again.
_ONCE = ("AwaitingApproval", "RolledBack", "Failed", "Complete")


def moments_in(step: Step, state: State) -> list[Moment]:
    moments = list(_of_revision(step, state)) if state.rollout.revision else []
    for hotfix in state.record.hotfixes:
        moments += _of_hotfix(step, hotfix)
    if state.removals_over(step.spec.max_removals):
        moments.append(Moment("", "Removals"))
    return moments


def take_news(step: Step, told: list[Moment]) -> list[Moment]:
    """In the order in which they happened. Afterwards `told` has them, and nothing that is over."""
    present = [each for each in moments_in(step, step.state) if not _is_premature(step, each, told)]
    restarted = {each.subject for each in present if each.kind == "Started" and each not in told}
    going_on = {step.rollout.revision, *(hotfix.edition for hotfix in step.state.record.hotfixes)} - restarted

    def stays_told(moment: Moment) -> bool:
        if moment.kind == "RolledBack" and moment.detail not in ("", step.state.target):
            return False
        if moment.kind in _ONCE:
            return moment.subject in going_on
        return moment in present and moment.subject not in restarted

    told[:] = [*filter(stays_told, told)]
    news = [each for each in present if each not in told]
    told += news
    return news


def open_wave(step: Step, passed: Collection[str]) -> str:
    return next((name for name in step.waves if name not in passed), "")


def _of_revision(step: Step, state: State) -> Iterator[Moment]:
    rollout, phase = state.rollout, state.phase
    if not rollout.rolled_back:
        yield Moment(rollout.revision, "Started")
    if rollout.halted:
        yield Moment(rollout.revision, "Halted")
    if phase == "AwaitingApproval":
        yield Moment(rollout.revision, phase, open_wave(step, rollout.passed))
    elif phase == "RolledBack":
        yield Moment(rollout.revision, phase, state.target)
    elif phase in ("Failed", "Complete"):
        yield Moment(rollout.revision, phase)


def _of_hotfix(step: Step, hotfix: HotfixState) -> Iterator[Moment]:
    if hotfix.taken_off:
        yield Moment(hotfix.edition, "RolledBack")
        return
    if not hotfix.until:
        yield Moment(hotfix.edition, "Started", hotfix.began_at)
    if hotfix.halted:
        yield Moment(hotfix.edition, "Halted")
    elif hotfix.complete:
        yield Moment(hotfix.edition, "Complete")
    elif hotfix.running and hotfix.awaits_approval:
        yield Moment(hotfix.edition, "AwaitingApproval", open_wave(step, hotfix.passed))


def _is_premature(step: Step, moment: Moment, told: list[Moment]) -> bool:
    """A retry makes a revision that has failed on most clusters Complete, before any has recovered."""
    if moment.kind != "Complete" or Moment(moment.subject, "Failed") not in told:
        return False
    members = step.state.members.values()
    return 2 * sum(member.step != "Done" for member in members) > len(members)
