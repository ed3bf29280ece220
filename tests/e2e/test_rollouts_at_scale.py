"""The real ApplicationSet controller makes just what `argosy fleet plan` says.

No application controller runs, and nothing serves the registered clusters: the test writes the
Applications' status.
"""

import asyncio
import json

import pytest

from argosy.core.apikinds import APP_PROJECT
from argosy.core.objects import canonical_json, ref_of
from tests.support.eventually import eventually
from tests.support.fleet import (
    CHART,
    compared,
    component,
    labelled,
    large_component,
    large_fleet_labels,
    registered,
)
from tests.support.instances import instance

pytestmark = pytest.mark.sandbox(programs_off=["argocd-application-controller"])

ETCD_LIMIT = 1.5 * 1024 * 1024
VERSIONS = {"argocd": "v3.4.3", "oldest": "v2.12.3"}
AWKWARD = '"}, {{ .x }} {{- end }} \\ `é🚀\x7f\x85` <&> ${cluster.name}\n{'


@pytest.fixture(scope="module", autouse=True)
def argocd(cluster):
    for namespace, version in VERSIONS.items():
        cluster.create_namespace(namespace)
        cluster.apply(instance(namespace, version=version, profile="core"))
        cluster.apply(APP_PROJECT.new("fleet", namespace, spec={}))


def in_parallel(cluster, requests):
    async def all_of_them():
        for start in range(0, len(requests), 10):
            await asyncio.gather(*requests[start : start + 10])

    cluster.run(all_of_them())


def fleet_plan(cluster, objects, *flags):
    stream = "\n---\n".join(map(json.dumps, objects))
    return cluster.argosy("fleet", "plan", "-", "-o", "json", *flags, input=stream, check=False)


def planned(cluster, objects):
    (forecast,) = json.loads(fleet_plan(cluster, objects).stdout)["components"]
    return {each["application"]: each["spec"] for each in forecast["clusters"]}


def applications(cluster, namespace, name):
    return cluster.list("Application", namespace, labels={"argosy.dev/component": name})


def wait_for_specs(cluster, namespace, name, expected):
    def agree():
        assert {a["metadata"]["name"]: a["spec"] for a in applications(cluster, namespace, name)} == expected
        return True

    eventually(agree)


def report_healthy(cluster, apps):
    in_parallel(cluster, [cluster.client.patch(ref_of(app), {"status": compared(app)}) for app in apps])


@pytest.mark.parametrize("namespace", VERSIONS)
def test_text_stays_text_in_every_shape_of_variant(cluster, namespace):
    clusters = [
        registered(f"odd-{name}", {"note": AWKWARD}, namespace, shape=name)
        for name in ("plain", "null", "git")
    ]
    values = {
        "literal": AWKWARD.replace("$", "$$"),
        "{{ key }}": "{${cluster.name}}",
        "${cluster.labels.shape}": ["${cluster.annotations.note}", {"empty": {}}],
        "numbers": [0, 1.5, 2**40, False, ""],
    }
    git = {"repoURL": "git://127.0.0.1:1/fork", "path": "${cluster.name}", "valueFiles": ["a.yaml"]}
    odd = component(
        "odd",
        namespace,
        project="fleet",
        clusters={"matchExpressions": [{"key": "shape", "operator": "Exists"}]},
        sources={"one": CHART | {"values": values}, "two": CHART},
        overrides=[
            {"clusters": labelled(shape="null"), "sources": {"one": {"values": {"unset": None}}}},
            {"clusters": labelled(shape="git"), "sources": {"two": git}},
        ],
    )
    cluster.apply(clusters, odd)

    expected = planned(cluster, [*clusters, odd])
    wait_for_specs(cluster, namespace, "odd", expected)
    helms = [spec["sources"][0]["helm"] for spec in expected.values()]
    assert {(helm.get("valuesObject") or json.loads(helm["values"]))["literal"] for helm in helms} == {
        AWKWARD
    }


def test_five_hundred_clusters(cluster):
    labels = large_fleet_labels(500)
    clusters = [registered(name, **its) for name, its in labels.items()]
    first, second = (large_component("mesh", labels, version) for version in ("1.0.0", "1.1.0"))
    for mesh in (first, second):
        mesh["spec"] |= {
            "project": "fleet",
            "clusters": {"matchExpressions": [{"key": "ring", "operator": "Exists"}]},
        }
    in_parallel(cluster, [cluster.client.create(secret) for secret in clusters])
    cluster.apply(first)

    report_healthy(
        cluster, eventually(lambda: len(apps := applications(cluster, "argocd", "mesh")) == 10 and apps)
    )
    before = planned(cluster, [*clusters, first])
    assert len(before) == 500
    wait_for_specs(cluster, "argocd", "mesh", before)
    report_healthy(cluster, applications(cluster, "argocd", "mesh"))
    cluster.wait_ready("FleetComponent", "mesh", "argocd")
    assert len(cluster.argosy("fleet", "status", "mesh").stdout.splitlines()) < 10
    assert fleet_plan(cluster, [first], "--live").returncode == 0

    changes = fleet_plan(cluster, [second], "--live")
    (forecast,) = json.loads(changes.stdout)["components"]
    differences = [{"field": "source.targetRevision", "before": "1.0.0", "after": "1.1.0"}]
    assert changes.returncode == 1
    assert [each["differences"] for each in forecast["clusters"]] == [differences] * 500

    cluster.apply(second)
    canaries = {
        each["application"]: each["spec"] for each in forecast["clusters"] if each["wave"] == "canary"
    }
    assert len(canaries) == 10
    wait_for_specs(cluster, "argocd", "mesh", before | canaries)
    # With two revisions in it, and with Argo CD's status, it is at its largest.
    assert len(canonical_json(cluster.get("ApplicationSet", "mesh", "argocd"))) < ETCD_LIMIT / 4
    assert len(canonical_json(cluster.get("FleetComponent", "mesh", "argocd"))) < ETCD_LIMIT / 50
