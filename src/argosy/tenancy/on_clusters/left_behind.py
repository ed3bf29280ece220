"""Where a change leaves an app's workloads running without it. `diff` and admission say so beforehand."""

from collections.abc import Collection

from argosy.core.apikinds import APPLICATION, FLEET_COMPONENT
from argosy.core.findings import warning
from argosy.core.objects import Ref, dig, is_deleting, ref_of
from argosy.core.plan import Event, Plan
from argosy.core.text import some
from argosy.core.world import Mode, World


def note_left_behind(plan: Plan, app: Ref, clusters: Collection[str] | None, world: World) -> None:
    """`clusters` are those that the app goes to from now on; None is the hub."""
    for child in world.children(app):
        ref, places = ref_of(child), ""
        if ref == APPLICATION.ref(app.name, ref.namespace) and clusters is not None:
            places = "the hub"
        elif ref.api_kind == FLEET_COMPONENT:
            rows = dig(child, "status", "tenant", "clusters", default=())
            given_up = set(dig(child, "spec", "clusters", "names", default=())) - set(clusters or ())
            places = some([row["name"] for row in rows if row["name"] in given_up and "application" in row])
        if not places or is_deleting(child):
            continue
        namespace = dig(child, "spec", "destination", "namespace")
        what = f"workloads in the namespace {namespace} on {places} are left behind, and no longer synced"
        if world.mode is Mode.LIVE:
            plan.events.append(Event("LeftBehind", f"Its {what}", warning=True))
        else:
            remedy = "they keep running until you delete them there"
            plan.findings.append(warning("", f"its {what}", remedy, "LeftBehind"))
