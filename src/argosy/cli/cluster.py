"""What all commands that talk to a cluster share: their options, the clients, and the exit code 2."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from argosy.cli.options import F
from argosy.kube.errors import KubeError
from argosy.kube.kubeconfig import load_connection

if TYPE_CHECKING:
    from argosy.kube.client import Client

T = TypeVar("T")

kubeconfig_option = click.option(
    "--kubeconfig",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The kubeconfig file.  [default: $KUBECONFIG, or ~/.kube/config]",
)


def cluster_options(command: F) -> F:
    """Adds the parameters `kubeconfig` and `context`."""
    return kubeconfig_option(click.option("--context", help="The kubeconfig context to use.")(command))


class ClusterFailure(click.ClickException):
    exit_code = 2


def with_cluster(kubeconfig: Path | None, context: str | None, work: Callable[["Client"], Awaitable[T]]) -> T:
    return with_clusters(kubeconfig, [context], lambda clients: work(clients[0]))


def with_clusters(
    kubeconfig: Path | None, contexts: Sequence[str | None], work: Callable[[list["Client"]], Awaitable[T]]
) -> T:
    """With no context, the current one."""
    from argosy.kube.client import Client  # Only here: some commands need no cluster unless asked.

    async def run() -> T:
        connections = [load_connection(kubeconfig, context) for context in contexts or [None]]
        async with AsyncExitStack() as stack:
            return await work([await stack.enter_async_context(Client(each)) for each in connections])

    try:
        return asyncio.run(run())
    except KubeError as failed:
        raise ClusterFailure(str(failed)) from None
