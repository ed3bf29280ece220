"""Where a change leaves an app's workloads running without it. `diff` and admission say so beforehand."""

from collections.abc import Collection, Iterable, Iterator

from argosy.core.apikinds import APPLICATION, FLEET_COMPONENT
from argosy.core.findings import Finding, warning
from argosy.core.objects import Obj, Ref, dig, is_deleting, ref_of
from argosy.core.plan import Event, Plan
from argosy.core.text import some
from argosy.core.world import Mode, World


def note_left_behind(plan: Plan, app: Ref, clusters: Collection[str] | None, world: World) -> None:
    for finding in left_behind(app, world.children(app), clusters):
        if world.mode is Mode.LIVE:
            plan.events.append(Event(finding.reason, f"The app {finding.problem}", warning=True))
        else:
            plan.findings.append(finding)


def left_behind(app: Ref, children: Iterable[Obj], clusters: Collection[str] | None) -> Iterator[Finding]:
    """`children` are from before the change, and `clusters` those of afterwards; None is the hub."""
    for child in children:
        ref, places = ref_of(child), []
        if ref == APPLICATION.ref(app.name, ref.namespace) and clusters is not None:
            places = ["the hub"]
        elif ref.api_kind == FLEET_COMPONENT:
            places = sorted(_clusters_with_it(child) - set(clusters or ()))
        if places and not is_deleting(child):
            namespace = dig(child, "spec", "destination", "namespace")
            problem = (
                f"leaves its workloads in {namespace} behind on {some(places, 20)}, and stops syncing them"
            )
            yield warning("", problem, "they keep running until you delete them there", "LeftBehind")


def _clusters_with_it(component: Obj) -> set[str]:
    """One that comes from files has no status, and counts as rolled out."""
    selected = set(dig(component, "spec", "clusters", "names", default=()))
    rows = dig(component, "status", "tenant", "clusters", default=())
    return selected - {row["name"] for row in rows if "application" not in row}
