"""Hotfixes with people's actions, checks and windows, on the simulated hub."""

import pytest

from argosy.fleet.components.actions.rules import Refused
from tests.fleet.components.monitoring import Monitoring, http_check
from tests.fleet.components.simulation import chart, waves
from tests.fleet.components.test_hotfixes import (
    NEW,
    OLD,
    PIN,
    fix,
    fleet,
    order,
    patch,
    progress,
    release,
    running,
    state,
)
from tests.fleet.components.test_windows import HOUR, office, project
from tests.support.fleet import registered

APPROVERS = {"approval": "Manual", "approvers": {"groups": ["sre"], "count": 2}}
CANARY_ONLY, EVERYWHERE = ["1.0.0+good", OLD, OLD], ["1.0.0+good"] * 3


def steer(hub, verb, by="one", groups=("sre",), hotfix="cve", **options):
    return order(hub, verb, by=by, groups=groups, hotfix=hotfix, **options)


def test_a_typo_in_the_canarys_selector_does_not_ship_it_everywhere():
    hub = fleet(rollout=waves({"clusters": {"names": ["typo"]}, "minClusters": 1}))
    patch(hub, fix(), seconds=HOUR)
    assert running(hub) == [OLD] * 3
    assert "wave canary needs 1 cluster (minClusters), and has 0" in hub.ready()[1]
    hub.edit(rollout=waves({"clusters": {"names": ["a"]}, "minClusters": 1}))
    hub.run()
    assert running(hub) == EVERYWHERE


def test_a_cluster_that_it_stalls_at_the_last_moment_does_not_count_towards_min_clusters():
    canary = {"clusters": {"names": ["a", "b"]}, "minClusters": 2, "maxParallel": 2}
    hub = fleet({"b": "Progressing"}, rollout=waves(canary, timeout="5m"))
    patch(hub, fix())
    release(hub, NEW, 60)
    assert running(hub) == ["2.0.0+good", "1.0.0+good", OLD]
    hub.run(HOUR)
    assert running(hub) == ["2.0.0+good", "1.0.0+good", OLD]
    assert "needs 2 clusters (minClusters), and has 1 without b" in str(hub.status["conditions"])


def test_a_rollback_takes_it_off_at_once_and_it_stays_off_until_a_retry():
    ailing = {}
    hub = fleet(ailing, rollout=waves(rest={"maxParallel": 1}))
    patch(hub, fix())
    ailing |= dict.fromkeys("abc", "Progressing")
    assert steer(hub, "rollback") == "Taking hotfix cve off every cluster"
    assert running(hub) == [OLD] * 3
    ailing.clear()
    hub.put(registered("d"))
    release(hub, NEW, HOUR)
    assert (running(hub), hub.status["phase"], progress(hub)) == ([NEW] * 4, "Complete", ("RolledBack", 4))
    assert hub.ready()[0] == "HotfixRolledBack"
    ailing["a"] = "Progressing"
    steer(hub, "retry")
    assert running(hub) == ["2.0.0+good", NEW, NEW, NEW]


@pytest.mark.parametrize("left_the_spec", [False, True])
def test_a_bad_one_is_taken_off_and_the_soak_ends_at_its_time(left_the_spec):
    hub = fleet(rollout=waves({"soak": "10m"}, onFailure="Rollback"))
    release(hub, NEW, 60)
    patch(hub, fix("bad"), seconds=60)
    if left_the_spec:
        patch(hub)
        assert hub.ready()[0] == "HotfixHalted"
    steer(hub, "rollback", seconds=479)
    assert running(hub) == [NEW, OLD, OLD]
    patch(hub, seconds=1)
    assert (running(hub), hub.ready()[0], state(hub).patches) == ([NEW] * 3, "Reconciled", {})


def test_of_two_bad_ones_the_second_answers_for_the_cluster_once_the_first_is_off():
    hub = fleet(rollout=waves({"soak": "1h"}, onFailure="Rollback"))
    release(hub, NEW)
    patch(hub, fix("bad"), seconds=60)
    patch(hub, fix("bad", "second", source={"values": {"debug": True}}), seconds=60)
    hub.health = lambda cluster, version: "Degraded" if cluster == "a" else "Healthy"
    steer(hub, "rollback", seconds=60)
    assert (hub.status["phase"], progress(hub, "second")[0]) == ("Soaking", "Halted")


def test_an_edit_puts_it_back_on_and_no_rollback_of_a_revision_does():
    hub = fleet()
    patch(hub, fix())
    steer(hub, "rollback")
    patch(hub, fix("better"))
    assert running(hub) == ["1.0.0+better"] * 3
    hub.release(NEW)
    patch(hub)
    steer(hub, "rollback")
    order(hub, "rollback")
    assert running(hub) == [OLD] * 3


