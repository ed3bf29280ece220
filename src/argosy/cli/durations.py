"""Options that take a duration, written as in the resources: 90s, 10m or 1h30m."""

from collections.abc import Callable

import click
from pydantic import TypeAdapter, ValidationError

from argosy.cli.options import F
from argosy.core.fields import Duration, seconds_of

_LONGEST = "365d"


def seconds(context: click.Context, parameter: click.Parameter, text: str | None) -> int | None:
    """The callback of an option that takes a duration. A bare number is seconds."""
    if text is None:
        return None
    try:
        count = seconds_of(TypeAdapter(Duration).validate_python(f"{text}s" if text.isdigit() else text))
    except ValidationError:
        raise click.BadParameter(f'"{text}" is not a duration; write it like 90s, 10m or 1h30m') from None
    if count > seconds_of(_LONGEST):
        raise click.BadParameter(f"{text} is longer than {_LONGEST}")
    return count


def timeout_option(default: str, text: str) -> Callable[[F], F]:
    """Adds the parameter `timeout`, in seconds."""
    return click.option(
        "--timeout", default=default, show_default=True, callback=seconds, metavar="DURATION", help=text
    )
