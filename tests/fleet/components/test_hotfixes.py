"""Hotfixes on the simulated hub. `a` is the canary, and every cluster starts at 1.0.0."""

import pytest

from argosy.core.objects import dig
from argosy.fleet.components import store
from tests.fleet.components.simulation import Hub, chart, three_clusters, waves
from tests.support.fleet import labelled, registered

OLD, NEW = "1.0.0", "2.0.0"


def fix(tag="good", name="cve", **fields):
    return {"name": name, "values": {"image": {"tag": tag}}, **fields}


def values_of(app):
    return dig(app, "spec", "source", "helm", "valuesObject", default={})


def running(hub):
    """In the order of the clusters' names, like "2.0.0+good"."""
    tags = {cluster: dig(values_of(app), "image", "tag") for cluster, app in hub.apps().items()}
    return ["+".join(filter(None, (version, tags[cluster]))) for cluster, version in hub.versions().items()]


def fleet(ailing=None, **spec):
    """The tag or version "bad" is Degraded, and "slow" Progressing. `ailing` has more, by cluster."""
    hub, ailing = three_clusters(**{"rollout": waves()} | spec), {} if ailing is None else ailing

    def health(cluster, version):
        has = (version, dig(values_of(hub.apps()[cluster]), "image", "tag"))
        return ailing.get(cluster) or (
            "Degraded" if "bad" in has else "Progressing" if "slow" in has else "Healthy"
        )

    hub.health = health
    return hub


def patch(hub, *hotfixes, seconds=0):
    hub.edit(hotfixes=list(hotfixes))
    hub.run(seconds)


def release(hub, version, seconds=0):
    hub.release(version)
    hub.run(seconds)


def order(hub, verb, *arguments, seconds=0, **options):
    confirmation = hub.order(verb, *arguments, **options)
    hub.run(seconds)
    return confirmation


def state(hub):
    return store.state_in(hub.application_set(), "mesh")


def progress(hub, name="cve"):
    (hotfix,) = (each for each in hub.status["hotfixes"] if each["name"] == name)
    return hotfix["phase"], hotfix["lacking"]


def lacking_metric(hub):
    gauges = hub.plans["mesh"].gauges
    return {g.labels["hotfix"]: g.value for g in gauges if g.name == "argosy_fleet_hotfix_lacking_clusters"}


def test_it_makes_no_revision_and_needs_neither_soak_nor_manual_approval():
    hub = fleet(rollout=waves({"soak": "1h"}, {"approval": "Manual"}))
    revision = hub.status["revision"]
    patch(hub, fix())
    assert running(hub) == ["1.0.0+good"] * 3
    assert (hub.status["revision"], hub.ready()[0], progress(hub)) == (
        revision,
        "Reconciled",
        ("Complete", 0),
    )
    assert hub.reasons() == {"HotfixStarted": 1, "HotfixComplete": 1}
    writes = hub.writes
    hub.run(3600)
    assert hub.writes == writes


def test_it_goes_wave_by_wave_and_those_that_lack_it_are_counted():
    ailing = {"a": "Progressing"}
    hub = fleet(ailing)
    patch(hub, fix())
    assert running(hub) == ["1.0.0+good", OLD, OLD]
    assert (progress(hub), lacking_metric(hub)) == (("Progressing", 3), {"cve": 3})
    assert hub.ready()[1].startswith(
        "Hotfix cve: 3 clusters still without it; a: it is Synced and Progressing"
    )
    ailing |= {"a": None, "b": "Progressing"}
    hub.run()
    assert (hub.status["hotfixes"][0]["wave"], lacking_metric(hub)) == ("rest", {"cve": 1})
    ailing.clear()
    hub.run()
    assert (progress(hub), lacking_metric(hub)) == (("Complete", 0), {"cve": 0})


@pytest.mark.parametrize(
    ("own", "at_a_time"), [({}, 1), ({"maxParallel": "50%"}, 2), ({"maxParallel": 3}, 3)]
)
def test_its_own_max_parallel_takes_the_place_of_the_waves(own, at_a_time):
    hub = Hub(*(registered(name) for name in "abcd"))
    hub.apply(rollout=waves(rest={"maxParallel": 1}))
    hub.run()
    hub.health = lambda cluster, version: None
    patch(hub, fix(**own))
    assert running(hub).count("1.0.0+good") == at_a_time


