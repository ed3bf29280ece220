"""A ChangeWindow's timetable for each cluster."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, timedelta, tzinfo

from argosy.argocd.cluster_secret import RegisteredCluster
from argosy.argocd.cluster_selector import Matcher
from argosy.core.fields import seconds_of
from argosy.core.findings import Blocked, Finding, error
from argosy.core.objects import Obj, dig
from argosy.core.parsing import parse
from argosy.core.text import elided
from argosy.fleet.components import placeholders
from argosy.fleet.components.revisions import RenderError, facts_of
from argosy.fleet.windows.clocks import moment_of, zone_named
from argosy.fleet.windows.cron import Cron
from argosy.fleet.windows.model import ChangeWindowSpec, WindowPeriod, WindowScope
from argosy.fleet.windows.timetable import EVER, NEVER, Dated, Period, Recurring, Timetable


class Window:
    """A ChangeWindow, prepared for many clusters. An invalid one is closed wherever it may apply."""

    def __init__(self, name: str, spec: Obj) -> None:
        self._name = f"ChangeWindow {name}"
        self._spec: ChangeWindowSpec | None = None
        self._fault = ""
        self._by_zone: dict[str, Timetable] = {}
        try:
            self._spec = parse(ChangeWindowSpec, spec)
            if backwards := list(backward_periods(self._spec)):
                raise Blocked(*backwards)
        except Blocked as invalid:
            finding = invalid.findings[0]
            self._spec, self._fault = None, f"it is invalid ({finding.field or 'spec'}); fix or delete it"
        scope = self._spec or _scope_of(spec)
        self.selects = Matcher(scope.clusters)
        self._components = scope.components.selector
        self._facts = placeholders.facts_in(self._spec.time_zone) if self._spec else []

    def applies_to(self, component_labels: Mapping[str, str]) -> bool:
        return self._components.matches(component_labels)

    def timetable(self, cluster: RegisteredCluster) -> Timetable:
        if self._spec is None:
            return Timetable(self._name, fault=self._fault)
        try:
            name = placeholders.filled(self._spec.time_zone, facts_of(cluster, self._facts))
        except RenderError as missing:
            return Timetable(self._name, fault=f"{missing}; give it one with its time zone")
        if (zone := zone_named(name)) is None:
            fault = f'the cluster\'s "{elided(name, 60)}" is not a time zone; give it one like Europe/Berlin'
            return Timetable(self._name, fault=fault)
        if name not in self._by_zone:
            allow, deny = (
                tuple(_period(each, zone) for each in periods)
                for periods in (self._spec.allow, self._spec.deny)
            )
            self._by_zone[name] = Timetable(self._name, allow, deny)
        return self._by_zone[name]


def window_of(obj: Obj) -> Window:
    return Window(obj["metadata"]["name"], dig(obj, "spec", default={}))


def backward_periods(spec: ChangeWindowSpec) -> Iterator[Finding]:
    """A freeze that ends before it begins, as after a slip in the year, would freeze nothing."""
    zone = zone_named(spec.time_zone) or UTC
    for field, periods in (("allow", spec.allow), ("deny", spec.deny)):
        for index, written in enumerate(periods):
            if isinstance(period := _period(written, zone), Dated) and period.end <= period.start:
                yield error(("spec", field, index, "until"), "is not after from", "check both dates")


def _scope_of(spec: Obj) -> WindowScope:
    """Each of the selectors that can be read."""
    readable: Obj = {}
    for field in WindowScope.model_fields:
        with suppress(Blocked):
            parse(WindowScope, part := {field: dig(spec, field)})
            readable |= part
    return parse(WindowScope, readable)


def _period(period: WindowPeriod, zone: tzinfo) -> Period:
    reason = period.reason or ""
    if period.schedule and period.duration:
        return Recurring(
            Cron.of(period.schedule, timedelta(seconds=seconds_of(period.duration))), zone, reason
        )
    start = moment_of(period.from_, zone) if period.from_ else EVER
    return Dated(start, moment_of(period.until, zone, day_ends=True) if period.until else NEVER, reason)
