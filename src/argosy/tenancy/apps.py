"""The planner of XArgoApp."""

from collections.abc import Iterator

from argosy.argocd.application_status import REFRESH, AppState, state_of, unready_resources
from argosy.argocd.cluster_secret import IN_CLUSTER_NAME, IN_CLUSTER_SERVER
from argosy.argocd.pod_failures import WORKLOAD_KINDS, pod_failure
from argosy.core.apikinds import APP_PROJECT, APPLICATION, NAMESPACE
from argosy.core.findings import Blocked, Finding, conflict, failure, waiting
from argosy.core.marks import is_owned_by
from argosy.core.objects import Obj, Ref, annotations_of, api_kind_of, dig, ref_of
from argosy.core.plan import Child, Edit, Plan, Progress
from argosy.core.world import Mode, World
from argosy.platform.model import TenancyRules, platform_of
from argosy.tenancy import metadata
from argosy.tenancy.denials import remedy_for
from argosy.tenancy.grants import allows_repository, missing_grant
from argosy.tenancy.model import XArgoApp, XNamespace
from argosy.tenancy.on_clusters.left_behind import note_left_behind
from argosy.tenancy.on_clusters.steering import components_of, set_pause
from argosy.tenancy.projects import (
    HALT,
    PROJECT_DIGEST,
    Privilege,
    allowed_destination,
    app_project,
    fence_digest,
    is_halted,
    privilege_of,
    sources_of,
    team_destination,
)
from argosy.tenancy.teams.membership import is_suspended
from argosy.tenancy.teardown import set_cascade


def plan_app(app: XArgoApp, world: World) -> Plan:
    rules = platform_of(world).tenancy
    sources = app.spec.argocd_sources()
    privilege = privilege_of(app.name, sources_of(sources), rules)
    destination = _destination(app, privilege, rules)
    findings = list(_missing_argocd(rules, world))
    granting = None
    if privilege is Privilege.NONE:
        granting = world.resource(XNamespace, destination["namespace"])
        findings += _missing_grants(app, destination["namespace"], granting, rules, world)
    # Files may be rendered without the XNamespace's.
    if findings and not (world.offline and not any(finding.fails_validation for finding in findings)):
        raise Blocked(*findings)
    if granting.spec.clusters is not None if granting else app.spec.cluster_fields:
        # Only here: `validate` starts noticeably faster without the fleet's model.
        from argosy.tenancy.on_clusters.planner import plan_on_clusters

        plan = plan_on_clusters(app, granting, world)
        plan.findings[:0] = findings
        return plan

    repositories = (source["repoURL"] for source in sources_of(sources))
    project = app_project(
        app, repositories, [allowed_destination(destination, privilege)], privilege, rules, world
    )
    if is_suspended(app, world):
        project["spec"] |= HALT
    application = _application(app, sources, destination, project, rules, world)
    plan = Plan(objects=[Child(project), Child(application)], findings=findings)
    if "component" in app.status:
        note_left_behind(plan, app.ref, None, world)
        # A paused one would never go. Its project no longer lets it sync.
        plan.edits += (edit for each in components_of(app.ref, world) for edit in set_pause(each, None))
    if world.mode is Mode.LIVE:
        _follow_application(plan, app, application, world)
    return plan


def _destination(app: XArgoApp, privilege: Privilege, rules: TenancyRules) -> Obj:
    written = app.spec.destination
    if privilege is Privilege.NONE:
        return team_destination(written.namespace or app.name)
    default = team_destination(rules.instance_namespace)
    return ({"namespace": rules.instance_namespace} if written.name else default) | written.dump()


def _missing_argocd(rules: TenancyRules, world: World) -> Iterator[Finding]:
    if not world.serves(APPLICATION):
        yield waiting("", "the cluster lacks Argo CD's CRDs", "run `argosy install`", "CRDsMissing")
    elif world.mode is Mode.LIVE and world.get(NAMESPACE.ref(rules.instance_namespace)) is None:
        problem = f"the Platform's instanceNamespace, {rules.instance_namespace}, does not exist"
        yield waiting("", problem, "create it, with an ArgoCDInstance in it", "ArgoCDNotFound")


def _missing_grants(
    app: XArgoApp, namespace: str, granting: XNamespace | None, rules: TenancyRules, world: World
) -> Iterator[Finding]:
    if missing := missing_grant(app.name, namespace, granting, world):
        yield missing
    if granting:
        team = granting.spec.owner.team
        for field, url in app.spec.repositories():
            if not allows_repository(url, team, rules):
                problem = f"is not among the Platform's sourceRepos for the team {team}"
                remedy = f"use one that matches {' or '.join(rules.source_repos).replace('${team}', team)}"
                yield conflict(field, problem, remedy, "Forbidden")
        yield from _misplaced_fields(app, granting)


def _misplaced_fields(app: XArgoApp, granting: XNamespace) -> Iterator[Finding]:
    if granting.spec.clusters is None:
        for field in app.spec.cluster_fields:
            problem = f"is for an app on other clusters, but XNamespace {granting.name} is on the hub"
            yield conflict(("spec", field), problem, "give that `clusters`, or remove this", "NotOnClusters")
    elif field := next((key for key in ("server", "name") if getattr(app.spec.destination, key)), ""):
        problem = f"names the hub, but XNamespace {granting.name} has `clusters`"
        yield conflict(
            ("spec", "destination", field), problem, "remove it; the app goes where its namespace is"
        )


