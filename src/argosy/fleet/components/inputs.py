"""What a component reads of the world: the clusters, its Applications, and those that it depends on."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property

from argosy.argocd.application_status import state_of
from argosy.argocd.cluster_secret import RegisteredCluster
from argosy.core.apikinds import APPLICATION
from argosy.core.findings import Blocked, Finding, warning
from argosy.core.objects import Obj, Ref, dig, is_deleting, ref_of
from argosy.core.selectors import Selector
from argosy.core.world import World
from argosy.fleet.clusters.target import known_clusters
from argosy.fleet.components.application_set import COMPONENT_LABEL, is_generated
from argosy.fleet.components.model import FleetComponent
from argosy.fleet.components.rollout.state import State
from argosy.fleet.components.rollout.step import Unmet
from argosy.fleet.components.selection import Matcher, Selected


def distinct_clusters(
    world: World, namespace: str, members: Collection[str] = ()
) -> tuple[list[RegisteredCluster], list[Finding]]:
    """Of two Secrets with one name or one server, the cluster that is a member wins, else the first."""
    by_name: dict[str, RegisteredCluster] = {}
    by_server: dict[str, RegisteredCluster] = {}
    findings = []
    for found in sorted(known_clusters(world, namespace), key=lambda cluster: cluster.name not in members):
        cluster = found if found.name else replace(found, name=found.secret_name)
        if winner := by_name.get(cluster.name) or by_server.get(cluster.server):
            problem = f"Secret {cluster.secret_name} is passed over: {winner.secret_name} registers the same"
            findings.append(warning("", problem, "delete one of them", "DuplicateCluster"))
        else:
            by_name[cluster.name] = by_server[cluster.server] = cluster
    return sorted(by_name.values(), key=lambda cluster: cluster.name), findings


def applications_of(world: World, namespace: str, component: str) -> dict[str, Obj]:
    apps = world.list(APPLICATION, namespace, Selector.of({COMPONENT_LABEL: component}))
    return {app["metadata"]["name"]: app for app in apps}


def server_of(app: Obj) -> str:
    return str(dig(app, "spec", "destination", "server", default=""))


def unlisted(state: State, apps: Mapping[str, Obj], clusters: list[RegisteredCluster]) -> list[Ref]:
    """The Applications to delete. Those of a cluster that is being unregistered go with it."""
    listed = {member.application for member in state.members.values()}
    spared = {cluster.server for cluster in clusters if cluster.leaving}
    return [
        ref_of(app)
        for name, app in apps.items()
        if name not in listed
        and is_generated(app, state.component)
        and not (is_deleting(app) or server_of(app) in spared)
    ]


class Dependency:
    """Reads only when it is asked, so that a component at rest does not follow another's Applications."""

    def __init__(self, world: World, namespace: str, name: str) -> None:
        self._world, self._namespace, self._name = world, namespace, name

    def unmet(self, selected: Selected) -> Unmet | None:
        if self._selects and not self._selects(selected.cluster):
            return Unmet(self._name, selects_cluster=False)
        if state_of(self._apps.get(selected.cluster.server)).done():
            return None
        return Unmet(self._name, selects_cluster=True)

    @cached_property
    def _selects(self) -> Matcher | None:
        try:
            component = self._world.resource(FleetComponent, self._name, self._namespace)
        except Blocked:
            return None
        return Matcher(component.spec.clusters) if component else None

    @cached_property
    def _apps(self) -> dict[str, Obj]:
        apps = applications_of(self._world, self._namespace, self._name).values()
        return {server_of(app): app for app in apps if not is_deleting(app)}
