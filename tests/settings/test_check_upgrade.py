import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from argosy.cli.commands.check_upgrade import command
from argosy.cli.main import main
from argosy.files.writer import to_yaml_stream
from tests.support.governed import DROPPED_IN_3_3
from tests.support.instances import instance
from tests.support.settings import config, repository, standard_install

PLAIN = """\
apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm, namespace: argocd}
data:
  repositories: "- url: https://git.example.com/shop"
  helm.repositories:
  timeout.reconciliation: 300s
  exec.enabled: true
---
apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-rbac-cm, namespace: argocd}
data:
  policy.csv: p, role:dev, applications, get, */*, allow
"""


def check(text, *arguments):
    text = text if isinstance(text, str) else to_yaml_stream(text)
    return CliRunner().invoke(command, [*arguments, "-"], input=text)


def test_plain_config_maps_show_what_breaks_and_which_defaults_change():
    result = check(PLAIN, "--from", "2.14", "--to", "v3.0.6")
    lines = result.stdout.splitlines()

    assert result.exit_code == 1
    assert lines[:2] == [
        "<stdin>:5: error: data.repositories: Argo CD dropped repositories in 3.0, so v3.0.6 ignores it; "
        "use a Repository for each entry",
        "Argo CD in argocd: error: policy.csv: roles that can see an application lose its logs; "
        "allow them get on logs",
    ]
    assert all(": warning: " in line for line in lines[2:])
    assert (
        'application.resourceTrackingMethod: its default in argocd-cm changes from "label"' in result.stdout
    )
    assert " timeout.reconciliation: " not in result.stdout


def test_the_present_version_comes_from_the_image_and_warnings_exit_0():
    result = check(standard_install("v3.2.0"), "--to", "3.3", "-o", "json")
    report = json.loads(result.stdout)

    assert result.exit_code == 0
    assert report["installs"] == [{"namespace": "argocd", "version": "v3.2.0"}]
    assert [each["reason"] for each in report["findings"]] == ["DefaultChanged", "BehaviourChanged"]


def test_resources_are_judged_for_the_new_version_whether_up_or_down():
    objects = [instance("argocd", version="v2.14.1"), config(rbac={"enforceLogs": True})]
    upward = check(objects, "--to", "3.4")
    downward = check([repository("oci://example.com/a", type="oci")], "--from", "3.4", "--to", "3.0")

    assert "error: spec.rbac.enforceLogs: Argo CD dropped" in upward.stdout
    assert "resourceTrackingMethod" not in upward.stdout
    assert "error: spec.type: needs Argo CD 3.1" in downward.stdout
    assert (check(objects, "--to", "2.14.9").stdout, upward.exit_code, downward.exit_code) == ("", 1, 1)


def test_3_5_is_known_with_its_helm_its_settings_and_its_wider_impersonation():
    objects = [config(sync={"impersonation": True}, webhooks={"refreshJitter": "1m"})]
    upward = check(objects, "--from", "3.4", "--to", "3.5")
    downward = check(objects, "--from", "3.5", "--to", "3.4")

    assert upward.exit_code == 0 and "knows of no change" not in upward.stderr
    assert "Helm 4" in upward.stdout and "use the project's ServiceAccount too" in upward.stdout
    assert "signatureKeys" not in upward.stdout
    assert "error: spec.webhooks.refreshJitter: needs Argo CD 3.5" in downward.stdout


def test_an_unknown_present_version_is_said_to_be_assumed():
    assert "2.12 is assumed" in check([config()], "--to", "3.4").stderr


def test_an_input_without_settings_is_not_passed_in_silence():
    assert "nothing was checked" in check("configs: {cm: {repositories: a}}", "--to", "3.4").stderr


@pytest.mark.parametrize("version", ["latest", "2.15", "1.8.0"])
def test_a_version_that_does_not_exist_is_wrong_usage(version):
    assert check("", "--to", version).exit_code == 2


def test_the_owner_of_an_instance_is_not_told_how_to_apply_crds():
    assert "--server-side" in check(standard_install("v3.2.0"), "--to", "3.3").stdout
    assert "--server-side" not in check([instance("argocd", version="v3.2.0")], "--to", "3.3").stdout


@pytest.fixture
def tenants(tmp_path, monkeypatch):
    """Two clusters with an instance in the same namespace. Only the later one has a setting that breaks."""
    monkeypatch.chdir(tmp_path)
    for cluster, version in (("dev", "v3.2.0"), ("prod", "v3.1.9")):
        CliRunner().invoke(main, ["init", ".", "--cluster", cluster, "--repo-url", "https://example.com/t"])
        with Path(f"platform/{cluster}/platform.yaml").open("a") as platform:
            platform.write(
                f"  instances: {{channels: {{stable: {version}}}, defaults: {{channel: stable}}}}\n"
            )
        settings = config(extra={"params": {DROPPED_IN_3_3: "300"} if cluster == "prod" else {}})
        Path(f"platform/{cluster}/settings.yaml").write_text(to_yaml_stream([settings]))
    return lambda *arguments: CliRunner().invoke(command, ["--channel", "stable", *arguments])


def test_each_cluster_of_a_tenants_repository_is_checked_by_itself(tenants):
    report = json.loads(tenants(".", "--to", "3.4", "-o", "json").stdout)

    assert [(each["cluster"], each["version"], each["moves"]) for each in report["installs"]] == [
        ("dev", "v3.2.0", True),
        ("prod", "v3.1.9", False),
    ]
    errors = [each["file"] for each in report["findings"] if each["severity"] == "error"]
    assert errors == ["platform/prod/settings.yaml"]
    assert tenants("platform/dev", "--to", "3.4").exit_code == 0
    assert (refused := tenants(".")).exit_code == 2 and "at different versions" in refused.stderr
