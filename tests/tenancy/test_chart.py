"""The app-of-apps chart under real Helm, beside `argosy validate`, which must agree with it."""

import json

import pytest
import yaml

from argosy.sandbox import programs
from tests.support.cluster import run_program
from tests.support.teams import xargoapp, xnamespace

TEAM = """\
apiVersion: argosy.dev/v1
kind: XNamespace
metadata:
  name: NAME
spec:
  owner: {team: Équipe 支付, email: a@example.com}
  parameters:
    note: |
      {{ .Values.cluster }} <no value>
      ---
      kind: Secret
"""


def team(name):
    return TEAM.replace("NAME", name)


def parsed(name):
    return yaml.safe_load(team(name))


def helm(*arguments, cluster="prod", release="root"):
    command = (programs.program("helm"), "template", release, "ArgoCD", "--set", f"cluster={cluster}")
    return run_program(*command, *arguments, check=False)


def emitted(*arguments):
    result = helm(*arguments)
    assert result.returncode == 0, result.stderr
    return {obj["metadata"]["name"]: obj for obj in yaml.safe_load_all(result.stdout)}


def test_files_as_people_write_them_give_the_same_resources(tenants):
    server_side = {"name": "exported", "uid": "1", "resourceVersion": "2", "managedFields": []}
    files = {
        "clean": ("a/b/c/d/clean.yaml", team("clean")),
        "yml": ("with space/x.yml", team("yml")),
        "crlf": ("crlf.yaml", f"---\n{team('crlf')}---\n".replace("\n", "\r\n")),
        "bom": ("bom.YAML", f"\ufeff---\n{team('bom')}"),
        "markers": ("markers.yaml", f"%YAML 1.1\n--- # a\n# b\n---\n\n--- \n{team('markers')}...\n---"),
        "anchors": ("anchors.yaml", team("anchors").replace("{team", "{<<: &o {email: x@example.com}, team")),
        "json": ("team.json", json.dumps(parsed("json"), indent="\t")),
        "listed": (
            "list.yaml",
            yaml.safe_dump({"apiVersion": "v1", "kind": "List", "items": [parsed("listed")]}),
        ),
        "array": ("array.json", json.dumps([parsed("array")])),
        "exported": (
            "get.yaml",
            yaml.safe_dump(parsed("exported") | {"metadata": server_side, "status": {}}),
        ),
    }
    for file, text in files.values():
        tenants.write(file, text)
    for file in ("README.md", "old.yaml.bak", ".trash/old.yaml", "../prod-2/other.yaml"):
        tenants.write(file, team("passed-over"))
    tenants.write("empty.yaml", "")
    (tenants.path / "ArgoCD/app-of-apps/prod/example.yaml").unlink()

    assert emitted() == {name: parsed(name) for name in files}
    assert tenants.findings() == []


def app(name, **metadata):
    obj = xargoapp(name, destination={"namespace": "example"})
    return yaml.safe_dump(obj | {"metadata": {"name": name, **metadata}})


@pytest.mark.parametrize(
    ("text", "from_helm", "from_validate"),
    [
        (
            team("example"),
            "both app-of-apps/prod/a/bad.yaml and app-of-apps/prod/example.yaml",
            "also defined",
        ),
        ("kind: [XNamespace\n", "does not parse", "not valid YAML"),
        ("apiVersion:argosy.dev/v1\n", "does not parse", "not a resource"),
        ("owner: me\n", "not a resource", "holds only XNamespace and XArgoApp"),
        (team("x").replace("XNamespace", "Platform"), "holds a Platform", "not Platform"),
        (team("x").replace("argosy.dev/v1", "example.com/v1"), "of example.com/v1", "holds only"),
        ("apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n", "holds a Secret", "not Secret"),
        (
            team("x").replace("XNamespace", "ArgoCDInstance"),
            "holds a ArgoCDInstance",
            "put it in platform/prod/",
        ),
        (app("app-of-apps"), "name of a root app", "name of a root app"),
        (app("platform"), "name of a root app", "name of a root app"),
        (app("x", namespace="argocd"), "has metadata.namespace", "cluster-scoped"),
        (team("no"), "not text", "quotes"),
    ],
)
def test_a_fault_fails_the_chart_and_validate_and_both_name_the_file(tenants, text, from_helm, from_validate):
    tenants.write("a/bad.yaml", text)
    rendering, validation = helm(), tenants.argosy("validate", ".")

    assert (rendering.returncode, rendering.stdout, validation.exit_code) == (1, "", 1)
    assert "app-of-apps/prod/a/bad.yaml" in rendering.stderr and from_helm in rendering.stderr
    assert any("prod/a/bad.yaml" in line and from_validate in line for line in validation.stdout.splitlines())


@pytest.mark.parametrize(
    ("cluster", "from_helm", "from_validate"),
    [
        ("", "the value `cluster` is missing", "is required"),
        ("pro", "pro has no folder", 'did you mean "prod"'),
    ],
)
def test_the_cluster_must_have_a_folder(tenants, cluster, from_helm, from_validate):
    tenants.replace("platform/prod/app-of-apps.yaml", "cluster: prod", f"cluster: {cluster}")

    assert from_helm in helm(cluster=cluster).stderr
    assert from_validate in tenants.argosy("validate", ".").stdout


def test_validate_refuses_a_json_stream_of_which_helm_reads_only_the_start(tenants):
    tenants.write("both.json", json.dumps(parsed("first")) + json.dumps(parsed("second")))

    assert emitted().keys() & {"first", "second"} == {"first"}
    assert "both.json:1: error: holds several JSON objects" in tenants.argosy("validate", ".").stdout


def test_a_root_app_of_any_name_is_protected(tenants):
    tenants.write("bad.yaml", app("tenants"))
    tenants.replace("platform/prod/app-of-apps.yaml", "name: app-of-apps", "name: tenants")

    assert "tenants is the name of a root app" in helm(release="tenants").stderr
    assert "tenants is the name of a root app" in tenants.argosy("validate", ".").stdout


def test_validate_protects_a_privileged_app_that_the_chart_was_not_told_of(tenants):
    tenants.write("bad.yaml", app("mesh"))
    tenants.replace("platform/prod/platform.yaml", "- name: platform", "- name: mesh\n      - name: platform")

    assert "mesh is the name of a root app" in tenants.argosy("validate", ".").stdout


def test_no_extra_kind_lets_a_team_s_file_hold_a_team(tenants):
    tenants.replace("ArgoCD/values.yaml", "extraKinds: []", "extraKinds: [Team]")
    tenants.write("own.yaml", "{apiVersion: argosy.dev/v1, kind: Team, metadata: {name: own}}")

    assert "prod/own.yaml holds a Team" in helm().stderr
    assert [each["problem"] for each in tenants.findings()] == [
        "a team's file cannot hold a Team, which sets that team's limits"
    ]


def test_extra_kinds_pass(tenants):
    service = xnamespace("search") | {"apiVersion": "example.com/v1", "kind": "XService"}
    tenants.write("service.yaml", yaml.safe_dump(service))
    tenants.replace("ArgoCD/values.yaml", "extraKinds: []", "extraKinds: [XService]")

    assert emitted()["search"] == service
    assert tenants.findings() == []
