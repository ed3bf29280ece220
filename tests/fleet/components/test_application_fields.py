"""applicationName, applicationMetadata, and placeholders in the namespace."""

import json

import pytest

from argosy.api.fleet.plan import forecasts_against
from argosy.core.apikinds import APPLICATION
from argosy.core.merging import deep_merge
from argosy.core.objects import ref_of
from argosy.core.snapshot import Snapshot
from argosy.fleet.components.kinds import FLEET_COMPONENT
from argosy.offline.evaluation import evaluate_objects
from tests.fleet.components.simulation import Hub, chart, three_clusters, waves
from tests.release.source import python, released_source
from tests.support.fleet import NAMESPACE, component, registered

NAMED = "${cluster.name}-mesh"
IN_TEAM = {"namespace": "mesh-${cluster.labels.team}"}


def names(hub):
    return {cluster: ref_of(app).name for cluster, app in hub.apps().items()}


def hand_written(name, cluster="b", owner=None, **source):
    to = {"server": f"https://127.0.0.1:1/{cluster}", "namespace": "mesh"}
    app = APPLICATION.new(name, NAMESPACE, spec={"source": chart(**source), "destination": to})
    owners = {"ownerReferences": [{"kind": "ApplicationSet", "name": owner}]} if owner else {}
    return deep_merge(app, {"metadata": owners})


def test_a_cluster_keeps_the_name_that_it_has():
    hub = three_clusters(applicationName=NAMED)
    revision = hub.status["revision"]
    hub.edit(applicationName="mesh-${cluster.name}")
    hub.put(registered("d"))
    hub.run()

    assert names(hub) == {"a": "a-mesh", "b": "b-mesh", "c": "c-mesh", "d": "mesh-d"}
    assert hub.status["revision"] == revision


@pytest.mark.parametrize("owner", [None, "old"])
def test_a_name_that_is_taken_stalls_that_cluster_until_it_is_free(owner):
    other = hand_written("b-mesh", owner=owner)
    hub = Hub(registered("a"), registered("b"), other)
    hub.apply(applicationName=NAMED)
    hub.run()

    assert names(hub) == {"a": "a-mesh"}
    assert hub.ready()[0] == "Conflict"
    assert "b: Application b-mesh" in hub.ready()[1]
    assert '"b-mesh"' not in str(hub.application_set()["spec"])

    del hub.objects[ref_of(other)]
    hub.run()
    assert (names(hub), hub.ready()[0]) == ({"a": "a-mesh", "b": "b-mesh"}, "Reconciled")


@pytest.mark.parametrize(("owner", "reason"), [(None, "Reconciled"), ("old", "Conflict")])
def test_an_application_is_handed_over_only_if_no_set_owns_it(owner, reason):
    offered = {"metadata": {"annotations": {"argosy.dev/adopt": "true"}}}
    hub = Hub(registered("b"), deep_merge(hand_written("b-mesh", owner=owner), offered))
    hub.apply(applicationName=NAMED)
    hub.run()
    assert hub.ready()[0] == reason


def test_of_two_clusters_with_one_name_the_holder_keeps_it():
    hub = Hub(registered("b", env="prod"))
    hub.apply(applicationName="mesh-${cluster.labels.env}")
    hub.run()
    hub.put(registered("a", env="prod"))
    hub.run()

    assert (names(hub), hub.ready()[0]) == ({"b": "mesh-prod"}, "Conflict")


def test_its_own_applications_are_taken_back_when_the_state_is_lost():
    hub = three_clusters(applicationName=NAMED)
    del hub.objects[ref_of(hub.application_set())]
    hub.run()
    assert (names(hub)["b"], hub.ready()[0]) == ("b-mesh", "Reconciled")


@pytest.mark.parametrize(
    ("spec", "team", "cause"),
    [
        ({"destination": IN_TEAM}, "Blue", 'destination.namespace comes out as "mesh-Blue"'),
        ({"destination": IN_TEAM}, "x" * 60, "destination.namespace comes out as"),
        ({"applicationName": "${cluster.labels.team}"}, "a_b", 'applicationName comes out as "a_b"'),
        ({"applicationName": "${cluster.labels.team}"}, None, 'has no label "team"'),
        ({"applicationMetadata": {"labels": {"t": "t-${cluster.labels.team}"}}}, "", "the label t comes out"),
    ],
)
def test_what_comes_out_illegal_stalls_that_cluster_alone(spec, team, cause):
    hub = Hub(registered("a", team="red"), registered("b", **({} if team is None else {"team": team})))
    hub.apply(**spec)
    hub.run()

    assert list(hub.apps()) == ["a"]
    assert hub.ready()[0] == "ClusterStalled"
    assert cause in hub.ready()[1]


