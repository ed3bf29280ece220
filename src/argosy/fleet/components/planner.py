"""The plan of a FleetComponent: one step of its rollout, written to its ApplicationSet."""

from collections.abc import Mapping

import msgspec

from argosy.argocd.cluster_secret import RegisteredCluster
from argosy.core.apikinds import APPLICATION_SET
from argosy.core.findings import Blocked, conflict, failure, warning
from argosy.core.objects import Obj, canonical_json
from argosy.core.plan import Child, Plan
from argosy.core.status import bounded
from argosy.core.world import World
from argosy.fleet.components import checks, inputs, store
from argosy.fleet.components.actions import APPROVED_REMOVALS, actions_in, holds_in
from argosy.fleet.components.adoption import ForeignApplications
from argosy.fleet.components.application_set import (
    application_name,
    generator_error,
)
from argosy.fleet.components.model import FleetComponent
from argosy.fleet.components.revisions import RenderError, content_of, revision_name
from argosy.fleet.components.rollout.machine import take_step
from argosy.fleet.components.rollout.state import ClusterState, RolloutState, State, after
from argosy.fleet.components.rollout.step import Step, Unmet
from argosy.fleet.components.selection import Selected, select
from argosy.fleet.components.status import Report, cluster_statuses
from argosy.fleet.components.store import state_in

MAX_APPLICATION_SET = 1_000_000
"""Bytes. Argo CD adds its status, and etcd takes 1.5 MiB."""

WRITE_PERIOD = 5
"""Seconds for which the mere fact that some clusters are done may wait to be written."""


def plan(component: FleetComponent, world: World) -> Plan:
    stored = None if world.offline else world.get(APPLICATION_SET.ref(component.name, component.namespace))
    foreign = ForeignApplications(world, component.ref, stored)
    if refusal := foreign.conflict():
        raise Blocked(refusal)
    state = state_in(stored, component.name)
    clusters, findings = inputs.distinct_clusters(world, component.namespace, state.members)
    selected = select(component.spec, clusters)
    if world.offline:
        result = _plan_outcome(component, state, selected)
    else:
        step = _step(component, world, state, clusters, selected)
        step.shared = foreign.servers(clusters)
        step.edits += foreign.edits()
        result = _plan_step(step, component, stored, clusters)
    result.findings += [*checks.check_dependencies(component, world), *findings]
    # Offline, files that show no cluster say nothing about the selectors.
    if clusters or not world.offline:
        result.findings += checks.check_selection(
            component.spec, state.revision(state.rollout.revision), selected
        )
    return result


def _step(
    component: FleetComponent,
    world: World,
    state: State,
    clusters: list[RegisteredCluster],
    selected: Mapping[str, Selected],
) -> Step:
    namespace, annotations = component.namespace, component.metadata.annotations
    dependencies = [inputs.Dependency(world, namespace, name) for name in component.spec.depends_on]

    def unmet(cluster: Selected) -> Unmet | None:
        return next(filter(None, (dependency.unmet(cluster) for dependency in dependencies)), None)

    return Step(
        state=state,
        spec=component.spec,
        now=world.now,
        selected=selected,
        servers={cluster.server for cluster in clusters},
        apps=inputs.applications_of(world, namespace, component.name),
        actions=actions_in(annotations),
        holds=holds_in(annotations, world.now),
        unmet=unmet,
    )


def _plan_step(
    step: Step, component: FleetComponent, stored: Obj | None, clusters: list[RegisteredCluster]
) -> Plan:
    state, before = step.state, state_in(stored, component.name)
    unregistering = {cluster.name for cluster in clusters if cluster.leaving}
    take_step(step, unregistering, component.metadata.annotations.get(APPROVED_REMOVALS, ""))
    if _can_wait(before, state) and not step.has_come(after(before.record.progress_at, WRITE_PERIOD)):
        written = before
    else:
        written = state
        if _milestones(state) != _milestones(before):
            state.record.progress_at = step.time
    report = Report(component, state, cluster_statuses(state, step.health))
    findings = list(report.findings())
    if message := generator_error(stored):
        problem = f"Argo CD cannot write every Application: {bounded(message, 500)}"
        findings.append(failure("", problem, "fix what it names", "ApplicationSetError"))
    return Plan(
        objects=[_child(written, component, stored)],
        edits=step.edits,
        delete=inputs.unlisted(state, step.apps, clusters),
        findings=findings,
        progress=report.progress(),
        summary=report.summary(),
        status=report.status(),
        events=step.events,
        gauges=list(report.gauges()),
        wake_at=step.wake_at,
    )


def _can_wait(before: State, state: State) -> bool:
    """A write for each of 500 clusters as it gets done would send 100 MB through etcd."""

    def as_if_done(member: ClusterState) -> ClusterState:
        finished = member.step == "Updating" and state.members[member.cluster].step == "Done"
        return msgspec.structs.replace(member, step="Done") if finished else member

    return (
        before.record == state.record
        and before.members.keys() == state.members.keys()
        and before.members != state.members
        and any(member.step == "Updating" for member in state.members.values())
        and all(as_if_done(member) == state.members[name] for name, member in before.members.items())
    )


def _milestones(state: State) -> object:
    rollout = state.rollout
    steps = {name: (member.revision, member.step) for name, member in state.members.items()}
    return rollout.revision, rollout.passed, rollout.open_wave, rollout.orders, steps


def _plan_outcome(component: FleetComponent, state: State, selected: Mapping[str, Selected]) -> Plan:
    """Files have no past, so they are planned as they will be once the rollout is complete."""
    content = content_of(component.spec)
    name = revision_name(1, content)
    state.contents, state.record.rollout = {name: content}, RolloutState(name, complete=True)
    findings = []
    for cluster, wave in selected.values():
        member = ClusterState(
            cluster.name, cluster.server, application_name(component.name, cluster.name), wave
        )
        state.members[cluster.name] = member
        try:
            member.overrides, _, member.facts = state.revision(name).place(cluster)
            member.revision = name
        except RenderError as error:
            member.stalled = str(error)
            remedy = "fix the cluster or the component"
            findings.append(warning("spec", f"{cluster.name} would stall: {error}", remedy, "ClusterStalled"))
    return Plan(objects=[_child(state, component, None)], findings=findings)


def _child(state: State, component: FleetComponent, stored: Obj | None) -> Child:
    obj = store.encode(state, component.namespace, component.spec.project, stored)
    if (size := len(canonical_json(obj))) > MAX_APPLICATION_SET:
        problem = f"its ApplicationSet would take {size} bytes, and the limit is {MAX_APPLICATION_SET}"
        remedy = "move values into valueFiles, or share the clusters between two components"
        raise Blocked(conflict("spec", problem, remedy, "TooLarge"))
    return Child(obj)
