"""`argosy pause`"""

from pathlib import Path

import click

from argosy.cli.cluster import with_cluster
from argosy.cli.pausing import resource_parameters, set_pause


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

    Its objects stay as they are and may be edited by hand. An app stops syncing automatically.
    """
    if reason == "false":
        raise click.BadParameter('"false" would mean that it is not paused', param_hint="--reason")
    why = reason or "true"
    with_cluster(kubeconfig, context, lambda client: set_pause(client, kind, name, namespace, why, timeout))
