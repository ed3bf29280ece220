"""Asks Argo CD whether a folder is a chart, by an Application that is never synced and soon goes."""

from collections.abc import Sequence

from argosy.argocd.application_status import source_types, state_of
from argosy.argocd.cluster_secret import RegisteredCluster
from argosy.core.apikinds import APPLICATION
from argosy.core.findings import failure
from argosy.core.names import unique_name
from argosy.core.objects import Obj, canonical_json, ref_of
from argosy.core.plan import Child, Plan, Progress
from argosy.core.world import World
from argosy.fleet.model import RenderError, facts_in, facts_of, filled
from argosy.platform.model import instance_namespace
from argosy.tenancy.delivery.sites import Site
from argosy.tenancy.model import XArgoApp
from argosy.tenancy.on_clusters.component import is_stalled, unfollowable, why_unready
from argosy.tenancy.on_clusters.releases import Folder, folder_of


def charts_among(
    sources: list[Obj], plan: Plan, app: XArgoApp, sites: Sequence[Site], world: World
) -> dict[Folder, bool]:
    """Empty until Argo CD has rendered them all. Until then, the plan tells why it has not."""
    if refusals := list(unfollowable(app, world)):
        plan.findings += refusals
    elif probe := _probe_on_one_of(sites, sources, plan, app, world):
        live = world.get(ref_of(probe))
        state = state_of(live, probe["spec"])
        if state.current and len(tools := source_types(live)) == len(sources) and all(tools):
            return {folder_of(source): tool == "Helm" for source, tool in zip(sources, tools, strict=True)}
        plan.objects.append(Child(probe, independent=True))
        if problem := state.problem:
            plan.findings.append(failure("", problem.message, "no cluster gets this source", problem.reason))
        message = f"Waiting for the Argo CD in {ref_of(probe).namespace} to read the app's source"
        plan.progress = Progress("Comparing", message)
    return {}


def _probe_on_one_of(
    sites: Sequence[Site], sources: list[Obj], plan: Plan, app: XArgoApp, world: World
) -> Obj | None:
    """Argo CD renders only for a destination that the project allows."""
    awaited, stalled = list[str](), list[str]()
    for site in sites:
        if not site.ready:
            (stalled if is_stalled(site) else awaited).append(f"{site.cluster.name}: {why_unready(site)}")
            continue
        try:
            return _probe(app, sources, site.cluster, world)
        except RenderError as unfit:
            stalled.append(f"{site.cluster.name}: {unfit}")
    if awaited:
        plan.progress = Progress("NamespaceNotReady", f"Waiting for {awaited[0]}")
    elif stalled:
        plan.findings.append(failure("", stalled[0], "fix the cluster or the app", "ClusterStalled"))
    return None


def _probe(app: XArgoApp, sources: list[Obj], cluster: RegisteredCluster, world: World) -> Obj:
    spec = {
        "project": app.name,
        "sources": filled(sources, facts_of(cluster, facts_in(canonical_json(sources)))),
        "destination": {"server": cluster.server, "namespace": app.spec.destination.namespace or app.name},
    }
    return APPLICATION.new(unique_name("probe", app.name, limit=53), instance_namespace(world), spec=spec)
