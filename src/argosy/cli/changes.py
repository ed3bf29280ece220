"""Changes to a cluster, for people at a terminal."""

from collections import Counter

import click

from argosy.preview.changes import Change
from argosy.preview.reports import as_lines

_COLOURS = {"+": "green", "-": "red"}


def echo_changes(changes: list[Change]) -> None:
    for change in changes:
        heading, *lines = as_lines(change)
        click.secho(heading, bold=True, fg="red" if change.action == "delete" else None)
        for line in lines:
            click.secho(line, fg=_COLOURS.get(line[0]))
        if lines:
            click.echo()


def tally(changes: list[Change]) -> str:
    counts = Counter(change.action for change in changes)
    return (", ".join(f"{count:,} to {action}" for action, count in counts.items()) or "No changes") + "."
