"""Which files belong together. Resources of one world see each other, and can clash; others cannot."""

from collections.abc import Iterator, Sequence

from argosy.files.documents import Loaded
from argosy.files.loader import load


def worlds_of(paths: Sequence[str]) -> Iterator[Loaded]:
    """The documents of each cluster that the paths describe, with the problems found in reading them."""
    yield load(paths)
