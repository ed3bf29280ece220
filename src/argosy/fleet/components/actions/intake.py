"""Copies RolloutActions into a rollout's state, each once, and answers them."""

from collections.abc import Iterator
from contextlib import suppress

from argosy.core.findings import Blocked
from argosy.core.objects import Obj, annotations_of, dig, timestamp
from argosy.core.plan import Edit, Event
from argosy.core.status import bounded
from argosy.core.world import Mode
from argosy.fleet.components.actions import authorship
from argosy.fleet.components.actions.annotations import making_way
from argosy.fleet.components.actions.model import RolloutAction
from argosy.fleet.components.actions.quorum import VOTED, Quorum, that_count, vote_of
from argosy.fleet.components.actions.rules import Refused, Rules
from argosy.fleet.components.history.returning import content_to_return_to
from argosy.fleet.components.hotfixes.rules import HotfixRules
from argosy.fleet.components.inputs import Inputs
from argosy.fleet.components.model import FleetComponent, FleetComponentSpec
from argosy.fleet.components.rollout.state import ActionRecord, Verdict


class Intake:
    """One action a step, so that each is judged by the state that the one before has left."""

    def __init__(self, inputs: Inputs, spec: FleetComponentSpec) -> None:
        self._inputs, self._world, self._state, self._spec = inputs, inputs.world, inputs.state, spec
        self.events: list[Event] = []
        self.edits: list[Edit] = []

    def take(self) -> ActionRecord | None:
        """The oldest that has no verdict yet, if it counts."""
        record, unanswered = self._state.record, _unanswered(self._inputs)
        new = next((each for each in unanswered if each.metadata.uid not in record.verdicts), None)
        if new is None:
            return None
        action = self._record_of(new)
        objection = self._objection(action)
        if not (objection or action.hotfix) and self._make_way(action):
            return None
        verdict = objection or self._accept(action)
        # Its own status remembers an action that has been answered.
        awaited = {each.metadata.uid for each in unanswered}
        record.verdicts = {uid: each for uid, each in record.verdicts.items() if uid in awaited}
        record.verdicts[action.uid] = verdict
        if objection:
            self.events.append(Event("ActionRefused", f"{action}: {verdict.detail}", warning=True))
            return None
        self.events.append(Event("ActionAccepted", str(action)))
        return action

    def _record_of(self, action: RolloutAction) -> ActionRecord:
        spec = action.spec
        return ActionRecord(
            **spec.model_dump(exclude={"component", "by"}, exclude_none=True),
            user=spec.by.user,
            groups=that_count(spec.by.groups, self._spec),
            time=action.metadata.creation_timestamp,
            uid=action.metadata.uid,
        )

    def _objection(self, action: ActionRecord) -> Verdict | None:
        if doubt := authorship.doubt(self._world, action.time):
            return Verdict("Unverified", doubt)
        try:
            self._rules(action).check(action)
            if action.to:
                content_to_return_to(self._state, action.to, self._inputs.history.spec_of(action.to))
        except Refused as refusal:
            return Verdict("Refused", bounded(str(refusal), 500))
        return None

    def _rules(self, action: ActionRecord) -> Rules:
        given = self._spec, self._state, self._world.now
        return HotfixRules(*given, action.hotfix) if action.hotfix else Rules(*given)

    def _make_way(self, action: ActionRecord) -> bool:
        """Whether an annotation that says otherwise has to go first."""
        ref = FleetComponent.api_kind().ref(self._inputs.name, self._inputs.namespace)
        component = self._world.get(ref)
        if changes := making_way(action, annotations_of(component), self._state, self._world.now):
            version = dig(component, "metadata", "resourceVersion")
            self.edits.append(Edit(ref, {"metadata": {"annotations": changes, "resourceVersion": version}}))
        return bool(changes)

    def _accept(self, action: ActionRecord) -> Verdict:
        record, rollout = self._state.record, self._state.rollout
        if action.action in ("Hold", "Release"):
            holds, now = record.holds | {action.cluster: action.until}, timestamp(self._world.now)
            record.holds = {cluster: until for cluster, until in holds.items() if until > now}
        if action.action == "Unskip":
            rollout.votes = [v for v in rollout.votes if (v.action, v.subject) != ("Skip", action.cluster)]
        if action.action not in VOTED:
            return Verdict("Accepted")
        if (vote := vote_of(action)) not in (votes := self._rules(action).votes):
            votes.append(vote)
        others = Quorum(self._spec, self._state, votes).shortfall(vote.action, vote.subject)
        return Verdict("Accepted", others and f"It takes {others}")


def take_removal_approval(inputs: Inputs) -> bool:
    """For a component that is being deleted, whose spec may be invalid, and which takes no other action."""
    for action in _unanswered(inputs):
        fits = (action.spec.action, action.spec.removals) == (
            "ApproveRemovals",
            inputs.state.removals_token(),
        )
        if fits and not authorship.doubt(inputs.world, action.metadata.creation_timestamp):
            inputs.state.record.verdicts[action.metadata.uid] = Verdict("Accepted")
            return True
    return False


def _unanswered(inputs: Inputs) -> list[RolloutAction]:
    world, actions = inputs.world, []
    if world.mode is not Mode.LIVE:
        return []
    # Without the CRD, or the right to read it, annotations still steer the rollout.
    with suppress(Blocked):
        for obj in world.lookup(RolloutAction.api_kind(), inputs.namespace, _awaits, inputs.name):
            with suppress(Blocked):
                actions.append(world.parsed(RolloutAction, obj))
    return sorted(actions, key=lambda action: (action.metadata.creation_timestamp, action.name))


def _awaits(action: Obj) -> Iterator[str]:
    if not dig(action, "status", "outcome"):
        yield dig(action, "spec", "component", default="")
