"""Faults that only show where two features of a rollout meet. random_rollouts/ looks for more."""

import pytest

from argosy.core.effects import Outcome
from argosy.core.marks import PAUSED
from tests.fleet.components.monitoring import Monitoring, http_check
from tests.fleet.components.receivers import EVERYTHING, Receivers, receiver
from tests.fleet.components.simulation import chart, three_clusters, waves
from tests.fleet.components.test_hotfixes import fix, values_of
from tests.fleet.components.test_windows import project

OLD, NEW = "1.0.0", "2.0.0"


def order(hub, *arguments, **options):
    hub.order(*arguments, by="someone", **options)
    hub.run()


def patched(hub):
    return [cluster for cluster, app in sorted(hub.apps().items()) if values_of(app)]


def hotfix_phase(hub):
    return hub.status["hotfixes"][0]["phase"]


def checked(**check):
    return three_clusters(
        rollout=waves({"soak": "10m", "checks": [http_check(**check)]}, onFailure="Rollback")
    )


@pytest.mark.parametrize("kept_by", ["a hold", "a sync window"])
def test_a_canary_that_a_rollback_has_not_reached_must_still_prove_the_revision_after_a_retry(kept_by):
    hub = three_clusters(rollout=waves({"soak": "1h"}))
    hub.release(NEW)
    hub.run(60)
    if kept_by == "a hold":
        order(hub, "hold", "a", 120)
    else:
        hub.put(project("a", duration="3m"))
    order(hub, "rollback")
    order(hub, "retry")

    hub.run(3000)
    assert hub.versions() == {"a": NEW, "b": OLD, "c": OLD}
    hub.run(1000)
    assert hub.ready()[0] == "Reconciled"


def test_a_hotfix_waits_for_a_dependency_also_after_a_rollback():
    hub = three_clusters()
    hub.apply("certs", source=chart(chart="certs"))
    hub.edit(dependsOn=["certs"])
    hub.release(NEW)
    hub.run()
    order(hub, "rollback")
    hub.health = lambda cluster, version: "Degraded" if (cluster, version) == ("b", "3.0.0") else "Healthy"
    hub.release("3.0.0", "certs")
    hub.run()

    hub.edit(hotfixes=[fix()])
    hub.run()

    assert patched(hub) == ["a", "c"]


def test_a_hotfix_does_not_take_the_blame_for_a_check_that_is_failing_already():
    hub = checked(interval="1m", failuresInARow=3)
    Monitoring(hub, lambda cluster: "Fail" if hub.versions()[cluster] == NEW else "Pass")
    hub.release(NEW)
    hub.run(30)

    hub.edit(hotfixes=[fix()])
    hub.run(300)

    assert (hub.status["phase"], hotfix_phase(hub), patched(hub)) == (
        "RolledBack",
        "Complete",
        ["a", "b", "c"],
    )


def test_a_cluster_that_a_hotfix_has_failed_on_names_the_retry_that_frees_it():
    hub = three_clusters(rollout=waves({"checks": [http_check()]}))
    monitoring = Monitoring(hub, lambda cluster: "Fail")
    hub.edit(hotfixes=[fix()])
    hub.run()
    monitoring.result = lambda cluster: "Pass"
    hub.release(NEW)
    hub.run(10)
    assert f"or run `argosy fleet retry mesh --hotfix {fix()['name']}`" in hub.status["problems"][0]["cause"]

    order(hub, "retry", hotfix=fix()["name"])
    hub.run(120)

    assert (hub.ready()[0], patched(hub)) == ("Reconciled", ["a", "b", "c"])


def awaiting_a_check(result):
    hub = checked()
    monitoring = Monitoring(hub, lambda cluster: result)
    hub.edit(hotfixes=[fix()])
    hub.run()
    return hub, monitoring


def test_a_hotfix_does_not_halt_for_a_check_that_a_restarted_operator_has_yet_to_run():
    hub, monitoring = awaiting_a_check("Pending")
    hub.tick(3600)
    answers, hub.outcome = hub.outcome, lambda effect: Outcome()
    hub.run()

    monitoring.result, hub.outcome = lambda cluster: "Pass", answers
    hub.run()

    assert hotfix_phase(hub) == "Complete"


def test_a_pause_stops_the_timeout_of_a_hotfixs_unknown_check():
    hub, monitoring = awaiting_a_check("Unknown")
    hub.annotate({PAUSED: "true"})
    hub.run(3600)
    hub.annotate({PAUSED: None})
    hub.run(60)

    monitoring.result = lambda cluster: "Pass"
    hub.run(120)

    assert hotfix_phase(hub) == "Complete"


def test_receivers_hear_that_a_hotfix_which_has_left_the_spec_is_taken_off():
    hub = three_clusters(rollout=waves({"soak": "1h"}, notify=[receiver(events=EVERYTHING)]))
    heard = Receivers(hub)
    hub.edit(hotfixes=[fix(clusters={"names": ["a"]})])
    hub.run()
    hub.edit(hotfixes=[], source={"targetRevision": NEW})
    hub.run()

    order(hub, "rollback", hotfix=fix()["name"])

    assert (heard.last()["hotfix"], heard.last()["event"]) == (fix()["name"], "RolledBack")
    assert "hotfixes" not in hub.status


def test_a_hotfix_that_was_taken_off_does_not_hide_what_the_revision_waits_for():
    hub = three_clusters(rollout=waves(rest={"approval": "Manual"}))
    hub.edit(hotfixes=[fix()], source={"targetRevision": NEW})
    hub.run()

    order(hub, "rollback", hotfix=fix()["name"])

    assert hub.ready()[1].endswith("Meanwhile: Wave rest waits for `argosy fleet approve mesh`")
