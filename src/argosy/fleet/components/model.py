"""FleetComponent, as users write it."""

from typing import Annotated, Literal, Self

from pydantic import Field, PlainValidator, WithJsonSchema, model_validator

from argosy.argocd.cluster_selector import ClusterSelector
from argosy.argocd.follow import Follow
from argosy.argocd.sources import MAX_SOURCES, HasSources, Kustomize, RepoUrl, Source, SourceName
from argosy.argocd.sync_policy import IgnoredDifference, SyncPolicy
from argosy.core.fields import DnsLabel, DnsName, Duration, LabelKey, Line
from argosy.core.model import Model, Resource
from argosy.core.objects import Obj
from argosy.fleet.components.application_fields import ApplicationMetadata, NamespaceText, NameText
from argosy.fleet.components.follow.model import FollowStatus
from argosy.fleet.components.notifications.model import MAX_RECEIVERS, BacklogStatus, Receiver
from argosy.fleet.components.requirements import VersionRange
from argosy.fleet.components.tenants.model import Tenant, TenantStatus
from argosy.fleet.components.wave_checks.model import MAX_CHECKS_OF_WAVE, Check, CheckStatus

MAX_OVERRIDES = 1000
MAX_WAVES = 50
MAX_HOTFIXES = 20
DEFAULT_MAX_REMOVALS = 1


def _count_or_share(value: object, least: int = 1) -> int | str:
    shares = (f"{share}%" for share in range(least, 101))
    if (type(value) is int and value >= least) or (isinstance(value, str) and value in shares):
        return value
    raise ValueError('is neither a count nor a share; write it like 5 or "25%"')


CountOrShare = Annotated[
    int | str,
    PlainValidator(_count_or_share),
    WithJsonSchema(
        {"anyOf": [{"type": "integer"}, {"type": "string"}], "minimum": 1, "pattern": "^([1-9][0-9]?|100)%$"}
    ),
]
CountOrShareFromZero = Annotated[
    int | str,
    PlainValidator(lambda value: _count_or_share(value, least=0)),
    WithJsonSchema(
        {"anyOf": [{"type": "integer"}, {"type": "string"}], "minimum": 0, "pattern": "^([1-9]?[0-9]|100)%$"}
    ),
]


class ComponentKustomize(Kustomize):
    """Changes on top of the folder's kustomization."""

    common_labels: dict[LabelKey, str] | None = None
    """Added to every object."""


class ComponentSource(Source):
    """A folder in git, a Helm chart or an OCI artifact. Any text in it may hold ${cluster.name},
    ${cluster.server}, ${cluster.labels.KEY} and ${cluster.annotations.KEY}."""

    release_name: Line | None = None
    """The Helm release's name. Default: the component's for a chart, and the Application's for a path."""
    kustomize: ComponentKustomize | None = None
    """Kustomize's options."""

    @model_validator(mode="after")
    def _has_no_placeholder_in_yaml(self) -> Self:
        """There, a cluster's label or annotation could turn into YAML of its own."""
        if self.helm and "${cluster." in (self.helm.values or "").replace("$${", ""):
            raise ValueError("has a placeholder in the text of helm.values; write those values in values")
        return self


class SourceChange(ComponentSource):
    """The fields of a source that differ. Maps merge deeply; lists and all else replace."""

    repo_url: RepoUrl | None = Field(default=None, alias="repoURL")  # type: ignore[assignment]
    """Another repository, such as a mirror."""

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        """A part cannot be judged alone: the merged source is."""
        return self


class Destination(Model):
    """Where on each cluster the component goes."""

    namespace: NamespaceText | None = None
    """The namespace, which is created if need be. It may hold placeholders. Default: the component's name."""


class Override(Model):
    """What differs on some clusters."""

    name: DnsName | None = None
    """How `argosy fleet plan` and messages call it. Default: its place in the list."""
    clusters: ClusterSelector
    """The clusters that it applies to."""
    values: Obj | None = None
    """Helm values; short for source.values."""
    target_revision: Line | None = None
    """Another version; short for source.targetRevision."""
    source: SourceChange | None = None
    """Any other field of the source."""
    sources: dict[SourceName, SourceChange] | None = Field(default=None, max_length=MAX_SOURCES)
    """The same by source, for a component with several."""
    destination: Destination | None = None
    """Another namespace."""
    application_metadata: ApplicationMetadata | None = None
    """More labels and annotations for their Applications."""
    application_name: NameText | None = None
    """Another name for their Applications. A cluster keeps the name that it has."""


class Hotfix(Model):
    """An urgent patch. It lies over whichever revision each cluster has, after the overrides."""

    name: DnsName
    """How the commands and status call it."""
    clusters: ClusterSelector = Field(default={}, validate_default=True)
    """The clusters that get it. Default: all."""
    values: Obj | None = None
    """Helm values; short for source.values."""
    target_revision: Line | None = None
    """Another version; short for source.targetRevision. Its clusters then prove no later revision."""
    source: SourceChange | None = None
    """Any other field of the source."""
    sources: dict[SourceName, SourceChange] | None = Field(default=None, max_length=MAX_SOURCES)
    """The same by source, for a component with several."""
    application_metadata: ApplicationMetadata | None = None
    """More labels and annotations for their Applications."""
    max_parallel: CountOrShare | None = None
    """How many of its clusters in a wave change at a time: a count, or a share like "50%".
    Default: the wave's maxParallel."""
    ignore_windows: bool = False
    """It does not wait for a ChangeWindow. A project's sync window still holds it."""


