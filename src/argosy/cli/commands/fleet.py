"""`argosy fleet`. A subcommand is imported when it is called, so that `plan` starts without a client."""

import importlib

import click

_MODULES = {"history": "history", "plan": "plan", "status": "status"} | dict.fromkeys(
    ("approve", "hold", "retry", "rollback", "skip"), "actions"
)


class _Subcommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = importlib.import_module(f"argosy.cli.fleet.{_MODULES[cmd_name]}")
        subcommand: click.Command = getattr(module, cmd_name)
        return subcommand


command = _Subcommands("fleet", help="See and steer the rollouts of FleetComponents.")
