"""An ArgoCDConfig's RBAC as policy lines, and the mistakes that Argo CD would load without a word."""

from collections.abc import Iterator
from functools import cached_property
from itertools import product

from argosy.argocd import policy
from argosy.argocd.policy import BUILT_IN_ROLES
from argosy.argocd.versions import Version
from argosy.core.findings import Blocked, FieldPath, Finding, Hints, conflict, error, warning
from argosy.settings.limits import MAX_BYTES
from argosy.settings.model.rbac import Rbac

_AT = ("spec", "rbac")


def role_subject(role: str) -> str:
    return role if role.startswith(("role:", "proj:")) else f"role:{role}"


def policy_text(rbac: Rbac) -> str:
    """A rule is a line for each action and object, so a small spec can stand for gigabytes."""
    lines, size = [], 0
    for line in filter(None, _lines(rbac)):
        lines.append(f"{line}\n")
        if (size := size + len(line) + 1) > MAX_BYTES:
            problem = f"makes a policy of more than {MAX_BYTES:,} bytes"
            raise Blocked(conflict(_AT, problem, "use patterns for actions and objects", "TooLarge"))
    return "".join(lines)


def _lines(rbac: Rbac) -> Iterator[str]:
    for name, role in sorted(rbac.roles.items()):
        subject = role_subject(name)
        for rule in role.rules:
            for action, obj in product(rule.actions, rule.objects):
                yield policy.permission_line(subject, rule.resource, action, obj, rule.effect)
        yield from (policy.membership_line(subject, role_subject(other)) for other in role.inherits)
        yield from (policy.membership_line(member, subject) for member in role.subjects)
    for group, name in sorted(rbac.groups.items()):
        yield policy.membership_line(group, role_subject(name))
    yield from (rbac.csv or "").replace("\r\n", "\n").strip().split("\n")


class _Roles(set[str]):
    @cached_property
    def _hints(self) -> Hints:
        return Hints(sorted(role.removeprefix("role:") for role in self if role.startswith("role:")))

    def remedy(self, name: str, otherwise: str, *, in_line: bool = False) -> str:
        """A policy line needs `role:`, which fields may leave out."""
        closest = self._hints.closest(name.removeprefix("role:"))
        prefix = "role:" if in_line or name.startswith("role:") else ""
        return f'did you mean "{prefix}{closest}"?' if closest else otherwise


def rbac_findings(rbac: Rbac, accounts: set[str], version: Version | None) -> Iterator[Finding]:
    text = policy_text(rbac)
    lines = [line.fields for line in policy.read_policy(text) if line.fields]
    rules = [fields for fields in lines if not policy.line_fault(fields)]
    roles = _Roles([*BUILT_IN_ROLES, *map(role_subject, rbac.roles), *(fields[1] for fields in rules)])
    yield from _role_findings(rbac, roles)
    yield from _default_role_findings(rbac, roles, rules)
    yield from _csv_findings(rbac, roles)
    members = {"admin", *accounts, *(name for fields in rules if fields[0] == "g" for name in fields[1:])}
    for subject in sorted({fields[1] for fields in rules} - members):
        if not subject.startswith(("role:", "proj:")):
            problem = f'if "{subject}" is a group, its rules do not count, since no g line starts with it'
            yield warning((*_AT, "csv"), problem, "give the rules to a role, and the role to the group")
    if version and version >= Version(3, 0) and lacks_logs_rule(text):
        problem = "lets users see applications but not their logs, which need a rule of their own from 3.0"
        yield warning(_AT, problem, "allow or deny get on the resource logs", "LogsNotGranted")


def lacks_logs_rule(text: str) -> bool:
    rules = [line.fields for line in policy.read_policy(text) if line.fields and len(line.fields) == 6]
    sees = any(rule[2] == "applications" and rule[3] in ("get", "*") and rule[5] == "allow" for rule in rules)
    return sees and not any(rule[2] in ("logs", "*") for rule in rules)