class Approvers(Model):
    """Who must agree before a wave starts, its soak is skipped, or one of its clusters is."""

    groups: list[Line] = Field(min_length=1, max_length=20)
    """A user counts who is in any of these, as the API server sees it."""
    count: int = Field(default=1, ge=1, le=10)
    """How many different users."""


class Wave(Model):
    """Clusters that get a change together."""

    name: DnsLabel
    """Its name."""
    clusters: ClusterSelector = Field(default={}, validate_default=True)
    """Its clusters, apart from those of earlier waves. Default: all that are left."""
    max_parallel: CountOrShare | None = None
    """How many of them change at a time: a count, or a share like "25%" (rounded down, at least one).
    Default: all."""
    soak: Duration | None = None
    """How long all of them must stay healthy before the wave passes."""
    checks: list[Check] | None = Field(default=None, max_length=MAX_CHECKS_OF_WAVE)
    """What must hold on each of them, during the soak and after it, for the wave to pass."""
    approval: Literal["Automatic", "Manual"] = "Automatic"
    """With Manual, the wave starts only after `argosy fleet approve`."""
    approvers: Approvers | None = None
    """Only these users' approvals count. It makes the wave Manual."""
    min_clusters: int | None = Field(default=None, ge=0)
    """With fewer clusters that take part, the rollout waits here. Default: 0."""
    max_failures: CountOrShareFromZero | None = None
    """How many of its clusters may fail: a count, or a share like "5%" (rounded down). They then do not
    count towards the rollout's maxFailures."""
    timeout: Duration | None = None
    """For its clusters, in place of the rollout's."""

    @property
    def is_manual(self) -> bool:
        return self.approval == "Manual" or self.approvers is not None


class Rollout(Model):
    """How a change travels."""

    waves: list[Wave] = Field(default=[], max_length=MAX_WAVES)
    """In order. A cluster belongs to the first that selects it; those that none selects go last."""
    timeout: Duration = "10m"
    """How long one cluster may take to become synced and healthy."""
    max_failures: int = Field(default=0, ge=0)
    """How many clusters may fail, in all waves together, before the rollout stops."""
    on_failure: Literal["Halt", "Rollback"] = "Halt"
    """Halt leaves every cluster as it is. Rollback returns those that got the change to the last
    revision that reached the whole fleet."""
    on_unreachable: Literal["Fail", "Defer"] | None = None
    """With Defer, a cluster that does not answer is passed over, and catches up when it is back.
    Default: Fail."""
    notify: list[Receiver] | None = Field(default=None, max_length=MAX_RECEIVERS)
    """The URLs that are told when it waits for approval, halts, is rolled back or is complete."""


class RolloutPolicy(Resource):
    """One way of rolling out, for all the FleetComponents of its namespace that name it."""

    spec: Rollout
    """What a FleetComponent's `rollout` would say."""


class Content(HasSources):
    """The fields that make a revision: a change to any of them is rolled out."""

    source: ComponentSource | None = None
    """Where the manifests come from."""
    sources: dict[SourceName, ComponentSource] | None = Field(  # type: ignore[assignment]
        default=None, min_length=1, max_length=MAX_SOURCES
    )
    """Several named sources, instead of source. They are used in name order; the last wins a duplicate."""
    destination: Destination = Field(default={}, validate_default=True)
    """Where on each cluster the component goes."""
    sync_policy: SyncPolicy = Field(default={}, validate_default=True)
    """When and how Argo CD syncs. By default: automatically, with pruning and self-heal."""
    ignore_differences: list[IgnoredDifference] = []
    """Fields that may differ from the source."""
    overrides: list[Override] = Field(default=[], max_length=MAX_OVERRIDES)
    """All that select a cluster apply to it, in order, so the last wins."""
    application_metadata: ApplicationMetadata | None = None
    """Labels and annotations for the Applications."""


