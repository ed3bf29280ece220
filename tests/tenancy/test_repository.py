"""`argosy init`, and how `validate` reads the repository that it writes."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from argosy.offline.evaluation import evaluate_objects
from argosy.offline.worlds import worlds_of
from argosy.tenancy.repository.scaffold import Scaffold
from tests.support.teams import xargoapp, xnamespace

EXAMPLE = "ArgoCD/app-of-apps/prod/example.yaml"


def test_a_new_repository_is_valid_and_its_editor_schema_is_there(tenants):
    [schema] = json.loads((tenants.path / ".vscode/settings.json").read_text())["yaml.schemas"]
    workflow = yaml.safe_load((tenants.path / ".github/workflows/validate.yaml").read_text())
    program, *arguments = workflow["jobs"]["validate"]["steps"][-1]["run"].split()
    validation = tenants.argosy(*arguments)

    assert "XArgoApp" in (tenants.path / schema).read_text()
    assert (program, validation.exit_code) == ("argosy", 0)
    assert validation.output == "Checked 6 resources: 0 errors, 0 warnings.\n"


@pytest.mark.parametrize("awkward", ["no", "1.10", "010"])
def test_names_stay_text_and_the_roots_are_privileged(awkward):
    scaffold = Scaffold("git@host:a/b.git", awkward, revision=awkward)
    resources = [scaffold.platform(), scaffold.tenants_root(), scaffold.platform_root()]

    assert evaluate_objects(resources).problems == []
    assert scaffold.tenants_root()["spec"]["source"]["values"] == {"cluster": awkward}


def test_init_again_adds_a_cluster_and_changes_no_file(tenants):
    tenants.write("README.md", "Ours", folder=".")
    subprocess.run("git init -q && git remote add origin ssh://git@host/t.git", shell=True, check=True)
    result = tenants.argosy("init", ".", "--cluster", "staging")

    assert all("/staging/" in line for line in result.stdout.splitlines())
    assert (tenants.path / "README.md").read_text() == "Ours"
    assert "ssh://git@host/t.git" in (tenants.path / "platform/staging/root.yaml").read_text()


def test_init_brings_the_delivery_chart_into_a_repository_of_the_release(tenants, tmp_path_factory):
    older = tmp_path_factory.mktemp("older")
    shutil.copytree(Path(__file__).parents[1] / "release/data/repository", older, dirs_exist_ok=True)
    before = {path: path.read_bytes() for path in older.rglob("*") if path.is_file()}
    [file] = older.glob("platform/*/platform.yaml")

    result = tenants.argosy("init", str(older), "--delivery")

    assert [Path(line).relative_to(older).parts[0] for line in result.stdout.splitlines()] == ["delivery"] * 2
    assert all(path.read_bytes() == text for path, text in before.items())
    advice, *addition, _next = result.stderr.splitlines(keepends=True)
    assert f"add to spec.tenancy in {file}" in advice
    file.write_text(file.read_text() + "".join(addition))
    tenancy = yaml.safe_load(file.read_text())["spec"]["tenancy"]
    assert tenancy["delivery"] == {key: tenancy["privilegedApps"][1][key] for key in tenancy["delivery"]} | {
        "path": "delivery"
    }
    assert tenants.findings(str(older)) == []
    assert "spec.tenancy" not in tenants.argosy("init", str(older), "--delivery").stderr


def test_init_keeps_out_of_another_chart_named_delivery(tenants):
    tenants.write("delivery/Chart.yaml", "{apiVersion: v2, name: parcels, version: 1.0.0}", folder="new")

    tenants.argosy("init", "new")

    platform = yaml.safe_load((tenants.path / "new/platform/production/platform.yaml").read_text())
    assert (tenants.path / "new" / platform["spec"]["tenancy"]["delivery"]["path"] / "templates").is_dir()
    assert [path.name for path in (tenants.path / "new/delivery").iterdir()] == ["Chart.yaml"]


@pytest.mark.parametrize(
    "arguments",
    [
        ("new", "--cluster", "../x"),
        ("new", "--repo-url", "https://a:hunter2@host/t"),
        ("README.md",),
        ("README.md/x",),
    ],
)
def test_init_refuses(tenants, arguments):
    result = tenants.argosy("init", *arguments)

    assert result.exit_code == 2 and "hunter2" not in result.output
    assert not (tenants.path / "new").exists()


def test_each_cluster_is_a_world_with_its_own_platform(tenants):
    tenants.argosy("init", ".", "--cluster", "staging")
    assert tenants.findings() == []
    assert [len(list(worlds_of([path]))) for path in (".", "ArgoCD", "ArgoCD/app-of-apps/prod")] == [2, 2, 1]

    tenants.replace("platform/prod/platform.yaml", "medium:", "huge:")
    for cluster in ("prod", "staging"):
        tenants.replace(EXAMPLE.replace("prod", cluster), "resources: small", "resources: huge")

    assert [finding["file"] for finding in tenants.findings()] == [EXAMPLE.replace("prod", "staging")]


@pytest.mark.parametrize("folder", ["ArgoCD", "ArgoCD/apps-of-apps/prod"])
def test_a_team_s_file_beside_the_chart_s_own_is_pointed_out(tenants, folder):
    tenants.write("shop.yaml", (tenants.path / EXAMPLE).read_text(), folder)

    assert {(each["file"], each["severity"]) for each in tenants.findings()} == {
        (f"{folder}/shop.yaml", "warning")
    }


def test_one_file_is_judged_by_its_cluster_s_platform_from_any_folder(tenants, monkeypatch):
    tenants.replace("platform/prod/platform.yaml", "medium:", "huge:")
    tenants.replace(EXAMPLE, "resources: small", "resources: huge")
    assert tenants.findings(EXAMPLE) == []

    monkeypatch.chdir("ArgoCD/app-of-apps/prod")
    assert tenants.findings("example.yaml") == []


def test_the_chart_s_own_files_are_left_alone(tenants):
    assert tenants.findings("ArgoCD/templates/resources.yaml") == []


def test_a_helm_value_that_the_root_app_would_drop_draws_a_warning(tenants):
    tenants.replace(EXAMPLE, "    path: examples/hello", "    values: {probe: {http: null}, tls: false}")

    assert [(finding["severity"], finding["field"]) for finding in tenants.findings()] == [
        ("warning", "spec.source.values.probe.http")
    ]


def test_a_file_in_no_cluster_s_folder_is_an_error(tenants):
    tenants.write("../lost.yaml", yaml.safe_dump(xnamespace("lost")))

    assert "lost.yaml:1: error: is in no cluster's folder" in tenants.argosy("validate", ".").stdout


@pytest.mark.parametrize(
    ("name", "granted", "refused"),
    [("shop-x", "shop-*", True), ("shop", "other", True), ("shop-x", "shop-x", False)],
)
def test_a_team_s_file_cannot_enter_another_s_namespace_by_an_app_s_name(tenants, name, granted, refused):
    intruders = xnamespace("search", owner={"team": "search", "email": "search@example.com"})
    tenants.write("shop.yaml", yaml.safe_dump(xnamespace("shop", apps=[granted])))
    tenants.write(
        "search.yaml", yaml.safe_dump_all([intruders, xargoapp(name, destination={"namespace": "shop"})])
    )

    assert [finding["field"] for finding in tenants.findings()] == ["spec.destination.namespace"] * refused
