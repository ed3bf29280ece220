"""`validate` holds each team to its Team's `files`."""

import pytest

from argosy.core.marks import API_VERSION
from argosy.core.objects import ApiKind
from argosy.files.writer import to_yaml_stream
from tests.support.teams import member, named_team, xargoapp, xnamespace

TEAMS = "ArgoCD/app-of-apps/prod"
PAY = named_team("pay", files=["pay.yaml", "pay/"])
SHOP = named_team("shop", files=["/shop/*.yaml"])
PROJECT = ApiKind("example.com/v1", "Project")
PROJECTS = ApiKind(API_VERSION, "Blueprint").new(
    "projects",
    spec={
        "defines": {
            "group": "example.com",
            "kind": "Project",
            "scope": "Cluster",
            "schema": {"type": "object"},
        },
        "resources": [{"template": member("${metadata.name}", "pay")}],
    },
)


@pytest.fixture
def write(tenants):
    def write(name, *objects, folder=TEAMS):
        tenants.write(name, to_yaml_stream(objects), folder)

    write("teams.yaml", PAY, SHOP, folder="platform/prod")
    return write


def errors(tenants, path="."):
    found = (finding for finding in tenants.findings(path) if finding["severity"] == "error")
    return [(finding["file"].removeprefix(f"{TEAMS}/"), finding["problem"]) for finding in found]


def test_each_team_in_its_own_files_and_others_anywhere_else(tenants, write):
    write("pay.yaml", member("pay-a"))
    write("pay/deep/er.yml", xargoapp("pay-a"))
    write("shop/a.yaml", member("shop-a"))
    write("payroll.yaml", xnamespace("payroll"))
    write("held.yaml", member("pay-held"), folder="platform/prod")

    assert errors(tenants) == []


@pytest.mark.parametrize(
    ("file", "resource", "problem"),
    [
        ("other.yaml", member("pay-a"), "XNamespace pay-a is of the Team pay, and other.yaml is not among"),
        ("shop/a.yaml", xargoapp("pay-a"), "XArgoApp pay-a is of the Team pay, and shop/a.yaml is not among"),
        ("shop/pay.yaml", member("pay-a"), "shop/pay.yaml is not among its files"),
        ("pay/a.yaml", xnamespace("free"), "of the Team pay, and XNamespace free is of the team payments"),
        ("pay/a.yaml", xargoapp("example"), "is among the files of the Team pay, and XArgoApp example"),
    ],
)
def test_a_resource_cannot_stand_in_another_team_s_file(tenants, write, file, resource, problem):
    (tenants.path / TEAMS / "example.yaml").unlink()
    (tenants.path / TEAMS / "pay").mkdir()
    write(file, resource)

    for path in (".", f"{TEAMS}/{file}", f"{TEAMS}/pay/../{file}"):
        [(_, found)] = errors(tenants, path)
        assert problem in found


def test_a_link_leads_around_no_boundary(tenants, write):
    folder = tenants.path / TEAMS
    write("shop/notes.txt", member("pay-a"))
    write("pay/notes.txt", member("pay-b"))
    write("hidden.yaml", member("pay-c"), folder=".notes")
    (folder / "pay/a.yaml").symlink_to("../shop/notes.txt")
    (folder / "shop/b.yaml").symlink_to("../pay/notes.txt")
    (folder / "shop/more").symlink_to(tenants.path / ".notes")

    assert [file for file, _ in errors(tenants)] == ["pay/a.yaml", "shop/b.yaml", "shop/more"]


def test_what_a_blueprint_makes_counts_for_the_file_that_asks(tenants, write):
    tenants.replace("ArgoCD/values.yaml", "extraKinds: []", "extraKinds: [Project]")
    write("projects.yaml", PROJECTS, folder="platform/prod")
    write("pay.yaml", PROJECT.new("pay-a", spec={}))
    write("shop/a.yaml", PROJECT.new("pay-b", spec={}))

    [(file, problem)] = errors(tenants)
    assert file == "shop/a.yaml" and problem.startswith(
        "XNamespace pay-b, which it makes, is of the Team pay"
    )


@pytest.mark.parametrize(
    ("glob", "problem"),
    [("p*.yaml", "overlaps"), ("../staging/*", "is not a plain path"), ("a\\b", "is not a plain path")],
)
def test_files_are_one_team_s_and_below_the_folder(tenants, write, glob, problem):
    write("teams.yaml", PAY, named_team("shop", files=[glob]), folder="platform/prod")

    assert {problem in found for _, found in errors(tenants)} == {True}
