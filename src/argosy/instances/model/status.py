"""What an ArgoCDInstance reports."""

from argosy.core.model import Model


class LocationStatus(Model):
    """Where a workload really points."""

    address: str
    """`host:port`; for sentinels, all of them."""
    remote: bool
    """False if it is the instance's own Service."""
    tls: str
    """`verified`, `unverified` or `off`."""
    database: int | None = None
    """The redis database."""
    master_name: str | None = None
    """The group that the sentinels monitor."""


class WorkloadStatus(Model):
    """A workload that runs here."""

    image: str
    """Its image."""
    replicas: int
    """How many Pods it should have."""
    ready_replicas: int
    """How many are ready."""
    locations: dict[str, LocationStatus] | None = None
    """Where it finds each of its dependencies."""


class InstanceStatus(Model):
    """What runs, and where."""

    version: str | None = None
    """The version of Argo CD that it runs, or is changing to."""
    channel: str | None = None
    """The channel that it follows, by its own spec or by the Platform's defaults."""
    channel_version: str | None = None
    """That channel's version."""
    held_back: list[str] | None = None
    """Why it stays at `version` and does not follow the channel."""
    url: str | None = None
    """Where users reach it."""
    workloads: dict[str, WorkloadStatus] | None = None
    """The workloads that are switched on."""
    namespaces: list[str] | None = None
    """With scope Namespaces, the first hundred of those to which it may deploy."""
    tracking: dict[str, str] | None = None
    """The settings by which it tells its own objects from another instance's."""
