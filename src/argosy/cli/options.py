"""Parameters and output that several commands share. It imports nothing heavy."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import click
import msgspec

from argosy.api.errors import Refused
from argosy.core.text import printable

F = TypeVar("F", bound=Callable[..., Any])


def paths_argument(command: F) -> F:
    """Adds the parameter `paths`: files, folders or "-"."""
    path = click.Path(exists=True, allow_dash=True)
    return click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=path)(command)


def file_namespace_option(command: F) -> F:
    """Adds the parameter `namespace`, for a command that contacts no cluster."""
    text = "The namespace of resources that name none."
    return click.option("-n", "--namespace", default="default", show_default=True, help=text)(command)


hub_namespace_option = click.option(
    "-n", "--namespace", help="The namespace of the hub's Argo CD.  [default: wherever the component is]"
)


def output_option(*formats: str) -> Callable[[F], F]:
    """Adds the parameter `output`. The first format is the default."""
    choice = click.Choice(formats)
    return click.option(
        "-o", "--output", type=choice, default=formats[0], show_default=True, help="The output's format."
    )


class _WrongUsage(click.ClickException):
    exit_code = 2


@contextmanager
def exit_on_refusal(*wrong_usage: type[Refused]) -> Iterator[None]:
    """A refusal exits 1, and one of the given types 2."""
    try:
        yield
    except Refused as refused:
        failure = _WrongUsage if isinstance(refused, wrong_usage) else click.ClickException
        raise failure(printable(str(refused))) from None


def echo_json(value: Any) -> None:
    # The standard library indents in pure Python, which takes seconds for a large fleet.
    click.echo(msgspec.json.format(json.dumps(value), indent=2))
