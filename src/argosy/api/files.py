"""`validate` and `render`, which need no cluster.

The planners are imported on first use, so that importing `argosy.api` costs a command nothing.
"""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from argosy.api.errors import Ambiguous, Refused
from argosy.core.objects import Obj
from argosy.files.documents import Loaded, Problem, in_order

if TYPE_CHECKING:
    from argosy.offline.evaluation import Evaluation

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
"""Files and folders, or one of them. "-" is standard input."""


@dataclass(frozen=True)
class Checked:
    problems: list[Problem]
    """Errors and warnings, by file and line."""

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity == "error"]

    @property
    def warnings(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity == "warning"]


class Resource(NamedTuple):
    """One of Argosy's resources as a file holds it, without defaults."""

    file: str
    line: int
    obj: Obj


@dataclass(frozen=True)
class Validation(Checked):
    resources: list[Resource] = field(repr=False)


@dataclass(frozen=True)
class Rendering(Checked):
    _evaluations: Sequence["Evaluation"] = field(repr=False)

    @property
    def objects(self) -> list[Obj]:
        """What the operator would write, with the values of Secrets hidden."""
        from argosy.offline.rendering import objects_of

        return [obj for each in self._valid() for obj in objects_of(each.settling)]

    @property
    def yaml(self) -> str:
        """The objects as a stream, each under a comment that names its resource."""
        from argosy.offline.rendering import as_yaml

        return "".join(as_yaml(each.settling) for each in self._valid())

    def _valid(self) -> Sequence["Evaluation"]:
        """Files with errors give too few objects, and a rule for all objects would pass by mistake."""
        if self.errors:
            raise Refused("\n".join(["the files have errors:", *map(str, self.errors)]))
        return self._evaluations


def validate(paths: Paths, *, namespace: str = "default") -> Validation:
    """Finds every mistake in the files. `namespace` is for resources that name none."""
    from argosy.offline.evaluation import evaluate

    problems, resources = [], {}
    for world in worlds_in(paths):
        evaluation = evaluate(world, namespace=namespace, thorough=False)
        problems += evaluation.problems
        for ref, document in evaluation.intake.documents.items():
            obj = evaluation.intake.resources[ref]
            # A file that all clusters share is in each one's world.
            resources[document.location, ref] = Resource(document.file, document.place.line, obj)
    return Validation(in_order(problems), list(resources.values()))


def render(paths: Paths, *, namespace: str = "default") -> Rendering:
    """Plans the objects that the operator would write. `namespace` is for resources that name none."""
    from argosy.offline.evaluation import evaluate

    evaluations = [evaluate(world, namespace=namespace) for world in worlds_in(paths)]
    return Rendering(in_order(problem for each in evaluations for problem in each.problems), evaluations)


def only_world(paths: Paths) -> Loaded:
    """The files, for an operation that compares them with one cluster."""
    worlds = list(worlds_in(paths))
    if len(worlds) != 1:
        raise Ambiguous(f"the files describe {len(worlds)} clusters; give the folder of one")
    return worlds[0]


def names_of(paths: Paths) -> list[str]:
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def worlds_in(paths: Paths) -> Iterable[Loaded]:
    from argosy.files.loader import STDIN
    from argosy.offline.worlds import worlds_of

    if not (names := names_of(paths)):
        raise ValueError("no path is given, so nothing would be checked")
    for name in names:
        if name != STDIN and not os.path.exists(name):  # noqa: PTH110 (pathlib takes "" for ".")
            raise FileNotFoundError(
                f'there is no file or folder "{name}"; the working folder is {Path.cwd()}'
            )
    return worlds_of(names)
