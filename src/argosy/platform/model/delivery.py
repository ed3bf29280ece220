"""Where the chart is that carries a team's namespace to other clusters."""

from pydantic import Field

from argosy.argocd.sources import RepoUrl
from argosy.core.fields import Line
from argosy.core.model import Model


class DeliveryChart(Model):
    """The chart from `argosy init` by which Argo CD puts a namespace's objects on other clusters."""

    repo_url: RepoUrl = Field(alias="repoURL")
    """Its git repository. Whoever can change the chart there can change every team's roles."""
    path: Line = "delivery"
    """Its folder."""
    target_revision: Line = "HEAD"
    """The branch, tag or commit."""
