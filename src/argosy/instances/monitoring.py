"""ServiceMonitors, and alert rules that say whose instance they are about."""

from collections.abc import Iterator

from argosy.argocd.workloads import CONTROLLER, DEX, NAME_LABEL, PART_OF, REDIS, Workload
from argosy.core.apikinds import PROMETHEUS_RULE, SERVICE_MONITOR
from argosy.core.fields import seconds_of
from argosy.core.findings import Finding, error, warning
from argosy.core.objects import Obj
from argosy.instances.context import Context
from argosy.instances.network import SERVICES
from argosy.instances.resolver import DEPENDENCIES
from argosy.instances.scaling import wanted_replicas

_OWN_LABELS = ("alertname", "namespace", "name", "workload")
_KINDS = (SERVICE_MONITOR, PROMETHEUS_RULE)


def monitoring(context: Context) -> list[Obj]:
    options = context.spec.monitoring
    if not options.enabled:
        return []
    made = []
    if context.world.serves(SERVICE_MONITOR):
        made += [_service_monitor(context, service) for service in _scraped(context).values()]
    if context.world.serves(PROMETHEUS_RULE) and (rules := list(_rules(context))):
        spec = {"groups": [{"name": f"argocd.{context.namespace}", "rules": rules}]}
        made.append(
            PROMETHEUS_RULE.new("argocd", context.namespace, labels=options.labels | PART_OF, spec=spec)
        )
    return made


def monitoring_findings(context: Context) -> Iterator[Finding]:
    options = context.spec.monitoring
    for label in options.alert_labels:
        if label in _OWN_LABELS:
            path = ("spec", "monitoring", "alertLabels", label)
            yield error(path, "tells one alert from another", "choose another name")
    if not options.enabled:
        return
    if missing := [api_kind.kind for api_kind in _KINDS if not context.world.serves(api_kind)]:
        problem = f"this cluster has no {' and no '.join(missing)}, so none is made"
        yield warning("spec.monitoring", problem, "install the Prometheus operator's CRDs", "KindNotServed")
    if not (context.spec.owner or options.alert_labels):
        problem = "alerts carry nothing to route them by but the namespace"
        yield warning("spec.monitoring", problem, "add spec.owner or alertLabels")


def _scraped(context: Context) -> dict[Workload, str]:
    """Each workload's Service for metrics. Dex opens that port only once it is configured."""
    return {
        workload: service
        for workload in context.spec.running
        for service, ports in SERVICES[workload].items()
        if any(port.name == "metrics" for port in ports)
        and (workload is not DEX or context.config.get("dex.config"))
    }


def _service_monitor(context: Context, service: str) -> Obj:
    options = context.spec.monitoring
    interval = {"interval": f"{seconds_of(options.interval)}s"} if options.interval else {}
    spec = {
        "selector": {"matchLabels": {NAME_LABEL: service}},
        "endpoints": [{"port": "metrics", **interval}],
    }
    return SERVICE_MONITOR.new(service, context.namespace, labels=options.labels | PART_OF, spec=spec)


def _rules(context: Context) -> Iterator[Obj]:
    """Prometheus labels each sample with the namespace of the Pod that served it, so all select on that."""
    here = f'namespace="{context.namespace}"'
    if context.spec.runs(CONTROLLER):
        yield from _application_rules(context, here)
    for workload, job in _scraped(context).items():
        if wanted_replicas(context.spec, workload) != 0:
            yield _down(context, workload, f'absent(up{{{here},job="{job}"}} == 1)')
    if any(REDIS in DEPENDENCIES.get(workload, ()) for workload in context.spec.running):
        # Redis has no metrics of its own, and may run elsewhere; its clients know best.
        failed, served = (
            f'sum(rate(argocd_redis_request_total{{{here},failed="{outcome}"}}[5m])) > 0'
            for outcome in ("true", "false")
        )
        yield _down(context, REDIS, f"{failed} unless {served}")


def _application_rules(context: Context, here: str) -> Iterator[Obj]:
    def by_app(series: str) -> str:
        return f"max by (name, project) ({series})"

    app = "Application {{ $labels.name }}"
    out_of_sync = by_app(f'argocd_app_info{{{here},sync_status="OutOfSync"}}')
    yield _alert(context, "ArgoCDAppOutOfSync", out_of_sync, "15m", f"{app} differs from its source")
    degraded = by_app(f'argocd_app_info{{{here},health_status="Degraded"}}')
    yield _alert(context, "ArgoCDAppDegraded", degraded, "10m", f"{app} is degraded")
    failures = f'argocd_app_sync_total{{{here},phase=~"Error|Failed"}}'
    # The counter is born at 1, and `increase` does not see that first failure.
    failed = by_app(f"increase({failures}[10m]) > 0 or ({failures} unless {failures} offset 10m)")
    yield _alert(context, "ArgoCDAppSyncFailed", failed, "1m", f"{app} failed to sync")


def _down(context: Context, workload: Workload, expression: str) -> Obj:
    summary = f"{workload.name} does not answer"
    labels = {"severity": "critical", "workload": workload.name}
    return _alert(context, "ArgoCDWorkloadDown", expression, "5m", summary, labels)


def _alert(
    context: Context, name: str, expression: str, lasting: str, summary: str, labels: Obj | None = None
) -> Obj:
    owner = context.spec.owner
    routing = (
        {"team": owner.team, "email": owner.email} if owner else {}
    ) | context.spec.monitoring.alert_labels
    return {
        "alert": name,
        "expr": expression,
        "for": lasting,
        "labels": {
            "severity": "warning",
            **(labels or {}),
            # Prometheus reads a label's value as a Go template.
            **{label: text.replace("{{", '{{ "{{" }}') for label, text in routing.items()},
            "namespace": context.namespace,
        },
        "annotations": {"summary": f"{summary}, in the Argo CD of {context.namespace}"},
    }
