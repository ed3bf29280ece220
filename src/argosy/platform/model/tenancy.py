"""The Platform's rules for teams' namespaces and apps."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from argosy.core.fields import UNSTORED, DnsLabel, DnsName, LabelSelector, Line, Quantity, text_type
from argosy.core.findings import did_you_mean
from argosy.core.globs import matches
from argosy.core.marks import GROUP
from argosy.core.model import Model
from argosy.platform.model.delivery import DeliveryChart
from argosy.platform.model.guardrails import EgressRule, HardLimits, NamespaceLabels

ROLE_SPELLINGS = {"viewer": "view", "editor": "edit"}

_action = text_type(
    r"\*|get|create|update|delete|sync|override|(action|update|delete)/[-*./A-Za-z0-9_]+",
    253,
    "is not an action of Argo CD; use get, sync, override, update, delete, action/*, update/* or delete/*",
)
_api_group = text_type(r"[-*.a-z0-9]*", 253, 'is not an API group; write it like apps, or "" for the core')
_kind = text_type(r"[*A-Za-z0-9]+", 63, 'is not a kind; write it like ResourceQuota, or "*"')


class PrivilegedApp(Model):
    """An XArgoApp that may choose its destination and whitelist cluster-scoped kinds."""

    name: DnsLabel
    """Its name. By name alone it may sync XNamespaces, XArgoApps and Blueprints' kinds, nothing else."""
    repo_url: Line | None = Field(default=None, alias="repoURL")
    """Pins it to this repository. A pinned app may whitelist anything, anywhere."""
    path: Line | None = None
    """Pins it to this folder of the repository."""
    target_revision: Line | None = None
    """Pins it to this branch or tag, so that an unreviewed branch cannot stand in for it."""

    @model_validator(mode="after")
    def _pin_names_a_repository(self) -> Self:
        if self.repo_url is None and (self.path or self.target_revision):
            raise ValueError("path and targetRevision pin nothing without a repository; add repoURL")
        return self


class GroupKind(Model):
    """A kind of Kubernetes object."""

    group: Annotated[str, *_api_group] = ""
    """Its API group: "" for the core group, "*" for all."""
    kind: Annotated[str, *_kind]
    """Its kind, or "*" for all in the group."""


class DeniedKind(GroupKind):
    """A kind that teams' apps may not hold."""

    except_apps: list[Line] = []
    """XArgoApps that may hold it all the same, as names or globs."""


class TeamRole(Model):
    """What a role in a team's file stands for."""

    cluster_role: Line | None = None
    """The ClusterRole that an XNamespace binds, within its namespace. Without it, none."""
    application_actions: list[Annotated[str, *_action]] = []
    """What an XArgoApp allows on its Application in Argo CD. `get` includes the app's logs."""


class Size(Model):
    """How much a namespace may request."""

    cpu: Quantity
    """The sum of its containers' CPU requests."""
    memory: Quantity
    """The sum of its containers' memory requests."""
    pods: int = Field(ge=0)
    """The number of its Pods."""


class ContainerDefaults(Model):
    """The requests of a container that states none, without which a quota would refuse it."""

    cpu: Quantity = "50m"
    """Its CPU request."""
    memory: Quantity = "64Mi"
    """Its memory request."""


_OPERATE = ["get", "sync", "action/*"]


