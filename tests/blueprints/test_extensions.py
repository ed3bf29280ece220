import re

import pytest

from argosy.blueprints.model import APPROVE
from argosy.core.apikinds import CONFIG_MAP, NAMESPACE
from argosy.core.findings import Severity
from argosy.core.merging import deep_merge
from argosy.core.objects import ApiKind, ref_of
from argosy.core.world import Mode
from tests.blueprints.builders import (
    applied,
    card,
    edited,
    example,
    extending,
    in_force,
    messages,
    plan,
    team,
    tear_down,
)

OWNER_CARD = example("owner-card")[0]
CARD = card("card", "${metadata.name}", data={"team": "${spec.owner.team}"})
CONFIG = ApiKind("argosy.dev/v1", "ArgoCDConfig")


def cards(result):
    return {child.ref.name: child.obj["data"] for child in result.objects if child.ref.api_kind == CONFIG_MAP}


def settled(blueprint, *teams):
    (stored,) = in_force(blueprint)
    made = [obj for each in teams for obj in applied(each, plan(each, stored, mode=Mode.LIVE))]
    return stored, [*teams, *made]


def test_objects_come_after_the_kinds_own_and_see_its_defaults_and_parameters():
    policy = card("policy", "shop", data={"deletion": "${spec.deletionPolicy}"})

    result = plan(team(pager="555"), OWNER_CARD, extending(policy))

    assert result.objects[: len(plan(team()).objects)] == plan(team()).objects
    assert cards(result) == {
        "owner": {"team": "shop", "contact": "mailto:a@example.com", "tier": "bronze", "pager": "555"},
        "policy": {"deletion": "Retain"},
    }


def test_a_selector_picks_the_hosts_and_one_that_loses_its_label_loses_the_objects():
    picked = team(labels={"cards": "yes"})
    blueprint, world = settled(extending(CARD, selector={"matchLabels": {"cards": "yes"}}), picked)

    result = plan(team(), blueprint, *world[1:], mode=Mode.LIVE)

    assert "card" in cards(plan(picked, blueprint))
    assert (cards(result), result.keep, result.blocked) == ({}, [], False)


def test_every_instance_can_be_given_a_setting_in_its_own_namespace():
    setting = CONFIG.new("banner", spec={"extra": {"cm": {"ui.bannercontent": "${metadata.namespace}"}}})
    instance = ApiKind("argosy.dev/v1", "ArgoCDInstance").new("argocd", "shop", spec={})

    result = plan(instance, extending({"template": setting}, kind="ArgoCDInstance"))

    assert result.objects[-1].ref == CONFIG.ref("banner", "shop")


@pytest.mark.parametrize(
    ("blueprint", "expected"),
    [
        (extending(card("${spec.owner.taem}", "a")), 'spec.owner has no field "taem"; did you mean "team"?'),
        (edited(OWNER_CARD, resources=[card("${spec.parameters.teir}", "a")]), 'did you mean "tier"?'),
        (extending({"template": NAMESPACE.new("a")}, kind="ArgoCDInstance"), "only its own namespace"),
        (
            extending({"template": team() | {"metadata": {"name": "a"}}}),
            "closes a cycle: XNamespace makes XNamespace",
        ),
    ],
)
def test_a_wrong_extension_is_denied(blueprint, expected):
    assert expected in messages(plan(blueprint))[0]


@pytest.mark.parametrize(
    ("parameters", "severity", "expected"),
    [
        ({"tier": "Gold"}, Severity.ERROR, "spec.parameters.tier: is not an allowed value (Blueprint owner-"),
        ({"teir": "gold"}, Severity.WARNING, 'teir: no Blueprint declares it; did you mean "tier"?'),
    ],
)
def test_parameters_are_checked_against_the_declared_schema(parameters, severity, expected):
    (finding,) = plan(team(**parameters), OWNER_CARD).findings

    assert expected in str(finding)
    assert finding.severity is severity


def test_parameters_that_stored_hosts_would_not_pass_are_denied():
    result = plan(OWNER_CARD, team(tier="platinum"), mode=Mode.PREVIEW)

    assert "would not pass it: XNamespace shop (spec.parameters.tier" in messages(result)[0]


def test_a_failure_keeps_that_blueprints_objects_and_stops_nothing_else():
    blueprint, world = settled(extending(CARD), team())
    (failing,) = in_force(edited(blueprint, resources=[card("${spec.parameters.name}", "shop")]), *world)
    (other,) = in_force(extending(card("other", "shop"), name="other"))

    result = plan(team(), failing, other, *world[1:], mode=Mode.LIVE)

    assert "failed on spec.parameters.name (not set)" in messages(result)[0]
    assert (list(cards(result)), result.keep) == (["other"], [CONFIG_MAP.ref("card", "shop")])
    assert not result.blocked


def test_objects_outlive_a_blueprint_that_vanished():
    _, world = settled(extending(CARD), team())

    result = plan(*world, mode=Mode.LIVE)

    assert result.keep == [CONFIG_MAP.ref("card", "shop")]
    assert "Blueprint cards is gone, and its objects stay" in messages(result)[0]


def test_the_kinds_own_object_wins_then_the_holder_then_the_older():
    holder, world = settled(extending(CARD, name="b"), team())
    (older,) = in_force(extending(CARD, name="a"))

    (own,) = messages(plan(team(), extending({"template": NAMESPACE.new("${metadata.name}")})))
    (held,) = messages(plan(*world, holder, older, mode=Mode.LIVE))
    (younger,) = messages(plan(team(), holder, older))

    assert "Blueprint cards yields Namespace shop, which Argosy makes" in own
    assert "Blueprint a yields ConfigMap shop/card, which Blueprint b makes" in held
    assert "Blueprint b yields ConfigMap shop/card, which Blueprint a makes" in younger


def test_a_host_waits_only_for_objects_with_ready_when():
    (plain,) = in_force(extending(CARD))
    (awaited,) = in_force(extending(CARD | {"readyWhen": "${true}"}))

    assert plan(team(), plain, mode=Mode.LIVE).progress is None
    assert plan(team(), awaited, mode=Mode.LIVE).progress.message == "ConfigMap shop/card is being made"


def test_deleting_an_extension_is_an_edit_that_yields_nothing():
    blueprint, world = settled(extending(CARD, maxRemovals=1), team("a"), team("b"))

    held = tear_down(blueprint, *world)
    assert "would delete 2 objects" in messages(held)[0]
    assert "card" in cards(plan(*world, blueprint | {"status": held.status}, mode=Mode.LIVE))

    revision = re.search(f"{APPROVE}=(\\w+)", messages(held)[0])[1]
    approved = deep_merge(blueprint, {"metadata": {"annotations": {APPROVE: revision}}})
    going = tear_down(approved, *world)
    emptied = approved | {"status": going.status}
    host = plan(*world, emptied, mode=Mode.LIVE)
    assert going.progress.reason == "Removing"
    assert (cards(host), host.keep) == ({}, [])

    done = tear_down(emptied, *(obj for obj in world if ref_of(obj).api_kind != CONFIG_MAP))
    assert (done.progress, done.findings) == (None, [])
