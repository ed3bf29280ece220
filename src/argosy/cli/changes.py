"""Changes to a cluster, for people and for programs."""

import difflib
import itertools
from collections import Counter
from collections.abc import Iterator

import click

from argosy.api.diff import Change
from argosy.core.objects import Obj
from argosy.core.text import printable
from argosy.files.writer import to_yaml

_NOTES = {"release": ": it stays, and Argosy no longer manages it"}
_COLOURS = {"+": "green", "-": "red"}


def echo_changes(changes: list[Change]) -> None:
    for change in changes:
        heading, *lines = _as_lines(change)
        click.secho(heading, bold=True, fg="red" if change.action == "delete" else None)
        for line in lines:
            click.secho(line, fg=_COLOURS.get(line[0]))
        if lines:
            click.echo()


def tally(changes: list[Change]) -> str:
    counts = Counter(change.action for change in changes)
    return (", ".join(f"{count:,} to {action}" for action, count in counts.items()) or "No changes") + "."


def _as_lines(change: Change) -> Iterator[str]:
    owner = f" (of {change.owner})" if change.owner else ""
    yield printable(f"{change.action} {change.ref}{owner}{_NOTES.get(change.action, '')}")
    difference = difflib.unified_diff(_lines(change.before), _lines(change.after), lineterm="")
    for line in itertools.islice(difference, 3, None):  # past the file names and the first hunk's numbers
        yield "  ..." if line.startswith("@@") else f"{line[0]} {line[1:]}"


def as_json(change: Change) -> Obj:
    return {
        "action": change.action,
        "apiVersion": change.ref.api_kind.api_version,
        "kind": change.ref.api_kind.kind,
        "namespace": change.ref.namespace,
        "name": change.ref.name,
        "owner": str(change.owner or ""),
        "before": change.before,
        "after": change.after,
    }


def _lines(obj: Obj | None) -> list[str]:
    return to_yaml(obj, sort_keys=True).splitlines() if obj else []
