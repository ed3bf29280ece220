"""Problems, for people, for programs and for GitHub Actions."""

from collections.abc import Iterable

import click

from argosy.api import Problem
from argosy.core.objects import Obj
from argosy.core.text import printable

# GitHub reads a workflow command up to the end of its line, and a property up to the next , or :
_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def as_text(problem: Problem) -> str:
    """One line, whatever a key or a file's name holds."""
    return printable(str(problem))


def echo_problems(problems: Iterable[Problem]) -> None:
    for problem in problems:
        click.echo(as_text(problem), err=True)


def as_annotation(problem: Problem) -> str:
    properties = {"file": problem.file, "line": str(problem.line), "title": problem.resource or "argosy"}
    listed = ",".join(f"{key}={value.translate(_PROPERTY_ESCAPES)}" for key, value in properties.items())
    return printable(f"::{problem.severity} {listed}::{str(problem.finding).translate(_MESSAGE_ESCAPES)}")


def as_json(problem: Problem) -> Obj:
    return {
        "file": problem.file,
        "line": problem.line,
        "severity": problem.severity,
        "resource": problem.resource,
        "field": problem.finding.field,
        "reason": problem.finding.reason,
        "problem": problem.finding.problem,
        "remedy": problem.finding.remedy,
    }
