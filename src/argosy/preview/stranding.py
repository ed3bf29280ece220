"""Where a change of `clusters` would leave a team's Namespace or workloads behind."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from argosy.argocd.cluster_secret import is_in_cluster
from argosy.core.apikinds import APPLICATION, FLEET_COMPONENT, NAMESPACE
from argosy.core.findings import Blocked, warning
from argosy.core.objects import Obj, Ref, annotations_of, api_kind_of, dig, labels_of, ref_of
from argosy.core.text import some
from argosy.files.documents import Problem
from argosy.offline.settling import Settling
from argosy.tenancy.delivery.applications import CLUSTER, STAGE, Stage
from argosy.tenancy.delivery.clusters import ANY_CLUSTER
from argosy.tenancy.model import XArgoApp, XNamespace
from argosy.tenancy.on_clusters.left_behind import left_behind

_HUB = "the hub"


def stranding_problems(settling: Settling) -> Iterator[Problem]:
    for ref in sorted(ref for ref in settling.plans if ref.api_kind == XNamespace.api_kind()):
        with suppress(Blocked):  # The user may not read its Applications.
            if places := _places_left(ref, settling):
                problem = (
                    f"leaves Namespace {ref.name} behind on {some(places, 20)}, "
                    "where it keeps its workloads and its quota, and loses its roles"
                )
                # Without a context it would reach the hub, where the namespace may be in use.
                kubectl = "kubectl" if places == [_HUB] else "kubectl --context THAT_CLUSTER"
                remedy = f"once it is not needed there: {kubectl} delete namespace {ref.name}"
                yield Problem(str(ref), 0, warning("spec.clusters", problem, remedy, "LeftBehind"), str(ref))
    if settling.world.offline:  # Beside a cluster, an app's own plan says so.
        yield from _stranded_workloads(settling)


def _stranded_workloads(settling: Settling) -> Iterator[Problem]:
    for ref, plan in sorted(settling.plans.items()):
        if ref.api_kind == XArgoApp.api_kind() and plan.objects:
            made = (child.obj for child in plan.objects if child.ref.api_kind == FLEET_COMPONENT)
            findings = left_behind(
                ref, settling.world.base.children(ref), dig(next(made, None), "spec", "clusters", "names")
            )
            yield from (Problem(str(ref), 0, finding, str(ref)) for finding in findings)


def _places_left(ref: Ref, settling: Settling) -> list[str]:
    world, plan = settling.world, settling.plans[ref]
    before, after = world.base.get(ref), world.get(ref)
    selectors = [dig(each, "spec", "clusters") for each in (before, after)]
    if before is None or after is None or plan.blocked or selectors == [None, None]:
        return []
    held, kept = _places(ref, world.base.children(ref)), _places(ref, (child.obj for child in plan.objects))
    if ANY_CLUSTER.name in held and selectors[0] != selectors[1]:
        return ["each cluster that it no longer selects"]
    return sorted(held - kept)


def _places(owner: Ref, children: Iterable[Obj]) -> set[str]:
    places = set()
    for child in children:
        if ref_of(child) == NAMESPACE.ref(owner.name):
            places.add(_HUB)
        elif api_kind_of(child) == APPLICATION and labels_of(child).get(STAGE) == Stage.NAMESPACE:
            on_hub = is_in_cluster(dig(child, "spec", "destination", "server", default=""))
            places.add(_HUB if on_hub else annotations_of(child).get(CLUSTER, ""))
    return places
