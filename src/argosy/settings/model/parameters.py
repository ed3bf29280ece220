"""The common start-up parameters. A change restarts the workloads that read it, and no others."""

from typing import Literal

from pydantic import Field

from argosy.core.fields import Duration, Line
from argosy.core.model import Model
from argosy.settings.model.common import Count, ListItem, PositiveCount


class Logging(Model):
    """How a workload logs."""

    log_level: Literal["debug", "info", "warn", "error"] | None = None
    """The least severe messages that it logs."""
    log_format: Literal["text", "json"] | None = None
    """Their format."""


class ControllerParameters(Logging):
    """Of the application controller."""

    status_processors: PositiveCount | None = None
    """How many applications it compares at once."""
    operation_processors: PositiveCount | None = None
    """How many it syncs at once."""
    server_side_diff: bool | None = None
    """Compare by a dry run on the API server."""
    persist_resource_health: bool | None = None
    """Keep each object's health in the Application's status."""
    repo_server_timeout_seconds: Count | None = None
    """How long it waits for the repo server."""
    sync_timeout_seconds: Count | None = None
    """When it gives up a sync; 0 for never. Needs Argo CD 2.14."""


class ServerParameters(Logging):
    """Of the API server."""

    insecure: bool | None = None
    """Serve without TLS, behind something that ends it."""
    root_path: Line | None = None
    """The path under which it serves."""
    base_href: Line | None = None
    """The path under which browsers see it."""
    enable_proxy_extension: bool | None = None
    """Pass requests on to extensions."""
    repo_server_timeout_seconds: Count | None = None
    """How long it waits for the repo server."""


class RepoServerParameters(Logging):
    """Of the repo server."""

    parallelism_limit: Count | None = None
    """How many applications it renders at once; 0 for no limit."""
    git_request_timeout: Duration | None = None
    """How long it waits for a Git server."""
    cache_expiration: Duration | None = None
    """How long it keeps rendered manifests."""
    git_submodules: bool | None = None
    """Fetch Git submodules."""


class ApplicationSetParameters(Logging):
    """Of the ApplicationSet controller."""

    progressive_syncs: bool | None = None
    """Allow the RollingSync strategy."""
    scm_providers: bool | None = None
    """Allow the SCM provider and pull request generators."""
    allowed_scm_providers: list[ListItem] | None = Field(default=None, alias="allowedSCMProviders")
    """The only URLs that those may ask."""


class Otlp(Model):
    """Where traces go."""

    address: Line | None = None
    """The collector, as host:port."""
    insecure: bool | None = None
    """Send them without TLS."""


class Parameters(Model):
    """The common start-up parameters. A change restarts the workloads that read it, and no others."""

    controller: ControllerParameters | None = None
    """Of the application controller."""
    server: ServerParameters | None = None
    """Of the API server."""
    repo_server: RepoServerParameters | None = None
    """Of the repo server."""
    application_set: ApplicationSetParameters | None = None
    """Of the ApplicationSet controller."""
    dex: Logging | None = None
    """Of Dex. Needs Argo CD 2.13."""
    notifications: Logging | None = None
    """Of the notifications controller."""
    otlp: Otlp | None = None
    """Where traces go."""
