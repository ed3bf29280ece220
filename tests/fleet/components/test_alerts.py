"""The alert rules, run by promtool on the metrics that the planner really gives."""

import subprocess

import yaml

from argosy.core.effects import Outcome
from argosy.fleet.components.alerts import RULES
from tests.fleet.components.monitoring import Monitoring, http_check
from tests.fleet.components.receivers import receiver
from tests.fleet.components.simulation import START, three_clusters, waves
from tests.support.debian import debian_program
from tests.support.fleet import change_window

DAYS = 2


def after(change, health="Healthy", on="a", **spec):
    hub = three_clusters(**spec)
    hub.health = lambda cluster, version: health if cluster in on else "Healthy"
    change(hub)
    hub.run(60)
    return hub


def release(hub):
    hub.release("2.0.0")


def patch(hub):
    hub.edit(hotfixes=[{"name": "cve", "values": {"tag": "1"}}])


def release_unwatched(hub):
    Monitoring(hub, lambda _: "Unknown")
    release(hub)


def in_a_window(*names, **spec):
    def change(hub):
        hub.put(change_window(clusters={"names": list(names)}, deny=[{"until": "2031-01-01"}], **spec))
        release(hub)

    return change


def follow_in_vain(hub):
    hub.outcome = lambda effect: Outcome(error="no connection")
    hub.edit(source={"targetRevision": "1.x"}, follow={})


def series(gauge):
    labels = ",".join(f'{key}="{value}"' for key, value in gauge.labels.items())
    # promtool's clock starts at zero.
    value = gauge.value - START.timestamp() if gauge.name.endswith("timestamp_seconds") else gauge.value
    return {"series": f"{gauge.name}{{{labels}}}", "values": f"{float(value)}+0x{DAYS * 24 * 12}"}


def case(name, hub, *firing):
    samples = [{"labels": f'{{alertname="{alert}",component="mesh"}}', "value": 1} for alert in firing]
    query = 'count by (alertname, component) (ALERTS{alertstate="firing"})'
    return {
        "name": name,
        "interval": "5m",
        "input_series": [series(gauge) for gauge in hub.plans["mesh"].gauges],
        "promql_expr_test": [{"expr": query, "eval_time": "25h", "exp_samples": samples}],
    }


def test_each_alert_fires_for_its_cause_and_for_no_other(tmp_path):
    unhealthy = "ArgosyComponentUnhealthy"
    checked = waves({"soak": "7d", "checks": [http_check()]})
    cases = [
        case("complete", after(release, rollout=waves())),
        case("a long soak", after(release, rollout=waves({"soak": "7d"}))),
        case("halted", after(release, "Degraded", rollout=waves()), "ArgosyRolloutStopped", unhealthy),
        case("stuck", after(release, "Progressing", rollout=waves(timeout="7d")), "ArgosyRolloutStalled"),
        case("unknown", after(release_unwatched, rollout=checked), "ArgosyCheckUnknown"),
        case("patched", after(patch, rollout=waves())),
        case("unpatched", after(patch, "Progressing", rollout=waves(timeout="7d")), "ArgosyHotfixIncomplete"),
        case("a closed window", after(in_a_window("b"), rollout=waves())),
        case("an invalid window", after(in_a_window("b", timeZone="Mars")), "ArgosyRolloutStalled"),
        case(
            "stuck beside a window",
            after(in_a_window("b"), "Progressing", rollout={"timeout": "7d"}),
            "ArgosyRolloutStalled",
        ),
        case("manual", after(release, rollout=waves({"approval": "Manual"})), "ArgosyRolloutAwaitsApproval"),
        case("unheard", after(release, rollout=waves(notify=[receiver()])), "ArgosyNotificationsUndelivered"),
        case("no look-up", after(follow_in_vain), "ArgosyFollowFailing"),
        case("removals", after(lambda hub: hub.unregister("a", "b")), "ArgosyRemovalsAwaitApproval"),
        case("one broken", after(release, "Degraded", on="c"), unhealthy),
        case("all broken", after(release, "Degraded", on="abc"), unhealthy, "ArgosyComponentWidelyUnhealthy"),
    ]
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump({"groups": [{"name": "fleet", "rules": RULES}]}))
    tests = {"rule_files": ["rules.yaml"], "evaluation_interval": "30m", "tests": cases}
    (tmp_path / "tests.yaml").write_text(yaml.safe_dump(tests))

    promtool = debian_program("promtool", "promtool", "prometheus")
    result = subprocess.run(
        [promtool, "test", "rules", "tests.yaml"], cwd=tmp_path, capture_output=True, text=True
    )

    assert result.returncode == 0, result.stdout + result.stderr
