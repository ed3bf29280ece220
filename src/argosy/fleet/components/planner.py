"""The plan of a FleetComponent: one step of its rollout, written to its ApplicationSet."""

from msgspec.structs import replace

from argosy.core.findings import Blocked, failure, warning
from argosy.core.plan import Plan
from argosy.core.status import bounded
from argosy.core.world import World
from argosy.fleet.components import checks, store
from argosy.fleet.components.application_set import application_name, generator_error
from argosy.fleet.components.inputs import Inputs
from argosy.fleet.components.model import FleetComponent
from argosy.fleet.components.revisions import RenderError, content_of, revision_name
from argosy.fleet.components.rollout.machine import take_step
from argosy.fleet.components.rollout.state import ClusterState, RolloutState, State, after
from argosy.fleet.components.rollout.step import Step
from argosy.fleet.components.status import Report

WRITE_PERIOD = 5
"""Seconds for which the mere fact that some clusters are done may wait to be written."""


def plan(component: FleetComponent, world: World) -> Plan:
    inputs = Inputs(world, component.ref)
    if refusal := inputs.foreign.conflict():
        raise Blocked(refusal)
    step, state = Step(component, inputs), inputs.state
    state.project = component.spec.project
    result = _plan_outcome(step) if world.offline else _plan_step(step)
    result.findings += [*checks.check_dependencies(component, world), *inputs.findings]
    # Offline, files that show no cluster say nothing about the selectors.
    if inputs.clusters or not world.offline:
        revision = state.revision(state.rollout.revision)
        result.findings += checks.check_selection(component.spec, revision, step.selected)
    return result


def _plan_step(step: Step) -> Plan:
    inputs, state = step.inputs, step.state
    before = store.state_in(inputs.stored, inputs.name)
    take_step(step)
    if _can_wait(before, state) and not step.has_come(after(before.record.progress_at, WRITE_PERIOD)):
        written = before
    else:
        written = state
        if _milestones(state) != _milestones(before):
            state.record.progress_at = step.time
    report = Report(step)
    findings = list(report.findings())
    if message := generator_error(inputs.stored):
        problem = f"Argo CD cannot write every Application: {bounded(message, 500)}"
        findings.append(failure("", problem, "fix what it names", "ApplicationSetError"))
    return Plan(
        objects=[store.write_within_limit(written, inputs.namespace)],
        edits=[*inputs.foreign.edits(), *step.edits],
        delete=inputs.unlisted(),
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
    changed = [(old, new) for name, old in before.members.items() if (new := state.members.get(name)) != old]
    return (
        (before.record, before.project, len(before.members))
        == (state.record, state.project, len(state.members))
        and bool(changed)
        and any(member.step == "Updating" for member in state.members.values())
        and all(old.step == "Updating" and replace(old, step="Done") == new for old, new in changed)
    )


def _milestones(state: State) -> object:
    rollout = state.rollout
    steps = {name: (member.revision, member.step) for name, member in state.members.items()}
    return rollout.revision, rollout.passed, rollout.open_wave, rollout.orders, steps


def _plan_outcome(step: Step) -> Plan:
    """Files have no past, so they are planned as they will be once the rollout is complete."""
    state, content, findings = step.state, content_of(step.spec), []
    revision = revision_name(1, content)
    state.contents, state.record.rollout = {revision: content}, RolloutState(revision, complete=True)
    for name, (cluster, wave) in step.selected.items():
        application = application_name(state.component, name)
        member = state.members[name] = ClusterState(name, cluster.server, application, wave)
        try:
            member.overrides, _, member.facts = state.revision(revision).place(cluster)
            member.revision = revision
        except RenderError as error:
            member.stalled = str(error)
            remedy = "fix the cluster or the component"
            findings.append(warning("spec", f"{name} would stall: {error}", remedy, "ClusterStalled"))
    return Plan(objects=[store.write_within_limit(state, step.inputs.namespace)], findings=findings)
