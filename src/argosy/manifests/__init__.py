"""Renders Applications' sources as Argo CD's repo server does, without a cluster.

A source is not trusted. Its files are read through a `Tree`, which they cannot leave, and Helm and Kustomize
see only a copy of those files, in an empty environment.
"""


class SourceError(Exception):
    """The source cannot be fetched or rendered, and Argo CD would fail too. The text says why."""

    remedy = ""

    def __init__(self, problem: str, remedy: str = "") -> None:
        super().__init__(problem)
        self.remedy = remedy


class Unsupported(SourceError):
    """Argo CD may be able to render the source, but Argosy does not."""
