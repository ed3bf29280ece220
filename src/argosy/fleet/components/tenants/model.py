"""What marks a component as a team's app, and what its XArgoApp reads back."""

from pydantic import Field

from argosy.argocd.cluster_selector import MAX_NAMES
from argosy.core.fields import DnsName, Line
from argosy.core.model import Model
from argosy.core.names import unique_name
from argosy.core.objects import Ref

# With a dot, which `dependsOn` and `requires` cannot name. The second is for names that must be cut.
_WHOLE, _SHORTENED = "app.", "apps."
_MAX_NAME = 53


def component_name(app: str) -> str:
    name = _WHOLE + app
    return (
        name if len(name) <= _MAX_NAME else _SHORTENED + unique_name(app, limit=_MAX_NAME - len(_SHORTENED))
    )


def tenant_of(component: Ref) -> str:
    """A team's app takes its own turns, so that it holds up neither the platform nor another team."""
    is_teams = component.name.startswith((_WHOLE, _SHORTENED))
    return f"{component.namespace}/{component.name}" if is_teams else component.namespace


class UnreadyCluster(Model):
    """A cluster on which the app's namespace is not ready."""

    cluster: Line
    """Its name."""
    reason: str = Field(max_length=500)
    """Why not."""
    stalled: bool = False
    """Someone has to act, so its wave goes on without it."""


class Tenant(Model):
    """The team's app that a component rolls out."""

    app: DnsName
    """The XArgoApp's name."""
    unready: list[UnreadyCluster] = Field(default=[], max_length=MAX_NAMES)
    """No change starts on these."""


class MemberStatus(Model):
    """One cluster, as `argosy fleet status` shows it."""

    name: str
    """The cluster's name."""
    state: str
    """Healthy, Updating, Waiting, Failed, Unhealthy, Stalled, Held, Deferred, Skipped or Leaving."""
    message: str | None = None
    """Why it is not healthy."""
    wave: str
    """The wave that it belongs to."""
    application: str | None = None
    """Its Application, once it has one."""
    sync: str | None = None
    """That Application's sync status."""
    health: str | None = None
    """That Application's health."""
    revision: str | None = None
    """The commits or chart versions that Argo CD compared with."""


class TenantStatus(Model):
    """What the XArgoApp needs to know."""

    clusters: list[MemberStatus]
    """Those that need attention first."""
    repositories: list[str]
    """Those of all revisions in use, which the app's project must allow."""
