"""What `argosy fleet status` shows, and when `--wait` is content."""

import pytest

from argosy.api.fleet.promotion import verdict_on
from argosy.cli.fleet.matrix_text import hubs_text
from tests.fleet.components.simulation import Hub, three_clusters, waves
from tests.support.fleet import registered

NEW = "1.1.0"
COMMIT = "0123456789abcdef" * 2 + "01234567"


def rows(*hubs, detailed=False, expand=False):
    return [line.split() for line in hubs_text(hubs, detailed=detailed, expand=expand).splitlines()]


def verdict(hub, wanted):
    return verdict_on(hub.matrix().components[0], wanted)


def released(version=NEW, **spec):
    hub = three_clusters(**spec)
    hub.release(version)
    hub.run()
    return hub


def test_problems_come_first_and_clusters_that_stand_alike_share_a_line():
    hub = Hub(*(registered(f"c{number:02}") for number in range(40)))
    hub.health = lambda cluster, version: "Degraded" if (cluster, version) == ("c33", NEW) else "Healthy"
    hub.apply("certs")
    hub.apply(source={"repoURL": "git://127.0.0.1:1/mesh", "targetRevision": NEW})
    hub.run(10)

    shown = rows(hub.matrix())

    assert [row[:5] for row in shown[1:3]] == [
        ["mesh", NEW, "Complete", "-", "39/40"],
        ["certs", "1.0.0", "Complete", "-", "40/40"],
    ]
    assert shown[5][:8] == ["mesh", "c33", "all", NEW, "Synced", "Degraded", "Failed", "Degraded:"]
    assert shown[7:] == [
        ["CLUSTER", "mesh", "certs"],
        ["c33", NEW, "Failed", "1.0.0", "Healthy"],
        ["c00", "and", "38", "more", NEW, "Healthy", "1.0.0", "Healthy"],
    ]
    assert len(rows(hub.matrix(), expand=True)) == len(shown) + 38


def test_hubs_stand_side_by_side():
    dev, prod = released(COMMIT), released(rollout=waves(rest={"approval": "Manual"}))
    assert rows(dev.matrix("dev"), prod.matrix("prod"), Hub().matrix("new"), detailed=True)[:2] == [
        ["COMPONENT", "dev", "prod", "new"],
        ["mesh", "0123456", "3/3", "Complete", NEW, "1/3", "AwaitingApproval", "-"],
    ]


def test_an_error_cannot_steer_the_terminal():
    hub = three_clusters()
    hub.report("b", conditions=[{"type": "ComparisonError", "message": "bad\x1b[2J\nchart"}])
    text = hubs_text([hub.matrix()], detailed=True, expand=False)
    assert "ComparisonError: bad" in text
    assert "\x1b" not in text


@pytest.mark.parametrize(
    ("version", "wanted", "outcome"),
    [
        (NEW, NEW, "Reached"),
        (NEW, None, "Reached"),
        (NEW, "1.1", "Pending"),
        (NEW, "1.0.0", "Pending"),
        (COMMIT, COMMIT[:7], "Reached"),
        (COMMIT, COMMIT[:3], "Pending"),
    ],
)
def test_waiting_for_a_version(version, wanted, outcome):
    assert verdict(released(version), wanted).outcome == outcome


def test_a_revision_has_the_same_hash_on_every_hub():
    staging, prod = released(), released("0.9.0")
    prod.release(NEW)
    prod.run()
    assert staging.status["revision"] != prod.status["revision"]
    assert verdict(prod, staging.status["revision"].partition("-")[2]).outcome == "Reached"


def test_a_change_that_the_operator_has_not_taken_up_is_not_reached():
    hub = three_clusters()
    hub.edit(source={"values": {"replicas": 3}})
    assert verdict(hub, "1.0.0").outcome == "Pending"
    hub.edit(source={"values": {"replicas": "${cluster.typo}"}})
    hub.run()
    assert verdict(hub, "1.0.0").outcome == "Pending"


def test_no_cluster_is_not_every_cluster():
    hub = Hub()
    hub.apply()
    hub.run()
    assert verdict(hub, "1.0.0").outcome == "Pending"


def test_pinned_held_and_skipped_clusters_block_and_are_named():
    pin = {"name": "stay", "clusters": {"names": ["b"]}, "targetRevision": "1.0.0"}
    hub = three_clusters(overrides=[pin], rollout=waves({"soak": "1m"}))
    hub.put(registered("d"))
    hub.run()
    hub.release(NEW)
    hub.run()
    hub.order("hold", "c", 3600)
    hub.order("skip", "d")
    hub.run()
    assert verdict(hub, NEW).outcome == "Pending"

    hub.run(60)

    result = verdict(hub, NEW)
    assert (result.outcome, result.message.split(" (")[0]) == ("Blocked", "1 of 4 clusters run 1.1.0")
    assert result.exceptions == {
        "b": "pinned to 1.0.0 by stay",
        "c": "held until 2030-01-01T01:00:00Z",
        "d": "skipped",
    }
