"""The plan of a RolloutAction: it reports the verdict of its component's rollout, and goes when it is old."""

from datetime import timedelta

from argosy.core.apikinds import APPLICATION_SET
from argosy.core.findings import failure, warning
from argosy.core.plan import Plan, Progress
from argosy.core.world import Mode, World
from argosy.fleet.components import store
from argosy.fleet.components.actions.model import RolloutAction, RolloutActionStatus
from argosy.fleet.components.history.records import Records
from argosy.fleet.components.model import FleetComponent
from argosy.fleet.components.rollout.state import Verdict, after

KEPT = timedelta(minutes=10)
"""For its author to read the verdict."""
KEPT_FOR_HISTORY = timedelta(days=7)
"""While history lacks it, as it may for good: its record can have been pruned."""


def plan(action: RolloutAction, world: World) -> Plan:
    if world.mode is not Mode.LIVE:
        problem = "a RolloutAction counts once, and only if its author creates it"
        return Plan(findings=[warning("", problem, "keep it out of git, and use `argosy fleet`")])
    if (verdict := _verdict(action, world)) is None:
        message = f"FleetComponent {action.spec.component} takes it once it is neither paused nor blocked"
        return Plan(progress=Progress("Pending", message))
    status = RolloutActionStatus.of(outcome=verdict.outcome, detail=verdict.detail or None).dump()
    result = Plan(status=status, summary=verdict.detail or "It has taken effect")
    if verdict.outcome != "Accepted":
        result.findings.append(failure("", verdict.detail, "", verdict.outcome))
    old_at = after(action.metadata.creation_timestamp, KEPT.total_seconds())
    if world.now < old_at:
        result.wake_at = old_at
    elif "outcome" in action.status:
        too_old_at = old_at + KEPT_FOR_HISTORY
        if verdict.outcome == "Accepted" and world.now < too_old_at and _awaits_history(action, world):
            result.wake_at = too_old_at
        else:
            result.delete.append(action.ref)
    return result


def _awaits_history(action: RolloutAction, world: World) -> bool:
    component = FleetComponent.api_kind().ref(action.spec.component, action.namespace)
    return not Records(world, component).has_request(action.metadata.uid) and world.get(component) is not None


def _verdict(action: RolloutAction, world: World) -> Verdict | None:
    if "outcome" in action.status:
        return Verdict(action.status["outcome"], action.status.get("detail", ""))
    name, namespace = action.spec.component, action.namespace
    state = store.state_in(world.get(APPLICATION_SET.ref(name, namespace)), name)
    if verdict := state.record.verdicts.get(action.metadata.uid):
        return verdict
    if world.get(FleetComponent.api_kind().ref(name, namespace)) is None:
        return Verdict("Refused", f"FleetComponent {name} does not exist")
    return None