def _application(
    app: XArgoApp, sources: Obj, destination: Obj, project: Obj, rules: TenancyRules, world: World
) -> Obj:
    sync_policy = app.spec.sync_policy.to_argocd()
    if is_halted(project["spec"]):
        sync_policy.pop("automated", None)
    optional = {
        "syncPolicy": sync_policy,
        "ignoreDifferences": [difference.dump() for difference in app.spec.ignore_differences],
    }
    spec = {"project": app.name, **sources, "destination": destination}
    return APPLICATION.new(
        app.name,
        rules.instance_namespace,
        labels=metadata.copied_labels(app, rules, world),
        annotations=metadata.application_annotations(app) | {PROJECT_DIGEST: fence_digest(project["spec"])},
        spec=spec | {key: value for key, value in optional.items() if value},
    )


def _follow_application(plan: Plan, app: XArgoApp, wanted: Obj, world: World) -> None:
    ref = ref_of(wanted)
    live = world.get(ref)
    if live is None or not is_owned_by(live, app.ref):
        live = None
        # One that is left in a former instanceNamespace is pruned, and must not take its workloads along.
        former = (child for child in world.children(app.ref) if api_kind_of(child) == APPLICATION)
        plan.edits += [edit for child in former for edit in set_cascade(child, cascade=False)]
    else:
        if surplus := _surplus(live.get("spec", {}), wanted["spec"]):
            plan.edits.append(Edit(ref, {"spec": surplus}))
        if annotations_of(live).get(PROJECT_DIGEST) != annotations_of(wanted)[PROJECT_DIGEST]:
            plan.edits.append(Edit(ref, {"metadata": {"annotations": {REFRESH: "normal"}}}))
    state = state_of(live, wanted["spec"])
    _report(plan, app, state, wanted, _pod_failures(live, world) if state.current else [], world)


def _pod_failures(application: Obj | None, world: World) -> list[str]:
    """Of the app's own workloads that are not healthy, if they run in this cluster."""
    destination = dig(application, "spec", "destination", default={})
    if destination.get("server") != IN_CLUSTER_SERVER and destination.get("name") != IN_CLUSTER_NAME:
        return []
    return [
        f"{kind} {name}: {cause}"
        for kind, name in unready_resources(application)
        if kind in WORKLOAD_KINDS and (cause := pod_failure(world, destination["namespace"], kind, name))
    ]


def _surplus(live: Obj, wanted: Obj, *, in_values: bool = False) -> Obj:
    """A merge patch that removes what `argocd app set` or a former owner added, which an apply would keep."""
    patch: Obj = {}
    for key, value in live.items():
        if key not in wanted:
            # Go adds empty fields when it writes. These mean something although they are empty.
            if value or in_values or key in ("automated", "enabled"):
                patch[key] = None
        elif isinstance(value, dict) and isinstance(wanted[key], dict):
            nested = _surplus(value, wanted[key], in_values=in_values or key == "valuesObject")
            patch |= {key: nested} if nested else {}
    return patch


def _report(
    plan: Plan, app: XArgoApp, state: AppState, application: Obj, pod_failures: list[str], world: World
) -> None:
    ref = ref_of(application)
    plan.status = {"destination": application["spec"]["destination"]["namespace"], **mirrored(state)}
    plan.summary = f"Synced and {state.health}"
    if state.problem:
        way_out = remedy_for(state.problem.message, app.name, platform_of(world).tenancy)
        remedy = way_out or f"see `argocd app get {app.name}`"
        problem = "; ".join([state.problem.message, *pod_failures])
        plan.findings.append(failure("", problem, remedy, state.problem.reason))
    elif not state.current:
        message = f"Waiting for the Argo CD in {ref.namespace} to compare the app with its source"
        plan.progress = Progress("Comparing", message)
    elif state.sync == "OutOfSync" and not state.operating and not app.spec.sync_policy.automated.enabled:
        plan.progress = Progress(
            "AwaitingSync", f"The app is synced by hand: run `argocd app sync {app.name}`"
        )
    elif not state.done(healthy=("Healthy", "Suspended")):
        causes = pod_failures or [*filter(None, [state.unready])]
        if state.sync == "OutOfSync" and not state.operating and _has_sync_windows(ref, world):
            causes = [*causes, f"A sync window of its project may hold it; see `argocd app get {app.name}`"]
        plan.progress = Progress(
            "Syncing", "\n".join(["Waiting for the app to be synced and healthy", *causes])
        )


def _has_sync_windows(application: Ref, world: World) -> bool:
    """Argo CD tells nowhere in the Application that a window is closed."""
    return bool(
        dig(world.get(APP_PROJECT.ref(application.name, application.namespace)), "spec", "syncWindows")
    )


def mirrored(state: AppState) -> Obj:
    """What Argo CD said of another spec is not repeated."""
    if not state.current:
        return {"sync": "Unknown", "health": "Unknown"}
    revision = {"revision": ",".join(state.revisions)} if state.revisions else {}
    return {"sync": state.sync, "health": state.health, **revision}
