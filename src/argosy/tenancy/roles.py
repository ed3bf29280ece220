"""From a team's `group: role` lines to rights in Kubernetes and in Argo CD."""

import re
from collections.abc import Iterator, Mapping

from argosy.argocd.policy import permission_line, project_group
from argosy.core.apikinds import CLUSTER_ROLE, ROLE_BINDING
from argosy.core.findings import Finding, did_you_mean, error
from argosy.core.objects import Obj
from argosy.platform.model import TenancyRules, matches

BINDING_PREFIX = "argosy-"

GroupsByRole = dict[str, list[str]]

_MAX_GROUP_LENGTH = 1024
_NOT_IN_A_GROUP = re.compile(r'[\x00-\x1f\x7f"]|^\s|\s$')
# In Argo CD's policy, a subject so named is a role, and everyone who has that role would get the team's.
_ARGOCD_SUBJECTS = ("role:*", "proj:*")


def check_roles(roles: Mapping[str, str], field: str, rules: TenancyRules) -> Iterator[Finding]:
    for group, role in roles.items():
        path = ("spec", field, group)
        if not group or len(group) > _MAX_GROUP_LENGTH or _NOT_IN_A_GROUP.search(group):
            problem = f"holds the group {group[:60]!r}, which is not one line without quotes or outer spaces"
            yield error(path[:2], problem, "write it as your identity provider does")
        elif matches(group, _ARGOCD_SUBJECTS):
            yield error(path, "names a role of Argo CD, not a group", "name a group", "Forbidden")
        elif matches(group, rules.denied_groups):
            yield error(
                path, "is among the Platform's deniedGroups", "name the team's own group", "Forbidden"
            )
        if rules.role_named(role) is None:
            remedy = did_you_mean(role, rules.roles, f"use one of {', '.join(sorted(rules.roles))}")
            yield error(path, f"{role[:60]!r} is not one of the Platform's roles", remedy, "Forbidden")


def groups_by_role(roles: Mapping[str, str], rules: TenancyRules) -> GroupsByRole:
    """Only what the Platform allows."""
    granted: GroupsByRole = {}
    for group, spelling in sorted(roles.items()):
        if (role := rules.role_named(spelling)) and not matches(group, rules.denied_groups):
            granted.setdefault(role, []).append(group)
    return dict(sorted(granted.items()))


def joined(*grants: GroupsByRole) -> GroupsByRole:
    roles = sorted({role for granted in grants for role in granted})
    return {role: sorted({group for granted in grants for group in granted.get(role, ())}) for role in roles}


def role_bindings(namespace: str, granted: GroupsByRole, rules: TenancyRules) -> list[Obj]:
    rbac = CLUSTER_ROLE.group
    return [
        ROLE_BINDING.new(
            BINDING_PREFIX + role,
            namespace,
            roleRef={"apiGroup": rbac, "kind": CLUSTER_ROLE.kind, "name": cluster_role},
            subjects=[{"apiGroup": rbac, "kind": "Group", "name": group} for group in groups],
        )
        for role, groups in granted.items()
        if (cluster_role := rules.roles[role].cluster_role)
    ]


def project_roles(
    app: str, granted: GroupsByRole, rules: TenancyRules, applications: str | None = None
) -> list[Obj]:
    """`applications` is a glob for those of the app's project. Default: the one of the app's name."""
    return [
        {
            "name": role,
            "groups": list(map(project_group, groups)),
            "policies": _policies(app, role, actions, applications or app),
        }
        for role, groups in granted.items()
        if (actions := rules.roles[role].application_actions)
    ]


def _policies(app: str, role: str, actions: list[str], applications: str) -> list[str]:
    rights = [("applications", action) for action in actions]
    if matches("get", actions):
        rights.append(("logs", "get"))
    return [permission_line(f"proj:{app}:{role}", *right, f"{app}/{applications}") for right in rights]
