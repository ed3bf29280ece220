import sys

from click.testing import CliRunner

from argosy.cli.commands import operator
from argosy.cli.main import main
from argosy.engine.leadership import LeadershipLost
from argosy.kube.errors import KubeError


def test_the_help_says_in_a_whole_sentence_what_each_command_does():
    listing = CliRunner().invoke(main, ["--help"]).stdout.partition("Commands:")[2]

    assert "Put Argosy on a cluster, or upgrade it." in listing
    assert "..." not in listing


def test_a_misspelt_command_gets_a_suggestion():
    result = CliRunner().invoke(main, ["stauts"])

    assert result.exit_code == 2
    assert 'did you mean "status"?' in result.stderr


def test_an_operator_that_fails_in_two_ways_ends_with_one_message(monkeypatch):
    async def fail(*_):
        raise ExceptionGroup("", [KubeError("the write was refused"), LeadershipLost("another leads")])

    monkeypatch.setattr(operator, "run_operator", fail)
    for name in ("configure_logs", "load_connection"):
        monkeypatch.setattr(operator, name, lambda *_: None)
    for module, name in ((operator.gc, "freeze"), (operator.gc, "set_threshold"), (sys, "setrecursionlimit")):
        monkeypatch.setattr(module, name, lambda *_: None)

    result = CliRunner().invoke(main, ["operator"])

    assert (result.exit_code, result.stderr) == (1, "Error: another leads\n")