def test_the_soak_ends_at_its_original_time_and_production_gets_only_the_patch():
    ailing = {}
    hub = fleet(ailing, rollout=waves({"soak": "30m"}))
    release(hub, NEW, 600)
    hub.edit(hotfixes=[fix()])
    ailing["a"] = "Progressing"
    hub.run(120)
    ailing.clear()
    hub.run(1079)
    assert (running(hub), hub.status["phase"]) == (["2.0.0+good", "1.0.0+good", "1.0.0+good"], "Soaking")
    hub.run(1)
    assert running(hub) == ["2.0.0+good"] * 3


def test_it_voids_no_approval_and_opens_no_wave():
    hub = fleet(rollout=waves({"soak": "10m"}, {"approval": "Manual"}))
    release(hub, NEW)
    order(hub, "approve")
    patch(hub, fix(), seconds=600)
    assert running(hub) == ["2.0.0+good"] * 3

    release(hub, "3.0.0", 600)
    patch(hub, fix("better"), seconds=600)
    assert (running(hub), hub.status["phase"]) == (
        ["3.0.0+better"] + ["2.0.0+better"] * 2,
        "AwaitingApproval",
    )


def test_it_proves_nothing_of_a_revision_that_has_the_same_patch():
    hub = fleet(rollout=waves({"soak": "10m"}, {"approval": "Manual"}))
    patch(hub, fix())
    hub.edit(hotfixes=[], source={"values": {"image": {"tag": "good"}}})
    hub.run(599)
    assert hub.status["phase"] == "Soaking"
    hub.run(1)
    assert hub.status["phase"] == "AwaitingApproval"
    order(hub, "approve")
    assert (running(hub), hub.status["phase"]) == (["1.0.0+good"] * 3, "Complete")


def test_a_bad_one_stops_at_the_canary_and_stays_stopped():
    hub = fleet(rollout=waves(onFailure="Rollback"))
    patch(hub, fix("bad"), seconds=3600)
    assert (running(hub), progress(hub)) == (["1.0.0+bad", OLD, OLD], ("Halted", 2))
    reason, message = hub.ready()
    assert (reason, hub.status["phase"]) == ("HotfixHalted", "Complete")
    assert "hotfix cve failed on a (Degraded" in message
    assert "`argosy fleet rollback mesh --hotfix cve`" in message
    hub.health = lambda cluster, version: "Healthy"
    hub.run(3600)
    assert running(hub) == ["1.0.0+bad", OLD, OLD]


def test_one_that_hangs_fails_at_the_timeout():
    hub = fleet(rollout=waves({"timeout": "3m"}))
    patch(hub, fix("slow"), seconds=179)
    assert progress(hub)[0] == "Progressing"
    hub.run(1)
    assert "failed on a (not done within 3m" in hub.ready()[1]


def test_a_canary_that_breaks_later_stops_it_too():
    ailing = {"b": "Progressing"}
    hub = fleet(ailing, rollout=waves(rest={"maxParallel": 1}))
    patch(hub, fix())
    ailing["a"] = "Degraded"
    hub.run(5)
    del ailing["b"]
    hub.run(5)
    assert (running(hub), progress(hub)[0]) == (["1.0.0+good", "1.0.0+good", OLD], "Halted")


def test_failures_within_the_limit_do_not_stop_it():
    ailing = {}
    hub = fleet(ailing, rollout=waves(rest={"maxParallel": 1, "maxFailures": 1}))
    hub.edit(hotfixes=[fix()])
    ailing["b"] = "Progressing"
    hub.run(600)
    assert (running(hub), progress(hub)[0]) == (["1.0.0+good"] * 3, "Complete")
    assert [problem["cluster"] for problem in hub.status["problems"]] == ["b"]


def test_its_failure_neither_halts_a_revision_nor_rolls_it_back():
    hub = fleet(rollout=waves({"soak": "10m"}, onFailure="Rollback"))
    release(hub, NEW, 60)
    patch(hub, fix("bad"), seconds=3600)
    assert running(hub) == ["2.0.0+bad", OLD, OLD]
    assert not {"RolloutHalted", "RollingBack", "ClusterFailed"} & hub.reasons().keys()
    patch(hub, fix())
    assert running(hub) == ["2.0.0+good"] * 3


def test_a_revision_goes_on_past_the_wave_in_which_it_failed():
    hub = fleet(rollout=waves(rest={"approval": "Manual"}))
    release(hub, NEW)
    patch(hub, fix("bad"), seconds=60)
    order(hub, "approve")
    assert (running(hub), hub.status["phase"]) == (["2.0.0+bad", NEW, NEW], "Complete")


