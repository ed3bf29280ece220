"""A component's hotfixes as they will be: once complete, and at the height of their way."""

from argosy.fleet.components.hotfixes.overlay import overlay_of
from argosy.fleet.components.hotfixes.patches import edition_of, matcher_of, patch_of
from argosy.fleet.components.hotfixes.state import Failure, HotfixState, Trial
from argosy.fleet.components.rollout.state import ClusterState
from argosy.fleet.components.rollout.step import Step


def as_complete(step: Step) -> None:
    state = step.state
    state.patches = {edition_of(hotfix): patch_of(hotfix) for hotfix in step.spec.hotfixes}
    state.record.hotfixes = [HotfixState(edition, proved=edition, complete=True) for edition in state.patches]


def at_its_busiest(step: Step, member: ClusterState) -> None:
    """With all the hotfixes that it will have, one of them in trouble. Raises RenderError."""
    state = step.state
    if not state.record.hotfixes:
        return
    cluster = step.selected[member.cluster].cluster
    editions = [
        hotfix.edition
        for hotfix in state.record.hotfixes
        if member.edition_of(hotfix.name)
        or (not hotfix.until and matcher_of(state.patches[hotfix.edition])(cluster))
    ]
    if editions:
        shed, member.hotfixes, member.hotfix_facts = member.shed_hotfixes, (), {}
        placement = state.revision(member.revision).place(cluster)
        overlay_of(state, member.revision, placement, editions, cluster)._replace(shed=shed).lay_on(member)
        name = max((hotfix.name for hotfix in state.record.hotfixes), key=len)
        member.hotfix_trial, member.hotfix_failure = Trial(name, "Checking", step.time), Failure(name)