class TenancyRules(Model):
    """Rules for XNamespaces and XArgoApps. A list or map that is given replaces its default."""

    instance_namespace: DnsLabel = "argocd"
    """The namespace of the Argo CD in which XArgoApps become Applications."""
    privileged_apps: list[PrivilegedApp] = Field(default=[{"name": "app-of-apps"}], validate_default=True)
    """Apps that are exempt from deniedKinds and sourceRepos, and deploy to instanceNamespace by default."""
    source_repos: list[Line] = ["*"]
    """Globs for the repositories of teams' apps. `${team}` stands for the destination's owner.team."""
    denied_kinds: list[DeniedKind] = Field(
        default=[
            {"group": "", "kind": "ResourceQuota"},
            {"group": "", "kind": "LimitRange"},
            {"group": "rbac.authorization.k8s.io", "kind": "*"},
            {"group": GROUP, "kind": "*"},
        ],
        validate_default=True,
    )
    """Kinds that teams' apps may not hold, because Argo CD syncs them with its own wide rights."""
    denied_labels: list[Line] = [
        "pod-security.kubernetes.io/*",
        "argocd.argoproj.io/*",
        "argosy.dev/*",
        "openshift.io/run-level",
    ]
    """Globs for label keys that a team may not put on its Namespace."""
    denied_annotations: list[Line] = ["openshift.io/sa.scc.*", "*/node-selector"]
    """Globs for annotation keys that a team may not put on its Namespace."""
    denied_groups: list[Line] = ["system:*"]
    """Globs for groups to which a team may not give a role."""
    allow_ingress_from: list[LabelSelector] = []
    """Selects the namespaces whose Pods reach every team's: routers, monitoring."""
    allow_egress_to: list[EgressRule] = Field(default=[], max_length=100)
    """Open to every team that limits its egress. DNS always is."""
    namespace_labels: NamespaceLabels = {}
    """Labels for every team's Namespace, such as a Pod Security level. They win over the team's own."""
    root_follows_apps: bool | None = None
    """False keeps the root apps healthy while a team's app fails. Default: true."""
    # A map that is applied later would be merged into its stored default, instead of replacing it.
    delivery: DeliveryChart | None = None
    """The chart that carries a namespace to other clusters. An XNamespace with `clusters` needs it."""
    roles: Annotated[dict[DnsLabel, TeamRole], UNSTORED] = Field(
        default={
            "view": {"clusterRole": "view", "applicationActions": ["get"]},
            "edit": {"clusterRole": "edit", "applicationActions": _OPERATE},
            "admin": {"clusterRole": "admin", "applicationActions": [*_OPERATE, "update/*", "delete/*"]},
        },
        validate_default=True,
    )
    """The roles that teams may give. `viewer` and `editor` are other spellings of `view` and `edit`. Default:
    view, edit and admin, each with the ClusterRole of its name. On the app, view may `get`; edit also `sync`
    and `action/*`; admin also `update/*` and `delete/*`."""
    default_size: DnsName = "small"
    """The size of a namespace that names none."""
    max_storage: Quantity = "1Ti"
    """The most storage that a namespace may ask for, and the limit of one that names none."""
    max_hard: HardLimits = {}
    """The names that a team may put in quota.hard, each with the most that it may ask for. That is also the
    limit of a quota that lacks the name, but for limits.cpu and limits.memory."""
    sizes: Annotated[dict[DnsName, Size], UNSTORED] = Field(
        default={
            "small": {"cpu": "2", "memory": "4Gi", "pods": 30},
            "medium": {"cpu": "8", "memory": "16Gi", "pods": 100},
            "large": {"cpu": "32", "memory": "64Gi", "pods": 300},
        },
        validate_default=True,
    )
    """Named quotas. Explicit amounts may not pass the largest. Default: small (2 CPUs, 4Gi, 30 Pods), medium
    (8, 16Gi, 100) and large (32, 64Gi, 300)."""
    container_defaults: ContainerDefaults = Field(default={}, validate_default=True)
    """The requests that a namespace's LimitRange gives to containers that state none."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.default_size not in self.sizes:
            remedy = did_you_mean(self.default_size, self.sizes, "set defaultSize to one of them")
            raise ValueError(f'defaultSize "{self.default_size}" is not among sizes; {remedy}')
        if len({app.name for app in self.privileged_apps}) < len(self.privileged_apps):
            raise ValueError("privilegedApps names an app twice; keep one entry for each")
        return self

    def role_named(self, spelling: str) -> str | None:
        name = spelling if spelling in self.roles else ROLE_SPELLINGS.get(spelling)
        return name if name in self.roles else None

    def denies(self, group: str, kind: str, app: str = "") -> bool:
        """Whether deniedKinds keeps this kind out of a team's app."""
        return any(
            matches(group, [rule.group]) and matches(kind, [rule.kind]) and not matches(app, rule.except_apps)
            for rule in self.denied_kinds
        )

    def privileged_app(self, name: str) -> PrivilegedApp | None:
        return next((app for app in self.privileged_apps if app.name == name), None)
