"""What each cluster gets: overrides, placeholders, and the one winner where they meet."""

import json

import pytest

from argosy.api.fleet.matrix import Setting, settings_of
from argosy.core.status import condition_of
from argosy.fleet.components.store import state_in
from tests.fleet.components.simulation import Hub, chart
from tests.support.fleet import labelled, registered

EVERY = {}


def spec_for(cluster=None, **spec):
    hub = Hub(cluster or registered("a", cloud="aws"))
    hub.apply(**spec)
    hub.run()
    return hub, hub.apps()["a"]["spec"]


def values_for(values, cluster=None, **spec):
    helm = spec_for(cluster, source=chart(values=values), **spec)[1]["source"]["helm"]
    return helm.get("valuesObject") or json.loads(helm["values"])


def test_the_defaults():
    assert spec_for()[1] == {
        "project": "default",
        "source": chart(helm={"releaseName": "mesh"}),
        "destination": {"server": "https://127.0.0.1:1/a", "namespace": "mesh"},
        "syncPolicy": {
            "automated": {"prune": True, "selfHeal": True},
            "syncOptions": ["CreateNamespace=true"],
        },
    }


def test_maps_merge_deeply_and_lists_and_nulls_replace():
    overrides = [
        {"clusters": labelled(cloud="aws"), "values": {"proxy": {"replicas": 4}, "zones": ["c"]}},
        {"clusters": labelled(cloud="gcp"), "values": {"proxy": {"replicas": 9}}},
        {"clusters": {"names": ["a"]}, "source": {"values": {"limits": None}}},
    ]
    base = {"proxy": {"replicas": 2, "log": "warn"}, "zones": ["a", "b"], "limits": {"cpu": 1}}
    assert values_for(base, overrides=overrides) == {
        "proxy": {"replicas": 4, "log": "warn"},
        "zones": ["c"],
        "limits": None,
    }


@pytest.mark.parametrize(
    ("clusters", "applies"),
    [
        (EVERY, True),
        ({"names": []}, False),
        ({"names": ["a"], **labelled(cloud="aws")}, True),
        ({"names": ["a"], **labelled(cloud="gcp")}, False),
        ({"matchExpressions": [{"key": "cloud", "operator": "NotIn", "values": ["aws"]}]}, False),
    ],
)
def test_selectors(clusters, applies):
    assert values_for({"on": False}, overrides=[{"clusters": clusters, "values": {"on": True}}]) == {
        "on": applies
    }


def test_an_override_changes_any_field_of_the_source():
    fork = {"repoURL": "git://127.0.0.1:1/fork", "path": "mesh", "targetRevision": "v2.0.0"}
    override = {"clusters": EVERY, "source": fork, "destination": {"namespace": "elsewhere"}}
    _, spec = spec_for(overrides=[override])
    assert (spec["source"], spec["destination"]["namespace"]) == (fork, "elsewhere")


def test_an_override_names_one_of_several_sources():
    sources = {"one": chart(), "two": chart(chart="gateway")}
    override = {"clusters": EVERY, "sources": {"two": {"targetRevision": "2.0.0"}}}
    _, spec = spec_for(sources=sources, overrides=[override])
    assert [source["targetRevision"] for source in spec["sources"]] == ["1.0.0", "2.0.0"]


def test_of_two_overrides_for_one_value_the_later_wins_and_the_loser_is_told():
    overrides = [
        {
            "name": "by-name",
            "clusters": {"names": ["a"]},
            "values": {"proxy": {"replicas": 1, "log": "debug"}},
        },
        {"name": "aws", "clusters": labelled(cloud="aws"), "values": {"proxy": {"replicas": 4}}},
    ]
    hub, spec = spec_for(overrides=overrides)
    assert spec["source"]["helm"]["valuesObject"] == {"proxy": {"replicas": 4, "log": "debug"}}
    assert condition_of(hub.component(), "Warning")["message"].startswith(
        "spec.overrides[0]: on a, its source.values.proxy.replicas gives way to that of aws"
    )
    settings = settings_of(state_in(hub.application_set(), "mesh"), "a")
    assert Setting("source.values.proxy.replicas", 4, "aws", ["by-name"]) in settings
    assert Setting("source.chart", "mesh", "", []) in settings


def test_overrides_that_fit_alone_but_not_together_stall_that_cluster():
    hub = Hub(registered("a", cloud="aws"), registered("b"))
    overrides = [
        {"clusters": EVERY, "values": {"x": 1}},
        {"clusters": labelled(cloud="aws"), "source": {"kustomize": {"namePrefix": "x"}}},
    ]
    hub.apply(overrides=overrides)
    hub.run()
    assert list(hub.apps()) == ["b"]
    assert "has options for helm and kustomize" in hub.ready()[1]


@pytest.mark.parametrize("beside", [{}, {"unset": None}], ids=["as an object", "as text"])
def test_placeholders_are_filled_in_and_text_stays_text(beside):
    note = '"}, {{ .x }} \\ ${cluster.name}\né'
    cluster = registered("a", annotations={"example.com/note": note}, region="eu")
    values = {
        "id": "${cluster.name}.${cluster.labels.region}",
        "${cluster.name}": ["${cluster.server}"],
        "note": "${cluster.annotations.example.com/note}",
        "kept": "$${cluster.name} ${HOME} {{ $labels.pod }}",
    }
    assert values_for(values | beside, cluster) == beside | {
        "id": "a.eu",
        "a": ["https://127.0.0.1:1/a"],
        "note": note,
        "kept": "${cluster.name} ${HOME} {{ $labels.pod }}",
    }


def test_a_cluster_with_any_name_gets_a_legal_application_of_its_own():
    hub = Hub()
    names = ["arn:aws:eks:eu-west-1:111122223333:cluster/" + "x" * 60, "b-c", "B_C"]
    hub.put(*(registered(name) for name in names))
    hub.apply()
    hub.run()
    applications = {app["metadata"]["name"] for app in hub.apps().values()}
    assert len(applications) == 3
    assert all(
        len(name) <= 53 and name.replace("-", "").isalnum() and name.islower() for name in applications
    )
