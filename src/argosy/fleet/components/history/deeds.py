"""What people have done in one step: their actions, and their edits of hotfixes and of approvers."""

from collections.abc import Iterator

from argosy.core.objects import Ref, canonical_json, digest, records_of_field
from argosy.core.status import bounded
from argosy.fleet.components.history.model import ACTION, APPROVERS, HOTFIX, MAX_MESSAGE, Entry
from argosy.fleet.components.model import Approvers, FleetComponent, RolloutPolicy
from argosy.fleet.components.rollout.state import State
from argosy.fleet.components.rollout.step import Step

TOLD_AS_DEEDS = frozenset(
    {"ActionAccepted", "ClusterHeld", "ClusterSkipped", "HotfixRetired", "SkipUndone", "SoakSkipped"}
)
"""Events that say no more than these entries do."""

# A list is held as a whole, so whoever holds it has made its last change.
WAVES_OF_COMPONENT: tuple[str, ...] = ("spec", "rollout", "waves")
WAVES_OF_POLICY: tuple[str, ...] = ("spec", "waves")
POLICY_OF_COMPONENT: tuple[str, ...] = ("spec", "rolloutPolicy")
HOTFIXES: tuple[str, ...] = ("spec", "hotfixes")

_MAX_APPROVERS = 300


def deeds(step: Step, before: State) -> Iterator[Entry]:
    yield from _approver_edits(step, before)
    yield from _hotfix_edits(step, before)
    for action in step.taken:
        yield Entry.of(
            time=step.time,
            event=ACTION,
            action=action.action,
            wave=action.wave,
            clusters=[action.cluster] if action.cluster else [],
            revision=action.to,
            hotfixes=[action.revision] if action.hotfix else [],
            message=action.until and f"until {action.until}",
            user=action.user,
            groups=list(action.groups),
            reason=action.reason,
            request=action.uid,
        )


def approvers_of(step: Step) -> dict[str, str]:
    return {name: _described(wave.approvers) for name, wave in step.waves.items() if wave.approvers}


def _described(approvers: Approvers) -> str:
    text = f"{approvers.count} of {', '.join(map(canonical_json, sorted(approvers.groups)))}"
    return text if len(text) <= _MAX_APPROVERS else f"{bounded(text, _MAX_APPROVERS)} ({digest(text, 8)})"


def _approver_edits(step: Step, before: State) -> Iterator[Entry]:
    old, new = before.outbox.approvers, approvers_of(step)
    for wave in sorted({wave for wave, _ in old.items() ^ new.items()}):
        policy = step.spec.rollout_policy
        where = f"RolloutPolicy {policy}" if policy else "the component"
        message = f"Approvers of wave {wave}, in {where}: {old.get(wave, 'none')} -> {new.get(wave, 'none')}"
        yield Entry.of(
            time=step.time, event=APPROVERS, wave=wave, message=message, manager=_editor(step, before)
        )


def _editor(step: Step, before: State) -> str:
    """The field manager of what was changed: the waves, or which policy gives them."""
    inputs, policy = step.inputs, step.spec.rollout_policy
    ref, path = FleetComponent.api_kind().ref(inputs.name, inputs.namespace), WAVES_OF_COMPONENT
    if policy and policy == before.outbox.policy:
        ref, path = RolloutPolicy.api_kind().ref(policy, inputs.namespace), WAVES_OF_POLICY
    elif policy:
        path = POLICY_OF_COMPONENT
    return _holder(step, ref, path)


def _holder(step: Step, ref: Ref, path: tuple[str, ...]) -> str:
    holders = records_of_field(step.inputs.world.get(ref), path)
    return str(holders[0].get("manager", "")) if len(holders) == 1 else ""


def _hotfix_edits(step: Step, before: State) -> Iterator[Entry]:
    old, new = ({h.name: h.edition for h in s.record.hotfixes if not h.until} for s in (before, step.state))
    for name, edition in (old | new).items():
        if name not in new:
            message = f"Hotfix {edition} has left the spec"
        elif old.get(name) != edition:
            message = f"Hotfix {edition} is in the spec: {step.state.patches[edition]}"
        else:
            continue
        component = FleetComponent.api_kind().ref(step.inputs.name, step.inputs.namespace)
        told = {"message": bounded(message, MAX_MESSAGE), "manager": _holder(step, component, HOTFIXES)}
        yield Entry.of(time=step.time, event=HOTFIX, hotfixes=[edition], **told)
