import subprocess
import sys
from dataclasses import replace

import pytest

from argosy.api.overview import Reading
from argosy.api.status import Limit
from argosy.core.apikinds import APPLICATION, CONFIG_MAP
from argosy.core.findings import failure, waiting, warning
from argosy.core.merging import deep_merge
from argosy.core.objects import labels_of
from argosy.core.plan import Plan, Progress
from argosy.ui.content import Content
from tests.ui.scene import platform, resource

READING = platform(clusters=5, components=2, teams=3)
CELL = ("argocd", "mesh", "us-east-01")


def components(content):
    return {component["name"]: component for component in content.document["fleets"][0]["components"]}


def test_the_command_starts_without_the_models():
    script = "import sys, argosy.cli.commands.ui; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "pydantic" not in loaded.split()


def test_problems_come_most_pressing_first():
    problems = Content(READING).document["problems"]
    assert [(p["state"], p["name"]) for p in problems] == [
        ("Stalled", "ingress"),
        ("Stalled", "payments"),
        ("Reconciling", "mesh"),
        ("Reconciling", "search"),
    ]
    assert problems[1]["link"] == "https://argocd.example.com/applications/argocd/payments"


@pytest.mark.parametrize(
    ("plan", "notes"),
    [
        (Plan(findings=[failure("spec.a", "one; two", "fix it", "Bad")]), [("spec.a: one; two", "fix it")]),
        (Plan(findings=[waiting("", "it is missing", "create it")]), [("it is missing", "create it")]),
        (Plan(progress=Progress("Syncing", "1 of 2; waiting for b")), [("1 of 2; waiting for b", "")]),
        (Plan(findings=[warning("", "a", "b"), warning("", "c", "")]), [("a", "b"), ("c", "")]),
    ],
)
def test_a_cause_is_set_apart_from_what_to_do(plan, notes):
    (problem,) = Content(Reading("hub", [resource("XService", "any", plan=plan)])).document["problems"]
    assert problem["notes"] == notes


def test_a_cell_has_its_values_and_the_override_that_set_each():
    values = {row.pop("field"): tuple(row.values()) for row in Content(READING).detail(*CELL)["values"]}
    assert values["source.values.clusterName"] == ("us-east-01", "", [])
    assert values["source.values.proxy.logLevel"] == ("debug", "debug", [])
    assert values["source.values.proxy.replicas"] == ("1", "canary", ["aws"])
    assert Content(READING).detail("argocd", "mesh", "elsewhere") is None


@pytest.mark.parametrize(
    ("readable_in", "state"), [(None, "Unknown"), ("team", "Unknown"), ("argocd", "Healthy")]
)
def test_an_application_that_may_not_be_read_is_not_taken_for_a_missing_one(readable_in, state):
    content = Content(replace(READING, limits=[Limit("Application", readable_in)]))
    assert components(content)["mesh"]["cells"]["us-east-01"]["state"] == state


def test_only_a_component_that_changed_is_worked_out_again():
    def degraded(obj):
        chosen = obj["kind"] == APPLICATION.kind and labels_of(obj)["argosy.dev/component"] == "mesh"
        return deep_merge(obj, {"status": {"health": {"status": "Degraded"}}}) if chosen else obj

    before = Content(READING)
    after = Content(replace(READING, others=list(map(degraded, READING.others))), before)
    assert components(after)["ingress"] is components(before)["ingress"]
    assert components(after)["mesh"]["cells"]["us-east-01"]["state"] == "Unhealthy"


def test_a_team_has_its_owner_quota_and_apps():
    payments = Content(READING).document["teams"][0]
    assert (payments["name"], payments["owner"]["team"]) == ("payments", "Payments")
    assert payments["quota"]["cpu"] == {"used": "7.52", "limit": "8", "share": 0.94, "text": "7.52 of 8"}
    assert [(app["name"], app["health"]) for app in payments["apps"]] == [("payments", "Degraded")]


@pytest.mark.parametrize(
    ("plan", "is_deployed", "state"),
    [
        (Plan(), True, "Unmanaged"),
        (Plan(findings=[failure((), "no such path", "fix it", "ComparisonError")]), True, "Unmanaged"),
        (Plan(findings=[waiting((), "no such XNamespace", "add it", "NotGranted")]), True, "Missing"),
        (Plan(), False, "Missing"),
    ],
)
def test_a_destination_is_missing_only_if_its_app_lacks_it(plan, is_deployed, state):
    held = [{"kind": "Application", "namespace": "argocd", "name": "root"}] if is_deployed else []
    root = resource("XArgoApp", "root", plan=plan, inventory=held, destination={"namespace": "argocd"})
    assert [team["state"] for team in Content(Reading("hub", [root])).document["teams"]] == [state]


@pytest.mark.parametrize(
    ("url", "link"),
    [
        ("https://cd.example.com/argo/", "https://cd.example.com/argo"),
        ("javascript:alert(1)", None),
        ("", None),
    ],
)
def test_only_a_web_address_becomes_a_link(url, link):
    reading = Reading(
        "hub",
        [resource("ArgoCDInstance", "main", "team")],
        [CONFIG_MAP.new("argocd-cm", "team", data={"url": url})],
    )
    assert Content(reading).document["instances"][0]["link"] == link


@pytest.mark.parametrize(
    ("used", "limit", "text"),
    [
        ("1536Mi", "4Gi", "1.5 of 4 Gi"),
        ("1Mi", "512Mi", "<0.01 of 0.5 Gi"),
        ("2G", "1Ti", "1.86 of 1,024 Gi"),
        ("0", "100Gi", "0 of 100 Gi"),
    ],
)
def test_amounts_are_given_in_one_unit(used, limit, text):
    status = {"used": [{"clusters": ["in-cluster"], "cpu": "1", "memory": used, "namespaces": 2}]}
    team = resource("Team", "shop", plan=Plan(status=status), budget={"memory": limit, "namespaces": 6})
    [use] = Content(Reading("hub", [team])).document["budgets"][0]["uses"]
    assert {key: each["text"] for key, each in use["usage"].items()} == {
        "memory": text,
        "namespaces": "2 of 6",
    }
