"""The warning that what a command shows is no longer kept current."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

import click

from argosy.api.leader import OPERATOR_PODS, absent_if_known
from argosy.core.text import printable

if TYPE_CHECKING:
    from argosy.kube.client import Client

T = TypeVar("T")


def warn_if_unattended(context: str, since: str) -> None:
    if since:
        warning = (
            f"Warning: no operator has been at work{context and f' on {context}'} since {since}, so no "
            f"status changes and no rollout goes on; see `kubectl describe pods -A -l {OPERATOR_PODS}`"
        )
        click.echo(printable(warning), err=True)


def minding_the_operator(work: Callable[["Client"], Awaitable[T]]) -> Callable[["Client"], Awaitable[T]]:
    async def run(client: "Client") -> T:
        result = await work(client)
        warn_if_unattended(client.connection.context, await absent_if_known(client))
        return result

    return run
