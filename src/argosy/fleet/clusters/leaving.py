"""The teardown of a TargetCluster: mark it, remove its Applications, revoke the account, unregister."""

from contextlib import suppress

from argosy.argocd.application_set_policy import REMEDY, Policy, policy_in
from argosy.argocd.application_status import RESOURCES_FINALIZER
from argosy.argocd.cluster_secret import IN_CLUSTER_NAME, IN_CLUSTER_SERVER, LEAVING_LABEL, cluster_of
from argosy.core.apikinds import APPLICATION, APPLICATION_SET, NAMESPACE
from argosy.core.findings import Blocked, Finding, waiting
from argosy.core.marks import DELIVERY_LABEL, OWNED_BY, OWNER_LABEL
from argosy.core.objects import Obj, Ref, annotations_of, canonical_json, dig, is_deleting, labels_of, ref_of
from argosy.core.plan import Child, Edit, Plan, Progress
from argosy.core.text import some
from argosy.core.world import World
from argosy.fleet.clusters import claims
from argosy.fleet.clusters.access import fingerprint, forbidden_host, route_of
from argosy.fleet.clusters.account import Account, Membership, membership_of
from argosy.fleet.clusters.departures import departure_note
from argosy.fleet.clusters.discovery_model import ClusterDiscovery
from argosy.fleet.clusters.effects import Revoke
from argosy.fleet.clusters.enrolment import Enrolment
from argosy.fleet.clusters.model import DELETE_WORKLOADS, DISCOVERED_BY, FORCE_DELETE, TargetCluster
from argosy.fleet.clusters.target import check
from argosy.kube.connection import Connection

_ARGOCD_FINALIZER = "-finalizer.argocd.argoproj.io"


def teardown(obj: Obj, world: World) -> Plan:
    ref, asked = ref_of(obj), annotations_of(obj)
    force = asked.get(FORCE_DELETE) == "true"
    held = membership_of(ref, world)
    admin, account = _bootstrap_of(obj, held, world)
    secret = claims.own_secret(ref, world)
    plan = Plan()
    if _may_be_discovered(obj, secret is not None, world):
        known = admin or (held and held.connection)
        note = departure_note(ref, fingerprint(known) if known else "")
        plan.objects.append(Child(note, retain=True, parting=True))
    with_workloads = asked.get(DELETE_WORKLOADS) == "true" and not force
    if secret and with_workloads and (unready := _lacking_the_finalizer(secret, world)):
        _see_to_finalizers(plan, unready, policy_in(world, ref.namespace))
    elif secret and LEAVING_LABEL not in labels_of(secret):
        plan.edits.append(Edit(ref_of(secret), {"metadata": {"labels": {LEAVING_LABEL: "true"}}}))
        plan.progress = Progress("Leaving", "Taking the cluster out of the ApplicationSets")
    elif secret:
        _remove_applications(plan, ref, secret, with_workloads, force, world)
    if not (plan.progress or plan.blocked):
        problem = _revoke(ref, held, admin, account, world)
        # With no token in hand the cluster never joined, and what a cut-off attempt left is tried once.
        if problem and held and not force:
            plan.findings.append(waiting("", problem, _way_out(ref), "RevocationFailed"))
    return plan


def _may_be_discovered(obj: Obj, registered: bool, world: World) -> bool:
    namespace = ref_of(obj).namespace
    if is_deleting(world.get(NAMESPACE.ref(namespace))):
        return False
    if DISCOVERED_BY in labels_of(obj):
        return True
    return registered and bool(world.list(ClusterDiscovery.api_kind(), namespace))


def _bootstrap_of(
    obj: Obj, held: Membership | None, world: World
) -> tuple[Connection | None, Account | None]:
    """As far as the spec and the kubeconfig can still be used."""
    with suppress(Blocked):
        cluster = world.parsed(TargetCluster, obj)
        if cluster.spec.bootstrap and not any(finding.blocks for finding in check(cluster, world)):
            enrolment = Enrolment(cluster, cluster.spec.bootstrap, held, world)
            return enrolment.admin(), enrolment.account()
    return None, None


def _revoke(
    ref: Ref, held: Membership | None, admin: Connection | None, account: Account | None, world: World
) -> str | None:
    """Why the account is still there, if it is."""
    if held is None:
        if not (admin and account) or _is_shared(ref, account, admin.server, world):
            return None
        return world.outcome(Revoke((admin,), account)).error
    if _is_shared(ref, held.account, held.connection.server, world):
        return None
    if host := forbidden_host(held.connection, ref.namespace, world):
        return f"cannot revoke ServiceAccount {held.account}: the Platform forbids contacting {host}"
    # An expired token can revoke nothing, but the kubeconfig may still be there.
    also = [admin] if admin and route_of(admin) == route_of(held.connection) else []
    error = world.outcome(Revoke((held.connection, *also), held.account)).error
    return error and f"cannot revoke ServiceAccount {held.account}: {error}"


def _is_shared(ref: Ref, account: Account, server: str, world: World) -> bool:
    """A copy of a TargetCluster has its `serviceAccountName`, and must not revoke the original's account."""
    others = claims.other_claimants(ref, server, world)
    return any(
        dig(other, "status", "serviceAccount") == str(account) and not is_deleting(other) for other in others
    )


def _lacking_the_finalizer(secret: Obj, world: World) -> list[Obj]:
    """Under some policies Argo CD deletes a set's Applications once the cluster is marked, as they are."""
    if LEAVING_LABEL in labels_of(secret) or not policy_in(world, ref_of(secret).namespace).deletes:
        return []
    return [
        app
        for app in _applications_of(secret, world)
        if any(_sets_heeding_the_mark(app, world).values())
        and not (is_deleting(app) or RESOURCES_FINALIZER in dig(app, "metadata", "finalizers", default=()))
    ]


