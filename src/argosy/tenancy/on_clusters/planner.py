"""The plan of an XArgoApp whose namespace has `clusters`: its project, and its component."""

from collections.abc import Iterable, Sequence

from argosy.argocd.application_status import REFRESH
from argosy.argocd.cluster_selector import ClusterSelector, Matcher
from argosy.argocd.patching import unpatched
from argosy.core.apikinds import APP_PROJECT, APPLICATION, FLEET_COMPONENT, NAMESPACE
from argosy.core.findings import Blocked, failure, waiting
from argosy.core.marks import APP_LABEL, DIGEST, PAUSED, is_owned_by
from argosy.core.objects import Obj, Ref, annotations_of, api_kind_of, dig, ref_of, with_metadata
from argosy.core.plan import Child, Edit, Plan, Progress
from argosy.core.stamping import stamped_child
from argosy.core.world import Mode, World
from argosy.fleet.model import FleetComponent, applications_glob, component_name
from argosy.platform.model import TenancyRules, platform_of
from argosy.tenancy.delivery.sites import Site, sites_of
from argosy.tenancy.grants import DESTINATION, allows_repository
from argosy.tenancy.model import XArgoApp, XNamespace
from argosy.tenancy.on_clusters import releases, report
from argosy.tenancy.on_clusters.component import (
    checked,
    component_for,
    deployed_by,
    destinations_on,
    repositories_in,
    unfollowable,
    what_is_deployed,
)
from argosy.tenancy.on_clusters.left_behind import note_left_behind
from argosy.tenancy.on_clusters.probe import charts_among
from argosy.tenancy.on_clusters.steering import APP_IS_PAUSED, TEAM_IS_SUSPENDED, is_paused_by_hand, set_pause
from argosy.tenancy.projects import HALT, PROJECT_DIGEST, Privilege, app_project, fence_digest, is_halted
from argosy.tenancy.teams.membership import team_of
from argosy.tenancy.teardown import set_cascade


def plan_on_clusters(app: XArgoApp, granting: XNamespace | None, world: World) -> Plan:
    """`granting` is missing only from files that are rendered without it."""
    rules, namespace = platform_of(world).tenancy, app.spec.destination.namespace or app.name
    written = what_is_deployed(app, namespace, rules, world)
    repositories = repositories_in(checked(component_for(app.name, written, [], None, rules), world))
    sites, team = _sites(app, granting, world) if granting else [], team_of(app, world)
    if granting and _is_still_on_the_hub(granting, sites, world):
        problem = f"XNamespace {namespace} has yet to leave the hub, so the app stays as it is"
        raise Blocked(waiting(DESTINATION, problem, "see its status if this lasts", "NamespaceNotReady"))
    stored = world.get(FLEET_COMPONENT.ref(component_name(app.name), rules.instance_namespace))
    live = stored if is_owned_by(stored, app.ref) else None

    plan, known = Plan(), releases.known_folders(world.parsed(FleetComponent, live) if live else None)
    if world.mode is not Mode.LIVE:
        plan.findings += unfollowable(app, world)
    elif unknown := releases.unknown_sources(app, known):
        known |= charts_among(unknown, plan, app, sites, world)
    is_decided = world.mode is not Mode.LIVE or not releases.unknown_sources(app, known)
    # Until then a component keeps what it deploys, and follows all else.
    deployed = releases.with_release_names(written, app, known) if is_decided else live and deployed_by(live)

    owner = granting.spec.owner.team if granting else None
    in_use = (url for url in _repositories_in_use(app, live, world) if allows_repository(url, owner, rules))
    project = _project(app, {*repositories, *in_use}, destinations_on(sites, namespace), rules, world)
    if team and team.spec.suspended:
        project["spec"] |= HALT
    plan.objects.insert(0, Child(project))
    if deployed:
        policy = (team.spec.rollout_policy if team else None) or app.spec.rollout_policy
        component = component_for(app.name, deployed, sites, policy, rules)
        add_component(plan, component, live, project["spec"])
    if world.offline:
        return plan

    note_left_behind(plan, app.ref, [site.cluster.name for site in sites], world)
    # The hub's Application is pruned, and must not take its workloads along.
    former = (child for child in world.children(app.ref) if api_kind_of(child) == APPLICATION)
    plan.edits += (edit for child in former for edit in set_cascade(child, cascade=False))
    if world.mode is Mode.LIVE:
        plan.status = report.status_from(live, namespace, sites)
        _judge(plan, app, live if is_decided else None, sites, rules)
    return plan


