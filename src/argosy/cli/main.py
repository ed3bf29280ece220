"""The `argosy` command. A subcommand is imported when it is called, so that each starts quickly."""

import importlib
import pkgutil

import click

from argosy import __version__
from argosy.cli import commands
from argosy.core.findings import did_you_mean


class _Commands(click.Group):
    """Serves the `command` of each module in `argosy.cli.commands`, under the module's name."""

    def _modules(self) -> dict[str, str]:
        names = (module.name for module in pkgutil.iter_modules(commands.__path__))
        return {name.rstrip("_").replace("_", "-"): name for name in names}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self._modules())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = self._modules().get(cmd_name)
        if module is None:
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{module}").command
        command.short_help = command.get_short_help_str(limit=200)  # The first sentence, not cut off.
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self._modules() and not ctx.resilient_parsing:
            remedy = did_you_mean(args[0], self._modules(), "--help lists them")
            ctx.fail(f'there is no command "{args[0]}"; {remedy}')
        return super().resolve_command(ctx, args)


@click.group("argosy", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="argosy", message="%(prog)s %(version)s")
def main() -> None:
    """Run Argo CD as a service: instances, settings, tenancy and fleet, with one API.

    Results go to stdout, messages to stderr. The exit code is 0 when all is fine, 1 for findings,
    differences or something unhealthy, and 2 for wrong usage or a cluster that cannot be reached.
    """
