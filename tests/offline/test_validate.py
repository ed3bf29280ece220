import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from argosy.cli.main import main

TEAM = """\
apiVersion: argosy.dev/v1
kind: XNamespace
metadata:
  name: shop
spec:
  owner: {team: shop, email: shop@example.com}
---
apiVersion: argosy.dev/v1
kind: XArgoApp
metadata:
  name: shop
spec:
  source:
    repoURL: https://charts.example.com
    chart: shop
    targetRevision: "1.10"
"""


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def argosy(*arguments, input=None, **files):
    for name, text in files.items():
        Path(f"{name}.yaml").write_text(text)
    return CliRunner().invoke(main, arguments, input=input, catch_exceptions=False)


def test_a_good_file_passes():
    result = argosy("validate", "-", input=TEAM)
    assert (result.exit_code, result.stdout) == (0, "")
    assert result.stderr == "Checked 2 resources: 0 errors, 0 warnings.\n"


MISTAKES = [
    ("chart:", "chrat:", '15: error: spec.source.chrat: is not a known field; did you mean "chart"?'),
    (
        '"1.10"',
        "1.10",
        "16: error: spec.source.targetRevision: 1.10 is read as the number 1.1, but must be text; "
        'write "1.10", in quotes',
    ),
    (
        "name: shop",
        "name: no",
        '4: error: metadata.name: no is read as the boolean false, but must be text; write "no", in quotes',
    ),
    ("name: shop", "name: Shop", "4: error: metadata.name: is not a legal name"),
    ("name: shop", f"name: {'x' * 64}", "4: error: metadata.name: is longer than 63 characters"),
    ("  name: shop", "  labels: {}", "3: error: metadata.name: is required"),
    ("metadata:\n  name: shop", "metadata: shop", "3: error: metadata: is text, but must be a map"),
    (
        "shop\n",
        "shop\n  lables: {}\n",
        '5: error: metadata.lables: is not a known field; did you mean "labels"?',
    ),
    (
        "shop\n",
        "shop\n  labels: {a: true}\n",
        "5: error: metadata.labels.a: true is read as the boolean true",
    ),
    ("shop\n", "shop\n  labels: {a b: c}\n", "5: error: metadata.labels.a b: is not a legal key"),
    ("shop\n", "shop\n  namespace: shop\n", "5: error: metadata.namespace: "),
    ("shop\n", "shop\n  name: shop\n", "5: error: metadata.name: is given twice, first on line 4"),
    ("XNamespace", "XNamspace", '2: error: kind: is not a kind of Argosy; did you mean "XNamespace"?'),
    ("XNamespace", "Widget", "2: error: kind: is not a kind of Argosy; use one of ArgoCDConfig, "),
    ("kind:", "Kind:", '2: error: Kind: is not a known field; did you mean "kind"?'),
    ("apiVersion: argosy.dev/v1", "#", "2: error: apiVersion: is required"),
    (
        "argosy.dev/v1",
        "argosy.dev/v1alpha1",
        '1: error: apiVersion: is not that of XNamespace; write "argosy',
    ),
    ("argosy.dev/v1", "argosy.io/v1", "1: error: apiVersion: is not that of XNamespace"),
    ("argosy.dev/v1", "agrosy.dev/v1", "1: error: apiVersion: is not that of XNamespace"),
    ("argosy.dev/v1", "v1", "1: error: apiVersion: is not that of XNamespace"),
    ("  owner:", "\towner:", "6: error: is not valid YAML"),
]


@pytest.mark.parametrize(("right", "wrong", "line"), MISTAKES, ids=[wrong[:30] for _, wrong, _ in MISTAKES])
def test_a_mistake_is_named_with_its_file_line_and_field(right, wrong, line):
    result = argosy("validate", ".", team=TEAM.replace(right, wrong, 1))
    assert result.exit_code == 1
    assert f"team.yaml:{line}" in result.stdout


