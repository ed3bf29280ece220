"""The Blueprint's own planner: it decides which revision instances follow.

An edit becomes active only once it has been checked against the stored instances, and its CRD is served.
Until then, instances follow the copy of the last accepted spec in the Blueprint's status. So an edit that
is wrong, or that awaits approval, holds up no change to an instance, with or without admission.
"""

from collections.abc import Iterator

from argosy.blueprints import children
from argosy.blueprints.checks import Hosts, check
from argosy.blueprints.defined import definition_objects
from argosy.blueprints.impact import Impact, impact_of, instances_of, stored_instances
from argosy.blueprints.model import APPROVE, DEFINITION, Blueprint, BlueprintStatus
from argosy.blueprints.patch_records import Records
from argosy.blueprints.revisions import Revision, revision_of, stored_revision
from argosy.core.apikinds import CRD
from argosy.core.findings import Blocked, Finding, failure, waiting
from argosy.core.marks import is_owned_by
from argosy.core.objects import Obj, annotations_of, dig, ref_of
from argosy.core.plan import Child, Event, Plan, Progress
from argosy.core.selectors import Selector
from argosy.core.status import condition_of
from argosy.core.text import some
from argosy.core.world import Mode, World


def plan_blueprint(hosts: Hosts, blueprint: Blueprint, world: World) -> Plan:
    stored = world.previous or {"status": blueprint.status}
    active = stored_revision(stored)
    plan = Plan()
    try:
        for finding in check(hosts, blueprint, stored, world):
            plan.findings.append(finding)
        written = revision_of(blueprint.spec)
        plan.status = _status(written, active)
        if not plan.blocked and not world.offline and written != active:
            impact = impact_of(blueprint.name, active, written, hosts, world)
            plan.findings += impact.findings(written)
            plan.findings += _approval(blueprint.name, blueprint.metadata.annotations, written, impact)
    except Blocked as wrong:
        plan.findings += wrong.findings
    if plan.blocked:
        plan.objects = _objects(blueprint.name, active) if active else []
        return plan
    plan.objects = _objects(blueprint.name, written)
    if world.mode is Mode.LIVE:
        _activate(plan, written, active, world)
    return plan


def tear_down(hosts: Hosts, blueprint: Obj, world: World) -> Plan:
    active = stored_revision(blueprint) or _written(blueprint, world)
    if active is None:
        return Plan()
    if active.spec.defines is None:
        return _withdraw(hosts, blueprint, active, world)
    crd = CRD.ref(active.spec.defines.crd_name)
    if not is_owned_by(world.get(crd), ref_of(blueprint)):
        return Plan()
    if instances := [str(ref_of(obj)) for obj in stored_instances(active, world)]:
        problem = f"it stays in force while it has instances: {some(instances)}"
        held = waiting("", problem, "delete those", "InstancesExist")
        return Plan(findings=[held], status=_status(active, active))
    return Plan(remove=[crd])


def _written(blueprint: Obj, world: World) -> Revision | None:
    try:
        return revision_of(world.parsed(Blueprint, blueprint).spec)
    except Blocked:
        return None


def _withdraw(hosts: Hosts, blueprint: Obj, active: Revision, world: World) -> Plan:
    """Deleting an extension is an edit that yields nothing. It stays until its objects are gone."""
    name = blueprint["metadata"]["name"]
    empty = revision_of(active.spec.model_copy(update={"resources": [], "parameters": None, "patches": None}))
    if active != empty:
        impact = impact_of(name, active, empty, hosts, world)
        if held := list(_approval(name, annotations_of(blueprint), empty, impact)):
            return Plan(findings=held, status=_status(empty, active))
    holders = [
        str(host.ref)
        for host in instances_of(empty, hosts, world)
        if name in Records.stored_in(host.status).blueprints
        or children.made_by(name, children.Observer(host.ref, world).live)
    ]
    removing = Progress(
        "Removing",
        f"Its objects and patches are being removed from {some(holders)}; "
        "one that is refused or paused keeps them until it is mended, resumed or deleted",
    )
    return Plan(status=_status(empty, empty), progress=removing if holders else None)


def _objects(name: str, revision: Revision) -> list[Child]:
    definition = revision.spec.defines
    return definition_objects(name, definition, revision.schema or {}) if definition else []


def _approval(
    name: str, annotations: dict[str, str], revision: Revision, impact: Impact
) -> Iterator[Finding]:
    limit = revision.spec.max_removals
    if len(impact.removed) > limit and annotations.get(APPROVE) != revision.id:
        names = some(sorted(map(str, impact.removed)), 3)
        problem = f"is {limit}, and this change would delete {len(impact.removed)} objects ({names})"
        remedy = f"to go ahead, run: kubectl annotate blueprint {name} --overwrite {APPROVE}={revision.id}"
        yield waiting("spec.maxRemovals", problem, remedy, "AwaitingApproval")


def _activate(plan: Plan, written: Revision, active: Revision | None, world: World) -> None:
    target = written.spec.target
    if written.spec.defines:
        wanted = plan.objects[0].obj
        crd = world.get(CRD.ref(wanted["metadata"]["name"]))
        names = condition_of(crd, "NamesAccepted")
        if dig(names, "status") == "False":
            problem = f"the API server refuses its names: {dig(names, 'message')}"
            plan.findings.append(failure("spec.defines", problem, "choose others", "Conflict"))
        unserved = Progress("Defining", f"Waiting for the API server to serve {target.kind}")
        current = annotations_of(crd).get(DEFINITION) == annotations_of(wanted)[DEFINITION]
        if not current or dig(condition_of(crd, "Established"), "status") != "True":
            plan.progress = unserved
            return
        # Until the operator finds the kind, it cannot tell whether it has the rights on it.
        plan.progress = None if world.serves(target) else unserved
        plan.findings += _missing_rights(written, world)
    plan.status = _status(written, written)
    plan.summary = f"{'Defines' if written.spec.defines else 'Extends'} {target.kind}"
    if written != active:
        plan.events.append(Event("Activated", f"Instances follow revision {written.id}"))


def _missing_rights(revision: Revision, world: World) -> tuple[Finding, ...]:
    """An instance that the operator may not read cannot say so itself. This read matches none."""
    try:
        stored_instances(revision, world, Selector.having(DEFINITION))
    except Blocked as forbidden:
        return forbidden.findings
    return ()


def _status(written: Revision, active: Revision | None) -> Obj:
    stored = {"active_spec_v2" if active.spec.is_v2 else "active_spec": active.text} if active else {}
    return BlueprintStatus.of(
        target=(active or written).spec.target.kind,
        revision=written.id,
        active_revision=active and active.id,
        **stored,
    ).dump()
