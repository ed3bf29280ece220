"""`argosy resume`"""

from pathlib import Path

import click

from argosy.cli.cluster import with_cluster
from argosy.cli.pausing import resource_parameters, set_pause


@click.command("resume")
@resource_parameters
def command(
    kind: str, name: str, namespace: str | None, timeout: float, kubeconfig: Path | None, context: str | None
) -> None:
    """Let Argosy act again for a paused resource. Edits made by hand to its objects are undone."""
    with_cluster(kubeconfig, context, lambda client: set_pause(client, kind, name, namespace, None, timeout))
