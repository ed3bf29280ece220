"""What `validate`, `fleet plan` and `fleet status` say of hotfixes, and what they cost."""

import cProfile
import json
import pstats
import re

import msgspec
import pytest
import yaml

from argosy.api.fleet.matrix import settings_of
from argosy.api.fleet.plan import forecasts_against
from argosy.api.fleet.promotion import verdict_on
from argosy.cli.fleet.matrix_text import hubs_text
from argosy.cli.fleet.plan import _lines
from argosy.core.objects import canonical_json
from argosy.fleet.components import store
from argosy.offline.evaluation import evaluate_objects
from tests.fleet.components import test_commands
from tests.fleet.components.simulation import Hub, chart, waves
from tests.fleet.components.test_checks import plan_of
from tests.fleet.components.test_hotfixes import NEW, fix, fleet, patch, release, running, state
from tests.support.fleet import component, labelled, large_fleet_labels, registered

TWO = {"one": chart(), "two": chart()}


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [
        ({"hotfixes": [fix(), fix()]}, 'spec.hotfixes[1].name: "cve" is used twice'),
        ({"hotfixes": [{"name": "cve"}]}, "spec.hotfixes[0]: changes nothing"),
        ({"hotfixes": [fix(destination={"namespace": "other"})]}, "spec.hotfixes[0].destination"),
        ({"hotfixes": [fix("${cluster.nmae}")]}, "spec.hotfixes[0].values.image.tag: ${cluster.nmae} is not"),
        ({"hotfixes": [fix()], "sources": TWO}, "spec.hotfixes[0]: changes one source"),
        ({"hotfixes": [{"name": "cve", "sources": {"tow": {}}}], "sources": TWO}, "sources.tow: is not a"),
        ({"hotfixes": [fix(source={"chart": "a", "path": "b"})]}, "spec.hotfixes[0]: with hotfix cve, "),
        ({"hotfixes": [fix("x" * 200_000)]}, "its sources, overrides and hotfixes take"),
        ({"hotfixes": [fix(name=f"n{n}") for n in range(21)]}, "spec.hotfixes: "),
    ],
)
def test_what_is_wrong_is_refused(spec, complaint):
    plan = plan_of(component(**spec))
    assert not plan.objects
    assert any(complaint in str(finding) for finding in plan.findings), plan.findings


@pytest.mark.parametrize(
    ("hotfixes", "complaint"),
    [
        ([fix(clusters=labelled(env="typo"))], "spec.hotfixes[0].clusters: selects no cluster"),
        ([fix(clusters={"names": ["a", "typo"]})], "spec.hotfixes[0].clusters.names: names typo"),
        ([fix(), fix("other", "later")], "its source.values.image.tag gives way to that of hotfix later"),
        ([fix(targetRevision="1.x")], 'spec.hotfixes[0].targetRevision: "1.x" looks like a branch'),
        ([fix(2**60 + 1)], "spec.hotfixes[0].values.image.tag: "),
    ],
)
def test_what_is_unwise_draws_a_warning(hotfixes, complaint):
    plan = plan_of(component(rollout={}, hotfixes=hotfixes), registered("a"))
    (finding,) = plan.findings
    assert plan.objects
    assert complaint in str(finding)


def test_the_plan_in_the_manual_is_what_the_command_prints():
    manual = (test_commands.ROOT / "docs/rollouts/hotfixes.md").read_text()
    *clusters, mesh = yaml.safe_load_all((test_commands.EXAMPLES / "mesh.yaml").read_text())
    mesh["spec"] |= yaml.safe_load(re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1])["spec"]
    result = test_commands.fleet("plan", "-", objects=[*clusters, mesh])
    assert (result.exit_code, result.stderr) == (0, "")
    assert re.search(r"```text\n(.*?)```", manual, re.DOTALL)[1] in result.stdout


def against(hub, **changes):
    files = evaluate_objects([component(**hub.component()["spec"] | changes)])
    (forecast,) = forecasts_against(files, hub.objects.values())
    return forecast, " ".join(" ".join(_lines(forecast, live=True)).split())


