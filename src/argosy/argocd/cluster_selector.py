"""How users choose among the clusters that an Argo CD knows."""

from pydantic import Field

from argosy.argocd.cluster_secret import RegisteredCluster
from argosy.core.fields import LabelSelector, Line

MAX_NAMES = 5000


class ClusterSelector(LabelSelector):
    """Selects clusters by labels, by name, or both. An empty one selects all."""

    names: list[Line] | None = Field(default=None, max_length=MAX_NAMES)
    """Only the clusters of these names."""


class Matcher:
    """A selector, prepared for many clusters."""

    def __init__(self, clusters: ClusterSelector) -> None:
        self.names = None if clusters.names is None else frozenset(clusters.names)
        self._pairs = clusters.match_labels.items()
        self._in_full = clusters.selector if clusters.match_expressions else None

    def __call__(self, cluster: RegisteredCluster) -> bool:
        if self.names is not None and cluster.name not in self.names:
            return False
        if self._in_full:
            return self._in_full.matches(cluster.labels)
        return self._pairs <= cluster.labels.items()

    @property
    def selects_all(self) -> bool:
        return self.names is None and not (self._pairs or self._in_full)
