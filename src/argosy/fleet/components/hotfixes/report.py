"""What a component says of its hotfixes: in its status, its conditions and its metrics."""

from collections.abc import Iterator
from typing import NamedTuple

from argosy.core.findings import Finding, failure
from argosy.core.objects import Obj
from argosy.core.status import bounded
from argosy.core.text import counted, some
from argosy.fleet.components.hotfixes.patches import matcher_of
from argosy.fleet.components.hotfixes.state import HotfixState
from argosy.fleet.components.model import HotfixPhase
from argosy.fleet.components.rollout.step import Step


class HotfixReport(NamedTuple):
    hotfix: HotfixState
    phase: HotfixPhase
    wave: str
    having: list[str]
    lacking: list[str]
    message: str
    behind: list[str]
    """The clusters that have an earlier edition."""

    def status(self) -> Obj:
        return {
            "name": self.hotfix.name,
            "edition": self.hotfix.edition,
            "phase": self.phase,
            "wave": self.wave or None,
            "clusters": len(self.having),
            "lacking": len(self.lacking),
            "message": bounded(self.message, 500),
        }

    def findings(self, component: str, gate: str) -> Iterator[Finding]:
        """`gate` is what the revision waits for. It goes on, and `Ready` would no longer say so."""
        name, meanwhile = self.hotfix.name, gate and f". Meanwhile: {gate}"
        retry, off = (f"`argosy fleet {verb} {component} --hotfix {name}`" for verb in ("retry", "rollback"))
        if self.phase == "Halted":
            remedy = f"run {off}" if self.hotfix.until else f"edit it, or run {retry} or {off}"
            if self.behind and not self.hotfix.until:
                remedy += f", which also takes an earlier edition off {some(self.behind)}"
                remedy += "; undoing the edit keeps that"
            yield failure("spec.hotfixes", self.message, remedy + meanwhile, "HotfixHalted")
        elif self.phase == "RolledBack" and not self.hotfix.until:
            yield failure(
                "spec.hotfixes",
                self.message,
                f"edit it, remove it, or run {retry}{meanwhile}",
                "HotfixRolledBack",
            )


def reports_of(step: Step) -> list[HotfixReport]:
    return [_report(step, hotfix) for hotfix in step.state.record.hotfixes]


def _report(step: Step, hotfix: HotfixState) -> HotfixReport:
    having, lacking = _clusters(step, hotfix)
    name, wave = hotfix.name, ""
    count = f"{counted(len(lacking), 'cluster')} still without it"
    phase: HotfixPhase
    if hotfix.taken_off:
        phase, message = "RolledBack", f"hotfix {name} was taken off"
        message += f", but is still on {some(having)}" if having else ""
    elif hotfix.halted and (having or not hotfix.until):
        cause = next(filter(None, hotfix.failures.values()), "")
        phase, message = "Halted", f"hotfix {name} failed on {some(sorted(hotfix.failures))} ({cause})"
    elif hotfix.until:
        fate = (
            ", and goes with the next revision"
            if having
            else "; no cluster has it, but a rollback brings it back"
        )
        phase, message = "Retired", f"Hotfix {name} has left the spec{fate}"
    elif hotfix.complete:
        phase, message = "Complete", f"Hotfix {name}: {count}: {some(lacking)}" if lacking else ""
    else:
        wave = next(each for each in step.waves if each not in hotfix.passed)
        phase = "AwaitingApproval" if hotfix.awaits_approval else "Progressing"
        message = f"Hotfix {name}: {count}; {step.hotfix_waits[name].reason}"
    return HotfixReport(
        hotfix, phase, wave, having, lacking, message, step.state.with_earlier_edition(hotfix)
    )


def _clusters(step: Step, hotfix: HotfixState) -> tuple[list[str], list[str]]:
    """Those that have it, and those that should and do not. A cluster has it once Argo CD has synced it."""
    selects, unsynced = matcher_of(step.state.patches[hotfix.edition]), set(hotfix.unsynced)
    having, lacking = [], []
    for member in sorted(step.state.deployed(), key=lambda member: member.cluster):
        if member.leaving_since:
            continue
        edition, trial = member.edition_of(hotfix.name), member.hotfix_trial
        syncing = bool(trial and trial.hotfix == hotfix.name and trial.syncing)
        if hotfix.taken_off or hotfix.until:
            has = bool(edition) or syncing
        else:
            has = edition == hotfix.edition and not syncing and member.cluster not in unsynced
        if has:
            having.append(member.cluster)
        elif not hotfix.until and selects(step.selected[member.cluster].cluster):
            lacking.append(member.cluster)
    return having, lacking
