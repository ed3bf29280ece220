"""Clusters that are on a branch or a range when `follow` is switched on are pinned at what they run.

Their revisions are rewritten under the same names, so nothing is rolled out and no approval is lost.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from argosy.fleet.components.follow.references import Reference, Wish, pinned, references_in
from argosy.fleet.components.inputs import Inputs
from argosy.fleet.components.revisions import RenderError
from argosy.fleet.components.rollout.app_health import health_of
from argosy.fleet.components.rollout.state import ClusterState, State
from argosy.fleet.components.selection import Selected

Pins = dict[Reference, str]


def pin_as_found(inputs: Inputs, selected: Mapping[str, Selected]) -> Pins:
    """Gives the pins of the present revision. What Argo CD has not resolved yet is pinned once it has."""
    state = inputs.state
    running = {m.cluster: pins for m in state.deployed() if (pins := dict(_running(inputs, m)))}
    if not running:
        return {}
    anywhere, present = _commonest(running.values()), Pins()
    for name in list(state.contents):
        members = [member for member in state.deployed() if member.revision == name]
        pins = anywhere | _commonest(running.get(member.cluster, {}) for member in members)
        wishes = dict(_wishes_of_others(state, name, selected, pins))
        for member in members:
            own = pins | running.get(member.cluster, {})
            wishes[member.cluster] = Wish(member.overrides, tuple(map(own.get, _references(state, member))))
        _rewrite(state, name, pinned(state.component, state.contents[name], pins, wishes), members)
        present = pins if name == state.rollout.revision else present
    return present


def _references(state: State, member: ClusterState) -> tuple[Reference, ...]:
    return references_in(state.revision(member.revision).variant(member.overrides), member.facts)


def _running(inputs: Inputs, member: ClusterState) -> Iterator[tuple[Reference, str]]:
    references, app = _references(inputs.state, member), inputs.apps.get(member.application)
    if not (app and any(reference.moves for reference in references)):
        return
    if health_of(inputs.state, member, app).assigned:
        for reference, (asked, resolved) in zip(references, app.runs, strict=False):
            # A hotfix may have set another version, and after an error Argo CD repeats the branch's name.
            is_exact = resolved and not reference._replace(asked=resolved).moves
            if reference.moves and reference.asked == asked and is_exact:
                yield reference, resolved


def _commonest(clusters: Iterable[Pins]) -> Pins:
    counts: dict[Reference, Counter[str]] = defaultdict(Counter)
    for pins in clusters:
        for reference, resolved in pins.items():
            counts[reference][resolved] += 1
    return {reference: count.most_common(1)[0][0] for reference, count in counts.items()}


def _wishes_of_others(
    state: State, name: str, selected: Mapping[str, Selected], pins: Pins
) -> Iterator[tuple[str, Wish]]:
    for cluster, _ in selected.values():
        with suppress(RenderError):
            layers, variant, facts = state.revision(name).place(cluster)
            yield cluster.name, Wish(layers, tuple(map(pins.get, references_in(variant, facts))))


def _rewrite(state: State, name: str, content: str, members: list[ClusterState]) -> None:
    first = len(state.revision(name).content.overrides)
    state.rewrite(name, content)
    revision = state.revision(name)
    added = enumerate(revision.content.overrides[first:], first)
    layers = {cluster: (index,) for index, override in added for cluster in override.clusters.names or ()}
    for member in members:
        member.overrides += layers.get(member.cluster, ())
        member.facts = {fact: member.facts[fact] for fact in revision.variant(member.overrides).facts}