def test_all_mistakes_come_at_once():
    text = TEAM.replace("name: shop", "name: Shop", 1).replace("team:", "taem:").replace('"1.10"', "1.10")
    findings = json.loads(argosy("validate", "-o", "json", ".", team=text).stdout)["findings"]
    fields = [finding["field"] for finding in findings if finding["severity"] == "error"]
    assert fields == ["metadata.name", "spec.owner.team", "spec.owner.taem", "spec.source.targetRevision"]


def test_an_illegal_name_is_reported_once():
    result = argosy("validate", ".", team=TEAM.replace("name: shop", "name: Shop", 1))
    assert result.stdout.count("metadata.name") == 1


def test_a_version_that_loses_a_digit_among_helm_values_is_a_warning():
    result = argosy("validate", ".", team=TEAM + "    values: {image: {tag: 1.20}, ratio: 1.5, cpu: 1.0}\n")
    assert result.exit_code == 0
    assert result.stdout == (
        "team.yaml:17: warning: spec.source.values.image.tag: 1.20 is read as the number 1.2; "
        'if it is text, write "1.20", in quotes\n'
    )


SOURCE = {"repoURL": "https://charts.example.com", "chart": "a", "targetRevision": "1.0.0"}
UNSET = {"limits": {"cpu": None}, "list": [None]}


@pytest.mark.parametrize(
    ("kind", "spec", "fields"),
    [
        ("XArgoApp", {"source": SOURCE | {"values": UNSET}}, ["spec.source.values.limits.cpu"]),
        ("XArgoApp", {"sources": {"values": SOURCE | {"path": None, "values": None}}}, []),
        (
            "FleetComponent",
            {"source": SOURCE, "overrides": [{"clusters": {}, "values": UNSET}]},
            ["spec.overrides[0].values.limits.cpu"],
        ),
        (
            "ArgoCDInstance",
            {"patches": [{"target": {"kind": "Deployment"}, "merge": {"spec": {"strategy": None}}}]},
            ["spec.patches[0].merge.spec.strategy"],
        ),
    ],
)
def test_a_null_that_means_something_is_a_warning_unless_it_is_applied_server_side(kind, spec, fields):
    def warned(**metadata):
        obj = {
            "apiVersion": "argosy.dev/v1",
            "kind": kind,
            "metadata": {"name": "a", **metadata},
            "spec": spec,
        }
        findings = json.loads(argosy("validate", "-o", "json", "-", input=json.dumps(obj)).stdout)["findings"]
        return [finding["field"] for finding in findings if finding["reason"] == "NullDropped"]

    assert warned() == fields
    assert warned(annotations={"argocd.argoproj.io/sync-options": "Prune=false,ServerSideApply=true"}) == []


def test_a_duplicate_names_both_files():
    result = argosy("validate", ".", a=TEAM, b=TEAM)
    assert result.exit_code == 1
    assert "b.yaml:11: error: metadata.name: XArgoApp shop is also defined at a.yaml:8" in result.stdout


def test_other_tools_files_are_passed_over():
    result = argosy(
        "validate",
        ".",
        workflow="on: push\njobs: {}\njobs: {}",
        kustomization="apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization",
        namesake="apiVersion: repo.example.com/v1\nkind: Repository\nmetadata: {name: A}",
        small="apiVersion: acid.zalan.do/v1\nkind: postgresql\nmetadata: {name: a}",
        odd="apiVersion: v1\nkind: Secret\nmetadata: {name: a, labels: 1}\n---\n- 1\n---\ntext",
        sealed="apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata: {a: 'ENC[é]'}",
    )
    assert (result.exit_code, result.stdout) == (0, "")