def test_metadata_goes_through_the_waves():
    hub = three_clusters(rollout=waves(rest={"approval": "Manual"}))
    hub.edit(
        applicationMetadata={"annotations": {"note": "on ${cluster.name}"}},
        overrides=[{"clusters": {"names": ["b"]}, "applicationMetadata": {"annotations": {"note": "other"}}}],
    )

    def notes():
        hub.run()
        return [app["metadata"]["annotations"].get("note") for app in hub.apps().values()]

    assert notes() == ["on a", None, None]
    hub.order("approve")
    assert notes() == ["on a", "other", "on c"]


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [
        ({"applicationName": "${cluster.server}"}, "is not a legal name"),
        ({"destination": {"namespace": "x" * 64}}, "at most 63"),
        ({"applicationMetadata": {"labels": {"argosy.dev/cluster": "x"}}}, "steers the rollout"),
        ({"applicationMetadata": {"annotations": {"a": "${cluster.nmae}"}}}, "not a known placeholder"),
    ],
)
def test_mistakes_are_refused(spec, complaint):
    (finding,) = FLEET_COMPONENT.plan(component(**spec), Snapshot([])).findings
    assert complaint in str(finding)


def test_against_a_hub_it_shows_changed_metadata_under_the_names_that_are_there():
    hub = three_clusters(applicationName=NAMED)
    mesh = component(applicationMetadata={"labels": {"on": "${cluster.name}"}})
    (forecast,) = forecasts_against(evaluate_objects([mesh]), hub.objects.values())

    first = forecast.clusters[0]
    assert (first.application, first.action, forecast.warnings) == ("a-mesh", "change", [])
    assert [(d.field, d.before, d.after) for d in first.differences] == [("metadata.labels.on", None, "a")]


def test_against_a_hub_it_warns_of_another_holder_of_the_release():
    live = [
        *map(registered, "abc"),
        hand_written("old-a", "a", chart="fork", helm={"releaseName": "mesh"}),
        hand_written("b-mesh", "b", owner="old"),
        hand_written("logs", "c", chart="logs"),
    ]
    (forecast,) = forecasts_against(evaluate_objects([component(applicationName=NAMED)]), live)

    assert forecast.warnings == [
        "on a, Application old-a already holds the release mesh in mesh; "
        "delete it first, without its resources finalizer",
        "on b, Application b-mesh already holds the chart mesh in mesh; "
        "take its set over with `argosy adopt --applicationset old`",
    ]
    assert [c.stalled for c in forecast.clusters] == [
        "",
        "Application b-mesh belongs to ApplicationSet old",
        "",
    ]


RELEASED_PLANS = """
import json, sys
from argosy.core.snapshot import Snapshot
from argosy.core.world import Mode
from argosy.fleet.components.kinds import FLEET_COMPONENT
for component, objects in json.load(sys.stdin):
    plan = FLEET_COMPONENT.plan(component, Snapshot(objects, mode=Mode.LIVE))
    writes = [*plan.objects, *plan.edits, *plan.delete]
    print(json.dumps([[f.reason for f in plan.findings if f.blocks], "a-mesh" in str(writes), bool(writes)]))
"""


def test_the_release_keeps_the_names_and_changes_nothing_that_it_cannot_read():
    """After a downgrade, the CRD has dropped the new fields from the component."""
    labelled = {"applicationMetadata": {"labels": {"a": "b"}}}
    specs = [{"applicationName": NAMED}, labelled, {"destination": {"namespace": "${cluster.name}"}}]
    cases = [[component(), list(three_clusters(**spec).objects.values())] for spec in specs]

    with released_source():
        answers = python("-c", RELEASED_PLANS, input=json.dumps(cases))

    unreadable = [["StateUnreadable"], False, False]
    assert list(map(json.loads, answers.splitlines())) == [[[], True, True], unreadable, unreadable]
