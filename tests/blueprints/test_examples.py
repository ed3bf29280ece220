import re

import pytest
import yaml
from click.testing import CliRunner

from argosy.blueprints import limits
from argosy.cli.main import main
from argosy.core import cel
from tests.blueprints.builders import EXAMPLES

GUIDE = (EXAMPLES.parents[1] / "docs" / "blueprints.md").read_text()
BANNER, FREEZE, ROBOT, CLAIM = re.findall(r"```yaml\n(.*?)```", GUIDE, re.DOTALL)
DATABASE, OWNER_CARD, PROJECT_RULES, SERVICE, STORAGE = (
    path.read_text() for path in sorted(EXAMPLES.iterdir())
)


def run(command, text):
    return CliRunner().invoke(main, [command, "-"], input=text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (DATABASE, ["Postgres/orders", "ConfigMap/orders-address", "ServiceAccount/orders-client"]),
        (OWNER_CARD, ["ConfigMap/owner", "Namespace/billing"]),
        (PROJECT_RULES, ["AppProject/ledger", "ServiceAccount/default"]),
        (SERVICE, ["XNamespace/search-dev", "Namespace/search-prod", "Application/search-prod"]),
        (STORAGE, ["Bucket/files-invoices-us", "Bucket/files-exports-eu", "ConfigMap/files-exports"]),
        (BANNER, ["ArgoCDConfig/banner"]),
        (ROBOT, ["ServiceAccount/ci", "RoleBinding/ci-edit"]),
    ],
    ids=["database", "owner-card", "project-rules", "service", "storage", "banner", "robot"],
)
def test_an_example_is_valid_and_renders(text, expected):
    rendered = run("render", text)

    made = {f"{obj['kind']}/{obj['metadata']['name']}" for obj in yaml.safe_load_all(rendered.stdout)}
    assert set(expected) <= made
    assert run("validate", text).exit_code == 0


@pytest.mark.parametrize(
    ("right", "wrong", "expected"),
    [
        ("${spec.deploy}", "${spec.depoly}", 'spec has no field "depoly"; did you mean "deploy"?'),
        ("stages: [dev, prod]", "stages: dev", "spec.stages: must be a list"),
    ],
)
def test_validate_points_at_the_line(right, wrong, expected):
    line = SERVICE[: SERVICE.index(right)].count("\n") + 1

    result = run("validate", SERVICE.replace(right, wrong))

    assert result.exit_code == 1
    assert re.search(f":{line}: error: .*{re.escape(expected)}", result.stdout)


@pytest.mark.parametrize(
    ("right", "wrong", "expected"),
    [
        ('"${resources.db.', '"${resources.dbb.', 'no entry has the id "dbb"; did you mean "db"?'),
        ("[address]", "[adress]", 'no entry has the id "adress"; did you mean "address"?'),
        ("${spec.size}", "${resources.address.data.host}", "closes a cycle: db needs address needs db"),
    ],
)
def test_a_misspelt_id_or_a_cycle_is_refused_with_its_line(right, wrong, expected):
    line = DATABASE[: DATABASE.index(right)].count("\n") + 1

    result = run("validate", DATABASE.replace(right, wrong))

    assert result.exit_code == 1
    assert re.search(f":{line}: error: .*{re.escape(expected)}", result.stdout)


def test_the_guides_claim_is_the_examples_and_its_freeze_reaches_a_project():
    app = PROJECT_RULES[PROJECT_RULES.rindex("---") :]

    assert yaml.safe_load(CLAIM) == next(yaml.safe_load_all(DATABASE))
    assert "schedule: 0 16 * * 5" in run("render", FREEZE + app).stdout


def test_validate_checks_what_an_instance_yields():
    result = run("validate", SERVICE.replace("'view'", "'boss'"))

    assert result.exit_code == 1
    assert "boss" in result.stdout


def test_the_guide_states_the_limits():
    table = GUIDE.partition("## Limits")[2]

    for limit in (limits.MAX_OBJECTS, limits.MAX_CHAIN, cel.MAX_LOOP_ITEMS, cel.MAX_COST):
        assert re.search(rf" {limit:,}\b", table)
