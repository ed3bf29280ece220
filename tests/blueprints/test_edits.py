import re

import pytest

from argosy.blueprints.model import APPROVE
from argosy.core.apikinds import CRD
from argosy.core.findings import Severity
from argosy.core.merging import deep_merge
from argosy.core.world import Mode
from tests.blueprints.builders import (
    applied,
    card,
    defining,
    edited,
    in_force,
    messages,
    names,
    plan,
    tear_down,
    widget,
)

TEXT = {"type": "string"}
SCHEMA = {"type": "object", "properties": {"team": TEXT, "size": TEXT | {"default": "small"}}}
FIRST, SECOND = card("${metadata.name}-first"), card("${metadata.name}-second")


@pytest.fixture
def settled():
    """A Blueprint in force, and the rest of the world: three instances with two objects each."""
    blueprint, *rest = in_force(defining(FIRST, SECOND, schema=SCHEMA, maxRemovals=2))
    for name in "abc":
        instance = widget(name, team=name * 3, size="small")
        rest += [instance, *applied(instance, plan(instance, blueprint, *rest, mode=Mode.LIVE))]
    return blueprint, rest


def live(blueprint, rest):
    """The Blueprint's plan, and then what a new instance would get."""
    result = plan(blueprint, *rest, mode=Mode.LIVE)
    stored = blueprint | {"status": result.status or blueprint["status"]}
    return result, names(plan(widget("new"), stored, *rest, mode=Mode.LIVE))


def test_an_edit_reaches_instances(settled):
    blueprint, rest = settled

    result, made = live(edited(blueprint, resources=[FIRST, SECOND, card("third")]), rest)

    assert (messages(result), made) == ([], ["new-first", "new-second", "third"])


def test_removals_past_the_limit_wait_for_the_approval_of_that_very_revision(settled):
    blueprint, rest = settled
    edit = edited(blueprint, resources=[FIRST])

    result, made = live(edit, rest)
    assert "is 2, and this change would delete 3 objects (ConfigMap team/a-second," in messages(result)[0]
    assert made == ["new-first", "new-second"]

    revision = re.search(f"{APPROVE}=(\\w+)", messages(result)[0])[1]
    approved = deep_merge(edit, {"metadata": {"annotations": {APPROVE: revision}}})
    assert live(approved, rest)[1] == ["new-first"]
    assert live(edited(approved, resources=[]), rest)[1] == ["new-first", "new-second"]


def test_removals_up_to_the_limit_do_not_wait(settled):
    blueprint, rest = settled

    result, made = live(
        edited(blueprint, resources=[FIRST, SECOND | {"when": "${metadata.name == 'a'}"}]), rest
    )

    assert (messages(result), made) == ([], ["new-first"])


def test_a_restore_without_status_comes_back_to_the_same_revision(settled):
    blueprint, rest = settled
    restored = blueprint | {"status": {}}

    assert plan(widget("new"), restored, *rest, mode=Mode.LIVE).blocked
    assert plan(restored, *rest, mode=Mode.LIVE).status == blueprint["status"]


@pytest.mark.parametrize("wrong", [[card("${spec.")], [card("${spec.taem}")], "no list"])
def test_a_wrong_edit_that_got_past_admission_is_not_followed(settled, wrong):
    blueprint, rest = settled

    result, made = live(edited(blueprint, resources=wrong), rest)

    assert result.findings[0].severity is Severity.ERROR
    assert made == ["new-first", "new-second"]


def test_an_edit_that_fails_for_one_instance_says_so_and_reaches_the_others(settled):
    blueprint, rest = settled
    fragile = card("${metadata.name}-${{'aaa': 1, 'bbb': 2}[spec.team]}")

    result = plan(edited(blueprint, resources=[FIRST, SECOND, fragile]), *rest, mode=Mode.LIVE)

    assert not result.blocked
    assert "these keep their last good objects: Widget team/c (" in messages(result)[0]
    assert 'spec.team = "ccc"' in messages(result)[0]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"properties": {"team": TEXT | {"enum": ["aaa", "bbb"]}}}, "Widget team/c (spec.team is not an"),
        ({"properties": {"size": TEXT}}, "Widget team/a (spec.team is not a known field)"),
        ({"properties": {"team": TEXT, "new": TEXT}, "required": ["new"]}, "(spec.new is required)"),
        ({"x-kubernetes-validations": [{"rule": "self.team != 'bbb'"}]}, "Widget team/b (spec breaks the"),
        ({"properties": {"team": TEXT, "new": TEXT | {"default": "x"}}, "required": ["new"]}, None),
        ({"properties": {"team": TEXT}}, None),
    ],
)
def test_a_schema_that_stored_instances_would_not_pass_is_denied(settled, change, expected):
    blueprint, rest = settled
    edit = edited(blueprint, defines=blueprint["spec"]["defines"] | {"schema": SCHEMA | change})

    result = plan(edit, *rest, mode=Mode.PREVIEW, previous=blueprint)

    assert [finding.severity for finding in result.findings] == ([Severity.ERROR] if expected else [])
    assert all(expected in message for message in messages(result))


def test_an_edit_is_followed_only_once_its_schema_is_served(settled):
    blueprint, rest = settled
    wider = deep_merge(blueprint["spec"]["defines"], {"schema": {"properties": {"new": TEXT}}})

    result, made = live(edited(blueprint, defines=wider, resources=[FIRST, SECOND, card("third")]), rest)

    assert (result.progress.reason, made) == ("Defining", ["new-first", "new-second"])


def test_a_preview_shows_what_an_edit_would_yield(settled):
    blueprint, rest = settled

    result = plan(widget("a"), edited(blueprint, resources=[FIRST]), *rest, mode=Mode.PREVIEW)

    assert names(result) == ["a-first"]


@pytest.mark.parametrize("change", [{}, {"resources": "no list"}])
def test_a_blueprint_goes_only_after_its_instances(settled, change):
    blueprint, rest = settled

    held = tear_down(edited(blueprint, **change), *rest)
    free = tear_down(edited(blueprint, **change), *rest[:2])

    assert "while it has instances: Widget team/a, Widget team/b, Widget team/c" in messages(held)[0]
    assert (held.remove, free.remove) == ([], [CRD.ref("widgets.example.com")])
