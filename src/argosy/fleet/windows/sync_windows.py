"""The sync windows of an AppProject, judged as Argo CD's controller judges an automatic sync."""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cached_property
from typing import NamedTuple

import msgspec
import yaml

from argosy.argocd.globs import glob_matches
from argosy.argocd.schedules import go_duration, standard_cron
from argosy.argocd.settings_keys import CM
from argosy.argocd.source_checks import controller_version
from argosy.argocd.versions import NEWEST, Version
from argosy.core.apikinds import APP_PROJECT, CONFIG_MAP
from argosy.core.fields import LabelSelector
from argosy.core.findings import Blocked, Finding, warning
from argosy.core.objects import Obj, dig, labels_of, without_none
from argosy.core.parsing import parse
from argosy.core.text import elided
from argosy.core.world import World
from argosy.files.limits import Usage
from argosy.files.parser import Parser, Unreadable
from argosy.fleet.windows.clocks import reading_at, zone_named
from argosy.fleet.windows.cron import BadSchedule, Cron
from argosy.fleet.windows.timetable import EVER, Dated, Period, Stretch, Timetable

_FIRST_WITH_AND = Version(3, 0)
_FIRST_TO_INFER_NAMES, _FIRST_NOT_TO = Version(2, 13, 3), Version(3, 0)
"""Only between these does Argo CD know the cluster's name where an Application gives its URL."""


class Target(NamedTuple):
    """What a sync window selects by."""

    application: str
    cluster: str
    server: str
    namespace: str


class _SyncWindow(msgspec.Struct, frozen=True, rename="camel"):
    kind: str = ""
    schedule: str = ""
    duration: str = ""
    time_zone: str = ""
    applications: tuple[str, ...] = ()
    clusters: tuple[str, ...] = ()
    namespaces: tuple[str, ...] = ()
    and_operator: bool = False


@dataclass(frozen=True)
class _ByReading:
    """Argo CD goes by what the clock shows now, so a period in an hour that is repeated comes twice."""

    cron: Cron
    zone: tzinfo
    cron_zone: tzinfo
    """Of a `CRON_TZ=` prefix. Its offset comes on top."""
    reason: str = ""

    def at(self, moment: datetime) -> Stretch:
        reading = self._reading(moment)
        start, end = next(self.cron.spans(reading))
        ahead = (end if start <= reading else start) - reading

        def is_reset(elapsed: timedelta) -> bool:
            return self._reading(moment + elapsed) != reading + elapsed

        if is_reset(ahead):
            ahead = timedelta(seconds=1) * bisect_left(
                range(int(ahead.total_seconds()) + 1), True, key=lambda n: is_reset(timedelta(seconds=n))
            )
            return Stretch(start <= reading, (moment + ahead).replace(microsecond=0))
        return Stretch(start <= reading, moment + ahead)

    def _reading(self, moment: datetime) -> datetime:
        return reading_at(reading_at(moment, self.zone).replace(tzinfo=UTC), self.cron_zone)