def test_a_canary_that_it_no_longer_pins_soaks_the_revision_in_full():
    hub = fleet(rollout=waves({"soak": "10m"}))
    patch(hub, PIN | {"clusters": {"names": ["a"]}})
    release(hub, NEW, HOUR)
    steer(hub, "rollback", seconds=599)
    assert running(hub) == [NEW, OLD, OLD]
    hub.run(1)
    assert running(hub) == [NEW] * 3


def test_a_retry_tries_the_failed_cluster_again_and_leaves_a_halted_revision_halted():
    ailing = {}
    hub = fleet(ailing)
    hub.edit(hotfixes=[fix()])
    ailing["a"] = "Progressing"
    hub.run(600)
    steer(hub, "retry", seconds=600)
    assert (running(hub), hub.reasons()["HotfixFailed"]) == (CANARY_ONLY, 2)
    ailing.clear()
    hub.run()
    release(hub, "bad", 60)
    steer(hub, "retry")
    assert (running(hub), hub.status["phase"]) == (["bad+good", *EVERYWHERE[1:]], "Halted")
    assert "RolloutRetried" not in hub.reasons()


def test_a_wave_with_approvers_waits_for_as_many_users_of_its_groups():
    hub = fleet(rollout=waves(rest=APPROVERS))
    patch(hub, fix())
    assert progress(hub) == ("AwaitingApproval", 2)
    edition = hub.status["hotfixes"][0]["edition"]
    assert (
        f"`argosy fleet approve mesh --hotfix cve --revision {edition}` by 2 users of sre" in hub.ready()[1]
    )
    steer(hub, "approve")
    with pytest.raises(Refused, match="one has agreed already"):
        steer(hub, "approve")
    with pytest.raises(Refused, match="only users of sre count"):
        steer(hub, "approve", by="other", groups=["dev"])
    assert running(hub) == CANARY_ONLY
    steer(hub, "approve", by="two")
    assert running(hub) == EVERYWHERE


def test_approvals_of_a_hotfix_and_of_a_revision_do_not_count_for_each_other():
    hub = fleet(rollout=waves(rest=APPROVERS))
    release(hub, NEW)
    patch(hub, fix())
    order(hub, "approve", wave="rest", by="one", groups=["sre"])
    steer(hub, "approve", by="two")
    assert running(hub) == ["2.0.0+good", OLD, OLD]
    steer(hub, "approve")
    assert running(hub) == ["2.0.0+good", *EVERYWHERE[1:]]
    patch(hub, fix("better"))
    order(hub, "approve", wave="rest", by="two", groups=["sre"])
    assert running(hub) == ["2.0.0+better", "2.0.0+good", "2.0.0+good"]


@pytest.mark.parametrize(
    ("meanwhile", "fields", "detail"),
    [
        ([fix("other")], {}, "is not the hotfix's current edition"),
        ([fix("other"), fix()], {}, "it was made before hotfix cve@"),
        ([], {"hotfix": "cvf"}, '"cvf" is not one of its hotfixes'),
        ([], {"wave": "canary"}, 'wave "canary" needs no approval for hotfix cve'),
        ([], {"action": "SkipSoak"}, "a hotfix can only be approved"),
        ([], {"action": "Retry", "wave": None}, "has neither failed nor been taken off"),
    ],
)
def test_the_operator_refuses_what_does_not_fit(meanwhile, fields, detail):
    hub = fleet(rollout=waves(rest=APPROVERS | {"approvers": {"groups": ["sre"], "count": 1}}))
    patch(hub, fix())
    made, edition = hub.now, state(hub).hotfix("cve").edition
    for hotfix in meanwhile:
        hub.tick()
        patch(hub, hotfix)
    now, hub.now = hub.now, made
    approval = {"action": "Approve", "wave": "rest", "hotfix": "cve", "revision": edition} | fields
    status = hub.create_action(by={"user": "one", "groups": ["sre"]}, **approval)
    hub.now = now
    hub.run()
    assert (status()["outcome"], running(hub)[1:]) == ("Refused", [OLD, OLD])
    assert detail in status()["detail"]


def test_no_annotation_steers_it_nor_does_an_action_for_an_edit_that_has_not_begun():
    hub = fleet()
    patch(hub, fix())
    with pytest.raises(Refused, match="only a RolloutAction can steer a hotfix"):
        hub.order("rollback", hotfix="cve")
    hub.edit(hotfixes=[fix("better")])
    with pytest.raises(Refused, match="is not being rolled out yet"):
        steer(hub, "rollback")


