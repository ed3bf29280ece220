"""Which hotfixes lie on a cluster as revisions come and go, and what the cluster then proves of those."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from argosy.argocd.cluster_secret import RegisteredCluster
from argosy.fleet.components.application_fields import misfit
from argosy.fleet.components.hotfixes.patches import matcher_of
from argosy.fleet.components.hotfixes.state import HotfixState, name_of
from argosy.fleet.components.revisions import Layers, Placement, RenderError, Variant, facts_of, serial_of
from argosy.fleet.components.rollout.state import ClusterState, State
from argosy.fleet.components.rollout.step import Step


class Overlay(NamedTuple):
    """A placement with hotfixes on it."""

    variant: Variant
    hotfixes: tuple[str, ...] = ()
    shed: tuple[str, ...] = ()
    facts: dict[str, str] = {}
    """As `ClusterState.hotfix_facts`."""

    def differs(self, state: State, member: ClusterState) -> bool:
        return (self.variant.id, self.facts) != (state.variant(member).id, member.hotfix_facts)

    def lay_on(self, member: ClusterState) -> None:
        member.hotfixes, member.shed_hotfixes, member.hotfix_facts = self.hotfixes, self.shed, self.facts


def overlay_of(
    state: State, revision: str, placement: Placement, hotfixes: Iterable[str], cluster: RegisteredCluster
) -> Overlay:
    """Raises RenderError if they do not fit."""
    if not (hotfixes := tuple(hotfixes)):
        return Overlay(placement.variant)
    patched, layers = state.patched(revision, placement.layers, hotfixes)
    variant = patched.variant(layers)
    more = facts_of(cluster, (fact for fact in variant.facts if fact not in placement.facts))
    facts = placement.facts | more
    if problem := misfit(variant.spec["destination"]["namespace"], variant.metadata.get("labels", {}), facts):
        raise RenderError(problem)
    return Overlay(variant, hotfixes, facts=facts if more else {})


def carried_over(step: Step, member: ClusterState, revision: str, placement: Placement) -> Overlay:
    """The hotfixes that the cluster has once it is given this revision."""
    state, cluster = step.state, step.selected[member.cluster].cluster
    if not state.record.hotfixes:
        return Overlay(placement.variant)
    given = (*member.shed_hotfixes, *member.hotfixes) if member.revision else _for_newcomer(step, member)
    # Only a revision that is on its way to the cluster takes a hotfix off it.
    on_its_way = revision == step.rollout.revision and not step.rollout.halted
    if revision == member.revision and (not on_its_way or member.cluster in step.actions.skip):
        shed = member.shed_hotfixes
    else:
        replaced = {hotfix.name for hotfix in state.record.hotfixes if is_replaced_by(hotfix, revision)}
        shed = tuple(edition for edition in given if name_of(edition) in replaced)
    kept = (edition for edition in given if edition not in shed)
    overlay = overlay_of(state, revision, placement, kept, cluster)
    return overlay._replace(shed=tuple(filter(None, (_to_return_to(step, member, each) for each in shed))))


def _to_return_to(step: Step, member: ClusterState, edition: str) -> str:
    """A rollback does not bring back an edition that broke the cluster, but the last good one."""
    failure = member.hotfix_failure
    hotfix = step.state.hotfix(failure.hotfix) if failure and failure.hotfix == name_of(edition) else None
    if hotfix is None:
        return edition
    return hotfix.proved if _selects(step, member, hotfix.proved) else ""


def _selects(step: Step, member: ClusterState, edition: str) -> bool:
    return bool(edition) and matcher_of(step.state.patches[edition])(step.selected[member.cluster].cluster)


def is_replaced_by(hotfix: HotfixState, revision: str) -> bool:
    return 0 < hotfix.until <= serial_of(revision)


def _for_newcomer(step: Step, member: ClusterState) -> tuple[str, ...]:
    """A cluster that joins never runs without a hotfix that has passed its wave."""
    editions = (
        hotfix.edition if member.wave in hotfix.passed and not hotfix.halted else hotfix.proved
        for hotfix in step.state.record.hotfixes
        if not hotfix.taken_off
    )
    return tuple(edition for edition in editions if _selects(step, member, edition))


def after_a_revision(member: ClusterState) -> None:
    """A revision has changed the cluster, and answers for it from now on, unless a hotfix is not through."""
    names, trial = set(map(name_of, member.hotfixes)), member.hotfix_trial
    if trial and trial.hotfix in names and trial.step != "Watched":
        member.hotfix_trial = trial.restarted()
    else:
        member.hotfix_trial = None
    if member.hotfix_failure and member.hotfix_failure.hotfix not in names:
        member.hotfix_failure = None


def answers_for(member: ClusterState) -> bool:
    """Whether a hotfix, and not the revision, is the reason why the cluster may not be healthy."""
    trial = member.hotfix_trial
    return bool(member.hotfix_failure or (trial and trial.pending))


def _is_first(step: Step, revision: str) -> bool:
    """Serial numbers go on after the loss of the state."""
    return serial_of(revision) == 1 or not (step.state.record.previous or len(step.state.contents) > 1)


def masked_by(step: Step, member: ClusterState) -> str:
    """The hotfix that sets the cluster's version, or else all that its revision changes there."""
    if not member.hotfixes or _is_first(step, member.revision) or member.cluster not in step.selected:
        return ""
    for count, edition in enumerate(member.hotfixes, 1):
        with suppress(RenderError):
            if _masks(step, member, member.hotfixes[:count]):
                return name_of(edition)
    return ""


def _masks(step: Step, member: ClusterState, hotfixes: tuple[str, ...]) -> bool:
    def variant(revision: str, layers: Layers, editions: tuple[str, ...] = ()) -> Variant:
        patched, all_layers = step.state.patched(revision, layers, editions)
        return patched.variant(all_layers)

    plain, now = (
        variant(member.revision, member.overrides),
        variant(member.revision, member.overrides, hotfixes),
    )
    if now.version != plain.version:
        return True
    if now == plain or not (previous := step.state.record.previous):
        return False
    layers = step.state.revision(previous).layers(step.selected[member.cluster].cluster)
    return variant(previous, layers) != plain and variant(previous, layers, hotfixes) == now
