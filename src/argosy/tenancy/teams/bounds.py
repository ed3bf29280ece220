"""Holds the resources of a kind within their Teams: names, budget, label and suspension."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from argosy.core.apikinds import APP_PROJECT, NAMESPACE, ROLE_BINDING
from argosy.core.findings import Blocked, Finding, Severity, error, warning
from argosy.core.kind import Kind, planned
from argosy.core.model import Resource
from argosy.core.names import label_value
from argosy.core.objects import Obj, dig, labels_of, ref_of
from argosy.core.plan import Child, Edit, Plan
from argosy.core.world import Mode, World
from argosy.tenancy.delivery.applications import STAGE, Stage
from argosy.tenancy.model import TEAM, Team, XArgoApp, XNamespace
from argosy.tenancy.teams.directory import team_named
from argosy.tenancy.teams.entitlement import team_in
from argosy.tenancy.teams.membership import Member, team_of
from argosy.tenancy.teams.names import check_names

SUSPENDED = "is suspended, so no one has a role here and nothing is synced"

_LABEL_FIELD = ("metadata", "labels", TEAM)
_AWAITING_A_SYNC = ("AwaitingSync", "Syncing")


def bounded(kind: Kind[Any]) -> Kind[Any]:
    return replace(
        kind,
        check=partial(_check, kind),
        planner=partial(_plan, kind),
        while_paused=partial(_pause, kind),
        teardown=partial(_tear_down, kind) if kind.model is XArgoApp else kind.teardown,
    )


def _check(kind: Kind[Any], resource: Member, world: World) -> Iterator[Finding]:
    yield from kind.check(resource, world) if kind.check else ()
    team = team_of(resource, world)
    yield from check_names(resource, team, world)
    yield from _check_label(resource, team, world)
    if team and team.spec.suspended:
        yield warning("", f"the Team {team.name} {SUSPENDED}", "", "TeamSuspended")


def _plan(kind: Kind[Any], resource: Member, world: World) -> Plan:
    team = team_of(resource, world)

    def within_budget() -> Plan:
        if team and team.spec.budget and isinstance(resource, XNamespace):
            from argosy.tenancy.teams.budget import check_budget  # Most files have no budget.

            if refusal := check_budget(resource, team, team.spec.budget, world):
                raise Blocked(refusal)
        return kind.planner(resource, world)

    plan = planned(within_budget)
    if team and team.spec.suspended:
        plan.summary = f"Suspended with the Team {team.name}"
        if plan.progress and plan.progress.reason in _AWAITING_A_SYNC:
            plan.progress = None
    # Admission would refuse the label of a resource that has an error.
    if world.mode is Mode.LIVE and not any(each.severity is Severity.ERROR for each in plan.findings):
        plan.edits += _labelling(resource, team, world)
    return plan


def _check_label(resource: Member, team: Team | None, world: World) -> Iterator[Finding]:
    """The label only serves kubectl, and gives no right. One that is stored is put right by the plan."""
    written = resource.metadata.labels.get(TEAM)
    if world.mode is Mode.LIVE or written == labels_of(world.previous).get(TEAM):
        return
    if isinstance(resource, XNamespace):
        if written not in (None, label_value(resource.spec.owner.team)):
            yield error(_LABEL_FIELD, "is not its owner.team", "remove it; Argosy sets it", "Forbidden")
    elif written and team and written != team.name:
        yield warning(_LABEL_FIELD, f"is not its Team, {team.name}", "remove it; Argosy sets it")


def _labelling(resource: Member, team: Team | None, world: World) -> list[Edit]:
    if team:
        return label_edits(resource, team.name)
    written = resource.metadata.labels.get(TEAM)
    if isinstance(resource, XArgoApp):
        is_wrong = bool(written and team_named(written, world))
    else:
        is_wrong = written != label_value(resource.spec.owner.team)
    return label_edits(resource, None) if is_wrong else []


def label_edits(resource: Resource, team: str | None) -> list[Edit]:
    if resource.metadata.labels.get(TEAM) == team:
        return []
    return [Edit(resource.ref, {"metadata": {"labels": {TEAM: team}}})]


def _pause(kind: Kind[Any], obj: Obj, world: World) -> Plan:
    """A team can pause its own resources, and must not keep a role by that which its Team has withdrawn."""
    plan = kind.while_paused(obj, world) if kind.while_paused else Plan()
    revocation = _revocation(kind, obj, world)
    roles = [child for child in revocation.objects if _holds_roles(child)]
    going_on = {child.ref for child in roles}
    edits = [edit for edit in revocation.edits if edit.ref in going_on or edit.ref.api_kind == NAMESPACE]
    return replace(
        plan,
        objects=[*plan.objects, *roles],
        edits=[*(edit for edit in plan.edits if edit.ref not in going_on), *edits],
        remove=[*plan.remove, *revocation.remove],
    )


def _tear_down(kind: Kind[Any], obj: Obj, world: World) -> Plan:
    """Nor by a deletion that hangs. The rest of an app's project stays, since Argo CD needs it to finish."""
    plan = kind.teardown(obj, world) if kind.teardown else Plan()
    for child in _revocation(kind, obj, world).objects if plan.progress else ():
        if child.ref.api_kind == APP_PROJECT:
            plan.edits.append(Edit(child.ref, {"spec": {"roles": child.obj["spec"]["roles"]}}))
    return plan


def _revocation(kind: Kind[Any], obj: Obj, world: World) -> Plan:
    """Empty for a resource that has no Team."""
    is_app, revoke = kind.model is XArgoApp, kind.while_blocked
    namespace = dig(obj, "status", "destination", default="") if is_app else ref_of(obj).name
    return planned(lambda: revoke(obj, world) if revoke and team_in(namespace, world) else Plan())


def _holds_roles(child: Child) -> bool:
    return child.ref.api_kind in (APP_PROJECT, ROLE_BINDING) or labels_of(child.obj).get(STAGE) == Stage.ROLES