def test_the_output_of_kubectl_get_renders_like_the_file():
    items = list(yaml.safe_load_all(TEAM))
    for item in items:
        item["status"] = {"observedGeneration": 3, "inventory": [{"kind": "Secret"}]}
        item["metadata"] |= {"uid": "1", "generation": 3, "resourceVersion": "7", "creationTimestamp": None}
        item["metadata"] |= {"managedFields": [{"manager": "kubectl"}], "finalizers": ["argosy.dev/teardown"]}
        item["metadata"]["annotations"] = {"kubectl.kubernetes.io/last-applied-configuration": "{}"}
    dumped = yaml.safe_dump({"apiVersion": "v1", "kind": "List", "items": items})
    clean = argosy("render", "-", input=TEAM).stdout
    assert "kind: Application" in clean
    assert argosy("render", "-", input=dumped).stdout == clean


def test_json_output():
    result = argosy("validate", "-o", "json", ".", team=TEAM + "  sorce: {}\n")
    finding = {
        "file": "team.yaml",
        "line": 17,
        "severity": "error",
        "resource": "XArgoApp shop",
        "field": "spec.sorce",
        "reason": "InvalidSpec",
        "problem": "is not a known field",
        "remedy": 'did you mean "source"?',
    }
    assert json.loads(result.stdout) == {"resources": 2, "errors": 1, "warnings": 0, "findings": [finding]}


@pytest.mark.parametrize(
    ("output", "start"),
    [
        ("text", "a,b.yaml:17: error: spec.50%\\n::stop\\x1b: is not a known field"),
        ("github", "::error file=a%2Cb.yaml,line=17,title=XArgoApp shop::spec.50%25%0A::stop\\x1b: is not a"),
    ],
)
def test_users_text_stays_text_on_one_line(output, start):
    result = argosy("validate", "-o", output, ".", **{"a,b": TEAM + '  "50%\\n::stop\\e": 1\n'})
    (line,) = result.stdout.splitlines()
    assert line.startswith(start)


def test_a_path_that_does_not_exist_is_wrong_usage():
    assert argosy("validate", "nowhere").exit_code == 2


def test_render_prints_no_object_for_files_with_errors():
    result = argosy("render", ".", team=TEAM + "  sorce: {}\n")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "team.yaml:17: error" in result.stderr


def test_the_pre_commit_hook_finds_a_mistake():
    (hook,) = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    program, *arguments = [*shlex.split(hook["entry"]), *hook["args"]]
    assert program == "argosy"
    assert argosy(*arguments, team=TEAM).exit_code == 0
    assert argosy(*arguments, team=TEAM + "  sorce: {}\n").exit_code == 1


def imported_by(*arguments, input=None):
    command = [sys.executable, "-X", "importtime", "-m", "argosy", *arguments]
    log = subprocess.run(command, input=input, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


def test_planning_a_fleet_from_files_loads_no_library_that_it_does_not_use():
    imported = imported_by("fleet", "plan", Path(__file__).parents[2] / "examples" / "fleet" / "mesh.yaml")
    assert "argosy.fleet" in imported
    assert imported & {"aiohttp", "asyncssh", "cel_expr_python", "cronsim", "dulwich"} == set()


def test_a_teams_file_loads_neither_the_engine_nor_other_areas():
    imported = imported_by("validate", "-", input=TEAM)
    areas = {f"argosy.{name}" for name in ("blueprints", "engine", "fleet", "instances", "kube", "settings")}
    assert "argosy.tenancy" in imported
    assert imported & {*areas, "aiohttp", "asyncio", "cryptography"} == set()


def test_schema_writes_a_file_per_kind():
    result = argosy("schema", "editor")
    assert "editor/xnamespace.json" in result.stdout.splitlines()
    assert json.loads(Path("editor/argosy.json").read_text())["allOf"]


def test_an_invalid_platform_is_reported_once_and_not_by_each_of_its_readers():
    platform = (
        "apiVersion: argosy.dev/v1\nkind: Platform\nmetadata: {name: default}\nspec: {tenancy: {size: 1}}\n"
    )
    result = argosy("validate", ".", team=TEAM, platform=platform)

    [line] = result.stdout.splitlines()
    assert result.exit_code == 1 and line.startswith("platform.yaml:4: error: spec.tenancy.size")
