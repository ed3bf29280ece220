"""`argosy resume`"""

from pathlib import Path

import click

from argosy.api.pause import resume
from argosy.cli.cluster import with_cluster
from argosy.cli.pausing import echo_outcome, resource_parameters


@click.command("resume")
@resource_parameters
def command(
    kind: str, name: str, namespace: str | None, timeout: float, kubeconfig: Path | None, context: str | None
) -> None:
    """Let Argosy act again for a paused resource. Edits made by hand to its objects are undone."""
    outcome = with_cluster(
        kubeconfig, context, lambda hub: resume(hub, kind, name, namespace, timeout=timeout)
    )
    echo_outcome(outcome, "resumed", timeout)
