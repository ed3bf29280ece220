"""A cluster changes only while the components in `dependsOn` and `requires` are healthy on it."""

from contextlib import suppress

from argosy.argocd.cluster_selector import Matcher
from argosy.core.findings import Blocked
from argosy.core.objects import is_deleting
from argosy.fleet.components.inputs import Inputs
from argosy.fleet.components.model import FleetComponent
from argosy.fleet.components.rollout.app_health import App
from argosy.fleet.components.rollout.state import ClusterState
from argosy.fleet.components.rollout.step import Answer, Fail, Pass, Step, Wait


def gate(step: Step, member: ClusterState) -> Answer:
    return Pass() if is_going_back(step, member) else are_healthy(step, member)


def are_healthy(step: Step, member: ClusterState) -> Answer:
    cluster = step.selected[member.cluster].cluster
    for name in step.spec.dependencies:
        selects, apps = step.inputs.once(dependency, name)
        if selects and not selects(cluster):
            return Fail(f"it depends on {name}, which does not select this cluster")
        if not ((app := apps.get(cluster.server)) and app.state.done() and app.as_asked):
            return Wait(f"{name} is not healthy here yet")
    return Pass()


def is_going_back(step: Step, member: ClusterState) -> bool:
    """The way back must be open even if the change has broken what it depends on."""
    return step.rollout.rolled_back and bool(member.revision)


def dependency(inputs: Inputs, name: str) -> tuple[Matcher | None, dict[str, App]]:
    """The component's selector, if it has a valid one, and its Applications by server."""
    apps = {app.server: app for app in inputs.applications_of(name).values() if not is_deleting(app.obj)}
    with suppress(Blocked):
        if component := inputs.world.resource(FleetComponent, name, inputs.namespace):
            return Matcher(component.spec.clusters), apps
    return None, apps
