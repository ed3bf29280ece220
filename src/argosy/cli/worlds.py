"""For commands that compare files with one cluster."""

from collections.abc import Sequence

import click

from argosy.files.documents import Loaded
from argosy.offline.worlds import worlds_of


def only_world(paths: Sequence[str]) -> Loaded:
    worlds = list(worlds_of(paths))
    if len(worlds) != 1:
        raise click.UsageError(f"the files describe {len(worlds)} clusters; give the folder of one")
    return worlds[0]
