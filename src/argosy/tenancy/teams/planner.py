"""The planner of Team. Its rules take effect in the plans of its resources; here it keeps the books."""

from collections.abc import Iterator
from dataclasses import replace

from argosy.core.apikinds import CLUSTER_ROLE, CLUSTER_ROLE_BINDING
from argosy.core.findings import Blocked, Finding, Severity, warning
from argosy.core.marks import GROUP, is_paused
from argosy.core.objects import Obj, dig, is_deleting, ref_of
from argosy.core.plan import Child, Plan, Progress
from argosy.core.status import condition_of
from argosy.core.text import counted, some
from argosy.core.world import Mode, World
from argosy.platform.model import platform_of
from argosy.tenancy.model import Team
from argosy.tenancy.roles import check_roles, groups_by_role
from argosy.tenancy.teams.bounds import SUSPENDED, label_edits
from argosy.tenancy.teams.ledger import Ledger
from argosy.tenancy.teams.names import held_names
from argosy.tenancy.teams.roster import Roster, namespaces_naming


def plan_team(team: Team, world: World) -> Plan:
    """No finding ends it early: whatever is wrong, its budget is shared out and withdrawn rights go."""
    names, conflicts = held_names(team, world)
    roster = Roster.of(team, world)
    status = {"names": names, "namespaces": _names(roster.namespaces), "apps": _names(roster.apps)}
    findings = [
        *check_roles(team.spec.roles, "roles", platform_of(world).tenancy),
        *conflicts,
        *_advice(team),
    ]
    if budget := team.spec.budget:
        from argosy.tenancy.teams.budget import overruns, share_out  # Most files have no budget.

        ledger = share_out(team, budget, Ledger.stored_in({"status": team.status}), world)
        status |= ledger.dump()
        findings += overruns(ledger, budget)
    has = f"{counted(len(roster.namespaces), 'namespace')} and {counted(len(roster.apps), 'app')}"
    plan = Plan(
        objects=[Child(obj, independent=True) for obj in _reading_rights(team, roster, world)],
        findings=findings,
        summary=f"Suspended, with {has}" if team.spec.suspended else f"In force for {has}",
        status={key: value for key, value in status.items() if value},
    )
    if world.mode is Mode.LIVE:
        if not any(finding.severity is Severity.ERROR for finding in findings):
            plan.edits += label_edits(team, team.name)
        plan.progress = _suspension(team, roster)
    if not plan.objects:
        plan.remove += map(ref_of, world.children(team.ref))
    return plan


def hold_while_named(obj: Obj, world: World) -> Plan:
    """Without it, its resources would be free of their budget or suspension, and lose their roles."""
    name = ref_of(obj).name
    naming = namespaces_naming(name, world)
    if not naming:
        return Plan()
    message = (
        f"It stays in force while it has resources, such as {ref_of(naming[0])}; "
        "delete those, or to go on without it, remove its finalizer"
    )
    try:
        plan = plan_team(world.parsed(Team, obj), world)
    except Blocked as invalid:
        plan = Plan(findings=list(invalid.findings))
    plan.objects = [replace(child, parting=True) for child in plan.objects]
    return replace(plan, progress=Progress("InUse", message))


def _advice(team: Team) -> Iterator[Finding]:
    if team.spec.budget and not (team.spec.names or team.spec.files):
        problem = "binds only the files that choose to name this Team"
        yield warning("spec.budget", problem, "give it `names` and `files` too")


def _reading_rights(team: Team, roster: Roster, world: World) -> list[Obj]:
    """By name, since RBAC knows no labels."""
    granted = {} if team.spec.suspended else groups_by_role(team.spec.roles, platform_of(world).tenancy)
    groups = sorted({group for groups in granted.values() for group in groups})
    if not groups:
        return []
    own = {"teams": [team.name], "xnamespaces": _names(roster.namespaces), "xargoapps": _names(roster.apps)}
    # A rule without names would be for all. `list` and `watch` need a field selector on one of them.
    rules = [
        {
            "apiGroups": [GROUP],
            "resources": [plural],
            "resourceNames": names,
            "verbs": ["get", "list", "watch"],
        }
        for plural, names in own.items()
        if names
    ]
    name, rbac = f"argosy:team:{team.name}", CLUSTER_ROLE.group
    return [
        CLUSTER_ROLE.new(name, rules=rules),
        CLUSTER_ROLE_BINDING.new(
            name,
            roleRef={"apiGroup": rbac, "kind": CLUSTER_ROLE.kind, "name": name},
            subjects=[{"apiGroup": rbac, "kind": "Group", "name": group} for group in groups],
        ),
    ]


def _suspension(team: Team, roster: Roster) -> Progress | None:
    """It is not Ready before its resources have followed, in either direction."""
    late = [
        str(ref_of(obj))
        for obj in (*roster.namespaces, *roster.apps)
        if not (is_paused(obj) or is_deleting(obj) or condition_of(obj, "Stalled"))
        and (SUSPENDED in dig(condition_of(obj, "Warning"), "message", default="")) != team.spec.suspended
    ]
    reason = "Suspending" if team.spec.suspended else "Resuming"
    return Progress(reason, f"Waiting for {some(late)}") if late else None


def _names(objects: list[Obj]) -> list[str]:
    return [ref_of(obj).name for obj in objects]
