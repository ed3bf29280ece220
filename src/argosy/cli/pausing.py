"""What `argosy pause` and `argosy resume` share."""

import click

from argosy.api.errors import Ambiguous, NotFound
from argosy.api.pause import Outcome
from argosy.cli.cluster import cluster_options
from argosy.cli.durations import timeout_option
from argosy.cli.options import F, exit_on_refusal
from argosy.core.text import printable


def resource_parameters(command: F) -> F:
    """Adds `kind`, `name`, `namespace`, `timeout`, `kubeconfig` and `context`."""
    parameters = (
        click.argument("kind"),
        click.argument("name"),
        click.option("-n", "--namespace", help="The resource's namespace.  [default: wherever it is]"),
        timeout_option("30s", "How long to wait for the operator to confirm."),
    )
    command = cluster_options(exit_on_refusal(NotFound, Ambiguous)(command))
    for parameter in reversed(parameters):
        command = parameter(command)
    return command


def echo_outcome(outcome: Outcome, done: str, timeout: float) -> None:
    if outcome.result == "Failed":
        raise click.ClickException(printable(f"{outcome.ref}: {outcome.cause}"))
    click.echo(f"{outcome.ref} is {'not paused' if outcome.result == 'NotPaused' else done}.")
    if outcome.cause:
        click.echo(printable(f"It is stalled: {outcome.cause}"), err=True)
    if outcome.result == "Unconfirmed" and timeout:
        click.echo(f"The operator has not confirmed it within {timeout:g} s; check that it runs.", err=True)
