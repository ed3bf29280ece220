import click
import pytest

from argosy.cli.main import main


def timeouts(command, name):
    if isinstance(command, click.Group):
        context = click.Context(command)
        for each in command.list_commands(context):
            yield from timeouts(command.get_command(context, each), f"{name} {each}")
    for option in command.params:
        if option.name == "timeout":
            yield name, lambda text, option=option: option.process_value(click.Context(command), text)


def test_every_command_reads_its_timeout_alike():
    readers = dict(timeouts(main, "argosy"))
    assert {"argosy install", "argosy pause", "argosy cluster leave", "argosy fleet status"} <= readers.keys()
    for name, read in readers.items():
        assert [read(text) for text in ("90", "90s", "1h30m")] == [90, 90, 5400], name
        with pytest.raises(click.BadParameter, match="is not a duration"):
            read("soon")