def test_a_command_for_the_revision_points_to_the_hotfix_that_it_would_fit():
    hub = fleet(rollout=waves(rest={"approvers": {"groups": ["sre"]}}))
    patch(hub, fix())
    with pytest.raises(Refused, match="the rollout is Complete; for the hotfix, add --hotfix cve"):
        hub.order("approve", by="one")
    patch(hub, fix("bad"), seconds=60)
    with pytest.raises(Refused, match="; for the hotfix, add --hotfix cve"):
        hub.order("retry", by="one")


@pytest.mark.parametrize("seconds", [0, HOUR])
@pytest.mark.parametrize("choice", [{"wave": "rest"}, {"reviewed": True}])
def test_whoever_forgets_the_flag_does_not_approve_the_upgrade_in_place_of_the_hotfix(seconds, choice):
    hub = fleet(rollout=waves({"soak": "1h"}, {"approvers": {"groups": ["sre"]}}))
    release(hub, NEW, seconds)
    patch(hub, fix())
    with pytest.raises(Refused, match="add --hotfix cve, or --wave rest"):
        hub.order("approve", by="one", groups=["sre"])
    order(hub, "approve", by="one", groups=["sre"], seconds=HOUR, **choice)
    assert running(hub) == ["2.0.0+good", NEW, NEW]


def test_whoever_takes_a_bad_edit_off_is_told_that_the_good_edition_goes_too():
    hub = fleet()
    patch(hub, fix())
    patch(hub, fix("bad"), seconds=60)
    assert "which also takes an earlier edition off b, c; undoing the edit keeps that" in hub.ready()[1]
    assert len(hub.ready()[1].splitlines()) == 1
    assert hub.order("rollback", hotfix="cve", by="one").endswith("and so an earlier edition off b, c")


def test_one_that_no_cluster_has_says_why_it_is_still_listed():
    hub = fleet()
    patch(hub, fix())
    hub.edit(hotfixes=[])
    release(hub, NEW)
    assert hub.status["hotfixes"][0]["message"].endswith("no cluster has it, but a rollback brings it back")


def checked(result, canary=None, rest=None, **rules):
    hub = fleet(rollout=waves({"checks": [http_check(failuresInARow=3)]} | (canary or {}), rest, **rules))
    return hub, Monitoring(hub, lambda path: result)


def test_checks_run_once():
    hub, monitoring = checked("Pass", {"soak": "1h"}, {"checks": [http_check(path="/all")]})
    patch(hub, fix(), seconds=HOUR)
    assert (running(hub), [path for _, path, _ in monitoring.runs]) == (EVERYWHERE, ["a", "all"])


def test_a_failed_check_stops_it_and_not_the_revision_that_soaks_there():
    hub, monitoring = checked("Pass", {"soak": "1h"}, onFailure="Rollback")
    release(hub, NEW, 60)
    monitoring.result = lambda path: "Fail" if "+" in running(hub)[0] else "Pass"
    patch(hub, fix(), seconds=600)
    assert (running(hub), hub.status["phase"]) == (["2.0.0+good", OLD, OLD], "Soaking")
    assert "hotfix cve failed on a (check smoke failed" in hub.ready()[1]
    steer(hub, "rollback", seconds=HOUR - 660)
    assert running(hub) == [NEW] * 3


def test_a_failed_check_within_max_failures_names_the_retry_that_ends_it():
    hub = fleet(rollout=waves(rest={"checks": [http_check()], "maxFailures": 1}))
    monitoring = Monitoring(hub, lambda cluster: "Fail" if cluster == "b" else "Pass")
    patch(hub, fix(), seconds=60)
    monitoring.result = lambda cluster: "Pass"
    hub.run(HOUR)
    assert (progress(hub), hub.ready()[0]) == (("Complete", 0), "ClusterUnhealthy")
    assert "run `argosy fleet retry mesh --hotfix cve`" in hub.ready()[1]
    steer(hub, "retry", seconds=60)
    assert hub.ready()[0] == "Reconciled"


def test_an_unknown_check_halts_it_at_the_timeout_whatever_may_fail():
    hub, monitoring = checked("Unknown", maxFailures=5)
    patch(hub, fix(), seconds=599)
    assert "a: check smoke has not passed" in hub.ready()[1]
    hub.run(1)
    monitoring.result = lambda path: "Pass"
    hub.run(HOUR)
    assert (running(hub), progress(hub)[0]) == (CANARY_ONLY, "Halted")
    steer(hub, "retry")
    assert running(hub) == EVERYWHERE


def test_a_check_that_the_revision_has_failed_does_not_stop_it():
    hub, _ = checked("Fail")
    release(hub, NEW, 600)
    patch(hub, fix())
    assert (running(hub), hub.status["phase"]) == (["2.0.0+good", *EVERYWHERE[1:]], "Halted")


