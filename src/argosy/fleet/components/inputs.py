"""What a component reads of the world: its ApplicationSet, the clusters and its Applications."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar, cast

from argosy.argocd.application_set_policy import Policy, policy_in
from argosy.argocd.cluster_secret import RegisteredCluster
from argosy.core.apikinds import APPLICATION, APPLICATION_SET
from argosy.core.findings import Finding, warning
from argosy.core.objects import Obj, Ref, annotations_of, dig, is_deleting, ref_of
from argosy.core.plan import Gauge
from argosy.core.selectors import Selector
from argosy.core.world import World
from argosy.fleet.clusters.model import DELETE_WORKLOADS, FORCE_DELETE, TargetCluster
from argosy.fleet.clusters.target import known_clusters
from argosy.fleet.components import store
from argosy.fleet.components.adoption import ForeignApplications
from argosy.fleet.components.application_set import COMPONENT_LABEL, is_generated
from argosy.fleet.components.history.records import Records
from argosy.fleet.components.rollout.app_health import App, summarize
from argosy.fleet.components.rollout.state import State

T = TypeVar("T")


class Inputs:
    """Each is read when it is first needed, so that a plan depends on no more than it uses."""

    def __init__(self, world: World, component: Ref) -> None:
        self.world, self.namespace, self.name = world, component.namespace, component.name
        self.stored = None if world.offline else world.get(APPLICATION_SET.ref(self.name, self.namespace))
        self.foreign = ForeignApplications(world, component, self.stored)
        self.history = Records(world, component)
        self.findings: list[Finding] = []
        self._readings: dict[Hashable, Any] = {}

    def gauge(self, name: str, meaning: str, value: float, **labels: str) -> Gauge:
        # Prometheus would rename a label called `namespace`.
        own = {"component": self.name, "component_namespace": self.namespace}
        return Gauge(name, meaning, own | labels, value)

    @cached_property
    def state(self) -> State:
        return store.state_in(self.stored, self.name)

    @cached_property
    def clusters(self) -> dict[str, RegisteredCluster]:
        """By server. Of two Secrets with one name or one server, a member wins, else the first."""
        by_name: dict[str, RegisteredCluster] = {}
        by_server: dict[str, RegisteredCluster] = {}
        known, members = known_clusters(self.world, self.namespace), self.state.members
        for found in sorted(known, key=lambda cluster: cluster.name not in members):
            cluster = found if found.name else replace(found, name=found.secret_name)
            if winner := by_name.get(cluster.name) or by_server.get(cluster.server):
                problem = (
                    f"Secret {cluster.secret_name} is passed over: {winner.secret_name} registers the same"
                )
                self.findings.append(warning("", problem, "delete one of them", "DuplicateCluster"))
            else:
                by_name[cluster.name] = by_server[cluster.server] = cluster
        return {cluster.server: cluster for _, cluster in sorted(by_name.items())}

    @cached_property
    def unregistering(self) -> dict[str, str]:
        """The servers, by name, of the clusters whose own removal takes care of their Applications."""
        return {cluster.name: server for server, cluster in self.clusters.items() if cluster.leaving}

    @cached_property
    def policy(self) -> Policy:
        return policy_in(self.world, self.namespace)

    @cached_property
    def unreachable(self) -> set[str]:
        """The clusters that do not answer their TargetCluster's probe."""
        return self._target_clusters("unreachable")

    @cached_property
    def purging(self) -> set[str]:
        """The clusters that leave with their workloads, and whose Applications we must give the finalizer.

        Under some policies Argo CD deletes an Application before the cluster's own removal could add it.
        """
        return self._target_clusters("purging") if self.policy.deletes else set()

    @cached_property
    def apps(self) -> dict[str, App]:
        return self.applications_of(self.name)

    def applications_of(self, component: str) -> dict[str, App]:
        selector = Selector.of({COMPONENT_LABEL: component})
        apps = self.world.summaries(APPLICATION, self.namespace, selector, summarize)
        return {app.obj["metadata"]["name"]: app for app in apps}

    def unlisted(self) -> list[Ref]:
        """The Applications to delete: ours, for which the state has no cluster any more."""
        listed, spared = {m.application for m in self.state.members.values()}, {*self.unregistering.values()}
        surplus = (app for name, app in self.apps.items() if name not in listed and app.server not in spared)
        return [
            ref_of(app.obj)
            for app in surplus
            if is_generated(app.obj, self.name) and not is_deleting(app.obj)
        ]

    def once(self, reading: Callable[["Inputs", str], T], key: str) -> T:
        """For a gate, which is asked for each cluster."""
        if (reading, key) not in self._readings:
            self._readings[reading, key] = reading(self, key)
        return cast(T, self._readings[reading, key])

    def _target_clusters(self, key: str) -> set[str]:
        found = self.world.lookup(TargetCluster.api_kind(), self.namespace, _keys_of_cluster, key)
        return {cluster["metadata"]["name"] for cluster in found}


def _keys_of_cluster(cluster: Obj) -> Iterator[str]:
    if dig(cluster, "status", "reachable") is False:
        yield "unreachable"
    asked = annotations_of(cluster)
    if is_deleting(cluster) and asked.get(DELETE_WORKLOADS) == "true" and asked.get(FORCE_DELETE) != "true":
        yield "purging"
