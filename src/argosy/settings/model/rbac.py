"""The part of an ArgoCDConfig that says who may do what."""

from typing import Annotated, Literal

from pydantic import Field

from argosy.argocd.policy import PolicyResource
from argosy.core.fields import Line, text_type
from argosy.core.model import Model
from argosy.settings.model.common import ListItem

_role = text_type(
    r"[-._:a-zA-Z0-9]+", 253, "is not a role's name; use letters, digits, '-', '_', '.' and ':'"
)
_role_or_none = text_type(r"[-._:a-zA-Z0-9]*", 253, 'is not a role; write it like readonly, or "" for none')
RoleName = Annotated[str, *_role]


class Rule(Model):
    """Allows or denies actions on objects."""

    resource: PolicyResource
    """The kind of object."""
    actions: list[Line] = Field(min_length=1, max_length=20)
    """Such as get, sync, `action/*` or `*`."""
    objects: list[Line] = Field(default=["*"], min_length=1, max_length=200)
    """Patterns. An application is `<project>/<name>`."""
    effect: Literal["allow", "deny"] = "allow"
    """A denial beats what the same subject is allowed, but not what its other groups are."""


class Role(Model):
    """A set of rules, and who has it."""

    rules: list[Rule] = []
    """What it allows and denies."""
    inherits: list[RoleName] = []
    """Roles whose rules it has too."""
    subjects: list[Line] = []
    """The groups, users and local accounts that have it."""


class Rbac(Model):
    """Who may do what in Argo CD's page and API. A role may be written with or without `role:`."""

    default_role: Annotated[str, *_role_or_none] | None = None
    """The role of everyone who is signed in. No denial overrides it. Empty for none."""
    groups: dict[Line, RoleName] = {}
    """The role of each group, user or local account: admin, readonly, or one of roles."""
    roles: dict[RoleName, Role] = {}
    """Roles, by name."""
    csv: Annotated[str, Field(max_length=500_000)] | None = None
    """More policy lines, as in policy.csv."""
    scopes: list[ListItem] | None = None
    """The claims of a token that name its groups. Default: groups."""
    match_mode: Literal["glob", "regex"] | None = None
    """How patterns are read, in the whole policy."""
    separate_resource_rights: bool | None = None
    """Whether update and delete on an application leave out its objects. Needs Argo CD 2.14."""
    enforce_logs: bool | None = None
    """Deprecated: from Argo CD 3.0, logs always need a rule with the resource logs."""