def test_it_waits_for_a_change_window_unless_it_ignores_them_or_is_taken_off():
    hub = fleet()
    hub.put(office("b", "c"))
    patch(hub, fix(), seconds=HOUR)
    assert running(hub) == CANARY_ONLY
    assert "the next opening is at 2030-01-01T09:00:00Z" in hub.status["hotfixes"][0]["message"]
    release(hub, NEW)
    patch(hub, fix(ignoreWindows=True))
    assert running(hub) == ["2.0.0+good", *EVERYWHERE[1:]]
    steer(hub, "rollback")
    assert running(hub) == [NEW, OLD, OLD]


def test_a_projects_sync_window_holds_it_in_every_case():
    hub = fleet()
    hub.put(project("b"))
    patch(hub, fix(ignoreWindows=True), seconds=9 * HOUR - 1)
    assert (running(hub), progress(hub)) == (["1.0.0+good", OLD, "1.0.0+good"], ("Progressing", 1))
    assert "default" in hub.status["hotfixes"][0]["message"]
    hub.run(15 * HOUR + 1)
    assert running(hub) == EVERYWHERE
    steer(hub, "rollback")
    assert running(hub) == [OLD, "1.0.0+good", OLD]
    assert hub.status["hotfixes"][0]["message"] == "hotfix cve was taken off, but is still on b"
    hub.run(9 * HOUR)
    assert running(hub) == [OLD] * 3


def test_its_timeout_stands_still_while_a_sync_window_is_closed():
    hub = fleet()
    hub.put(project("a", schedule="5 0 * * *", duration="1h"))
    hub.health = lambda cluster, version: None
    patch(hub, fix(), seconds=HOUR + 599)
    assert progress(hub)[0] == "Progressing"
    hub.run(1)
    assert progress(hub)[0] == "Halted"


def test_a_skipped_cluster_gets_it_and_is_not_waited_for():
    ailing = {}
    hub = fleet(ailing)
    order(hub, "skip", "b")
    ailing["b"] = "Progressing"
    patch(hub, fix())
    assert (running(hub), progress(hub)[0]) == (["1.0.0+good"] * 3, "Complete")


def test_a_cluster_that_waits_for_its_first_install_does_not_get_it_untried():
    hub = fleet()
    hub.put(project("d"), registered("d"))
    order(hub, "hold", "a", 24 * HOUR)
    patch(hub, fix(clusters={"names": ["a", "d"]}))
    assert running(hub) == [OLD] * 3
    hub.put(project())
    hub.run(HOUR)
    assert running(hub) == [OLD] * 4
    order(hub, "hold", "a", 0, seconds=60)
    assert running(hub) == ["1.0.0+good", OLD, OLD, "1.0.0+good"]


def test_a_skipped_cluster_keeps_a_retired_one_until_the_next_revision_reaches_it():
    hub = fleet(rollout=waves({"approval": "Manual"}, {"approval": "Manual"}))
    patch(hub, PIN | {"clusters": {"names": ["a"]}})
    release(hub, NEW)
    order(hub, "approve")
    order(hub, "skip", "a")
    patch(hub)
    release(hub, "3.0.0", HOUR)
    assert (running(hub), hub.status["phase"]) == (["1.0.1", OLD, OLD], "AwaitingApproval")
    order(hub, "approve")
    assert running(hub) == ["3.0.0", OLD, OLD]


def test_a_held_cluster_loses_one_that_is_taken_off_only_when_the_hold_ends():
    hub = fleet()
    patch(hub, fix())
    order(hub, "hold", "b", 3600)
    order(hub, "rollback", hotfix="cve", by="one", seconds=3599)
    assert running(hub) == ["1.0.0", "1.0.0+good", "1.0.0"]
    hub.run(1)
    assert running(hub) == ["1.0.0"] * 3


def test_one_for_several_sources_stalls_a_cluster_whose_revision_has_one():
    hub = fleet(rollout=waves(rest={"approval": "Manual"}))
    hotfix = {"name": "cve", "sources": {"main": {"values": {"tag": "good"}}}}
    hub.edit(source=None, sources={"main": chart(targetRevision="2.0.0")}, hotfixes=[hotfix])
    hub.run(60)
    assert (hub.ready()[0], "hotfix cve does not fit" in hub.ready()[1]) == ("ClusterStalled", True)

    order(hub, "rollback", hotfix="cve", by="one", seconds=60)
    order(hub, "approve", seconds=60)
    order(hub, "retry", hotfix="cve", by="one", seconds=60)
    assert (progress(hub), set(hub.versions().values())) == (("Complete", 0), {"2.0.0"})