class FleetComponentSpec(Content):
    """What to deploy, to which clusters, and how carefully."""

    clusters: ClusterSelector = Field(default={}, validate_default=True)
    """Which of the clusters that are registered in this namespace's Argo CD get it. Default: all."""
    project: DnsName = "default"
    """The AppProject of its Applications."""
    rollout: Rollout | None = None
    """How a change travels. Without it, all clusters get it at once, and no failure stops another."""
    rollout_policy: DnsName | None = None
    """A RolloutPolicy of this namespace, instead of rollout."""
    hotfixes: list[Hotfix] = Field(default=[], max_length=MAX_HOTFIXES)
    """Urgent patches, which go through the waves by themselves and without soak. The last wins."""
    depends_on: list[DnsLabel] = Field(default=[], max_length=50)
    """Components of this namespace that must be healthy on a cluster before this one changes there."""
    requires: dict[DnsLabel, VersionRange] | None = Field(default=None, max_length=50)
    """Like dependsOn, and each must be at a version in its range there, such as ">=1.16"."""
    deletion_policy: Literal["Retain", "Delete"] = "Retain"
    """Whether the workloads go when a cluster is no longer selected, or the component is deleted."""
    max_removals: int = Field(default=DEFAULT_MAX_REMOVALS, ge=0)
    """More clusters than this, leaving at once, wait for `argosy fleet approve`."""
    application_name: NameText | None = None
    """The name of a cluster's Application, such as ${cluster.name}-mesh. A cluster keeps the name
    that it has. Default: the component's name, the cluster's, and a hash."""
    revision_history_limit: int | None = Field(default=None, ge=1, le=100)
    """How many revisions `argosy fleet history` keeps, and always those that are in use. Default: 10."""
    follow: Follow | None = None
    """Makes a revision of each new commit or version of a branch, tag or range in the sources, so
    that it goes through the waves. Write `{}` for the defaults."""
    tenant: Tenant | None = None
    """Argosy sets it on the component of a team's XArgoApp, which then gets no trust from its namespace."""

    @property
    def dependencies(self) -> list[str]:
        return [*self.depends_on, *sorted(self.requires or ())]


class FleetComponent(Resource):
    """One piece of software on many clusters, with their differences, changed in waves."""

    spec: FleetComponentSpec


Phase = Literal[
    "Progressing",
    "Soaking",
    "AwaitingApproval",
    "Halted",
    "RollingBack",
    "RolledBack",
    "Complete",
    "Failed",
    "Idle",
]


class WaveStatus(Model):
    """How far one wave is."""

    name: str
    """The wave's name."""
    clusters: int
    """How many clusters belong to it."""
    healthy: int
    """How many of them are synced and healthy at the revision."""
    passed: bool
    """Whether the rollout is past it."""


class VersionStatus(Model):
    """The clusters that have one version."""

    version: str
    """Their Applications' targetRevision."""
    clusters: int
    """How many they are."""
    healthy: int
    """How many of them are synced and healthy at it."""


HotfixPhase = Literal["Progressing", "AwaitingApproval", "Halted", "RolledBack", "Complete", "Retired"]


class HotfixStatus(Model):
    """How far one hotfix is."""

    name: str
    """The hotfix's name."""
    edition: str
    """Its name and a hash of its content. Each edit makes another."""
    phase: HotfixPhase
    """RolledBack: it was taken off. Retired: it has left the spec, and goes with the next revision."""
    wave: str | None = None
    """The first wave that it has not passed."""
    clusters: int
    """How many clusters have it."""
    lacking: int
    """How many that it selects are still without it."""
    message: str
    """What it waits for, or why it has stopped."""


class ClusterProblem(Model):
    """A cluster that needs attention."""

    cluster: str
    """Its name."""
    state: str
    """Failed, Unhealthy or Stalled."""
    cause: str
    """Argo CD's own error where there is one."""


class FleetComponentStatus(Model):
    """How far the rollout is. `argosy fleet status` shows every cluster."""

    revision: str | None = None
    """The revision that is being rolled out: a serial number and a hash of the content."""
    previous_revision: str | None = None
    """The revision that a rollback returns to."""
    version: str | None = None
    """The revision's targetRevision or, after a rollback, the previous one's. Overrides may set others."""
    running: str | None = None
    """The versions that the clusters have, in one line."""
    versions: list[VersionStatus] | None = None
    """The same with their health, the commonest first, and at most 20."""
    phase: Phase | None = None
    """What the rollout is doing. Failed: it has passed all waves, but failed on most clusters.
    Idle: it has no cluster, and goes on when one is selected."""
    wave: str | None = None
    """The first wave that has not passed."""
    clusters: int | None = None
    """How many clusters are selected."""
    healthy: int | None = None
    """How many of them are synced and healthy at the revision or, after a rollback, at the previous one."""
    unreachable: list[str] | None = None
    """Those of them that do not answer their TargetCluster's probe. None counts as healthy."""
    pending_removals: int | None = None
    """How many clusters' removal waits for approval."""
    waves: list[WaveStatus] | None = None
    """Each wave's progress."""
    problems: list[ClusterProblem] | None = None
    """The first few clusters that need attention."""
    hotfixes: list[HotfixStatus] | None = None
    """Those of the spec, and those that have left it and that clusters still have."""
    next_opening: str | None = None
    """When the windows next open for one of the clusters that wait for them."""
    checks: list[CheckStatus] | None = None
    """The last results of the revision's checks."""
    notifications: list[BacklogStatus] | None = None
    """The receivers of `notify` that do not get their messages."""
    follow: FollowStatus | None = None
    """The commits and versions that `follow` has found, and those that wait."""
    tenant: TenantStatus | None = None
    """Only for a team's app."""
