"""What a file holds, and where."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from argosy.core.findings import FieldPath, Finding
from argosy.core.objects import Obj


class Place(NamedTuple):
    """Where a value stands. Places nest as the values do."""

    line: int
    written: str | None = None
    """The text of a scalar that was read as something other than text."""
    inside: "dict[Any, Place] | None" = None


class Problem(NamedTuple):
    """A finding, at a line of a file. For a resource that no file holds, its name and line 0."""

    file: str
    line: int
    finding: Finding
    resource: str = ""

    @property
    def severity(self) -> str:
        return "error" if self.finding.fails_validation else "warning"

    def __str__(self) -> str:
        return f"{self.file}{f':{self.line}' if self.line else ''}: {self.severity}: {self.finding}"


def in_order(problems: Iterable[Problem]) -> list[Problem]:
    """By file and line, and each once, however many checks found it."""
    unique = {(problem.file, problem.line, str(problem.finding)): problem for problem in problems}
    return sorted(unique.values(), key=lambda problem: (problem.file, problem.line))


@dataclass(frozen=True)
class Document:
    """One map at the top of a file, or one item of a `kind: List`. It need not be a Kubernetes object."""

    obj: Obj
    file: str
    place: Place
    flaws: tuple[Problem, ...] = ()
    """What kubectl would lose or misread, such as a duplicate key. No matter in another tool's file."""

    @property
    def location(self) -> str:
        return f"{self.file}:{self.place.line}"

    def place_of(self, path: FieldPath) -> Place:
        """That of the field or, if the file lacks it, of the nearest one around it."""
        place = self.place
        for step in path:
            if place.inside is None or step not in place.inside:
                return Place(place.line)
            place = place.inside[step]
        return place

    def problem(self, finding: Finding, resource: str = "") -> Problem:
        return Problem(self.file, self.place_of(finding.path).line, finding, resource)


@dataclass
class Loaded:
    documents: list[Document] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    """Of files that could not be read to their end."""
    scalars: list[tuple[str, int]] = field(default_factory=list)
    """The file and line of each document that is mere text. It may be another tool's."""
    json_streams: list[str] = field(default_factory=list)
    """The files that hold one JSON object after another. kubectl reads those, and not every tool does."""
    cluster: str = ""
    """In a tenants repository, the cluster whose files these are."""
