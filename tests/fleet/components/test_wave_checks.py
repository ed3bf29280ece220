"""The rules of checks, on the simulated hub."""

from datetime import timedelta
from itertools import chain, repeat

import msgspec
import pytest

from argosy.cli.fleet.matrix_text import hubs_text
from argosy.core.status import condition_of
from argosy.fleet.components import store
from argosy.fleet.components.model import RolloutPolicy
from argosy.platform.model import Platform
from tests.fleet.components.monitoring import URL, Monitoring, http_check
from tests.fleet.components.simulation import Hub, three_clusters, waves
from tests.support.fleet import NAMESPACE, registered

OLD, NEW = "1.0.0", "2.0.0"


def released(result, canary=None, rest=None, **rules):
    canary = {"checks": [http_check()]} | (canary or {})
    hub = three_clusters(rollout=waves(canary, rest, **{"onFailure": "Rollback"} | rules))
    monitoring = Monitoring(hub, result if callable(result) else lambda _: result)
    hub.release(NEW)
    hub.run()
    return hub, monitoring


def in_turn(*results):
    """The last one stays."""
    each = chain(results, repeat(results[-1]))
    return lambda _: next(each)


def versions(hub):
    return list(hub.versions().values())


def kept(hub):
    return store.state_in(hub.application_set(), "mesh").rollout.checks.results


def test_a_healthy_release_that_fails_a_check_is_rolled_back_from_the_canary():
    hub, monitoring = released("Fail")

    assert (hub.status["phase"], versions(hub)) == ("RolledBack", [OLD] * 3)
    assert f"failed on a (check smoke failed: a Fail; GET {URL}/a)" in hub.ready()[1]
    assert [(r.wave, r.name, r.result) for r in kept(hub)] == [("canary", "smoke", "Fail")]
    hub.run(3600)
    assert len(monitoring.runs) == 1


def test_a_failed_check_outlasts_good_health_until_a_retry():
    hub, monitoring = released("Fail", onFailure="Halt")
    monitoring.result = lambda _: "Pass"
    hub.run(3600)

    [row] = hub.matrix().components
    assert (row.phase, row.healthy, row.cells[0].state, row.cells[0].health) == (
        "Halted",
        0,
        "Failed",
        "Healthy",
    )
    assert row.cells[0].cause.startswith("check smoke failed")

    hub.order("retry")
    hub.run()
    assert (hub.status["phase"], versions(hub)) == ("Complete", [NEW] * 3)


def test_a_retry_that_stalls_on_the_only_canary_passes_no_wave_unchecked():
    hub, monitoring = released("Fail", onFailure="Halt")
    monitoring.result = lambda _: "Pass"
    hub.apply("base", clusters={"names": ["b", "c"]})
    hub.edit(dependsOn=["base"])
    hub.order("retry")
    hub.run(60)

    assert versions(hub) == [NEW, OLD, OLD]


def test_what_a_hotfix_breaks_is_not_held_against_the_revision():
    hub, monitoring = released("Pass", {"soak": "10m"})
    hub.health = lambda cluster, version: (
        "Degraded" if "fix" in str(hub.apps()[cluster]["spec"]) else "Healthy"
    )
    hub.edit(hotfixes=[{"name": "urgent", "values": {"fix": True}}])
    hub.run()
    monitoring.result = lambda _: "Fail"
    hub.run(900)
    assert (hub.status["hotfixes"][0]["phase"], versions(hub)) == ("Halted", [NEW, OLD, OLD])

    monitoring.result = lambda _: "Pass"
    hub.order("rollback", by="sre", hotfix="urgent")
    hub.run(900)
    assert versions(hub) == [NEW] * 3


def test_a_tolerated_failure_stays_a_failure_and_keeps_its_value():
    rest = {"checks": [http_check()], "maxFailures": 1}
    hub, _ = released(lambda cluster: "Fail" if cluster == "b" else "Pass", rest=rest)

    assert (hub.status["phase"], hub.status["healthy"]) == ("Complete", 2)
    assert hub.status["checks"][1]["values"] == [
        {"cluster": "b", "result": "Fail", "value": "a Fail"},
        {"cluster": "c", "result": "Pass", "value": "a Pass"},
    ]


