"""The planner of Team."""

from argosy.core.plan import Plan
from argosy.core.world import World
from argosy.platform.model import platform_of
from argosy.tenancy.model import Team
from argosy.tenancy.roles import check_roles


def plan_team(team: Team, world: World) -> Plan:
    findings = list(check_roles(team.spec.roles, "roles", platform_of(world).tenancy))
    return Plan(findings=findings, summary="These rules are in force")
