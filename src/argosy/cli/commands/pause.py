"""`argosy pause`"""

from functools import partial
from pathlib import Path

import click

from argosy.api.pause import pause
from argosy.cli.cluster import with_cluster
from argosy.cli.pausing import echo_outcome, resource_parameters


@click.command("pause")
@click.option("--reason", help="Why; it is shown in the resource's status.")
@resource_parameters
def command(
    kind: str,
    name: str,
    reason: str | None,
    namespace: str | None,
    timeout: float,
    kubeconfig: Path | None,
    context: str | None,
) -> None:
    """Stop all of Argosy's writes for a resource, for an incident.

    Its objects stay as they are and may be edited by hand. An app stops syncing automatically. It
    exits 1 if the operator cannot carry the pause out.
    """
    if reason == "false":
        raise click.BadParameter('"false" would mean that it is not paused', param_hint="--reason")
    work = partial(pause, kind=kind, name=name, namespace=namespace, reason=reason, timeout=timeout)
    echo_outcome(with_cluster(kubeconfig, context, work), "paused", timeout)
