"""A comparison as a comment on a pull request.

Whatever comes from a file or a chart stands in a code block or a `code` element, where it mentions nobody,
links nowhere and is no markup.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from argosy.api.changes import Change, Comparison
from argosy.cli import changes as text
from argosy.cli.problems import as_text
from argosy.core.text import counted, elided

MARKER = "<!-- argosy diff -->"
"""By this a workflow finds its earlier comment."""
LIMIT = 65_536
"""GitHub's, in characters. Bytes are counted here, which are never fewer."""

_MAX_LINE = 2000
_FOR_THE_REST = 3000
"""Room for saying what was left out."""
_MAX_LIST = 8000
"""Of each list above the details, so that none crowds out the others."""


@dataclass
class _Details:
    """One folded block."""

    summary: str
    intro: list[str]
    changes: list[list[str]]
    """The lines of each, under its heading."""
    is_dangerous: bool
    shown: list[int] = field(default_factory=list)
    """How many lines of each of the first changes fit."""

    def markdown(self) -> str:
        lines = [f"# {line}" for line in self.intro]
        for change, count in zip(self.changes, self.shown, strict=False):
            lines += [f"@@ {change[0]} @@", *change[1:count]]
            lines += [f"# {counted(len(change) - count, 'line')} left out"] if count < len(change) else []
        if missing := len(self.changes) - len(self.shown):
            lines.append(f"# {counted(missing, 'more change')} left out")
        summary = (
            f"<code>{html.escape(elided(self.summary, 300))}</code>: {counted(len(self.changes), 'change')}"
        )
        return f"<details><summary>{summary}</summary>\n\n{_fenced(lines, 'diff')}\n</details>\n\n"


def as_markdown(comparison: Comparison) -> str:
    head = f"{MARKER}\n## Argosy diff\n\n{text.summary(comparison)}\n\n"
    sections = {
        heading: list(map(as_text, its)) for heading, its in text.problem_sections(comparison).items()
    }
    warnings = sections.pop("Warnings", [])
    lists = {
        **dict(reversed(sections.items())),
        "Dangerous changes": list(text.danger_lines(comparison)),
        "Not rendered": list(text.unrendered_lines(comparison)),
        "Notes": list(text.note_lines(comparison)),
        "Warnings": warnings,
    }
    head += "".join(_listed(heading, lines) for heading, lines in lists.items() if lines)
    blocks = sorted(_blocks(comparison), key=lambda block: not block.is_dangerous)
    _fit(blocks, LIMIT - _FOR_THE_REST - _size(head))
    return head + "".join(block.markdown() for block in blocks if block.shown) + _left_out(blocks)


def _blocks(comparison: Comparison) -> Iterator[_Details]:
    def block(summary: str, intro: list[str], changes: list[Change]) -> _Details:
        ordered = sorted(changes, key=lambda change: not change.danger)
        lines = [[elided(line, _MAX_LINE) for line in text.change_lines(change)] for change in ordered]
        return _Details(summary, intro[:50], lines, bool(ordered[0].danger))

    for group in comparison.groups:
        yield block(text.group_heading(group), list(text.wave_lines(group.waves)), group.changes)
    if own := comparison.own_changes:
        yield block("Argosy's own objects", [], own)


def _fit(blocks: list[_Details], room: int) -> None:
    """First as many headings as fit, and then their lines: of the short ones all, of the longest a start."""
    slack = 40  # for a line that says how much is missing
    for_lines = room // 4
    for block in blocks:
        cost = _size(block.markdown()) + slack
        for change in block.changes:
            if (cost := cost + _size(change[0]) + slack + _fence_room(change[0])) > room - for_lines:
                break
            room, cost = room - cost, 0
            block.shown.append(1)
    begun = [(block, index) for block in blocks for index in range(len(block.shown))]
    begun.sort(key=lambda at: sum(map(len, at[0].changes[at[1]])))
    for waiting, (block, index) in zip(range(len(begun), 0, -1), begun, strict=True):
        share = room // waiting
        for line in block.changes[index][1:]:
            if (cost := _size(line) + 1 + _fence_room(line)) > share:
                break
            share, room = share - cost, room - cost
            block.shown[index] += 1


def _left_out(blocks: list[_Details]) -> str:
    changes = sum(len(block.changes) - len(block.shown) for block in blocks)
    cut = [
        len(change) - count
        for block in blocks
        for change, count in zip(block.changes, block.shown, strict=False)
    ]
    parts = [counted(changes, "change")] if changes else []
    parts += [f"{counted(sum(cut), 'line')} of the changes above"] if any(cut) else []
    if not parts:
        return ""
    note = f"**Left out to fit a comment:** {' and '.join(parts)}. `-o text` shows all.\n"
    hidden = [block.summary for block in blocks if not block.shown]
    return f"{note}\n{_fenced(_within(hidden, _FOR_THE_REST - 500))}" if hidden else note


def _listed(heading: str, lines: list[str]) -> str:
    return f"### {heading}\n\n{_fenced(_within(lines, _MAX_LIST))}\n"


def _within(lines: list[str], room: int) -> list[str]:
    kept = []
    for line in (f"- {elided(line, _MAX_LINE)}" for line in lines):
        if (room := room - _size(line) - 1 - _fence_room(line)) < 0:
            break
        kept.append(line)
    return kept + [f"... and {len(lines) - len(kept):,} more, left out"] * (len(kept) < len(lines))


def _fenced(lines: list[str], language: str = "text") -> str:
    fence = "`" * max([3, *(_longest_run(line) + 1 for line in lines)])
    return "".join(f"{line}\n" for line in (fence + language, *lines, fence))


def _fence_room(line: str) -> int:
    return 2 * _longest_run(line)


def _longest_run(line: str) -> int:
    return max(map(len, re.findall("`+", line)), default=0)


def _size(markdown: str) -> int:
    return len(markdown.encode())