def _see_to_finalizers(plan: Plan, apps: list[Obj], policy: Policy) -> None:
    """A controller that updates Applications would take ours off again, and any other never adds one."""
    names = some([app["metadata"]["name"] for app in apps])
    if policy.updates:
        problem = f"{policy}, so {names} must first get the resources finalizer from their set"
        plan.findings.append(waiting("", problem, f"if that lasts, {REMEDY}", "ApplicationSetPolicy"))
        return
    for app in apps:
        finalizers = dig(app, "metadata", "finalizers", default=[])
        plan.edits.append(_set_finalizers(app, [*finalizers, RESOURCES_FINALIZER]))
    plan.progress = Progress("Leaving", f"Giving {names} the resources finalizer")


def _set_finalizers(app: Obj, finalizers: list[str]) -> Edit:
    change = {"finalizers": finalizers or None, "resourceVersion": app["metadata"]["resourceVersion"]}
    return Edit(ref_of(app), {"metadata": change})


def _remove_applications(
    plan: Plan, ref: Ref, secret: Obj, with_workloads: bool, force: bool, world: World
) -> None:
    removing = []
    for app in _applications_of(secret, world) if world.serves(APPLICATION) else ():
        if labels_of(app).get(DELIVERY_LABEL) == "roles" and not force:
            # Its XNamespace deletes it with its objects. Once the cluster is gone, nothing could.
            removing.append(app["metadata"]["name"])
            continue
        maker = None if is_deleting(app) else _would_bring_back(app, world)
        if maker is None and _remove(plan, app, with_workloads, force):
            removing.append(app["metadata"]["name"])
        elif maker and with_workloads:
            plan.findings.append(_comes_back(app, maker, ref))
    if removing:
        names = some(removing)
        whose = " and their workloads" if with_workloads else ""
        message = f"Waiting for the Applications {names}{whose} to go; {_way_out(ref)}"
        plan.progress = Progress("RemovingApplications", message)


def _remove(plan: Plan, app: Obj, with_workloads: bool, force: bool) -> bool:
    """Tells whether to wait for it. Its finalizers decide whether its workloads go with it."""
    finalizers: list[str] = dig(app, "metadata", "finalizers", default=[])
    if not with_workloads:  # Delete hooks go too: they would run on a cluster that is to stay as it is.
        wanted = [finalizer for finalizer in finalizers if _ARGOCD_FINALIZER not in finalizer]
    elif is_deleting(app) or any(finalizer.startswith(RESOURCES_FINALIZER) for finalizer in finalizers):
        wanted = finalizers
    else:
        wanted = [*finalizers, RESOURCES_FINALIZER]
    plan.edits.append(_set_finalizers(app, wanted))
    plan.delete.append(ref_of(app))
    return not force or not is_deleting(app)


def _applications_of(secret: Obj, world: World) -> list[Obj]:
    """Those that reach their cluster through this Secret, and through no other."""
    cluster, namespace = cluster_of(secret), ref_of(secret).namespace
    others = [cluster_of(other) for other in claims.other_secrets(secret, world)]
    apps = []
    if cluster.name not in (IN_CLUSTER_NAME, *(other.name for other in others)):
        apps += world.lookup(APPLICATION, namespace, _destination_of, f"name={cluster.name}")
    if cluster.server not in (other.server for other in others):
        by_server = world.lookup(APPLICATION, namespace, _destination_of, f"server={cluster.server}")
        # Argo CD reaches its own cluster without a Secret, so only what was generated from this one goes.
        is_hub = cluster.server == IN_CLUSTER_SERVER
        apps += (app for app in by_server if not is_hub or any(_sets_heeding_the_mark(app, world).values()))
    return sorted(apps, key=ref_of)


def _destination_of(app: Obj) -> list[str]:
    destination = app["spec"]["destination"]
    if server := destination.get("server"):
        return [f"server={server.rstrip('/')}"]
    return [f"name={destination['name']}"] if destination["name"] else []


def _would_bring_back(app: Obj, world: World) -> str | None:
    """What keeps this Application as it is. Deleting it would be a fight, and could cost its workloads."""
    if OWNER_LABEL in labels_of(app):
        return annotations_of(app).get(OWNED_BY, "its owner")
    return next((str(ref) for ref, heeds in _sets_heeding_the_mark(app, world).items() if not heeds), None)


def _sets_heeding_the_mark(app: Obj, world: World) -> dict[Ref, bool]:
    """For each ApplicationSet that generates this Application: whether it drops a cluster that is leaving."""
    sets = {}
    for owner in dig(app, "metadata", "ownerReferences", default=[]):
        if owner["kind"] == APPLICATION_SET.kind:
            ref = APPLICATION_SET.ref(owner["name"], app["metadata"]["namespace"])
            if generators := dig(world.get(ref), "spec", "generators"):
                sets[ref] = LEAVING_LABEL in canonical_json(generators)
    return sets


def _comes_back(app: Obj, maker: str, cluster: Ref) -> Finding:
    problem = f"{maker} would bring back Application {app['metadata']['name']} and its workloads"
    return waiting(
        "", problem, f"take this cluster out of it, or {_way_out(cluster)}", "ApplicationComesBack"
    )


def _way_out(cluster: Ref) -> str:
    return f"to go on without that, run `argosy cluster leave {cluster.name} -n {cluster.namespace} --force`"
