"""Teams' files need the fleet only if they go to other clusters. It is slow to load for all the rest."""

from collections.abc import Iterable

from argosy.core.objects import dig
from argosy.files.documents import Document

_FIELDS = ("clusters", "overrides", "follow", "rolloutPolicy")


def go_to_clusters(documents: Iterable[Document]) -> bool:
    teams = (each.obj for each in documents if each.obj.get("kind") in ("XNamespace", "XArgoApp"))
    return any(dig(obj, "spec", field) is not None for obj in teams for field in _FIELDS)
