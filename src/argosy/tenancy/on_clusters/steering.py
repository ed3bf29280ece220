"""Pausing and deleting an app's component. Both work from the stored objects: the spec may be invalid."""

from argosy.core.apikinds import FLEET_COMPONENT
from argosy.core.marks import PAUSED, is_paused
from argosy.core.objects import Obj, Ref, annotations_of, api_kind_of, dig, is_deleting, ref_of
from argosy.core.plan import Edit, Plan, Progress
from argosy.core.status import condition_of
from argosy.core.world import World

APP_IS_PAUSED, TEAM_IS_SUSPENDED = _OUR_PAUSES = ("its XArgoApp is paused", "its Team is suspended")
"""Values of the component's pause annotation. Any other is a person's, and is left to them."""


def components_of(app: Ref, world: World) -> list[Obj]:
    """One, or for a moment after a change of instanceNamespace, two."""
    return [child for child in world.children(app) if api_kind_of(child) == FLEET_COMPONENT]


def is_paused_by_hand(component: Obj | None) -> bool:
    return is_paused(component) and annotations_of(component)[PAUSED] not in _OUR_PAUSES


def rests_with_its_team(component: Obj) -> bool:
    """Its Team is suspended, and that has taken effect on its clusters."""
    is_in_force = dig(condition_of(component, "Paused"), "status") == "True"
    return is_in_force and annotations_of(component).get(PAUSED) == TEAM_IS_SUSPENDED


def why_not_resumable(obj: Obj) -> str | None:
    """Its app would pause it again at once."""
    app = dig(obj, "spec", "tenant", "app") if api_kind_of(obj) == FLEET_COMPONENT else None
    why = annotations_of(obj).get(PAUSED, "")
    remedies = {
        APP_IS_PAUSED: f"run `argosy resume xargoapp {app}`",
        TEAM_IS_SUSPENDED: "remove `suspended` from that Team",
    }
    return f"stays paused while {why}; {remedies[why]}" if app and why in remedies else None


def set_pause(component: Obj, why: str | None) -> list[Edit]:
    """A paused component holds every cluster, so that Argo CD stops syncing there. None resumes it."""
    now = annotations_of(component).get(PAUSED)
    if now == why or is_paused_by_hand(component) or (why is None and now not in _OUR_PAUSES):
        return []
    return [Edit(ref_of(component), {"metadata": {"annotations": {PAUSED: why}}})]


def pause_components(app: Obj, world: World) -> list[Edit]:
    running = (each for each in components_of(ref_of(app), world) if not is_paused(each))
    return [edit for each in running for edit in set_pause(each, APP_IS_PAUSED)]


def tear_down_components(plan: Plan, app: Obj, world: World, way_out: str) -> None:
    """A component learns of `Delete` only now, and is waited for: Argo CD needs the project to finish."""
    policy = "Delete" if dig(app, "spec", "deletionPolicy") == "Delete" else "Retain"
    for component in components_of(ref_of(app), world):
        ref, message = ref_of(component), f"Waiting for {ref_of(component)} to go"
        if dig(component, "spec", "deletionPolicy") != policy:
            plan.edits.append(Edit(ref, {"spec": {"deletionPolicy": policy}}))
        elif not is_deleting(component):
            plan.remove.append(ref)
        else:
            # Not earlier, or a suspended team's app would sync once more.
            plan.edits += set_pause(component, None)
            message += f" ({dig(condition_of(component, 'Ready'), 'message')})"
        plan.progress = Progress(
            "DeletingApplication", f"{message}; {way_out}" if policy == "Delete" else message
        )