def retried_after_its_wave(result):
    rest = {"checks": [http_check()], "maxFailures": 1}
    hub, monitoring = released(lambda cluster: "Fail" if cluster == "b" else "Pass", rest=rest)
    monitoring.result = lambda _: result
    hub.order("retry")
    hub.run(60)
    return hub, monitoring


def cell_of_b(hub):
    return next((cell.state, cell.cause) for cell in hub.matrix().components[0].cells if cell.cluster == "b")


def test_a_retry_after_the_wave_has_passed_turns_a_cluster_green_only_if_its_checks_pass():
    hub, monitoring = retried_after_its_wave("Fail")
    assert (hub.status["healthy"], cell_of_b(hub)[0]) == (2, "Failed")
    assert hub.ready()[1].endswith(f"GET {URL}/b; when that is fixed, run `argosy fleet retry mesh`")

    monitoring.result = lambda _: "Pass"
    hub.order("retry")
    hub.run(60)
    runs = len(monitoring.runs)
    hub.run(3600)

    assert (hub.status["healthy"], cell_of_b(hub), len(monitoring.runs)) == (3, ("Healthy", ""), runs)
    assert (hub.status["checks"][1]["result"], hub.status["checks"][1]["clusters"]) == ("Pass", {"Pass": 2})


def test_such_a_retry_waits_for_an_unknown_check_and_then_lets_the_failure_stand():
    hub, _ = retried_after_its_wave("Unknown")
    assert cell_of_b(hub) == ("Updating", "check smoke has not passed: a Unknown")
    writes = hub.writes
    hub.run(120)
    assert hub.writes == writes

    hub.run(3600)
    assert (hub.status["healthy"], cell_of_b(hub)[0], versions(hub)) == (2, "Failed", [NEW] * 3)


def test_checks_run_through_the_soak_and_only_a_pass_after_it_counts():
    hub, monitoring = released("Pass", {"soak": "150s"})
    start, writes = hub.now, hub.writes
    hub.run(149)
    assert (len(monitoring.runs), hub.writes) == (3, writes)

    monitoring.result = lambda _: "Pending"
    hub.run(30)
    assert versions(hub) == [NEW, OLD, OLD]
    assert monitoring.runs[-1][0] == start + timedelta(seconds=150)

    monitoring.result = lambda _: "Pass"
    hub.run(60)
    assert hub.status["phase"] == "Complete"


def test_skipping_the_soak_skips_no_check():
    hub, monitoring = released("Pass", {"soak": "1h"})
    monitoring.result = lambda _: "Fail"
    hub.order("approve", skip_soak=True)
    hub.run()

    assert (hub.status["phase"], versions(hub)) == ("RolledBack", [OLD] * 3)


@pytest.mark.parametrize(
    ("results", "phase"),
    [
        (["Fail", "Pass", "Fail", "Pass"], "Complete"),
        (["Pass", "Fail", "Fail", "Pass"], "RolledBack"),
        (["Fail", "Unknown", "Fail", "Pass"], "RolledBack"),
    ],
)
def test_only_a_pass_ends_a_row_of_failures(results, phase):
    hub, _ = released(in_turn(*results), {"soak": "10m", "checks": [http_check(failuresInARow=2)]})
    hub.run(900)

    assert hub.status["phase"] == phase


def test_a_restart_neither_forgets_a_failure_nor_counts_it_twice():
    hub, monitoring = released("Fail", {"checks": [http_check(failuresInARow=2)]})
    hub.run(5)
    monitoring.restart()
    hub.run(5)
    assert (hub.status["phase"], versions(hub)) == ("Progressing", [NEW, OLD, OLD])

    hub.run(25)
    monitoring.restart()
    hub.run()
    assert hub.status["phase"] == "RolledBack"


