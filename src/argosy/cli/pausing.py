"""What `argosy pause` and `argosy resume` share."""

import asyncio
from contextlib import suppress

import click

from argosy.cli.cluster import cluster_options
from argosy.cli.durations import timeout_option
from argosy.cli.options import F
from argosy.core.marks import PAUSED, is_paused
from argosy.core.objects import Ref
from argosy.core.status import condition_of
from argosy.kube.client import Client
from argosy.kube.errors import KubeError
from argosy.api.discovery import kind_called, served_kinds

_POLL_SECONDS = 0.2


def resource_parameters(command: F) -> F:
    """Adds `kind`, `name`, `namespace`, `timeout`, `kubeconfig` and `context`."""
    parameters = (
        click.argument("kind"),
        click.argument("name"),
        click.option("-n", "--namespace", help="The resource's namespace.  [default: the context's]"),
        timeout_option("30s", "How long to wait for the operator to confirm."),
    )
    command = cluster_options(command)
    for parameter in reversed(parameters):
        command = parameter(command)
    return command


async def set_pause(
    client: Client, kind: str, name: str, namespace: str | None, reason: str | None, timeout: float
) -> None:
    """With no reason, it resumes. The annotation is not in git, so a GitOps self-heal leaves it alone."""
    served = kind_called(kind, await served_kinds(client))
    ref = served.ref(name, namespace or client.connection.namespace)
    obj = await client.get(ref)
    if obj is None:
        raise KubeError(f"there is no {ref}; `argosy status {kind}` lists those that exist")
    if reason is None and not is_paused(obj):
        click.echo(f"{ref} is not paused.")
        return
    await client.patch(ref, {"metadata": {"annotations": {PAUSED: reason}}})
    click.echo(f"{ref} is {'paused' if reason else 'resumed'}.")
    if timeout and not await _is_confirmed(client, ref, reason is not None, timeout):
        click.echo(f"The operator has not confirmed it within {timeout:g} s; check that it runs.", err=True)


async def _is_confirmed(client: Client, ref: Ref, paused: bool, timeout: float) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(timeout):
            while bool(condition_of(await client.get(ref), "Paused")) != paused:  # noqa: ASYNC110
                await asyncio.sleep(_POLL_SECONDS)
            return True
    return False