def _sites(app: XArgoApp, granting: XNamespace, world: World) -> list[Site]:
    try:
        sites = sites_of(granting, world)
    except Blocked as unknown:
        if world.offline:  # Files may be rendered without the Team's.
            return []
        problem = f"XNamespace {granting.name} does not know its clusters ({unknown.findings[0].problem})"
        raise Blocked(waiting(DESTINATION, problem, "see its status", "NamespaceNotReady")) from None
    selects = Matcher(app.spec.clusters or ClusterSelector())
    return [site for site in sites if selects(site.cluster)]


def _is_still_on_the_hub(granting: XNamespace, sites: Sequence[Site], world: World) -> bool:
    """Its move may be refused, as by the budget. An app that went ahead would then be synced nowhere."""
    if not sites or any(site.claimed for site in sites):
        return False
    return is_owned_by(world.get(NAMESPACE.ref(granting.name)), granting.ref)


def _project(
    app: XArgoApp, repositories: Iterable[str], destinations: list[Obj], rules: TenancyRules, world: World
) -> Obj:
    applications = applications_glob(component_name(app.name))
    project = app_project(app, repositories, destinations, Privilege.NONE, rules, world, applications)
    return with_metadata(project, labels={APP_LABEL: app.name})


def _repositories_in_use(app: XArgoApp, live: Obj | None, world: World) -> list[str]:
    """Those of earlier revisions, which clusters still have or may return to. In doubt, none is dropped."""
    if live is None:
        return []
    if report.is_observed(live) and (told := dig(live, "status", "tenant", "repositories")):
        return list(told)
    project = world.get(APP_PROJECT.ref(app.name, ref_of(live).namespace))
    return list(dig(project and unpatched(project), "spec", "sourceRepos", default=()))


def add_component(
    plan: Plan, component: Obj, live: Obj | None, project: Obj, *, paused: bool = False
) -> None:
    """`project` is the spec that the app's is to have, and `paused` is the app."""
    fence = fence_digest(project)
    why = TEAM_IS_SUSPENDED if is_halted(project) else APP_IS_PAUSED if paused else None
    pause = {PAUSED: why} if why and not is_paused_by_hand(live) else {}
    plan.objects.append(Child(with_metadata(component, annotations={PROJECT_DIGEST: fence, **pause})))
    if live is None:
        return
    if not why:
        plan.edits += set_pause(live, None)
    if annotations_of(live).get(PROJECT_DIGEST) != fence:
        rows = dig(live, "status", "tenant", "clusters", default=())
        refs = (
            APPLICATION.ref(row["application"], ref_of(live).namespace)
            for row in rows
            if "application" in row
        )
        plan.edits += (Edit(ref, {"metadata": {"annotations": {REFRESH: "normal"}}}) for ref in refs)


def _judge(plan: Plan, app: XArgoApp, live: Obj | None, sites: Sequence[Site], rules: TenancyRules) -> None:
    if not sites:
        field = "spec.clusters" if app.spec.clusters else DESTINATION
        remedy = "look at the clusters' labels, and at `clusters` here, in the XNamespace and in the Team"
        plan.findings.append(failure(field, "leads to no cluster", remedy, "NoClusters"))
    elif live and report.is_observed(live) and _is_applied(live, plan.objects[-1], app.ref):
        report.judge(plan, app.name, live, rules)
    elif not plan.progress:
        plan.progress = Progress("Progressing", "Waiting for the rollout to take in the app's latest state")


def _is_applied(live: Obj, child: Child, owner: Ref) -> bool:
    return annotations_of(live).get(DIGEST) == annotations_of(stamped_child(child, owner))[DIGEST]