def test_its_failure_stops_no_other_hotfix():
    hub = fleet()
    patch(hub, fix("bad"), {"name": "other", "values": {"debug": True}}, seconds=60)
    assert (progress(hub), progress(hub, "other")) == (("Halted", 2), ("Complete", 0))
    assert [values_of(app)["debug"] for app in hub.apps().values()] == [True] * 3


def test_one_that_takes_the_place_of_a_failed_one_must_mend_the_canary():
    hub = fleet()
    patch(hub, fix("bad"), seconds=60)
    patch(hub, fix("slow", "second"), seconds=600)
    assert (running(hub), progress(hub, "second")[0]) == (["1.0.0+slow", OLD, OLD], "Halted")


def test_a_revision_is_not_tried_on_a_cluster_that_it_has_broken_unless_it_replaces_it():
    hub = fleet()
    patch(hub, fix("bad"), seconds=60)
    release(hub, NEW, 3600)
    assert (running(hub), hub.status["phase"]) == (["1.0.0+bad", OLD, OLD], "Progressing")
    assert "hotfix cve has failed here" in hub.status["problems"][0]["cause"]
    patch(hub)
    assert (running(hub), hub.ready()[0]) == ([NEW] * 3, "Reconciled")


def test_an_edit_goes_through_the_waves_again():
    hub = fleet()
    patch(hub, fix())
    patch(hub, fix("bad"), seconds=60)
    assert (running(hub), progress(hub)) == (["1.0.0+bad", "1.0.0+good", "1.0.0+good"], ("Halted", 2))
    hub.put(registered("d"))
    hub.run()
    assert running(hub)[3] == "1.0.0+good"
    patch(hub, fix("better"))
    assert (running(hub), hub.ready()[0]) == (["1.0.0+better"] * 4, "Reconciled")
    assert len(state(hub).patches) == 1


def test_a_wider_selector_does_not_carry_a_failed_one_past_the_canary():
    hub = fleet()
    patch(hub, fix("bad", clusters={"names": ["a"]}), seconds=60)
    patch(hub, fix("bad"), seconds=60)
    assert (running(hub), progress(hub)[0]) == (["1.0.0+bad", OLD, OLD], "Halted")


def test_it_follows_its_selector_and_the_labels():
    hub = fleet()
    patch(hub, fix())
    patch(hub, fix(clusters=labelled(ring="canary")))
    assert running(hub) == ["1.0.0+good", OLD, OLD]
    hub.put(registered("a"), registered("b", ring="canary"))
    hub.run()
    assert running(hub) == [OLD, "1.0.0+good", OLD]


def test_the_last_wins_and_a_new_order_goes_through_the_waves():
    hub = fleet()
    patch(hub, fix("bad", "first"), fix("good", "second"), seconds=60)
    patch(hub, fix("old", "first"), fix("good", "second"), seconds=60)
    assert running(hub) == ["1.0.0+good"] * 3
    patch(hub, fix("bad", "first"), fix("good", "second"), seconds=60)
    patch(hub, fix("good", "second"), fix("bad", "first"), seconds=60)
    assert running(hub) == ["1.0.0+bad", "1.0.0+good", "1.0.0+good"]


def test_it_reaches_every_cluster_while_a_revision_is_halted():
    hub = fleet()
    release(hub, "bad", 60)
    patch(hub, fix())
    assert running(hub) == ["bad+good", "1.0.0+good", "1.0.0+good"]
    assert (hub.status["phase"], progress(hub)) == ("Halted", ("Complete", 0))


def test_a_cluster_that_was_only_unhealthy_must_still_sync_it():
    hub = fleet()
    release(hub, "bad", 60)
    hub.health = lambda cluster, version: None
    patch(hub, fix())
    hub.report("a", conditions=[{"type": "ComparisonError", "message": "no such key"}], sync={})
    hub.run(600)
    assert (running(hub), progress(hub)) == (["bad+good", OLD, OLD], ("Halted", 3))


