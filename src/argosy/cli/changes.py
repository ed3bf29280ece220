"""Changes to a cluster, for people and for programs."""

import difflib
import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import click

from argosy.api.changes import Change, Comparison, Group, Unrendered, Waves, gravity
from argosy.cli import problems
from argosy.cli.channels import move_json, move_lines
from argosy.core.objects import Obj
from argosy.core.text import counted, printable, some
from argosy.files.documents import Problem
from argosy.files.writer import to_yaml

_NOTES = {"release": ": it stays, and Argosy no longer manages it"}
_COLOURS = {"+": "green", "-": "red"}
_MAX_COMPARED_LINES = 5000
"""Beyond these, looking for the lines that two texts share would take minutes."""


@dataclass(frozen=True)
class Varying(Change):
    """It stands for changes that differ by cluster, and so has lines in place of objects."""

    lines: tuple[str, ...] = ()


def echo_comparison(comparison: Comparison, *, dangers: bool) -> None:
    if dangers and (lines := list(danger_lines(comparison))):
        click.secho("Dangerous changes:", bold=True, fg="red")
        click.echo("".join(f"  {line}\n" for line in lines))
    echo_changes(comparison.own_changes)
    for group in comparison.groups:
        click.secho(f"== {group_heading(group)}", bold=True, fg="cyan")
        for line in wave_lines(group.waves):
            click.echo(f"   {line}")
        echo_changes(group.changes)
    for line in (*note_lines(comparison), *unrendered_lines(comparison)):
        click.echo(line)
    for heading, section in problem_sections(comparison).items():
        click.secho(f"{heading}:", bold=True, err=True)
        problems.echo_problems(section)
    click.echo(summary(comparison), err=True)


def comparison_json(comparison: Comparison, changes: list[Change]) -> Obj:
    return {
        "changes": [as_json(change) for change in changes],
        "findings": [
            problems.as_json(each) | {"new": each not in comparison.existing} for each in comparison.problems
        ],
        "moves": [move_json(move) for move in comparison.moves],
        "groups": [
            {
                "owner": str(group.owner),
                "waves": [{"name": wave, "clusters": clusters} for wave, clusters in group.waves.items()],
                "changes": [as_json(change) for change in group.changes],
            }
            for group in comparison.groups
        ],
        "notRendered": [
            unrendered_json(each) | {"changed": each.is_touched} for each in comparison.unrendered
        ],
    }


def tally(changes: list[Change]) -> str:
    counts = Counter(change.action for change in changes)
    return (", ".join(f"{count:,} to {action}" for action, count in counts.items()) or "No changes") + "."


def summary(comparison: Comparison) -> str:
    """A change that several clusters share counts once."""
    changes = [*comparison.own_changes, *(change for group in comparison.groups for change in group.changes)]
    unrendered = {each.owner for each in comparison.unrendered}
    is_partial = unrendered or any(each.finding.reason == "RenderFailed" for each in comparison.errors)
    touched = {each.owner for each in comparison.unrendered if each.is_touched}
    of_which = f", {len(touched):,} of them changed" if touched else ""
    sentences = [f"{counted(len(unrendered), 'resource')} not rendered{of_which}."] if unrendered else []
    if changes or not is_partial:
        sentences.insert(0, tally(changes))
    else:
        sentences.append("Nothing that was rendered differs.")
    if comparison.errors:
        sentences.append("What has an error is left as it is.")
    return " ".join(sentences)


def problem_sections(comparison: Comparison) -> dict[str, list[Problem]]:
    errors, existing = comparison.errors, comparison.existing
    sections = {
        "Warnings": [problem for problem in comparison.problems if problem.severity == "warning"],
        f"Errors that {comparison.compared_with} has already": [each for each in errors if each in existing],
        "New errors": [each for each in errors if each not in existing],
    }
    return {heading: section for heading, section in sections.items() if section}


def note_lines(comparison: Comparison) -> Iterator[str]:
    yield from move_lines(comparison.moves)


def danger_lines(comparison: Comparison) -> Iterator[str]:
    """Deletions first."""
    found = [(change, _where(change)) for change in comparison.own_changes]
    for group in comparison.groups:
        found += [
            (change, f" (of {group.owner}) on {some(clusters_of(group), 3)}") for change in group.changes
        ]
    for change, where in sorted(found, key=lambda pair: gravity(pair[0])):
        if change.danger:
            yield printable(f"{change.action} {change.ref}{where}: {change.danger}")


def group_heading(group: Group) -> str:
    clusters = clusters_of(group)
    return printable(
        f"{group.owner} on {clusters[0] if len(clusters) == 1 else counted(len(clusters), 'cluster')}"
    )


def wave_lines(waves: Waves) -> Iterator[str]:
    for wave, clusters in waves.items():
        if wave or len(clusters) > 1:
            yield printable(f"wave {wave}: " * bool(wave) + some(clusters, 10))


def change_lines(change: Change) -> Iterator[str]:
    """Its heading, and then the difference."""
    yield printable(f"{change.action} {change.ref}{_where(change)}{_NOTES.get(change.action, '')}")
    yield from change.lines if isinstance(change, Varying) else difference(change)


def difference(change: Change) -> Iterator[str]:
    before, after = _lines(change.before), _lines(change.after)
    if min(len(before), len(after)) > _MAX_COMPARED_LINES:
        before, after = _without_common_ends(before, after)
    if min(len(before), len(after)) > _MAX_COMPARED_LINES:
        lines = iter([*(f"-{line}" for line in before), *(f"+{line}" for line in after)])
    else:  # past the file names and the first hunk's numbers
        lines = itertools.islice(difflib.unified_diff(before, after, lineterm=""), 3, None)
    for line in lines:
        yield "  ..." if line.startswith("@@") else printable(f"{line[0]} {line[1:]}")


def unrendered_lines(comparison: Comparison) -> Iterator[str]:
    """Those first that a reviewer must check in another way."""
    for each in sorted(comparison.unrendered, key=lambda each: not each.is_touched):
        yield "changed, but " * each.is_touched + unrendered_line(each)


def unrendered_line(each: Unrendered) -> str:
    where = f" on {some(each.clusters)}" if each.clusters else ""
    return printable(f"not rendered: {each.owner}{where}: {each.reason}")


def unrendered_json(each: Unrendered) -> Obj:
    return {"owner": str(each.owner), "clusters": each.clusters, "reason": each.reason}


def echo_changes(changes: list[Change]) -> None:
    for change in changes:
        heading, *lines = change_lines(change)
        click.secho(heading, bold=True, fg="red" if change.action == "delete" else None)
        for line in lines:
            click.secho(line, fg=_COLOURS.get(line[0]))
        if lines:
            click.echo()


def _where(change: Change) -> str:
    return (f" (of {change.owner})" if change.owner else "") + (
        f" on {some(change.hubs)}" if change.hubs else ""
    )


def clusters_of(group: Group) -> list[str]:
    return [cluster for clusters in group.waves.values() for cluster in clusters]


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
        "danger": change.danger,
    } | ({"hubs": change.hubs} if change.hubs else {})


def _lines(obj: Obj | None) -> list[str]:
    return to_yaml(obj, sort_keys=True).splitlines() if obj else []


def _without_common_ends(before: list[str], after: list[str]) -> tuple[list[str], list[str]]:
    for _ in range(2):
        shared = sum(
            1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], zip(before, after, strict=False))
        )
        before, after = (lines[max(shared - 3, 0) :][::-1] for lines in (before, after))
    return before, after
