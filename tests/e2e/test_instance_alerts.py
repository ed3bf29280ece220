"""Prometheus' own tools fire an instance's alert rules on sample series, and route the alerts."""

import json

import pytest

from tests.support.cluster import run_program
from tests.support.debian import debian_program
from tests.support.instance_plans import find, offline
from tests.support.instances import instance

TEAMS = {"shop": "Café {{ .Value }}", "bank": "bank"}
JOBS = ("argocd-metrics", "argocd-server-metrics", "argocd-repo-server", "argocd-applicationset-controller")
APP = 'name="web",project="default"'
TROUBLE = {
    f'argocd_app_info{{namespace="shop",{APP},sync_status="OutOfSync",health_status="Degraded"}}': "1x30",
    f'argocd_app_sync_total{{namespace="shop",{APP},phase="Failed"}}': "_x15 1x15",
    'argocd_app_sync_total{namespace="shop",name="old",project="default",phase="Error"}': "4x30",
    'argocd_app_sync_total{namespace="shop",name="again",project="default",phase="Error"}': "4x15 5x15",
    'argocd_redis_request_total{namespace="shop",failed="true"}': "0+5x30",
    'up{namespace="shop",job="argocd-repo-server"}': "0x30",
}
CALM = {
    **{f'up{{namespace="{namespace}",job="{job}"}}': "1x30" for namespace in TEAMS for job in JOBS},
    f'argocd_app_info{{namespace="bank",{APP},sync_status="Synced",health_status="Healthy"}}': "1x30",
    f'argocd_app_sync_total{{namespace="bank",{APP},phase="Succeeded"}}': "0+1x30",
    'argocd_redis_request_total{namespace="bank",failed="true"}': "0+1x30",
    'argocd_redis_request_total{namespace="bank",failed="false"}': "0+99x30",
}
OF_SHOP = {"namespace": "shop", "team": TEAMS["shop"], "email": "shop@example.com", "route": "shop-oncall"}
OF_APP = {"name": "web", "project": "default", "severity": "warning"}
FIRING = [
    {"alertname": "ArgoCDAppOutOfSync", **OF_APP},
    {"alertname": "ArgoCDAppDegraded", **OF_APP},
    {"alertname": "ArgoCDAppSyncFailed", **OF_APP},
    {"alertname": "ArgoCDAppSyncFailed", **OF_APP, "name": "again"},
    {"alertname": "ArgoCDWorkloadDown", "workload": "argocd-repo-server", "severity": "critical"},
    {"alertname": "ArgoCDWorkloadDown", "workload": "argocd-redis", "severity": "critical"},
]


def rules_of(namespace):
    owner = {"team": TEAMS[namespace], "email": f"{namespace}@example.com"}
    monitoring = {"enabled": True, "alertLabels": {"route": f"{namespace}-oncall"}}
    return find(offline(instance(namespace, owner=owner, monitoring=monitoring)), "PrometheusRule", "argocd")


def written(path, value):
    path.write_text(json.dumps(value, ensure_ascii=False), encoding="utf-8")
    return str(path)


def matchers(labels):
    return [f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in labels.items()]


def test_only_the_troubled_instances_alerts_fire_and_they_name_its_owner(tmp_path):
    alerts = [
        {
            "labels": "ALERTS{" + ",".join(matchers(alert | OF_SHOP | {"alertstate": "firing"})) + "}",
            "value": 1,
        }
        for alert in FIRING
    ]
    case = {
        "interval": "1m",
        "input_series": [{"series": series, "values": values} for series, values in (CALM | TROUBLE).items()],
        "promql_expr_test": [{"expr": "ALERTS", "eval_time": "20m", "exp_samples": alerts}],
    }
    files = [written(tmp_path / f"{namespace}.yaml", rules_of(namespace)["spec"]) for namespace in TEAMS]
    suite = written(tmp_path / "suite.yaml", {"rule_files": files, "tests": [case]})
    result = run_program(debian_program("promtool", "promtool", "prometheus"), "test", "rules", suite)
    assert "SUCCESS" in result.stdout


@pytest.mark.parametrize("label", ["route", "team"])
def test_the_alerts_are_routed_to_their_owner(tmp_path, label):
    routes = [
        {"receiver": "bank", "matchers": [f'{label}=~"bank.*"']},
        {"receiver": "shop", "matchers": matchers({label: OF_SHOP[label]})},
    ]
    receivers = [{"name": name} for name in ("platform", *TEAMS)]
    config = written(
        tmp_path / "config.yaml",
        {"route": {"receiver": "platform", "routes": routes}, "receivers": receivers},
    )
    amtool = debian_program("amtool", "prometheus-alertmanager")

    def receiver(labels):
        return run_program(amtool, "config", "routes", "test", f"--config.file={config}", *matchers(labels))

    assert {receiver(alert | OF_SHOP).stdout.strip() for alert in FIRING} == {"shop"}
    bank = rules_of("bank")["spec"]["groups"][0]["rules"]
    assert {receiver(rule["labels"]).stdout.strip() for rule in bank} == {"bank"}
