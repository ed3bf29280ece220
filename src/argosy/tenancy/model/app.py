"""XArgoApp: a team's app."""

from collections.abc import Iterator
from typing import Self

from pydantic import Field, model_validator

from argosy.argocd.cluster_selector import ClusterSelector
from argosy.argocd.follow import Follow
from argosy.argocd.sources import MAX_SOURCES, HasSources, RepoUrl, Source, SourceName
from argosy.argocd.sync_policy import IgnoredDifference, SyncPolicy
from argosy.core.fields import DnsLabel, DnsName, Line
from argosy.core.findings import FieldPath
from argosy.core.model import Model, Resource
from argosy.core.objects import Obj
from argosy.platform.model import GroupKind
from argosy.tenancy.model.common import MAX_GROUPS, DeletionPolicy

APPLICATION_SETTINGS = ("argocd.argoproj.io/manifest-generate-paths",)
"""The only annotations of Argo CD's that go from an XArgoApp to its Application."""
MAX_OVERRIDES = 100

OUTCOME_REASONS = (
    "AwaitingSync",
    "Comparing",
    "ComparisonError",
    "Degraded",
    "InvalidSpecError",
    "SyncError",
    "SyncFailed",
    "Syncing",
    "UnknownError",
    # Those of a rollout.
    "AwaitingApproval",
    "CheckUnknown",
    "ClusterStalled",
    "ClusterUnhealthy",
    "ClustersLeftOut",
    "GateFailed",
    "Halted",
    "LookUpFailed",
    "Progressing",
    "Resolving",
    "RolledBack",
    "RollingBack",
    "RolloutPaused",
    "Soaking",
)
"""Why an XArgoApp is not Ready although Argosy has carried out its file: the rest is up to the app."""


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


class AppSourceChange(Source):
    """The fields of a source that differ. Maps merge deeply; lists and all else replace."""

    repo_url: RepoUrl | None = Field(default=None, alias="repoURL")  # type: ignore[assignment]
    """Another repository that the team may use, such as a mirror."""

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        """A part cannot be judged alone: the merged source is."""
        return self


class AppOverride(Model):
    """What differs on some clusters."""

    name: DnsName | None = None
    """How `argosy fleet plan` and messages call it. Default: its place in the list."""
    clusters: ClusterSelector
    """The clusters that it applies to."""
    values: Obj | None = None
    """Helm values; short for source.values."""
    target_revision: Line | None = None
    """Another version; short for source.targetRevision."""
    source: AppSourceChange | None = None
    """Any other field of the source."""
    sources: dict[SourceName, AppSourceChange] | None = Field(default=None, max_length=MAX_SOURCES)
    """The same by source, for an app with several."""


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
    clusters: ClusterSelector | None = None
    """Which of its namespace's clusters get it. Default: all. Like the next three, it is for an app whose
    XNamespace has `clusters`."""
    overrides: list[AppOverride] | None = Field(default=None, max_length=MAX_OVERRIDES)
    """All that select a cluster apply to it, in order, so the last wins."""
    follow: Follow | None = None
    """Makes a revision of each new commit or version of a branch, tag or range in the sources, so
    that it goes through the waves. Write `{}` for the defaults."""
    rollout_policy: DnsName | None = None
    """One of the platform's RolloutPolicies. The Team's wins. Without either, all clusters change at once."""
    deletion_policy: DeletionPolicy = "Retain"
    """What deleting the XArgoApp does: Retain keeps what it deployed, Delete deletes that too."""
    parameters: Obj = {}
    """Free values for the platform team's Blueprints."""

    @model_validator(mode="after")
    def _has_one_spelling_of_roles(self) -> Self:
        if self.roles and self.groups:
            raise ValueError("has both roles and groups, which are one field; move the groups to roles")
        return self

    @property
    def cluster_fields(self) -> list[str]:
        """Those that it sets, of the fields that mean nothing on the hub."""
        fields = {
            "clusters": self.clusters,
            "overrides": self.overrides or None,
            "follow": self.follow,
            "rolloutPolicy": self.rollout_policy,
        }
        return [name for name, value in fields.items() if value is not None]

    def repositories(self) -> Iterator[tuple[FieldPath, str]]:
        """Every repoURL with its field, those of the overrides too."""
        for path, source in self.sources_by_path().items():
            yield ("spec", *path, "repoURL"), source.repo_url
        for index, override in enumerate(self.overrides or ()):
            changes = {("sources", name): change for name, change in (override.sources or {}).items()}
            for path, change in (*changes.items(), (("source",), override.source)):
                if change and change.repo_url:
                    yield ("spec", "overrides", index, *path, "repoURL"), change.repo_url


class XArgoApp(Resource):
    """A team's app: an Argo CD Application in a project of its own.

    Its labels and annotations are copied to the Application.
    """

    spec: XArgoAppSpec
    """The app as the team wants it."""


class AppClusterStatus(Model):
    """The app on one cluster."""

    name: str
    """The cluster's name."""
    state: str
    """As in `argosy fleet status`: Healthy, Updating, Waiting, Failed, Unhealthy, Stalled, Held and so on."""
    message: str | None = None
    """Why it is not healthy."""
    wave: str | None = None
    """The wave that it belongs to."""
    application: str | None = None
    """Its Application in Argo CD."""
    sync: str | None = None
    """Synced, OutOfSync or Unknown."""
    health: str | None = None
    """Healthy, Progressing, Suspended, Missing, Degraded or Unknown."""
    revision: str | None = None
    """The commit or chart version that Argo CD compared with; for several sources, all, in their order."""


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
    component: str | None = None
    """The FleetComponent that rolls it out, if its namespace has `clusters`. Sync and health are then the
    worst of any cluster, and revision is there while all have the same."""
    phase: str | None = None
    """What that rollout is doing."""
    clusters: list[AppClusterStatus] | None = None
    """Each of its clusters, those that need attention first."""