def test_the_live_plan_lays_it_over_the_revision_that_each_cluster_has():
    hub = fleet(rollout=waves({"soak": "1h"}))
    release(hub, NEW)
    forecast, text = against(hub, hotfixes=[fix("${cluster.name}")])
    assert [cluster.hotfixes[0].over for cluster in forecast.clusters] == ["2.0.0", "1.0.0", "1.0.0"]
    assert msgspec.to_builtins(forecast.clusters[1].hotfixes) == [
        {
            "name": "cve",
            "state": "new",
            "over": "1.0.0",
            "changes": [{"field": "source.values.image.tag", "before": None, "after": "b"}],
            "leaves": {"source.targetRevision": "1.0.0"},
        }
    ]
    assert (
        'over 1.0.0 changes source.values.image.tag null -> "b" leaves source.targetRevision "1.0.0"' in text
    )


def test_the_live_plan_of_an_edit_and_of_a_removal():
    hub = fleet()
    patch(hub, fix())
    assert "3 to keep" in against(hub)[1]
    assert 'changes source.values.image.tag "good" -> "better"' in against(hub, hotfixes=[fix("better")])[1]
    removed = against(hub, hotfixes=[])[1]
    assert "3 to keep" in removed
    assert "Hotfix cve, which has left the spec, stays until the next revision" in removed
    assert "3 to change" in against(hub, hotfixes=[], source=chart(targetRevision=NEW))[1]


def test_status_shows_it_and_a_pipeline_waits_for_it():
    ailing = {"b": "Progressing"}
    hub = fleet(ailing, rollout=waves(rest={"maxParallel": 1}))
    patch(hub, fix())
    for detailed in (True, False):
        text = " ".join(hubs_text([hub.matrix()], detailed=detailed, expand=False).split())
        assert "HOTFIX PHASE WAVE CLUSTERS LACKING STATUS" in text
        assert "cve Progressing rest 1 2 Hotfix cve: 2 clusters still without it; b: " in text
    cells = {cell.cluster: (cell.state, cell.hotfixes) for cell in hub.matrix().components[0].cells}
    assert cells == {"a": ("Healthy", ["cve"]), "b": ("Updating", ["cve"]), "c": ("Healthy", [])}
    assert ("good", "hotfix cve") in [(each.value, each.set_by) for each in settings_of(state(hub), "a")]
    assert verdict_on(hub.matrix().components[0], None).outcome == "Pending"
    hub.run(600)
    assert verdict_on(hub.matrix().components[0], None).outcome == "Blocked"
    ailing.clear()
    patch(hub, fix("better"))
    assert verdict_on(hub.matrix().components[0], None).outcome == "Reached"


def large_fleet(count):
    hub = Hub(*(registered(name, **labels) for name, labels in large_fleet_labels(count).items()))
    hub.apply(rollout=waves(maxFailures=count))
    hub.run()
    return hub


def test_the_largest_size_is_judged_before_its_first_wave(monkeypatch):
    hub = large_fleet(30)
    monkeypatch.setattr(store, "MAX_SIZE", len(canonical_json(hub.application_set())) + 1000)
    patch(hub, fix("${cluster.server}"))
    assert (hub.ready()[0], set(running(hub))) == ("TooLarge", {"1.0.0"})

    monkeypatch.setattr(store, "MAX_SIZE", int(re.search(r"grow to (\d+)", hub.ready()[1])[1]))
    hub.health = lambda cluster, version: None
    hub.run(1200)
    assert (hub.status["hotfixes"][0]["phase"], len(set(running(hub)))) == ("Complete", 30)


def test_clusters_that_get_done_one_by_one_are_not_written_one_by_one():
    hub = large_fleet(20)
    hub.health = lambda cluster, version: "Healthy" if cluster == "cluster-000" else None
    patch(hub, fix())
    writes = hub.writes
    for cluster in hub.apps():
        hub.report(cluster)
    assert (hub.writes - writes, hub.status["hotfixes"][0]["phase"]) == (1, "Complete")


def test_a_plan_grows_no_faster_than_the_fleet():
    def calls(count):
        hub = large_fleet(count)
        hub.edit(hotfixes=[fix(clusters=labelled(ring="main"))])
        with cProfile.Profile() as profile:
            hub.reconcile()
        return pstats.Stats(profile).total_calls

    assert calls(100) < 10 * calls(10)


def test_a_component_without_hotfixes_stores_nothing_of_them():
    assert "hotfix" not in json.dumps(fleet().application_set()).lower()
