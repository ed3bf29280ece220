"""`argosy fleet`"""

import click

from argosy.cli.fleet import orders, plan, status

command = click.Group(
    "fleet",
    help="See and steer the rollouts of FleetComponents.",
    commands=[status.command, plan.command, *orders.COMMANDS],
)
