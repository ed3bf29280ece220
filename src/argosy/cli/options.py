"""Parameters and output that several commands share. It imports nothing heavy."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

import click
import msgspec

F = TypeVar("F", bound=Callable[..., Any])


def paths_argument(command: F) -> F:
    """Adds the parameter `paths`: files, folders or "-"."""
    path = click.Path(exists=True, allow_dash=True)
    return click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=path)(command)


def file_namespace_option(command: F) -> F:
    """Adds the parameter `namespace`, for a command that contacts no cluster."""
    text = "The namespace of resources that name none."
    return click.option("-n", "--namespace", default="default", show_default=True, help=text)(command)


def output_option(*formats: str) -> Callable[[F], F]:
    """Adds the parameter `output`. The first format is the default."""
    choice = click.Choice(formats)
    return click.option(
        "-o", "--output", type=choice, default=formats[0], show_default=True, help="The output's format."
    )


def echo_json(value: Any) -> None:
    # The standard library indents in pure Python, which takes seconds for a large fleet.
    click.echo(msgspec.json.format(json.dumps(value), indent=2))
