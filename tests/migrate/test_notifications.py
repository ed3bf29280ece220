"""`import` of notification settings."""

import yaml

from argosy.files.loader import load
from tests.migrate.outcome import INPUTS, Outcome
from tests.support.notifications import CM, KNOWN, handwritten


def parsed(data):
    return {key: yaml.safe_load(text) for key, text in data.items()}


def test_argocd_is_told_what_it_was_told_before():
    config_map = load([INPUTS / "notifications.yaml"]).documents[0].obj
    result = Outcome([config_map])
    before, after = parsed(config_map["data"]), parsed(result.data(CM))

    assert result.lost == {}
    assert list(result.imported.secrets.values()) == ["written-in-the-open"]
    assert "written-in-the-open" not in repr((result.imported.resources, result.imported.notes))
    assert after["service.email.mail"]["password"].startswith("$argosy-argocd-imported-")
    before["service.email.mail"]["password"] = after["service.email.mail"]["password"]
    before["context"]["floor"], before["trigger.always"][0]["when"] = "3", "true"
    before["template.drifted"]["webhook"]["builds"]["method"] = "GET"
    for each in (before, after):
        each["subscriptions"].sort(key=lambda subscription: subscription["recipients"])
    assert after == before


def test_a_service_is_typed_where_that_says_the_same():
    (config,) = Outcome([load([INPUTS / "notifications.yaml"]).documents[0].obj]).imported.resources
    forms = {name: next(iter(each)) for name, each in config["spec"]["notifications"]["services"].items()}

    assert forms == {
        "mail": "email",
        "slack": "slack",
        "tracker": "webhook",
        "pagerdutyv2": "pagerdutyv2",
        "builds": "other",
        "telegram": "other",
    }


def test_what_is_broken_is_named_with_all_that_rests_on_it_and_the_rest_comes_along():
    subscriptions = "[{recipients: [hook], triggers: [known]}, {recipients: [hook], triggers: [broken]}]"
    broken = {"trigger.broken": "when: 'true'", "config.yaml": "a: b", "template.odd": "mesage: a"}
    result = Outcome([handwritten(KNOWN | broken | {"subscriptions": subscriptions})])

    assert result.lost.keys() == {f"{CM}/{key}" for key in (*broken, "subscriptions[1]")}
    assert result.data(CM).keys() == {*KNOWN, "subscriptions"}


def test_the_charts_values_are_read():
    notifications = {
        "context": {"region": "eu"},
        "notifiers": {"service.slack": "token: $slack-token"},
        "templates": {"template.known": KNOWN["template.known"]},
        "triggers": {"trigger.known": KNOWN["trigger.known"], "defaultTriggers": "[known]"},
        "subscriptions": [{"recipients": ["slack:alerts"]}],
        "secret": {"items": {"slack-token": "made-up"}},
    }
    result = Outcome([{"global": {"domain": "argocd.example.com"}, "notifications": notifications}])
    data = parsed(result.data(CM))

    assert list(result.lost) == ["notifications.secret.items.slack-token"]
    assert data["context"] == {"argocdUrl": "https://argocd.example.com", "region": "eu"}
    assert data["subscriptions"] == notifications["subscriptions"]
    assert data["service.slack"] == {"token": "$slack-token"} and data["defaultTriggers"] == ["known"]
