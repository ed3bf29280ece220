"""The public `argosy.api`, as a team's own tests use it."""

import asyncio
import re
import subprocess
import sys
from pathlib import Path

import pytest

from argosy import api

ROOT = Path(__file__).parents[2]
TEAM = """\
apiVersion: argosy.dev/v1
kind: XNamespace
metadata: {name: shop}
spec:
  owner: {team: shop, email: shop@example.com}
  roles: {shop-dev: edit}
"""


@pytest.fixture(autouse=True)
def teams(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("teams").mkdir()
    Path("teams/shop.yaml").write_text(TEAM)


@pytest.mark.parametrize("paths", [["teams"], "teams", Path("teams"), (Path("teams/shop.yaml"),)], ids=repr)
def test_paths_are_text_or_paths_and_one_or_several(paths, capfd):
    result = api.validate(paths)
    assert not result.errors
    assert [(file, line, obj["kind"]) for file, line, obj in result.resources] == [
        ("teams/shop.yaml", 1, "XNamespace")
    ]
    assert "Namespace" in {obj["kind"] for obj in api.render(paths).objects}
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("operation", [api.validate, api.render])
def test_a_rule_cannot_pass_for_lack_of_files(operation):
    for missing in ("taems", ""):
        with pytest.raises(FileNotFoundError, match=f'there is no file or folder "{missing}"'):
            operation(["teams", missing])
    with pytest.raises(ValueError, match="no path is given"):
        operation(Path().glob("*.yaml"))


def test_files_with_errors_have_no_objects_to_pass_a_rule_with():
    Path("teams/shop.yaml").write_text(TEAM.replace("roles", "rolse"))
    rendering = api.render("teams")
    (error,) = rendering.errors
    assert (error.file, error.line, error.finding.field) == ("teams/shop.yaml", 6, "spec.rolse")
    assert api.validate("teams").errors == [error]
    with pytest.raises(api.Refused, match=r"teams/shop\.yaml:6: error"):
        _ = rendering.objects


def test_lua_is_checked_inside_an_asynchronous_test_too():
    Path("check.yaml").write_text(
        "apiVersion: argosy.dev/v1\nkind: CustomHealthCheck\nmetadata: {name: widget}\n"
        "spec: {group: example.com, kind: Widget, lua: 'return {'}"
    )

    async def test():
        return api.validate("check.yaml").errors

    assert [error.finding.field for error in asyncio.run(test())] == ["spec.lua"]


def test_importing_it_loads_no_planner_and_no_client():
    script = "import sys, argosy.api; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert set(loaded.split()) & {"aiohttp", "argosy.offline", "click", "pydantic", "yaml"} == set()


def test_the_manuals_rules_pass_and_each_fails_on_a_file_that_breaks_it():
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    names = {}
    exec(example, names)
    rules = [rule for name, rule in names.items() if name.startswith("test_")]
    breaches = [("roles", "rolse"), ("example.com", "example.org"), (": edit", ": admin")]
    for rule, (right, wrong) in zip(rules, breaches, strict=True):
        Path("teams/shop.yaml").write_text(TEAM)
        rule()
        Path("teams/shop.yaml").write_text(TEAM.replace(right, wrong))
        with pytest.raises(AssertionError):
            rule()