def test_an_unknown_check_halts_after_the_waves_timeout_and_rolls_nothing_back():
    hub, monitoring = released("Unknown", {"timeout": "5m"})
    hub.run(299)
    assert "Wave canary waits for check smoke on a (a Unknown)" in hub.ready()[1]

    hub.run(1)
    reason, message = hub.ready()
    assert (reason, hub.status["phase"]) == ("CheckUnknown", "Halted")
    assert "check smoke was unknown on a for 5m" in message
    assert [result.result for result in kept(hub)] == ["Unknown"]

    monitoring.result = lambda _: "Pass"
    hub.run(3600)
    assert (hub.status["phase"], versions(hub)) == ("Halted", [NEW, OLD, OLD])
    assert hub.status["checks"][0]["result"] == "Pass"
    hub.order("retry")
    hub.run()
    assert (hub.status["phase"], hub.reasons()["RolloutHalted"]) == ("Complete", 1)


def test_a_failure_that_shows_once_the_monitoring_is_back_rolls_back():
    hub, monitoring = released("Unknown")
    hub.run(700)
    monitoring.result = lambda _: "Fail"
    hub.run(60)

    assert (hub.ready()[0], versions(hub)) == ("RolledBack", [OLD] * 3)


def test_an_answer_or_a_pause_starts_the_time_of_an_unknown_again():
    hub, _ = released(in_turn(*["Unknown"] * 8, "Pass", "Unknown"), {"soak": "1h"})
    hub.run(1000)
    hub.annotate({"argosy.dev/paused": "true"})
    hub.run(3600)
    hub.annotate({"argosy.dev/paused": None})
    hub.run(590)
    assert hub.status["phase"] == "Soaking"

    hub.run(60)
    assert hub.status["phase"] == "Halted"


def test_skipping_the_cluster_that_is_unknown_lets_the_rollout_go_on():
    hub, _ = released(
        lambda cluster: "Unknown" if cluster == "b" else "Pass", rest={"checks": [http_check()]}
    )
    hub.run(700)
    hub.order("skip", "b")
    hub.run()

    assert hub.status["phase"] == "Complete"


def test_a_cluster_keeps_its_place_among_max_parallel_until_its_checks_pass():
    rest = {"checks": [http_check()], "maxParallel": 1}
    hub, monitoring = released(lambda cluster: "Pass" if cluster == "a" else "Unknown", rest=rest)
    hub.run(300)
    assert versions(hub) == [NEW, NEW, OLD]

    monitoring.result = lambda _: "Pass"
    hub.run(60)
    assert hub.status["phase"] == "Complete"


def test_a_check_without_a_placeholder_runs_once_for_the_wave_and_fails_all_of_it():
    rest = {"checks": [http_check(path="/all")]}
    hub, monitoring = released(lambda path: "Fail" if path == "all" else "Pass", rest=rest)

    assert [path for _, path, _ in monitoring.runs].count("all") == 1
    assert "failed on b, c (check smoke failed" in hub.ready()[1]
    assert hub.status["checks"][1]["values"] == [{"cluster": "", "result": "Fail", "value": "a Fail"}]


def test_no_check_runs_before_the_cluster_is_done_or_where_nothing_changes():
    hub = three_clusters(rollout=waves({"checks": [http_check()]}, {"checks": [http_check()]}))
    monitoring = Monitoring(hub)
    hub.health = lambda cluster, version: "Progressing" if version == NEW else "Healthy"
    hub.edit(overrides=[{"clusters": {"names": ["c"]}, "targetRevision": NEW}])
    hub.run(120)
    assert monitoring.runs == []

    hub.health = lambda cluster, version: "Healthy"
    hub.run()
    assert ({path for _, path, _ in monitoring.runs}, hub.status["phase"]) == ({"c"}, "Complete")


@pytest.mark.parametrize(
    ("http", "cause"),
    [
        ({"url": URL + "/${cluster.labels.zone}"}, "the cluster has no label zone"),
        ({"url": URL, "tokenSecretRef": {"name": "web", "key": "k"}}, "Secret web does not exist"),
    ],
)
def test_a_check_that_cannot_be_sent_is_unknown_and_blocks_no_rollback(http, cause):
    hub, monitoring = released("Pass", {"checks": [{"name": "smoke", "http": http}]})
    assert (monitoring.runs, versions(hub)) == ([], [NEW, OLD, OLD])
    assert cause in hub.ready()[1]

    hub.order("rollback")
    hub.run()
    assert versions(hub) == [OLD] * 3


