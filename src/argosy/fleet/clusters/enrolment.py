"""Keeps a bootstrapped cluster in possession of a good token."""

from dataclasses import dataclass, field, replace

from argosy.core.apikinds import NAMESPACE
from argosy.core.fields import seconds_of
from argosy.core.findings import Blocked, Finding, conflict, failure, warning
from argosy.core.objects import dig
from argosy.core.world import World
from argosy.fleet.clusters.access import (
    KUBECONFIG_FIELD,
    as_specified,
    bootstrap_connection,
    forbidden_host,
    kubeconfig_ref,
    route_of,
)
from argosy.fleet.clusters.account import Account, Membership, account_name
from argosy.fleet.clusters.effects import IssueToken, Probe
from argosy.fleet.clusters.model import Bootstrap, TargetCluster
from argosy.kube.connection import Connection

HOST_REMEDY = "ask for it in the Platform's outbound.allowedHosts"
_REJOIN = "provide the bootstrap kubeconfig again, or run `argosy cluster join`"


@dataclass
class Enrolment:
    """What a plan knows of the ways into a bootstrapped cluster."""

    cluster: TargetCluster
    bootstrap: Bootstrap
    held: Membership | None
    world: World
    findings: list[Finding] = field(default_factory=list)

    def admin(self) -> Connection | None:
        """The bootstrap kubeconfig. With a token in hand it may be gone, or broken, and nothing stops."""
        if self.held and self.world.get(kubeconfig_ref(self.cluster, self.bootstrap)) is None:
            return None
        try:
            given = bootstrap_connection(self.cluster, self.bootstrap, self.world)
            return self.permitted(as_specified(given, self.cluster, self.world))
        except Blocked as unusable:
            if self.held is None:
                raise
            self.findings += [warning(f.path, f.problem, f.remedy, f.reason) for f in unusable.findings]
            return None

    def own(self) -> Connection | None:
        """The present token, on the route that the spec now asks for."""
        return as_specified(self.held.connection, self.cluster, self.world) if self.held else None

    def permitted(self, connection: Connection) -> Connection:
        if host := forbidden_host(connection, self.cluster.namespace, self.world):
            problem = f"the operator may not contact {host} for namespace {self.cluster.namespace}"
            raise Blocked(conflict(KUBECONFIG_FIELD, problem, HOST_REMEDY, "HostNotAllowed"))
        return connection

    def account(self) -> Account:
        manages = tuple(sorted(set(self.cluster.spec.namespaces)))
        if self.held:
            return replace(self.held.account, manages=manages)
        hub = dig(self.world.get(NAMESPACE.ref("kube-system")), "metadata", "uid", default="")
        name = self.bootstrap.service_account_name or account_name(
            hub, self.cluster.namespace, self.cluster.name
        )
        return Account(name, self.bootstrap.service_account_namespace, manages)

    def membership(self, admin: Connection | None, route: Connection) -> Membership | None:
        """A new token where one is due and can be had, else the present one."""
        own, account = self.own(), self.account()
        self._note_fixed_account()
        if self.held and not self._is_due(self.held, account, route):
            return self.held
        # A kubeconfig with another route may be of another cluster, which must not see this token.
        own_callers = [self.permitted(own)] if own and route_of(own) == route else []
        issue = IssueToken(
            callers=(*own_callers, *([admin] if admin else [])),
            route=route,
            account=account,
            before=self.held.account if self.held else None,
            seconds=seconds_of(self.bootstrap.token_lifetime),
        )
        outcome = self.world.outcome(issue)
        if outcome.error and self.held is None:
            problem = f"cannot set up Argo CD's account: {outcome.error}"
            remedy = "check that the cluster is up, and that the kubeconfig is an administrator's"
            if account.is_in_managed_namespace(outcome.error):
                remedy = "name another namespace of that cluster in bootstrap.serviceAccountNamespace"
            raise Blocked(conflict(KUBECONFIG_FIELD, problem, remedy, "BootstrapFailed"))
        if outcome.error:
            problem = f"cannot update Argo CD's account or renew its token: {outcome.error}"
            remedy = f"Argosy keeps trying; if the cluster refuses, {_REJOIN}"
            self.findings.append(failure("spec.bootstrap", problem, remedy, "RenewalFailed"))
        return outcome.value or self.held

    def _is_due(self, held: Membership, account: Account, route: Connection) -> bool:
        if route != route_of(held.connection):
            return True
        health = self.world.outcome(Probe(self.permitted(held.connection))).value
        return health is not None and (
            health.rejected
            or account != held.account
            or seconds_of(self.bootstrap.token_lifetime) != held.asked_seconds
            or self.world.now >= held.renewal_time(seconds_of(self.bootstrap.renew_after))
        )

    def _note_fixed_account(self) -> None:
        if self.held is None:
            return
        account = self.held.account
        wanted = (
            self.bootstrap.service_account_namespace,
            self.bootstrap.service_account_name or account.name,
        )
        if wanted != (account.namespace, account.name):
            problem = f"the ServiceAccount stays {account}, as it was when the cluster joined"
            self.findings.append(warning("spec.bootstrap", problem, "to move it, leave and join again"))
