"""The contributor's guide works as it is written. tests/e2e/test_adding_a_kind.py runs its kind for real."""

import json
import re
import sys

import pytest
import yaml

from tests.support.cluster import run_program
from tests.support.guide import FILES, GUIDE, follow_guide

# One process for all commands, because starting takes longer than any of them.
RUN = """
import json, os, sys
from click.testing import CliRunner
from argosy.cli.main import main
os.chdir(sys.argv[1])
results = {line: CliRunner().invoke(main, line.split()[1:], catch_exceptions=False) for line in sys.argv[2:]}
print(json.dumps({line: [result.exit_code, result.stdout] for line, result in results.items()}))
"""
COMMANDS = re.findall(r"^argosy .*", GUIDE, re.MULTILINE)
INSTANCE = "{apiVersion: argosy.dev/v1, kind: ArgoCDInstance, metadata: {name: argocd}, spec: {}}"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guide")
    env = follow_guide(folder)
    (folder / "blank.yaml").write_text(
        re.sub(r"text: [\w ]+", 'text: " "', (folder / "notice.yaml").read_text())
    )
    (folder / "instance.yaml").write_text(INSTANCE)
    more = ("argosy validate blank.yaml", "argosy render instance.yaml", "argosy install --print")
    return json.loads(run_program(sys.executable, "-c", RUN, folder, *COMMANDS, *more, env=env).stdout)


def printed(result):
    code, text = result
    assert code == 0
    return {(obj["kind"], obj["metadata"]["name"]): obj for obj in yaml.load_all(text, yaml.CSafeLoader)}


def test_it_takes_at_most_four_files():
    assert 0 < len([name for _, name, _ in FILES if name.startswith("src/")]) <= 4


def test_the_kind_is_validated_and_rendered(results):
    assert results["argosy validate notice.yaml"][0] == 0
    code, text = results["argosy validate blank.yaml"]
    assert (code, "spec.text: is blank" in text) == (1, True)
    config_map = printed(results["argosy render notice.yaml"])["ConfigMap", "freeze"]
    assert config_map["data"] == {"text": "No deploys on Friday", "level": "Info"}


def test_it_gets_a_crd_rights_and_a_health_check(results):
    manifests = printed(results["argosy install --print"])
    schema = manifests["CustomResourceDefinition", "notices.argosy.dev"]["spec"]["versions"][0]["schema"]
    assert schema["openAPIV3Schema"]["properties"]["spec"]["required"] == ["text"]
    assert "notices" in manifests["ClusterRole", "argosy-admin"]["rules"][0]["resources"]
    settings = printed(results["argosy render instance.yaml"])["ConfigMap", "argocd-cm"]["data"]
    assert "resource.customizations.health.argosy.dev_Notice" in settings
