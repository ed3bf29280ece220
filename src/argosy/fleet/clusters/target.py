"""The planner of TargetCluster."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from argosy.argocd.cluster_secret import RegisteredCluster, cluster_secret, registered_clusters
from argosy.argocd.versions import Version
from argosy.core.fields import seconds_of
from argosy.core.findings import Blocked, Finding, error, failure, warning
from argosy.core.objects import Obj, ref_of, timestamp
from argosy.core.plan import Child, Event, Gauge, Plan, Progress
from argosy.core.world import World
from argosy.fleet.clusters import claims
from argosy.fleet.clusters.access import (
    argocd_config,
    expiry_of,
    forbidden_host,
    given_connection,
    kubeconfig_ref,
    route_of,
)
from argosy.fleet.clusters.account import Membership, membership_of, membership_ref, membership_secret
from argosy.fleet.clusters.description import describing
from argosy.fleet.clusters.effects import Probe, Revoke
from argosy.fleet.clusters.enrolment import HOST_REMEDY, Enrolment
from argosy.fleet.clusters.model import SOURCE_MISSING, Auth, Bootstrap, TargetCluster, TargetClusterStatus
from argosy.instances.model import instance_in, version_of
from argosy.kube.connection import Connection
from argosy.platform.model import platform_of

_EXPIRY_NOTICE = timedelta(days=7)
_FIRST_WITH_PROXY = Version(2, 14)


def check(cluster: TargetCluster, world: World) -> Iterator[Finding]:
    if source := cluster.metadata.annotations.get(SOURCE_MISSING):
        problem = f"it was discovered in {source}, which is gone or no longer matches"
        remedy = f"if the cluster is gone too, run `argosy cluster leave {cluster.name} --force`"
        yield warning("", problem, remedy, "SourceMissing")
    spec = cluster.spec
    if claims.takes_reserved_name(cluster.name, spec.server or cluster.status.get("server")):
        yield error("metadata.name", claims.RESERVED_NAME, "choose another name, or give that as spec.server")
    if spec.bootstrap is None:
        return
    elsewhere = kubeconfig_ref(cluster, spec.bootstrap).namespace != cluster.namespace
    if elsewhere and not platform_of(world).trusts(cluster.namespace):
        problem = f"names another namespace, and {cluster.namespace} is not among clusterScopedNamespaces"
        field = "spec.bootstrap.kubeconfigSecretRef.namespace"
        yield error(field, problem, "keep the Secret beside the TargetCluster", "Forbidden")
    for field, url in (("spec.server", spec.server), ("spec.proxyURL", spec.proxy_url)):
        if url and (host := forbidden_host(Connection(url), cluster.namespace, world)):
            problem = f"the operator may not contact {host} for namespace {cluster.namespace}"
            yield error(field, problem, HOST_REMEDY, "HostNotAllowed")
    if spec.namespaces and spec.cluster_resources:
        problem = "cannot be granted by Roles in namespaces"
        yield error("spec.clusterResources", problem, "drop namespaces, or bring your own account with auth")


def plan(cluster: TargetCluster, world: World) -> Plan:
    if cluster.spec.bootstrap:
        return _plan_bootstrapped(cluster, cluster.spec.bootstrap, world)
    assert cluster.spec.auth
    return _plan_given(cluster, cluster.spec.auth, world)


def known_clusters(world: World, namespace: str) -> list[RegisteredCluster]:
    """The registered clusters and, offline, those that the TargetClusters in the files will register."""
    clusters = {cluster.name: cluster for cluster in registered_clusters(world, namespace)}
    for target in world.resources(TargetCluster, namespace) if world.offline else ():
        foreseen, known = target.foreseen, clusters.get(target.name)
        clusters[foreseen.name] = (
            replace(foreseen, server=known.server) if known and not target.spec.server else foreseen
        )
    return [clusters[name] for name in sorted(clusters)]


def _plan_given(cluster: TargetCluster, auth: Auth, world: World) -> Plan:
    connection = given_connection(cluster, auth, world)
    mine = claims.own_secret(cluster.ref, world)
    secret_name = claims.claim(cluster, connection.server, mine, world)
    if isinstance(secret_name, Finding):
        return _lost(secret_name, mine, connection.server)
    result = Plan(objects=[_registration(cluster, secret_name, connection, cluster.spec.namespaces)])
    expiry = expiry_of(connection)
    _report(result, cluster, connection, expiry, world)
    if expiry and world.now < expiry - _EXPIRY_NOTICE:
        result.wake_at = expiry - _EXPIRY_NOTICE
    elif expiry:
        problem = f"the credentials end at {timestamp(expiry)}, and Argosy cannot renew them"
        result.findings.append(warning("spec.auth", problem, "replace them in their Secret", "ExpiresSoon"))
    if former := membership_of(cluster.ref, world):
        _retire(result, cluster, former, world)
    return result


def _retire(result: Plan, cluster: TargetCluster, former: Membership, world: World) -> None:
    """The spec went from `bootstrap` to `auth`. The old token is kept until it has revoked itself."""
    if forbidden_host(former.connection, cluster.namespace, world):
        return
    outcome = world.outcome(Revoke((former.connection,), former.account))
    if not outcome.value:
        result.keep.append(membership_ref(cluster.ref))
    if outcome.error:
        problem = f"cannot revoke the former ServiceAccount {former.account}: {outcome.error}"
        result.findings.append(warning("spec.auth", problem, "Argosy keeps trying", "RevocationFailed"))


def _plan_bootstrapped(cluster: TargetCluster, bootstrap: Bootstrap, world: World) -> Plan:
    if world.offline and world.get(kubeconfig_ref(cluster, bootstrap)) is None:
        return Plan()
    held = membership_of(cluster.ref, world)
    enrolment = Enrolment(cluster, bootstrap, held, world)
    admin = enrolment.admin()
    way_in = admin or enrolment.own()
    assert way_in
    mine = claims.own_secret(cluster.ref, world)
    secret_name = claims.claim(cluster, way_in.server, mine, world)
    if isinstance(secret_name, Finding):
        return _lost(secret_name, mine, way_in.server)
    membership = enrolment.membership(admin, route_of(way_in))
    if membership is None:  # Only the operator itself contacts the cluster.
        return Plan(keep=[ref_of(mine)] if mine else [], progress=Progress("Joining", "Joining the cluster"))
    result = Plan(
        objects=[
            Child(membership_secret(cluster.ref, membership)),
            _registration(cluster, secret_name, membership.connection, list(membership.account.manages)),
        ]
    )
    _report(result, cluster, membership.connection, membership.expires_at, world)
    result.findings += enrolment.findings
    renewal = membership.renewal_time(seconds_of(bootstrap.renew_after))
    result.wake_at = renewal if renewal > world.now else None
    assert result.status
    result.status |= {"serviceAccount": str(membership.account), "tokenRenewsAt": timestamp(renewal)}
    if membership != held:
        message = f"{membership.account} has a token until {timestamp(membership.expires_at)}"
        result.events.append(Event("TokenRenewed" if held else "Joined", message))
    return result


def _lost(finding: Finding, mine: Obj | None, server: str) -> Plan:
    """Two can register one server in the same instant; then the loser takes its Secret back."""
    return Plan(findings=[finding], remove=[ref_of(mine)] if mine and claims.holds(mine, server) else [])


def _registration(
    cluster: TargetCluster, secret_name: str, connection: Connection, namespaces: list[str]
) -> Child:
    secret = cluster_secret(
        secret_name,
        cluster.namespace,
        name=cluster.name,
        server=connection.server,
        config=argocd_config(connection, cluster.spec.auth),
        labels=describing(cluster.metadata.labels) | claims.server_label(connection.server),
        annotations=describing(cluster.metadata.annotations),
        namespaces=namespaces,
        cluster_resources=cluster.spec.cluster_resources,
        project=cluster.spec.project,
        shard=cluster.spec.shard,
    )
    return Child(secret)


def _report(
    result: Plan, cluster: TargetCluster, connection: Connection, expiry: datetime | None, world: World
) -> None:
    """Probes the cluster, for status and metrics. Whatever the answer, it stays registered."""
    allowed = not forbidden_host(connection, cluster.namespace, world)
    outcome = world.outcome(Probe(connection)) if allowed else None
    health = outcome and outcome.value
    reachable = health is not None if outcome and (health or outcome.error) else None
    version = (health and health.version) or cluster.status.get("kubernetesVersion")
    result.status = TargetClusterStatus.of(
        server=connection.server,
        reachable=reachable,
        kubernetes_version=version,
        token_expires_at=expiry and timestamp(expiry),
    ).dump()
    result.summary = "Registered" if allowed else "Registered; not probed, as the Platform forbids that host"
    if outcome and outcome.error:
        remedy = "it stays registered; check the cluster, and the way to it from the hub"
        result.findings.append(
            failure("", f"the cluster is unreachable: {outcome.error}", remedy, "Unreachable")
        )
    elif health and health.rejected and connection != route_of(connection):
        problem = "the cluster does not accept Argo CD's credentials"
        remedy = "replace them in their Secret" if cluster.spec.auth else "it needs to join again"
        result.findings.append(failure("", problem, remedy, "CredentialsRejected"))
    result.findings += _advice(cluster, connection, world)
    result.gauges += _gauges(cluster, reachable, expiry)


def _advice(cluster: TargetCluster, connection: Connection, world: World) -> Iterator[Finding]:
    if connection.insecure:
        problem = "the server's certificate is not checked, so whoever is in between can take the credentials"
        yield warning("", problem, "give its certificate authority instead", "UnverifiedTLS")
    with suppress(Blocked):
        instance = instance_in(world, cluster.namespace) if connection.proxy_url else None
        if instance and (version := version_of(instance, world)) < _FIRST_WITH_PROXY:
            problem = f"Argo CD {version} ignores a cluster's proxy"
            yield warning("", problem, "upgrade it to 2.14 or later", "ProxyIgnored")


def _gauges(cluster: TargetCluster, reachable: bool | None, expiry: datetime | None) -> Iterator[Gauge]:
    labels = {"namespace": cluster.namespace, "name": cluster.name}
    if reachable is not None:
        yield Gauge("argosy_cluster_reachable", "Whether the cluster answers.", labels, int(reachable))
    if expiry:
        name = "argosy_cluster_token_expiry_timestamp_seconds"
        yield Gauge(name, "When Argo CD's credentials for the cluster end.", labels, expiry.timestamp())
