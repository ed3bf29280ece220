"""XNamespace and XArgoApp: all that a team writes."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from argosy.argocd.sources import HasSources
from argosy.argocd.sync_policy import IgnoredDifference, SyncPolicy
from argosy.core.fields import DnsLabel, DnsName, Line, Owner, Quantity, text_type
from argosy.core.model import Model, Resource
from argosy.core.objects import Obj
from argosy.platform.model import GroupKind

# On a team's Namespace. All are stored formats.
TEAM = "argosy.dev/team"
EMAIL = "argosy.dev/email"
SYSTEM_OWNER = "argosy.dev/system-owner"
ADOPTED = "argosy.dev/adopted"
GRANTED_TO = "argosy.dev/granted-to"

APPLICATION_SETTINGS = ("argocd.argoproj.io/manifest-generate-paths",)
"""The only annotations of Argo CD's that go from an XArgoApp to its Application."""

MAX_GROUPS = 200

DeletionPolicy = Literal["Retain", "Delete"]
_app_glob = text_type(r"[-*.a-z0-9]+", 63, "is not an app's name or a glob; write it like checkout-*")


class Quota(Model):
    """How much the namespace may request."""

    resources: DnsName | None = None
    """One of the Platform's sizes, such as small, medium or large. Default: its defaultSize."""
    cpu: Quantity | None = None
    """The sum of CPU requests, instead of the size's."""
    memory: Quantity | None = None
    """The sum of memory requests, instead of the size's."""
    pods: int | None = Field(default=None, ge=0)
    """The number of Pods, instead of the size's."""
    storage: Quantity | None = None
    """The sum of PersistentVolumeClaims, such as 100Gi or 50G. Default: the Platform's maxStorage."""


class Limits(Model):
    """The requests of a container that states none."""

    cpu: Quantity | None = None
    """Its CPU request. Default: the Platform's containerDefaults."""
    memory: Quantity | None = None
    """Its memory request. Default: the Platform's containerDefaults."""


class NetworkPolicies(Model):
    """Who may connect to the namespace's Pods, besides the Platform's allowIngressFrom. No one else may."""

    allow_all_inside_namespace: bool = True
    """Its own Pods may."""
    allow_from_namespaces: list[DnsLabel] = Field(default=[], max_length=200)
    """The Pods of these namespaces may."""


class XNamespaceSpec(Model):
    """A team's namespace."""

    owner: Owner
    """Who answers for it. Shown on the Namespace."""
    roles: dict[str, str] = Field(default={}, max_length=MAX_GROUPS)
    """For each group, its role in the namespace: view, edit, admin or another of the Platform's."""
    quota: Quota | None = None
    """How much it may request. Without it: the Platform's default size, or in an adopted Namespace, none."""
    limits: Limits | None = None
    """The requests of a container that states none. They come with every quota."""
    network_policies: NetworkPolicies | None = None
    """Who may connect. Without it: only its own Pods, or in an adopted Namespace, whoever could before."""
    apps: list[Annotated[str, *_app_glob]] = Field(default=[], max_length=200)
    """XArgoApps that may deploy here, as names or globs, besides the one of this name."""
    managed_by: DnsLabel | None = None
    """The namespace of a team's own Argo CD, which may then deploy here."""
    deletion_policy: DeletionPolicy = "Retain"
    """What deleting the XNamespace does: Retain keeps the Namespace and all in it, Delete deletes them."""
    parameters: Obj = {}
    """Free values for the platform team's Blueprints."""


class XNamespace(Resource):
    """A team's namespace, with its owner, roles, quota and network policy.

    Its labels and annotations are copied to the Namespace.
    """

    spec: XNamespaceSpec
    """The namespace as the team wants it."""


class XNamespaceStatus(Model):
    """How the namespace fares."""

    size: str | None = None
    """The name of its quota's size, or "custom" or "none"."""
    adopted: bool | None = None
    """True if someone else made the Namespace and handed it over."""


class Destination(Model):
    """Where the app is deployed."""

    namespace: DnsLabel | None = None
    """A namespace whose XNamespace grants this app. Default: the app's name."""
    server: Line | None = None
    """Another cluster, by its address in Argo CD. For privileged apps only."""
    name: Line | None = None
    """Another cluster, by its name in Argo CD. For privileged apps only."""

    @model_validator(mode="after")
    def _names_one_cluster(self) -> Self:
        if self.server and self.name:
            raise ValueError("has both server and name; keep one of them")
        return self


class XArgoAppSpec(HasSources):
    """A team's app."""

    roles: dict[str, str] = Field(default={}, max_length=MAX_GROUPS)
    """For each group, its role on this app in Argo CD: view, edit, admin or another of the Platform's."""
    groups: dict[str, str] = Field(default={}, max_length=MAX_GROUPS)
    """Another spelling of roles."""
    destination: Destination = Field(default={}, validate_default=True)
    """Where it is deployed."""
    sync_policy: SyncPolicy = Field(default={}, validate_default=True)
    """When and how it is synced. By default: automatically, with pruning and self-heal."""
    ignore_differences: list[IgnoredDifference] = Field(default=[], max_length=100)
    """Fields that may differ from the source."""
    cluster_resource_whitelist: list[GroupKind] = Field(default=[], max_length=200)
    """The cluster-scoped kinds that it may hold. For privileged apps only."""
    deletion_policy: DeletionPolicy = "Retain"
    """What deleting the XArgoApp does: Retain keeps what it deployed, Delete deletes that too."""
    parameters: Obj = {}
    """Free values for the platform team's Blueprints."""

    @model_validator(mode="after")
    def _has_one_spelling_of_roles(self) -> Self:
        if self.roles and self.groups:
            raise ValueError("has both roles and groups, which are one field; move the groups to roles")
        return self


class XArgoApp(Resource):
    """A team's app: an Argo CD Application in a project of its own.

    Its labels and annotations are copied to the Application.
    """

    spec: XArgoAppSpec
    """The app as the team wants it."""


class XArgoAppStatus(Model):
    """What Argo CD says of the app."""

    destination: str | None = None
    """The namespace to which it is deployed."""
    sync: str | None = None
    """Synced, OutOfSync or Unknown."""
    health: str | None = None
    """Healthy, Progressing, Suspended, Missing, Degraded or Unknown."""
    revision: str | None = None
    """The commit or chart version that Argo CD compared with; for several sources, all, in their order."""
