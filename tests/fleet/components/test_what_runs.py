"""Status, metrics and the matrix say what runs where."""

import pytest

from argosy.api.fleet.promotion import verdict_on
from argosy.cli.fleet.matrix_text import hubs_text
from argosy.core.marks import PAUSED
from argosy.fleet.clusters.model import TargetCluster
from tests.fleet.components.simulation import Hub, chart, three_clusters, version_of, waves
from tests.support.fleet import NAMESPACE, compared, registered

OLD, NEW = "1.0.0", "2.0.0"


def by_version(hub):
    gauges = (g for g in hub.plans["mesh"].gauges if g.name == "argosy_fleet_version_clusters" and g.value)
    return {(gauge.labels["version"], gauge.labels["healthy"]): gauge.value for gauge in gauges}


def overview(hub):
    return " ".join(hubs_text([hub.matrix()], detailed=False, expand=False).splitlines()[1].split())


def test_versions_that_overrides_set_are_named():
    pin = {"clusters": {"names": ["b", "c"]}, "targetRevision": "1.0.1"}
    hub = three_clusters(source=chart(targetRevision=NEW), overrides=[pin])
    assert hub.ready() == ("Reconciled", "3 of 3 clusters are healthy at 1.0.1 (2), 2.0.0 (1)")
    assert (hub.status["version"], hub.status["running"]) == (NEW, "1.0.1 (2), 2.0.0 (1)")
    assert hub.status["versions"][0] == {"version": "1.0.1", "clusters": 2, "healthy": 2}
    assert by_version(hub) == {("1.0.1", "true"): 2, (NEW, "true"): 1}
    assert overview(hub) == "mesh 2.0.0 Complete - 3/3 1.0.1 (2), 2.0.0 (1)"


@pytest.mark.parametrize("on_failure", ["Rollback", "Halt"])
def test_after_a_rollback_all_are_healthy_at_the_old_version_and_the_new_is_not_reached(on_failure):
    hub = three_clusters(rollout=waves(onFailure=on_failure))
    hub.health = lambda cluster, version: "Degraded" if version == NEW else "Healthy"
    hub.release(NEW)
    hub.run(60)
    if on_failure == "Halt":
        assert by_version(hub) == {(OLD, "true"): 2, (NEW, "false"): 1}
        hub.order("rollback")
        hub.run()
    (shown,) = hub.matrix().components
    assert [hub.status[key] for key in ("version", "running", "healthy", "clusters")] == [OLD, OLD, 3, 3]
    assert overview(hub).startswith("mesh 1.0.0 RolledBack - 3/3 1.0.0 revision 2-")
    assert [(cell.state, cell.up_to_date) for cell in shown.cells] == [("Healthy", False)] * 3
    assert shown.cells[0].cause.startswith("was rolled back after: Degraded")
    assert [verdict_on(shown, wanted).outcome for wanted in (None, NEW)] == ["Blocked"] * 2


def test_a_version_that_argo_cd_never_synced_does_not_run():
    hub = three_clusters(rollout=waves())
    hub.health = lambda cluster, version: None if version == NEW else "Healthy"
    hub.release(NEW)
    hub.run(3)
    assert (version_of(hub.apps()["a"]), hub.status["running"]) == (NEW, OLD)
    error = {"type": "ComparisonError", "message": "no such version"}
    hub.report("a", sync=compared(hub.apps()["a"], sync="Unknown")["sync"], conditions=[error])
    hub.run(60)
    assert (hub.status["phase"], hub.status["running"]) == ("Halted", OLD)
    cell = hub.matrix().components[0].cells[0]
    assert (cell.cluster, cell.state, cell.version) == ("a", "Failed", OLD)


def probed(name, reachable):
    return TargetCluster.api_kind().new(name, NAMESPACE, status={"reachable": reachable})


def test_an_unreachable_cluster_is_not_healthy_whatever_argo_cd_last_saw():
    hub = three_clusters()
    writes = hub.writes
    hub.put(probed("a", True), probed("b", False), probed("other", False))
    hub.run()
    cell = hub.matrix().components[0].cells[0]
    assert (cell.cluster, cell.state, cell.health, cell.up_to_date) == ("b", "Unhealthy", "Unknown", False)
    assert (hub.ready()[0], hub.status["healthy"], hub.status["unreachable"]) == (
        "ClusterUnhealthy",
        2,
        ["b"],
    )
    assert "b: Unreachable" in hub.ready()[1]
    assert by_version(hub) == {(OLD, "true"): 2, (OLD, "false"): 1}

    hub.put(probed("b", True))
    hub.run()

    assert (hub.ready()[0], hub.writes) == ("Reconciled", writes)


def test_nor_is_it_while_the_component_is_paused():
    hub = three_clusters()
    hub.annotate({PAUSED: "incident"})
    hub.put(probed("b", False))
    hub.run()
    assert [cell.health for cell in hub.matrix().components[0].cells] == ["Healthy", "Unknown", "Healthy"]


def test_a_component_without_a_rollout_whose_only_cluster_failed_is_not_complete():
    hub = Hub(registered("a"))
    hub.health = lambda cluster, version: "Degraded"
    hub.apply()
    hub.run(60)
    assert (hub.status["phase"], hub.ready()[0]) == ("Failed", "ClusterUnhealthy")
    assert hub.events[-1].warning
    assert hub.events[-1].message.endswith("but failed on a")
    assert verdict_on(hub.matrix().components[0], OLD).outcome == "Blocked"

    hub.health = lambda cluster, version: "Healthy"
    hub.run()

    assert (hub.status["phase"], hub.ready()[0]) == ("Complete", "Reconciled")
