"""Which result makes a revision, and when."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from argosy.argocd.follow import Follow
from argosy.core.effects import EffectError, Outcome
from argosy.core.findings import Blocked, error, failure, waiting
from argosy.core.objects import digest
from argosy.core.world import Mode
from argosy.fleet.components.follow.as_found import pin_as_found
from argosy.fleet.components.follow.look_up import Sighting, look_up_for
from argosy.fleet.components.follow.references import (
    Reference,
    Wish,
    pinned,
    references_in,
    shared_references,
    unresolved,
)
from argosy.fleet.components.follow.state import FollowState, Result, Results
from argosy.fleet.components.inputs import Inputs
from argosy.fleet.components.model import FleetComponentSpec
from argosy.fleet.components.revisions import Layers, Placement, RenderError, content_of, revision_of
from argosy.fleet.components.selection import Selected

_ROLLBACKS_KEPT = 10
RESOLVING = "Looking up the branches, tags and ranges of the spec"


class Follower:
    """One step's view of what a component follows. Content that it gives must be rolled out."""

    def __init__(
        self, spec: FleetComponentSpec, follow: Follow, inputs: Inputs, selected: Mapping[str, Selected]
    ) -> None:
        self._spec, self._follow, self._inputs, self._selected = spec, follow, inputs, selected
        self._state, self._live = inputs.state, inputs.world.mode is Mode.LIVE
        self._content = content_of(spec)
        self._asked, self.written = digest(self._content), revision_of(inputs.name, self._content)

    @property
    def memory(self) -> FollowState:
        record = self._state.record
        record.follow = record.follow or FollowState()
        return record.follow

    @property
    def is_edited(self) -> bool:
        """The present revision was not made from this spec."""
        return self.memory.asked != self._asked

    @cached_property
    def references(self) -> list[Reference]:
        used = {reference for _, references in self._clusters.values() for reference in references}
        shared = dict.fromkeys(shared_references(self.written).values())
        return [*shared, *sorted(reference for reference in used - shared.keys() if reference.moves)]

    @cached_property
    def outcome(self) -> Outcome[Sighting]:
        if not self.references:
            return Outcome(Sighting({}))
        if not self._live:
            return Outcome()
        world, namespace, spec = self._inputs.world, self._inputs.namespace, self._spec
        try:
            effect = look_up_for(
                self.references, self._follow, self._asked, spec.project, namespace, world, spec.tenant
            )
        except (EffectError, Blocked) as why:
            return Outcome(error=str(why))
        return world.outcome(effect, wait=False)

    def pin_clusters(self) -> None:
        state = self._state
        if state.record.follow is None and state.contents.get(state.rollout.revision) == self._content:
            self.memory.asked = self._asked
        with suppress(RenderError):  # `_pinned` reports it.
            pins = pin_as_found(self._inputs, self._selected)
            found = {each.key: Result(pins[each]) for each in self.references if each in pins}
            self.memory.results = found | self.memory.results

    def edit(self) -> str | None:
        """The content that an edit makes. If the look-up fails, it has the newest results known."""
        memory, (sighting, problem) = self.memory, (self.outcome.value, self.outcome.error)
        known = memory.results | memory.waiting
        if sighting:
            results = self._newest(sighting)
        else:
            results = {each.key: known[each.key] for each in self.references if each.key in known}
        if self._live and not ((sighting or problem) and len(results) == len(self.references)):
            if self._state.rollout.revision:
                return None
            failed = [failure("spec.follow", problem, "", "LookUpFailed")] if problem else []
            raise Blocked(
                *failed, waiting("", f"{RESOLVING}; until then nothing is deployed", "", "Resolving")
            )
        memory.asked, memory.rolled_back = self._asked, []
        return self._take(results)

    def note_results(self) -> None:
        memory, sighting = self.memory, self.outcome.value
        marks = _marks(memory.results)
        others = [each for each in memory.rolled_back if each != marks]
        memory.rolled_back = (
            [*others, marks][-_ROLLBACKS_KEPT:] if self._state.rollout.rolled_back else others
        )
        if sighting and not self.is_edited:
            newest = self._newest(sighting)
            for key, result in newest.items():
                if key in memory.results and memory.results[key].resolved == result.resolved:
                    memory.results[key] = result
            memory.waiting = newest if self._is_new(newest) and not self._was_rolled_back(newest) else {}
        self._note_tags()

    def next(self, *, retried: bool) -> str | None:
        """The content of the results that wait, in their turn. `retried`: a rollback was just lifted."""
        if not self.memory.waiting or self.is_edited:
            return None
        due = retried or (self.outcome.value and not self.waits_for)
        return self._take(self.memory.waiting) if due else None

    @property
    def waits_for(self) -> str:
        """Why no result can start now."""
        rollout = self._state.rollout
        if rollout.ordered_back:
            return f"`argosy fleet retry {self._state.component}` or an edit, after the ordered rollback"
        if self._state.phase == "RollingBack":
            return f"the rollback of revision {rollout.revision}"
        under_way = rollout.running and self._state.phase not in ("Halted", "Idle")
        return f"the rollout of revision {rollout.revision}" if under_way else ""

    def _was_rolled_back(self, results: Results) -> bool:
        """Clusters that have joined or left since may have added or removed some references."""
        marks = set(_marks(results))
        return any(each and (marks <= set(each) or marks >= set(each)) for each in self.memory.rolled_back)

    def _has(self, revision: str, pin: str) -> bool:
        return f'"targetRevision":"{pin}"' in self._state.contents.get(revision, "")

    def reached_the_fleet(self, pin: str) -> bool:
        return self._has(self._state.record.previous, pin)

    def require_resolved(self, placement: Placement) -> None:
        if self._live and (reference := unresolved(placement.variant, placement.facts)):
            raise RenderError(f"it follows {reference.asked}, which only the next revision resolves for it")

    @cached_property
    def _clusters(self) -> dict[str, tuple[Layers, tuple[Reference, ...]]]:
        clusters = {}
        for name, (cluster, _) in self._selected.items():
            with suppress(RenderError):
                layers, variant, facts = self.written.place(cluster)
                clusters[name] = layers, references_in(variant, facts)
        return clusters

    def _newest(self, sighting: Sighting) -> Results:
        """A commit that has the same in `paths` does not take an earlier one's place."""
        newest, memory = {}, self.memory
        for reference, found in sighting.results.items():
            earlier = filter(None, (memory.results.get(reference.key), memory.waiting.get(reference.key)))
            same = (
                e for e in earlier if found.trees and e.trees == found.trees and e.resolved != found.resolved
            )
            newest[reference.key] = found if self.is_edited else next(same, found)
        return newest

    def _is_new(self, results: Results) -> bool:
        """A cluster that has left changes the content too, but gives no reason for a revision."""
        state, content = self._state, self._pinned(results)
        if content == state.contents[state.rollout.revision]:
            return False
        has = {key: result.resolved for key, result in self.memory.results.items()}
        if any(has.get(r.key) != results[r.key].resolved for r in shared_references(self.written).values()):
            return True
        revisions = state.revision(state.rollout.revision), revision_of(state.component, content)
        clusters = (self._selected[name].cluster for name in self._clusters)
        return any(
            len({each.variant(each.layers(cluster)) for each in revisions}) > 1 for cluster in clusters
        )

    def _take(self, results: Results) -> str:
        self.memory.results, self.memory.waiting = results, {}
        return self._pinned(results)

    def _note_tags(self) -> None:
        memory = self.memory
        tags = memory.tags | {each.resolved: each.tag for each in memory.results.values() if each.tag}
        memory.tags = {
            pin: tag for pin, tag in tags.items() if any(self._has(n, pin) for n in self._state.contents)
        }

    def _pinned(self, results: Results) -> str:
        pins = {each: results[each.key].resolved for each in self.references if each.key in results}
        clusters = self._clusters.items()
        wishes = {name: Wish(layers, tuple(map(pins.get, asked))) for name, (layers, asked) in clusters}
        try:
            return pinned(self._state.component, self._content, pins, wishes)
        except RenderError as too_many:
            raise Blocked(error("spec.overrides", str(too_many), "merge some of them")) from None


def _marks(results: Results) -> list[str]:
    return sorted(digest([key, result.resolved], 8) for key, result in results.items())
