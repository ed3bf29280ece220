"""Plain columns, as kubectl prints them: fit for a terminal, a pipe and a log alike."""

from collections.abc import Iterable, Sequence

from argosy.core.text import printable


def table(rows: Iterable[Sequence[str]]) -> str:
    cells = [[printable(cell.replace("\n", " | ")) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("   ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