@pytest.mark.parametrize("ordered", [False, True])
def test_a_rollback_of_the_revision_keeps_it(ordered):
    ailing = {}
    hub = fleet(ailing, rollout=waves({"soak": "1h"}, onFailure="Rollback"))
    release(hub, NEW)
    patch(hub, fix())
    if ordered:
        order(hub, "rollback")
    else:
        hub.health = lambda cluster, version: "Degraded" if version == NEW else "Healthy"
        hub.run(60)
    assert (running(hub), hub.status["phase"]) == (["1.0.0+good"] * 3, "RolledBack")
    patch(hub, fix("better"))
    assert running(hub) == ["1.0.0+better"] * 3


def test_a_rollback_does_not_wait_for_it():
    hub = fleet(rollout=waves({"soak": "1h"}))
    release(hub, NEW)
    patch(hub, fix("slow"))
    order(hub, "rollback")
    assert running(hub) == ["1.0.0+slow", OLD, OLD]
    hub.run(600)
    assert progress(hub)[0] == "Halted"


def test_on_one_cluster_it_waits_for_a_revisions_change_and_goes_before_the_next():
    ailing = {}
    hub = fleet(ailing, rollout=waves(rest={"maxParallel": 1}))
    ailing["b"] = "Progressing"
    release(hub, NEW)
    patch(hub, fix(maxParallel=2))
    assert running(hub) == ["2.0.0+good", NEW, "1.0.0+good"]
    assert "b: the revision is changing it" in hub.ready()[1]
    ailing.clear()
    hub.run()
    assert (running(hub), hub.ready()[0]) == (["2.0.0+good"] * 3, "Reconciled")


def test_it_goes_before_a_revision_of_the_same_edit():
    hub = fleet(rollout=waves({"soak": "1h"}))
    hub.release(NEW)
    patch(hub, fix("slow"))
    assert running(hub) == ["1.0.0+slow", OLD, OLD]
    patch(hub, fix())
    assert running(hub) == ["2.0.0+good", "1.0.0+good", "1.0.0+good"]


def test_a_new_component_and_a_cluster_that_joins_never_run_without_it():
    hub, first = Hub(registered("a", ring="canary"), registered("b")), []
    hub.on_assignment = lambda app: first.append(values_of(app))
    hub.apply(rollout=waves(), hotfixes=[fix()])
    hub.run()
    hub.put(registered("c"))
    hub.run()
    assert first == [fix()["values"]] * 3


def test_a_cluster_that_joins_gets_none_that_has_not_reached_its_wave():
    hub = fleet()
    patch(hub, fix("bad"), seconds=60)
    hub.put(registered("d"))
    hub.run()
    assert running(hub) == ["1.0.0+bad", OLD, OLD, OLD]


def test_a_held_cluster_is_passed_over_and_catches_up():
    hub = fleet()
    order(hub, "hold", "b", 600)
    patch(hub, fix())
    assert (running(hub), progress(hub)) == (["1.0.0+good", OLD, "1.0.0+good"], ("Complete", 1))
    assert "without hotfix cve: b" in hub.ready()[1]
    hub.run(600)
    assert (running(hub), progress(hub)) == (["1.0.0+good"] * 3, ("Complete", 0))


def test_it_does_not_pass_a_wave_in_which_no_cluster_can_try_it():
    hub = fleet()
    order(hub, "hold", "a", 600)
    patch(hub, fix())
    assert running(hub) == [OLD] * 3
    assert "`argosy fleet skip mesh CLUSTER`" in hub.ready()[1]
    order(hub, "skip", "a")
    assert running(hub) == [OLD, "1.0.0+good", "1.0.0+good"]


def test_a_canary_that_is_held_before_it_is_done_has_not_tried_it():
    hub = fleet()
    patch(hub, fix("slow"))
    order(hub, "hold", "a", 600, seconds=60)
    assert running(hub) == ["1.0.0+slow", OLD, OLD]


def test_a_rollback_on_a_cluster_that_it_has_broken_does_not_excuse_its_next_edition():
    hub = fleet(rollout=waves({"soak": "1h"}))
    release(hub, NEW)
    patch(hub, fix("bad"), seconds=60)
    order(hub, "rollback", seconds=60)
    patch(hub, fix("slow"), seconds=600)
    assert (running(hub), hub.status["phase"]) == (["1.0.0+slow", OLD, OLD], "RolledBack")


def test_a_rollback_brings_back_the_last_good_edition_where_a_later_one_failed():
    hub = fleet()
    patch(hub, fix())
    patch(hub, fix("bad"), seconds=60)
    hub.release(NEW)
    patch(hub)
    order(hub, "rollback")
    assert running(hub) == ["1.0.0+good"] * 3


