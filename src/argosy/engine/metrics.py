"""What the operator tells Prometheus."""

from collections import Counter as Tally
from collections.abc import Iterator, Sequence

import prometheus_client
from prometheus_client import Counter, Gauge, Histogram
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from argosy.core import plan as plans
from argosy.core.objects import Ref

RECONCILES = Counter("argosy_reconciles", "Reconciles, by how they ended.", ["kind", "result"])
RECONCILE_SECONDS = Histogram("argosy_reconcile_seconds", "How long a reconcile took.", ["kind"])
QUEUE_DEPTH = Gauge("argosy_queue_depth", "Resources that wait to be reconciled.")
WRITES = Counter("argosy_writes", "Writes that this replica sent as the leader, Events included.")
WATCH_FAILURES = Counter("argosy_watch_failures", "Watches that broke, expired or went silent.", ["kind"])
LEADER = Gauge("argosy_leader", "1 on the replica that leads.")
ADMISSIONS = Counter("argosy_admissions", "Admission requests, by their answer.", ["kind", "result"])
ADMISSION_SECONDS = Histogram("argosy_admission_seconds", "How long an admission request took.")
CERTIFICATE_EXPIRY = Gauge(
    "argosy_webhook_certificate_expiry_timestamp_seconds", "When the certificate that is served expires."
)


class ResourceStates(Collector):
    """The state of each resource, and the gauges of its last plan. A scrape does not visit every resource."""

    def __init__(self) -> None:
        self._states: dict[Ref, str] = {}
        self._counts: Tally[tuple[str, str]] = Tally()
        self._gauges: dict[Ref, Sequence[plans.Gauge]] = {}

    def update(self, ref: Ref, state: str, gauges: Sequence[plans.Gauge]) -> None:
        self.forget(ref)
        self._states[ref] = state
        self._counts[ref.api_kind.kind, state] += 1
        if gauges:
            self._gauges[ref] = gauges

    def forget(self, ref: Ref) -> None:
        if state := self._states.pop(ref, None):
            self._counts[ref.api_kind.kind, state] -= 1
        self._gauges.pop(ref, None)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        resources = GaugeMetricFamily(
            "argosy_resources",
            "Resources that are Ready, Reconciling, Stalled or Paused.",
            labels=["kind", "state"],
        )
        for labels, count in (+self._counts).items():
            resources.add_metric(labels, count)
        families = {resources.name: resources}
        for gauges in self._gauges.values():
            for gauge in gauges:
                if gauge.name not in families:
                    families[gauge.name] = GaugeMetricFamily(gauge.name, gauge.help)
                families[gauge.name].add_sample(gauge.name, dict(gauge.labels), gauge.value)
        yield from families.values()


RESOURCES = ResourceStates()
prometheus_client.REGISTRY.register(RESOURCES)
