"""Hotfixes come into the spec, are edited, leave it, and are forgotten."""

from argosy.fleet.components.hotfixes.overlay import masked_by
from argosy.fleet.components.hotfixes.patches import edition_of, patch_of
from argosy.fleet.components.hotfixes.state import HotfixState, name_of, without
from argosy.fleet.components.model import Hotfix
from argosy.fleet.components.revisions import serial_of
from argosy.fleet.components.rollout.step import Step


def take_hotfixes(step: Step) -> None:
    """Afterwards the record has those that have left the spec, and over them the spec's in its order."""
    record = step.state.record
    known = {hotfix.name: hotfix for hotfix in record.hotfixes}
    names = [hotfix.name for hotfix in step.spec.hotfixes]
    staying = [name for name in known if name in names and not known[name].until]
    reordered = staying != [name for name in names if name in staying]
    record.hotfixes = [
        *(_retired(step, hotfix) for name, hotfix in known.items() if name not in names),
        *(_current(step, hotfix, known.get(hotfix.name), reordered) for hotfix in step.spec.hotfixes),
    ]


def _current(step: Step, hotfix: Hotfix, known: HotfixState | None, reordered: bool) -> HotfixState:
    edition = edition_of(hotfix)
    if known and known.edition == edition and not known.until and (known.taken_off or not reordered):
        return known
    step.state.patches[edition] = patch_of(hotfix)
    step.event("HotfixStarted", f"Rolling out hotfix {edition}")
    return started_again(step, known or HotfixState(edition), edition)


def started_again(step: Step, known: HotfixState, edition: str) -> HotfixState:
    """At the first wave. Until it reaches a cluster, that keeps the edition which it has."""
    unshed(step, known.name)
    again = sorted({*known.again, *known.failures})
    proved = "" if known.taken_off else known.proved
    return HotfixState(edition, began_at=step.time, proved=proved, again=again)


def unshed(step: Step, name: str) -> None:
    """No rollback brings it back."""
    for member in step.state.members.values():
        member.shed_hotfixes = without(member.shed_hotfixes, name)


def _retired(step: Step, hotfix: HotfixState) -> HotfixState:
    if hotfix.until:
        return hotfix
    # A revision that is being proved with the hotfix must not reach the other clusters without it.
    rollout = step.rollout
    tried_with_it = any(
        member.revision == rollout.revision and member.edition_of(hotfix.name) and not masked_by(step, member)
        for member in step.state.members.values()
    )
    hotfix.until = serial_of(rollout.revision) + (tried_with_it or not rollout.running)
    if not hotfix.taken_off:
        step.event(
            "HotfixRetired", f"Hotfix {hotfix.name} has left the spec, and goes with the next revision"
        )
    return hotfix


def forget_hotfixes(step: Step) -> None:
    """One that has left the spec, once no cluster has it and no rollback would bring it back."""
    state = step.state
    # One that has just been taken off stays for a step, so that the news of that is told.
    steered = {action.hotfix for action in step.taken}
    for hotfix in [each for each in state.record.hotfixes if each.until and each.name not in steered]:
        if serial_of(state.record.previous) >= hotfix.until:
            unshed(step, hotfix.name)
        traces = (
            name
            for member in state.members.values()
            for name in (
                *map(name_of, (*member.hotfixes, *member.shed_hotfixes)),
                *(each.hotfix for each in (member.hotfix_trial, member.hotfix_failure) if each),
            )
        )
        if hotfix.name not in traces:
            state.record.hotfixes.remove(hotfix)
    if state.patches:
        state.patches = {edition: state.patches[edition] for edition in state.used_editions()}