def test_a_teams_hosts_are_judged_after_placeholders_are_filled_in():
    def check(name, url):
        return {"name": name, "http": {"url": url}}

    rules = {"instances": {"clusterScopedNamespaces": []}, "outbound": {"allowedHosts": ["a.example.com"]}}
    by_name = [check("smoke", "https://${cluster.name}.example.com")]
    later = {"name": "later", "checks": [check("fixed", "https://example.org/${cluster.name}")]}
    hub = three_clusters(rollout={"waves": [{"name": "all", "checks": by_name}, later]})
    monitoring = Monitoring(hub)
    hub.put(Platform.api_kind().new("default", spec=rules))
    hub.release(NEW)
    hub.run()

    assert {path for _, path, _ in monitoring.runs} == {"https://a.example.com"}
    assert "allowedHosts does not list b.example.com:443" in hub.ready()[1]
    assert (
        "example.org:443, so check fixed cannot pass" in condition_of(hub.component(), "Warning")["message"]
    )


@pytest.mark.parametrize(("trusted", "version"), [([NAMESPACE], NEW), ([], OLD)])
def test_only_a_trusted_namespace_names_another_site_in_the_host_header(trusted, version):
    http = {"url": "https://a.example.com", "headers": [{"name": "host", "value": "vault.example.com"}]}
    hub = three_clusters(rollout=waves({"checks": [{"name": "smoke", "http": http}]}))
    monitoring = Monitoring(hub)
    rules = {
        "instances": {"clusterScopedNamespaces": trusted},
        "outbound": {"allowedHosts": ["a.example.com"]},
    }
    hub.put(Platform.api_kind().new("default", spec=rules))
    hub.release(NEW)
    hub.run(60)

    assert (bool(monitoring.runs), versions(hub)) == (bool(trusted), [NEW, version, version])
    assert ("the header Host" in hub.ready()[1]) != bool(trusted)


def test_a_policy_brings_its_checks():
    hub = three_clusters()
    rules = waves({"checks": [http_check()]}, onFailure="Rollback")
    hub.put(RolloutPolicy.api_kind().new("standard", NAMESPACE, spec=rules))
    Monitoring(hub, lambda _: "Fail")
    hub.edit(rolloutPolicy="standard", source={"targetRevision": NEW})
    hub.run()

    assert hub.status["phase"] == "RolledBack"


def test_a_large_wave_is_written_seldom_and_shown_in_a_few_lines():
    hub = Hub(*(registered(f"c{number:02}") for number in range(20)))
    hub.apply()
    hub.run()
    monitoring = Monitoring(hub, lambda _: "Pending")
    hub.edit(rollout={"waves": [{"name": "all", "checks": [http_check()]}]}, source={"targetRevision": NEW})
    hub.run()
    writes = hub.writes

    for last in range(12):
        monitoring.result = lambda cluster, last=last: "Unknown" if int(cluster[1:]) <= last else "Pass"
        monitoring.restart()
        hub.tick(2)
        hub.reconcile()

    assert hub.writes - writes == 1
    text = hubs_text([hub.matrix()], detailed=True, expand=False)
    lines = [" ".join(line.split()) for line in text[text.index("CHECK") :].splitlines()]
    assert lines[:2] == ["CHECK WAVE CLUSTER RESULT VALUE", "smoke all c00 Unknown a Unknown"]
    assert lines[11:] == ["smoke all (all 20) Unknown 12 Unknown, 8 Pass"]
    assert msgspec.to_builtins(hub.matrix())["components"][0]["checks"] == hub.status["checks"]


def test_a_component_without_checks_stores_nothing_of_them():
    hub = three_clusters(rollout=waves({"soak": "1m"}))
    hub.release(NEW)
    hub.health = lambda cluster, version: "Degraded"
    hub.run(120)
    hub.order("retry")
    hub.run()

    assert "check" not in str(hub.application_set()).lower()
    assert "checks" not in hub.status
