"""When and how Argo CD syncs an app, as users write it and as an Application holds it."""

from typing import Annotated

from pydantic import AfterValidator, Field

from argosy.core.fields import Annotations, Duration, Labels, Line, seconds_of
from argosy.core.findings import did_you_mean
from argosy.core.model import Model
from argosy.core.objects import Obj

_SWITCHES = (
    "ApplyOutOfSyncOnly",
    "ClientSideApplyMigration",
    "CreateNamespace",
    "FailOnSharedResource",
    "Force",
    "PruneLast",
    "Replace",
    "RespectIgnoreDifferences",
    "ServerSideApply",
    "SkipDryRunOnMissingResource",
    "Validate",
)
_SYNC_OPTIONS = (
    *(f"{name}={value}" for name in _SWITCHES for value in ("true", "false")),
    *(f"{name}={value}" for name in ("Prune", "Delete") for value in ("true", "false", "confirm")),
    *(f"PrunePropagationPolicy={value}" for value in ("foreground", "background", "orphan")),
)


def _known_option(option: str) -> str:
    """Argo CD passes over a misspelt option in silence."""
    if option not in _SYNC_OPTIONS:
        remedy = did_you_mean(option, _SYNC_OPTIONS, "write it like ServerSideApply=true")
        raise ValueError(f"is not a sync option of Argo CD; {remedy}")
    return option


class Automated(Model):
    """Syncing without being asked."""

    enabled: bool = True
    """Set it to false to sync only by hand."""
    prune: bool = True
    """Delete objects that the source no longer holds."""
    self_heal: bool = True
    """Undo changes that were made in the cluster."""
    allow_empty: bool = False
    """Prune even if nothing would be left."""


class Backoff(Model):
    """The wait between attempts."""

    duration: Duration = "5s"
    """The first wait."""
    factor: int = Field(default=2, ge=1)
    """Each wait is so many times the one before."""
    max_duration: Duration = "3m"
    """The longest wait."""


class Retry(Model):
    """Trying a failed sync again."""

    limit: int = 5
    """How often; a negative number means without end."""
    backoff: Backoff | None = None
    """The wait between attempts."""
    refresh: bool | None = None
    """Take the newest revision for each attempt (Argo CD 3.2 and later)."""

    def to_argocd(self) -> Obj:
        retry = {key: value for key, value in self.dump().items() if value}
        if self.backoff:
            # Argo CD knows no days.
            retry["backoff"]["duration"] = f"{seconds_of(self.backoff.duration)}s"
            retry["backoff"]["maxDuration"] = f"{seconds_of(self.backoff.max_duration)}s"
        return retry


class NamespaceMetadata(Model):
    """What Argo CD puts on a namespace that it creates."""

    labels: Labels | None = None
    """Its labels."""
    annotations: Annotations | None = None
    """Its annotations."""


class SyncPolicy(Model):
    """When and how to sync. By default: automatically, with pruning and self-heal."""

    automated: Automated = Field(default={}, validate_default=True)
    """Syncing without being asked."""
    sync_options: list[Annotated[str, AfterValidator(_known_option)]] = []
    """Argo CD's sync options, such as ServerSideApply=true."""
    retry: Retry | None = None
    """Trying a failed sync again. By default an automatic sync is tried five more times."""
    managed_namespace_metadata: NamespaceMetadata | None = None
    """What Argo CD puts on the destination namespace, with CreateNamespace=true."""

    def to_argocd(self) -> Obj:
        """Holds nothing empty or false, which Argo CD would remove, and no `enabled`, which is 3.1's."""
        policy: Obj = {}
        if self.automated.enabled:
            switches = self.automated.dump().items()
            policy["automated"] = {name: True for name, on in switches if on and name != "enabled"}
        if self.sync_options:
            policy["syncOptions"] = list(self.sync_options)
        if self.retry:
            policy["retry"] = self.retry.to_argocd()
        if self.managed_namespace_metadata:
            policy["managedNamespaceMetadata"] = self.managed_namespace_metadata.dump()
        return policy


class IgnoredDifference(Model):
    """Fields that may differ from the source, such as replicas that an autoscaler sets."""

    group: str | None = None
    """The objects' API group. Default: the core group."""
    kind: Line
    """Their kind."""
    name: Line | None = None
    """Only the object of this name."""
    namespace: Line | None = None
    """Only objects in this namespace."""
    json_pointers: list[Line] | None = None
    """The fields, such as /spec/replicas."""
    jq_path_expressions: list[str] | None = None
    """The fields, as jq paths."""
    managed_fields_managers: list[Line] | None = None
    """All fields that these managers hold."""