def _role_findings(rbac: Rbac, roles: _Roles) -> Iterator[Finding]:
    used: list[tuple[FieldPath, str]] = [
        ((*_AT, "groups", group), role) for group, role in rbac.groups.items()
    ]
    for name, role in rbac.roles.items():
        used += [((*_AT, "roles", name, "inherits", i), other) for i, other in enumerate(role.inherits)]
        for index, rule in enumerate(role.rules if rbac.match_mode != "regex" else ()):
            at = (*_AT, "roles", name, "rules", index)
            for i, action in enumerate(rule.actions):
                if fault := policy.action_fault(rule.resource, action):
                    yield error((*at, "actions", i), *fault)
            for i, obj in enumerate(rule.objects):
                if fault := policy.object_fault(rule.resource, obj):
                    yield error((*at, "objects", i), *fault)
    for field, name in used:
        if role_subject(name) not in roles and not name.startswith("proj:"):
            remedy = roles.remedy(name, "add it to roles, even with no rules if those are elsewhere")
            yield error(field, f'there is no role "{name}"', remedy)
    if role_subject(rbac.groups.get("admin", "admin")) != "role:admin":
        problem = "Argo CD always makes a user or group named admin an administrator"
        yield warning((*_AT, "groups", "admin"), problem, "rename the group")


def _default_role_findings(rbac: Rbac, roles: _Roles, rules: list[list[str]]) -> Iterator[Finding]:
    if not rbac.default_role:
        return
    field, role = (*_AT, "defaultRole"), role_subject(rbac.default_role)
    if role in BUILT_IN_ROLES:
        problem = "lets everyone who can sign in " + (
            "do anything" if role == "role:admin" else "see every application and its logs"
        )
        yield warning(field, problem, "give that role to groups instead")
    elif role not in roles and (remedy := roles.remedy(rbac.default_role, "")):
        yield error(field, f'there is no role "{rbac.default_role}"', remedy)
    elif role not in roles:
        yield warning(
            field, f'there is no role "{rbac.default_role}" here', "add it to roles, or leave this out"
        )
    if role in roles and any(fields[-1] == "deny" and fields[1] != role for fields in rules):
        yield warning(field, "what this role allows, no other role can deny", "allow less in it")


def _csv_findings(rbac: Rbac, roles: _Roles) -> Iterator[Finding]:
    for number, fields in policy.read_policy(rbac.csv or ""):
        fault = policy.line_fault(fields)
        if fields and not fault:
            fault = _meaning_fault(fields, roles, globs=rbac.match_mode != "regex")
        if fault:
            yield error((*_AT, "csv"), f"line {number} {fault[0]}", fault[1])
        elif fields and fields[0] == "g" and fields[2] not in roles and not fields[2].startswith("proj:"):
            remedy = roles.remedy(fields[2], "define it, unless another policy key does", in_line=True)
            yield warning(
                (*_AT, "csv"), f'line {number} gives "{fields[2]}", which has no rules here', remedy
            )


def idle_lines(csv: str, *, globs: bool) -> Iterator[tuple[int, str]]:
    """The well-formed lines that can never match a request, by number, each with the reason."""
    for number, fields in policy.read_policy(csv):
        is_rule = fields and fields[0] == "p" and not policy.line_fault(fields)
        if is_rule and fields and (fault := _meaning_fault(fields, set(), globs=globs)):
            yield number, "; ".join(fault)


def _meaning_fault(fields: list[str], roles: set[str], *, globs: bool) -> tuple[str, str] | None:
    if fields[0] == "g":
        if fields[2] not in roles and f"role:{fields[2]}" in roles:
            return f'gives "{fields[2]}", which is no role', f'did you mean "role:{fields[2]}"?'
        return None
    _, _, resource, action, obj, _ = fields
    faults = (
        policy.resource_fault(resource),
        policy.action_fault(resource, action),
        policy.object_fault(resource, obj),
    )
    return next(((f"never matches: {fault[0]}", fault[1]) for fault in faults if fault and globs), None)
