"""XArgoApp: a team's app."""

from typing import Self

from pydantic import Field, model_validator

from argosy.argocd.sources import HasSources
from argosy.argocd.sync_policy import IgnoredDifference, SyncPolicy
from argosy.core.fields import DnsLabel, Line
from argosy.core.model import Model, Resource
from argosy.core.objects import Obj
from argosy.platform.model import GroupKind
from argosy.tenancy.model.common import MAX_GROUPS, DeletionPolicy

APPLICATION_SETTINGS = ("argocd.argoproj.io/manifest-generate-paths",)
"""The only annotations of Argo CD's that go from an XArgoApp to its Application."""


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
