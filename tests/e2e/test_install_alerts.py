"""promtool fires the operator's alert rules on sample series."""

import json

from argosy.install.monitoring import OPERATOR_RULES, monitoring_objects
from tests.support.cluster import run_program
from tests.support.debian import debian_program

EDGE = 'namespace="argocd",name="edge"'
CALM = {
    'up{job="argosy",pod="a"}': "1x90",
    'up{job="argosy",pod="b"}': "0x90",
    'argosy_leader{pod="a"}': "1x90",
    'argosy_leader{pod="b"}': "0x90",
    'argosy_reconciles_total{kind="XArgoApp",result="done"}': "0+9x90",
    'argosy_reconciles_total{kind="XArgoApp",result="error"}': "0x80 3x10",
    'argosy_resources{kind="XArgoApp",state="Stalled"}': "0x80 1x10",
    "argosy_queue_depth": "0x83 900x7",
    'argosy_watch_failures_total{kind="Secret"}': "0+0.2x90",
    'argosy_admission_seconds_bucket{le="2.5"}': "0+10x90",
    'argosy_admission_seconds_bucket{le="5.0"}': "0+10x90",
    'argosy_admission_seconds_bucket{le="+Inf"}': "0+10x90",
    'argosy_webhook_certificate_expiry_timestamp_seconds{pod="a"}': "10000000x90",
    'argosy_webhook_certificate_expiry_timestamp_seconds{pod="starting"}': "0x90",
    f"argosy_cluster_reachable{{{EDGE}}}": "1x90",
    f"argosy_cluster_token_expiry_timestamp_seconds{{{EDGE}}}": "100000x90",
}
TROUBLE = {
    "ArgosyDown": ('up{job="argosy",pod="a"}', "0x90"),
    "ArgosyHasNoLeader": ('argosy_leader{pod="a"}', "0x90"),
    "ArgosyReconcilesFail": ('argosy_reconciles_total{kind="XArgoApp",result="error"}', "0+0.2x90"),
    "ArgosyResourcesStalled": ('argosy_resources{kind="XArgoApp",state="Stalled"}', "1x90"),
    "ArgosyFallsBehind": ("argosy_queue_depth", "900x90"),
    "ArgosyWatchesFail": ('argosy_watch_failures_total{kind="Secret"}', "0+2x90"),
    "ArgosyAdmissionIsSlow": ('argosy_admission_seconds_bucket{le="2.5"}', "0+5x90"),
    "ArgosyCertificateExpires": ('argosy_webhook_certificate_expiry_timestamp_seconds{pod="a"}', "99999x90"),
    "ArgosyClusterUnreachable": (f"argosy_cluster_reachable{{{EDGE}}}", "0x90"),
    "ArgosyClusterCredentialsExpire": (f"argosy_cluster_token_expiry_timestamp_seconds{{{EDGE}}}", "5500x90"),
}


def case(series, *firing):
    expected = [{"labels": f'{{alertname="{name}"}}', "value": 1} for name in firing]
    query = 'count by (alertname) (ALERTS{alertstate="firing"})'
    return {
        "interval": "1m",
        "input_series": [{"series": name, "values": values} for name, values in series.items()],
        "promql_expr_test": [{"expr": query, "eval_time": "90m", "exp_samples": expected}],
    }


def test_each_trouble_fires_its_alert_alone_and_calm_fires_none(tmp_path):
    _, rules = monitoring_objects("argosy-system")
    cases = [case(CALM), *(case(CALM | dict([series]), name) for name, series in TROUBLE.items())]
    (tmp_path / "rules.yaml").write_text(json.dumps(rules["spec"]))
    (tmp_path / "suite.yaml").write_text(
        json.dumps({"rule_files": ["rules.yaml"], "evaluation_interval": "5m", "tests": cases})
    )
    promtool = debian_program("promtool", "promtool", "prometheus")

    assert "SUCCESS" in run_program(promtool, "test", "rules", tmp_path / "suite.yaml").stdout
    assert list(TROUBLE) == [rule["alert"] for rule in OPERATOR_RULES]
