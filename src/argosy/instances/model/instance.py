"""The ArgoCDInstance: one Argo CD, whole or in part."""

from typing import Annotated, Any, Literal

from pydantic import Field
from pydantic.alias_generators import to_snake

from argosy.argocd.versions import VersionText
from argosy.argocd.workloads import CONTROLLER, DEX, NOTIFICATIONS, REDIS, SERVER, WORKLOADS, Workload
from argosy.core.fields import (
    DNS_NAME,
    UNSTORED,
    DnsLabel,
    DnsName,
    Duration,
    LabelKey,
    Labels,
    Line,
    Owner,
    text_type,
)
from argosy.core.model import Model, Resource
from argosy.instances.model.locations import Locations
from argosy.instances.model.workloads import (
    ApplicationSetSpec,
    ControllerSpec,
    DexSpec,
    Image,
    NotificationsSpec,
    RedisSpec,
    RepoServerSpec,
    ServerSpec,
    WorkloadSpec,
)
from argosy.platform.model import matches

_registry = text_type(
    rf"{DNS_NAME}(:[0-9]+)?(/[-a-z0-9_.]+)*",
    255,
    "is not a registry; write host or host/path, with no scheme",
)
_namespace_glob = text_type("[-*a-z0-9]+", 63, "is not a namespace or a glob; write it like shop-*")
_alert_label = text_type(
    "[A-Za-z][A-Za-z0-9_]*", 128, "is not a Prometheus label name; use letters, digits and '_'"
)

ATTRIBUTES = {workload: to_snake(workload.key) for workload in WORKLOADS}
_OFF_BY_DEFAULT = {
    "full": (NOTIFICATIONS,),
    "core": (NOTIFICATIONS, SERVER, DEX),
    "ha": (NOTIFICATIONS, REDIS),
}


class Images(Model):
    """Where images come from."""

    registry: Annotated[str, *_registry] | None = None
    """A mirror, which replaces the registry's host in every default image."""
    argocd: Image | None = None
    """Replaces Argo CD's image everywhere. `version` must still say what is in it."""
    pull_secrets: list[DnsName] = []
    """Secrets with credentials for the registry."""
    pull_policy: Annotated[Literal["IfNotPresent", "Always", "Never"], UNSTORED] = "IfNotPresent"
    """As in a container. Default: IfNotPresent."""


class PatchTarget(Model):
    """Objects that Argosy makes for this instance, in its namespace."""

    kind: Line
    """Their kind."""
    name: Line | None = None
    """The name of one. Without it, all of the kind."""


class InstancePatch(Model):
    """A change for which there is no field. It cannot touch RBAC or Secrets, or move an object."""

    target: PatchTarget
    """What to change."""
    merge: dict[str, Any]
    """Merged into the object. Null removes a key. Containers, variables, volumes, mounts and ports merge
    entry by entry, and `$patch: delete` removes one; other lists are replaced."""


class Monitoring(Model):
    """ServiceMonitors and alert rules, for the Prometheus operator."""

    enabled: Annotated[bool, UNSTORED] = False
    """Whether to make them. Default: false."""
    alert_labels: dict[Annotated[str, *_alert_label], Line] = {}
    """Labels on every alert, beside `team` and `email` from the owner. `severity` may be replaced."""
    labels: Labels = {}
    """Labels on the objects, by which a Prometheus selects them."""
    interval: Duration | None = None
    """How often to scrape."""


class NetworkPolicies(Model):
    """The NetworkPolicies that close redis, dex and the repo server to strangers."""

    enabled: Annotated[bool, UNSTORED] = True
    """Whether to make them. Default: true."""


class Tracking(Model):
    """How Argo CD marks what it deploys. A change disowns every object until its next sync."""

    method: Literal["annotation", "label", "annotation+label"] | None = None
    """Argo CD's `application.resourceTrackingMethod`."""
    label_key: LabelKey | None = None
    """Argo CD's `application.instanceLabelKey`."""
    installation_id: Line | None = Field(default=None, alias="installationID")
    """Argo CD's `installationID`."""