class SyncWindows:
    """Those of one project, and of the global projects that it inherits from."""

    def __init__(self, world: World, namespace: str, project: str) -> None:
        self._world, self._namespace, self._project = world, namespace, project
        self._name = f"the sync window of project {project}"
        self._timetables: dict[tuple[_SyncWindow, ...], Timetable] = {}
        self.findings: dict[Finding, None] = {}
        """What is not as its author will have meant, among the windows that were asked about."""

    def __bool__(self) -> bool:
        return bool(self._windows)

    def timetable(self, target: Target) -> Timetable:
        matching = tuple(window for window in self._windows if self._matches(window, target))
        if matching not in self._timetables:
            self._timetables[matching] = self._timetable(matching)
        return self._timetables[matching]

    @cached_property
    def _windows(self) -> list[_SyncWindow]:
        windows = []
        for project in self._projects():
            written = dig(project, "spec", "syncWindows")
            for each in written if isinstance(written, list) else ():
                # Only an open schema stores another shape, and Argo CD then loads no project at all.
                with suppress(msgspec.ValidationError):
                    fields = without_none(msgspec.convert(each, dict))
                    windows.append(msgspec.convert(fields, _SyncWindow))
        return windows

    @cached_property
    def _version(self) -> Version:
        return controller_version(self._namespace, self._world) or NEWEST

    def _projects(self) -> Iterator[Obj]:
        if (own := self._world.get(APP_PROJECT.ref(self._project, self._namespace))) is None:
            return
        yield own
        settings = self._world.get(CONFIG_MAP.ref(CM, self._namespace))
        for name, selector in _global_projects(dig(settings, "data", "globalProjects", default="")):
            if name != self._project and selector.selector.matches(labels_of(own)):
                if (inherited := self._world.get(APP_PROJECT.ref(name, self._namespace))) is None:
                    return  # Argo CD, too, ignores all that come after it.
                yield inherited

    def _matches(self, window: _SyncWindow, target: Target) -> bool:
        answers = [
            *([_any_matches(window.applications, target.application)] if window.applications else []),
            *([self._matches_cluster(window, target)] if window.clusters else []),
            *([_any_matches(window.namespaces, target.namespace)] if window.namespaces else []),
        ]
        return any(answers) and (all(answers) or not window.and_operator or self._version < _FIRST_WITH_AND)

    def _matches_cluster(self, window: _SyncWindow, target: Target) -> bool:
        if _any_matches(window.clusters, target.server):
            return True
        if not _any_matches(window.clusters, target.cluster):
            return False
        if _FIRST_TO_INFER_NAMES <= self._version < _FIRST_NOT_TO:
            return True
        self._warn(
            "lists clusters by name, which Argo CD ignores for a component's Applications",
            "list their URLs too, or use a ChangeWindow",
        )
        return False

    def _timetable(self, windows: tuple[_SyncWindow, ...]) -> Timetable:
        periods: dict[str, list[Period]] = {"allow": [], "deny": []}
        for window in windows:
            try:
                periods.setdefault(window.kind, []).append(self._period(window))
            except ValueError as error:
                quoted = f'"{elided(window.schedule, 60)}" for "{elided(window.duration, 30)}"'
                fault = f"Argo CD cannot read {quoted}, as {elided(str(error), 60)}; fix the project"
                return Timetable(self._name, fault=fault)
        return Timetable(self._name, tuple(periods["allow"]), tuple(periods["deny"]))

    def _period(self, window: _SyncWindow) -> Period:
        (schedule, prefix), duration = standard_cron(window.schedule), go_duration(window.duration)
        if (cron_zone := _go_zone(prefix)) is None:
            raise ValueError("it has an unknown time zone")
        if (zone := _go_zone(window.time_zone)) is None:
            problem = (
                f'has the unknown timeZone "{elided(window.time_zone, 60)}", which Argo CD takes for UTC'
            )
            self._warn(problem, "write a name like Europe/Berlin")
        try:
            cron = Cron.of(schedule, duration)
        except BadSchedule:
            return Dated()  # For Argo CD, a day that never comes, like 30 February, always lasts.
        return _ByReading(cron, zone or UTC, cron_zone) if duration > timedelta() else Dated(end=EVER)

    def _warn(self, problem: str, remedy: str) -> None:
        problem = f"a sync window of project {self._project} {problem}"
        self.findings[warning("spec.project", problem, remedy, "SyncWindowIneffective")] = None


def _any_matches(globs: tuple[str, ...], text: str) -> bool:
    return any(glob_matches(glob, text) for glob in globs)


def _go_zone(name: str) -> tzinfo | None:
    return UTC if name in ("", "Local") else zone_named(name)


def _global_projects(text: str) -> Iterator[tuple[str, LabelSelector]]:
    """Up to the first that cannot be read."""
    with suppress(Blocked, Unreadable, yaml.YAMLError, msgspec.ValidationError):
        value = next((value for value, _, _ in Parser(text.encode(), Usage()).documents()), None)
        for entry in msgspec.convert(value or [], list[Obj]):
            yield str(entry.get("projectName")), parse(LabelSelector, entry.get("labelSelector") or {})
