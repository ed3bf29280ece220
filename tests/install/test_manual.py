"""docs/operating.md agrees with the code."""

import os
import re
import sys
from pathlib import Path

import pytest

from argosy.engine import metrics
from argosy.install.monitoring import OPERATOR_RULES
from argosy.install.rbac import CLUSTER_RULES, NAMESPACE_RULES, READ, WRITE
from tests.support.cluster import run_program

MANUAL = (Path(__file__).parents[2] / "docs" / "operating.md").read_text(encoding="utf-8")
PATH = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}


def row(rule):
    verbs = ", ".join(rule.verbs).replace(", ".join(WRITE), "write").replace(", ".join(READ), "read")
    resources = ", ".join(f"`{name}`" for name in rule.resources) + "".join(
        f" named `{n}`" for n in rule.names
    )
    return f"| {rule.group or 'core'} | {resources} | {verbs} | {rule.reason} |"


def test_every_right_is_listed_with_its_reason():
    table = MANUAL.partition("| API group |")[2].partition("\n\n")[0].splitlines()[2:]

    assert table == [row(rule) for rule in (*CLUSTER_RULES, *NAMESPACE_RULES)]


def test_every_alert_and_every_metric_of_the_engine_is_listed():
    served = {
        family.name
        for family in metrics.prometheus_client.REGISTRY.collect()
        if family.name.startswith("argosy")
    }
    listed = set(re.findall(r"^\| `(\w+?)(?:_total)?`", MANUAL, re.MULTILINE))

    assert served | {rule["alert"] for rule in OPERATOR_RULES} <= listed


def test_bash_completes_commands_and_options():
    [setup] = re.findall(r"^(eval .*bash_source.*?) +#", MANUAL, re.MULTILINE)
    complete = (
        'COMPREPLY=(); COMP_WORDS=({}); COMP_CWORD={}; _argosy_completion argosy; echo "${{COMPREPLY[@]}}"'
    )
    script = [setup, complete.format("argosy unin", 1), complete.format("argosy install --boot", 2)]

    assert run_program("bash", "-c", "\n".join(script), env=PATH).stdout == "uninstall\n--bootstrap\n"


@pytest.mark.parametrize(("shell", "hook"), [("zsh", "compdef"), ("fish", "complete --no-files")])
def test_other_shells_get_their_script(shell, hook):
    setting = f"_ARGOSY_COMPLETE={shell}_source"

    assert f"{setting} argosy" in MANUAL
    assert hook in run_program("env", setting, "argosy", env=PATH).stdout