class InstanceSpec(Model):
    """One Argo CD. Every field is optional, and the Platform's `defaults` fill those that are not set."""

    version: VersionText | None = None
    """Argo CD's version. Without it, the one that runs here; for a new instance, the Platform's default."""
    channel: DnsLabel | None = None
    """Instead of `version`: one of the Platform's channels, whose version it follows. It stays where it is
    while `argosy check-upgrade` finds its settings broken."""
    scope: Literal["Namespaces", "Cluster"] = "Namespaces"
    """`Namespaces`: it deploys as `admin`, to its own namespace and to those that are labelled
    `argocd.argoproj.io/managed-by: <its namespace>`. `Cluster`: anywhere, where the Platform allows."""
    accept_namespaces: list[Annotated[str, *_namespace_glob]] | None = Field(default=None, max_length=200)
    """Of the namespaces that bear that label, those to which it deploys, as names or globs. Default: all."""
    profile: Annotated[Literal["full", "core", "ha"], UNSTORED] = "full"
    """`core` has no server and no dex. `ha` has replicas, spread and disruption budgets, and asks for a
    remote redis. Explicit fields win. Default: full."""
    owner: Owner | None = None
    """Who answers for it. Its alerts say so."""
    locations: Locations = Field(default={}, validate_default=True)
    """Where dependencies run, for every workload."""
    server: ServerSpec = Field(default={}, validate_default=True)
    """The API server and web interface."""
    repo_server: RepoServerSpec = Field(default={}, validate_default=True)
    """Renders manifests from repositories."""
    controller: ControllerSpec = Field(default={}, validate_default=True)
    """The application controller."""
    application_set: ApplicationSetSpec = Field(default={}, validate_default=True)
    """The ApplicationSet controller."""
    redis: RedisSpec = Field(default={}, validate_default=True)
    """The cache."""
    dex: DexSpec = Field(default={}, validate_default=True)
    """Logs users in through other identity providers."""
    notifications: NotificationsSpec = Field(default={}, validate_default=True)
    """The notifications controller. It is off by default."""
    images: Images = Field(default={}, validate_default=True)
    """Where images come from."""
    network_policies: NetworkPolicies = Field(default={}, validate_default=True)
    """Who may connect to the workloads."""
    tracking: Tracking = Field(default={}, validate_default=True)
    """Rarely needed: a new instance gets marks of its own, and an adopted one keeps those that it has."""
    monitoring: Monitoring = Field(default={}, validate_default=True)
    """ServiceMonitors and alert rules."""
    patches: list[InstancePatch] = Field(default=[], max_length=100)
    """Changes for which there is no field, applied in order."""
    parameters: dict[str, Any] = {}
    """Free values, for Blueprints that extend this kind."""

    def workload(self, workload: Workload) -> WorkloadSpec:
        spec: WorkloadSpec = getattr(self, ATTRIBUTES[workload])
        return spec

    def runs(self, workload: Workload) -> bool:
        enabled = self.workload(workload).enabled
        return workload not in _OFF_BY_DEFAULT[self.profile] if enabled is None else enabled

    def accepts(self, namespace: str) -> bool:
        return self.accept_namespaces is None or matches(namespace, self.accept_namespaces)

    @property
    def is_confined(self) -> bool:
        """Whether it deploys, and only where it is given `admin`."""
        return self.scope == "Namespaces" and (self.runs(CONTROLLER) or self.runs(SERVER))

    @property
    def running(self) -> list[Workload]:
        return [workload for workload in WORKLOADS if self.runs(workload)]


class ArgoCDInstance(Resource):
    """An Argo CD of its own for one namespace: at any version, whole or in part."""

    spec: InstanceSpec = Field(default={}, validate_default=True)
    """What runs, and how."""
