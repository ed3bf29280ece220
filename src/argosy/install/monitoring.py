"""Has the Prometheus operator scrape Argosy, and alert on it."""

from argosy.core.apikinds import PROMETHEUS_RULE
from argosy.core.marks import OPERATOR_NAME
from argosy.core.objects import ApiKind, Obj
from argosy.fleet.components.alerts import RULES as ROLLOUT_RULES
from argosy.install.workload import POD_LABELS

_POD_MONITOR = ApiKind("monitoring.coreos.com/v1", "PodMonitor")
_UP = f'up{{job="{OPERATOR_NAME}"}}'
_DAY = 86400
_CLUSTER = "{{ $labels.namespace }}/{{ $labels.name }}"


def _rule(name: str, severity: str, expression: str, lasting: str, summary: str, advice: str) -> Obj:
    return {
        "alert": name,
        "expr": expression,
        "for": lasting,
        "labels": {"severity": severity},
        "annotations": {"summary": summary, "description": advice},
    }


OPERATOR_RULES = [
    _rule(
        "ArgosyDown",
        "critical",
        f"absent({_UP} == 1)",
        "5m",
        "No replica of Argosy answers.",
        "Argo CD goes on, but changes to Argosy's resources are refused. Look at the operator's Pods.",
    ),
    _rule(
        "ArgosyHasNoLeader",
        "critical",
        "max(argosy_leader) == 0",
        "5m",
        "Argosy runs, but no replica leads, so nothing is reconciled.",
        "The operator's log says why it cannot get its Lease.",
    ),
    _rule(
        "ArgosyReconcilesFail",
        "warning",
        'sum by (kind) (rate(argosy_reconciles_total{result="error"}[15m])) > 0',
        "30m",
        "Argosy keeps failing to reconcile a {{ $labels.kind }}.",
        "For the cause, run `argosy status`, or read the operator's log.",
    ),
    _rule(
        "ArgosyResourcesStalled",
        "warning",
        'max by (kind) (argosy_resources{state="Stalled"}) > 0',
        "30m",
        "{{ $value }} of kind {{ $labels.kind }} are stalled, and wait for someone to fix them.",
        "For the cause, run `argosy status`.",
    ),
    _rule(
        "ArgosyFallsBehind",
        "warning",
        "max(argosy_queue_depth) > 100",
        "15m",
        "{{ $value }} resources wait for Argosy.",
        "See whether the leader lacks CPU, or the API server is slow.",
    ),
    _rule(
        "ArgosyWatchesFail",
        "warning",
        "sum by (kind) (increase(argosy_watch_failures_total[10m])) > 10",
        "15m",
        "Argosy's watch of {{ $labels.kind }} keeps breaking, so it may act late.",
        "The operator's log has the API server's answer.",
    ),
    _rule(
        "ArgosyAdmissionIsSlow",
        "warning",
        "histogram_quantile(0.9, sum by (le) (rate(argosy_admission_seconds_bucket[10m]))) > 2.5",
        "15m",
        "Argosy's webhook takes seconds to answer, so changes may time out.",
        "See whether the operator lacks CPU.",
    ),
    _rule(
        "ArgosyCertificateExpires",
        "warning",
        f"min(argosy_webhook_certificate_expiry_timestamp_seconds > 0) - time() < {30 * _DAY}",
        "1h",
        "The certificate of Argosy's webhook ends within 30 days, and should have been renewed.",
        "The leader's log says why it cannot store or register a new one.",
    ),
    _rule(
        "ArgosyClusterUnreachable",
        "warning",
        "max by (namespace, name) (argosy_cluster_reachable) == 0",
        "15m",
        f"The TargetCluster {_CLUSTER} does not answer.",
        "For the cause, run `argosy status targetcluster {{ $labels.name }} -n {{ $labels.namespace }}`.",
    ),
    _rule(
        "ArgosyClusterCredentialsExpire",
        "warning",
        "max by (namespace, name) (argosy_cluster_token_expiry_timestamp_seconds) - time() < 600",
        "1m",
        f"Argo CD's credentials for {_CLUSTER} have ended, or end within ten minutes.",
        "For the cause, run `argosy status targetcluster {{ $labels.name }} -n {{ $labels.namespace }}`.",
    ),
]


def monitoring_objects(namespace: str) -> list[Obj]:
    scrape = {
        "jobLabel": "app.kubernetes.io/name",
        "selector": {"matchLabels": POD_LABELS},
        # A series' own `namespace` is that of a resource, and must not give way to the operator's.
        "podMetricsEndpoints": [{"port": "metrics", "honorLabels": True}],
    }
    groups = [
        {"name": "argosy", "rules": OPERATOR_RULES},
        {"name": "argosy-rollouts", "rules": ROLLOUT_RULES},
    ]
    return [
        _POD_MONITOR.new(OPERATOR_NAME, namespace, spec=scrape),
        PROMETHEUS_RULE.new(OPERATOR_NAME, namespace, spec={"groups": groups}),
    ]