def test_its_placeholders_are_filled_in_and_a_cluster_without_the_label_stalls():
    hub = fleet(source=chart(values={"name": "${cluster.name}"}))
    hub.put(registered("a", ring="canary", arch="arm"), registered("b", arch="x86"))
    patch(hub, fix("${cluster.labels.arch}"))
    assert (running(hub), progress(hub)) == (["1.0.0+arm", "1.0.0+x86", OLD], ("Complete", 1))
    assert 'c: hotfix cve does not fit: the cluster has no label "arch"' in hub.ready()[1]
    hub.put(registered("b", arch="arm"), registered("c", arch="x86"))
    hub.run()
    assert running(hub) == ["1.0.0+arm", "1.0.0+arm", "1.0.0+x86"]


def test_once_it_has_left_the_spec_it_goes_with_the_next_revision_and_returns_with_a_rollback():
    hub = fleet(rollout=waves(rest={"approval": "Manual"}))
    patch(hub, fix())
    patch(hub, seconds=3600)
    hub.put(registered("d"))
    hub.run()
    assert (running(hub), progress(hub), hub.ready()[0]) == (["1.0.0+good"] * 4, ("Retired", 0), "Reconciled")
    release(hub, NEW)
    assert running(hub) == [NEW] + ["1.0.0+good"] * 3
    order(hub, "approve")
    assert running(hub) == [NEW] * 4
    order(hub, "rollback")
    assert running(hub) == ["1.0.0+good"] * 4

    order(hub, "retry")
    order(hub, "approve")
    release(hub, "3.0.0")
    order(hub, "rollback")
    assert running(hub) == [NEW] * 4
    assert (state(hub).patches, state(hub).record.hotfixes, hub.status.get("hotfixes")) == ({}, [], None)


def test_a_revision_that_was_proved_with_it_does_not_go_on_without():
    hub = fleet(rollout=waves({"soak": "10m"}))
    release(hub, NEW)
    patch(hub, fix())
    patch(hub, seconds=600)
    assert running(hub) == ["2.0.0+good"] * 3
    release(hub, "3.0.0", 600)
    assert running(hub) == ["3.0.0"] * 3


def test_put_back_into_the_spec_it_goes_through_the_waves_again():
    ailing = {}
    hub = fleet(ailing)
    patch(hub, fix())
    hub.release(NEW)
    patch(hub)
    ailing["a"] = "Progressing"
    patch(hub, fix())
    assert running(hub) == ["2.0.0+good", NEW, NEW]


PIN = {"name": "cve", "targetRevision": "1.0.1"}


def test_a_cluster_whose_version_it_sets_is_pinned_and_proves_no_later_revision():
    hub = fleet(rollout=waves({"soak": "10m"}))
    patch(hub, PIN | {"clusters": labelled(ring="canary")})
    assert [cell.pinned_by for cell in hub.matrix().components[0].cells] == ["hotfix cve", "", ""]
    release(hub, NEW, 3600)
    assert running(hub) == ["1.0.1", OLD, OLD]
    assert "Wave canary proves nothing while hotfix cve pins a; remove it from the spec" in hub.ready()[1]
    patch(hub, seconds=599)
    assert running(hub) == [NEW, OLD, OLD]
    hub.run(1)
    assert running(hub) == [NEW] * 3
    order(hub, "rollback")
    assert running(hub) == ["1.0.1", OLD, OLD]


def test_a_pin_holds_up_no_wave_that_has_another_cluster_nor_the_last():
    hub = fleet(rollout=waves({"soak": "10m"}))
    hub.put(registered("b", ring="canary"))
    patch(hub, PIN | {"clusters": {"names": ["a", "c"]}})
    release(hub, NEW, 600)
    assert (running(hub), hub.status["phase"]) == (["1.0.1", NEW, "1.0.1"], "Complete")


def test_a_pin_holds_up_no_new_component():
    hub = Hub(registered("a", ring="canary"), registered("b"))
    hub.apply(rollout=waves(), hotfixes=[PIN])
    hub.run()
    assert running(hub) == ["1.0.1"] * 2


def test_nor_does_a_cluster_prove_a_revision_whose_whole_change_it_covers():
    hub = fleet()
    patch(hub, fix(clusters=labelled(ring="canary")))
    hub.edit(source={"values": {"image": {"tag": "bad"}}})
    hub.run(3600)
    assert running(hub) == ["1.0.0+good", OLD, OLD]
