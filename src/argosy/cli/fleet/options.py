"""Parameters that the fleet's subcommands share."""

import click

namespace_option = click.option(
    "-n", "--namespace", help="The namespace of the hub's Argo CD.  [default: wherever the component is]"
)
