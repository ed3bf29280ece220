"""Each workload on and off, in every combination."""

import json
from functools import cache

import pytest

from argosy.argocd.workloads import WORKLOADS
from tests.support.instance_plans import (
    COMBINATIONS,
    names_of,
    objects_of,
    offline,
    said,
    switched,
    templates_of,
)
from tests.support.instances import instance

NEEDS = {
    "server": {"repoServer", "redis"},
    "controller": {"repoServer", "redis"},
    "applicationSet": {"repoServer"},
    "repoServer": {"redis"},
}
NAMES = {workload.key: workload.name for workload in WORKLOADS}
every_combination = pytest.mark.parametrize("on", COMBINATIONS[1:], ids=lambda on: "+".join(sorted(on)))


@cache
def with_locations(on):
    elsewhere = {key: {"address": f"{key}.example.com"} for key in {"repoServer", "redis", "dex"} - on}
    return offline(instance(**switched(on), locations=elsewhere))


def required_references(value):
    if isinstance(value, dict):
        for key, kind in {"secretKeyRef": "Secret", "secret": "Secret", "configMap": "ConfigMap"}.items():
            if key in value and not value[key].get("optional"):
                yield kind, value[key].get("name") or value[key]["secretName"]
        if "serviceAccountName" in value:
            yield "ServiceAccount", value["serviceAccountName"]
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from required_references(item)


def assert_nothing_dangles(plan, on):
    assert not plan.blocked, plan.findings
    assert templates_of(plan).keys() == {NAMES[key] for key in on}
    for kind, name in required_references(objects_of(plan)):
        assert name in names_of(plan, kind)
    text = json.dumps([objects_of(plan), plan.status])
    assert not [name for key, name in NAMES.items() if key not in on and name in text]


def test_all_off_is_refused():
    assert len(COMBINATIONS) == 64
    assert "every workload is switched off" in said(offline(instance(**switched(()))))


@every_combination
def test_with_locations_each_is_whole(on):
    assert_nothing_dangles(with_locations(on), on)


@every_combination
def test_without_locations_each_is_refused_or_whole(on):
    plan = offline(instance(**switched(on)))
    lacking = {need for key in on for need in NEEDS.get(key, ())} - on
    if not lacking:
        assert_nothing_dangles(plan, on)
    for key in lacking:
        assert f"set spec.{key}.enabled to true, or give spec.locations.{key}.address" in said(plan)
        assert not plan.objects


@every_combination
def test_a_pod_depends_only_on_where_the_three_dependencies_are(on):
    """So the eight combinations that boot in the sandbox run every Pod that the others have."""
    booted = templates_of(with_locations(on | {"server", "controller", "applicationSet"}))
    assert templates_of(with_locations(on)).items() <= booted.items()
