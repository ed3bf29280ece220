"""The kind ChangeWindow. It makes nothing: components read it, and its status says how it stands."""

from collections import defaultdict
from collections.abc import Iterator

from argosy.core.findings import Finding, failure, warning
from argosy.core.kind import Column, Kind
from argosy.core.objects import labels_of, timestamp
from argosy.core.plan import Plan
from argosy.core.selectors import EVERYTHING
from argosy.core.text import counted, some
from argosy.core.world import World
from argosy.fleet.clusters.target import known_clusters
from argosy.fleet.components.model import FleetComponent
from argosy.fleet.windows.change_windows import Window, backward_periods
from argosy.fleet.windows.model import ChangeWindow, ChangeWindowStatus
from argosy.fleet.windows.slips import slips_in
from argosy.fleet.windows.timetable import NEVER, Timetable, closure_of

_MAX_FINDINGS = 5


def check(window: ChangeWindow, world: World) -> Iterator[Finding]:
    yield from backward_periods(window.spec)
    yield from slips_in(window.spec)
    if not (window.spec.allow or window.spec.deny):
        yield warning("spec", "has no periods, so it is always open", "add allow or deny")


def plan(resource: ChangeWindow, world: World) -> Plan:
    window, known = Window(resource.name, resource.spec.dump()), known_clusters(world, resource.namespace)
    clusters: dict[Timetable, list[str]] = defaultdict(list)
    for cluster in filter(window.selects, known):
        clusters[window.timetable(cluster)].append(cluster.name)
    changes = min((timetable.at(world.now).until for timetable in clusters), default=NEVER)
    closures = {each: closure for each in clusters if (closure := closure_of((each,), world.now))}
    selected = sum(map(len, clusters.values()))
    opened = selected - sum(len(clusters[timetable]) for timetable in closures)
    opens = min((timestamp(closure.opens) for closure in closures.values() if closure.opens), default=None)
    findings = [
        failure("spec.timeZone", f"it is closed for {some(names)}: {each.fault}", "", "TimeZoneUnknown")
        for each, names in clusters.items()
        if each.fault
    ]
    if known and not selected:
        findings.append(warning("spec.clusters", "selects no cluster", "check the labels and names"))
    if resource.spec.components.selector != EVERYTHING:
        components = world.summaries(FleetComponent.api_kind(), resource.namespace, EVERYTHING, labels_of)
        if components and not any(map(window.applies_to, components)):
            findings.append(warning("spec.components", "selects no FleetComponent", "check their labels"))
    return Plan(
        findings=findings[:_MAX_FINDINGS],
        summary=f"Open for {opened} of {counted(selected, 'cluster')}"
        + (f"; the next opening is at {opens}" if opens else ""),
        status=ChangeWindowStatus.of(clusters=selected, open=opened, next_opening=opens).dump(),
        wake_at=changes if changes < NEVER else None,
    )


CHANGE_WINDOW = Kind(
    model=ChangeWindow,
    plural="changewindows",
    namespaced=True,
    planner=plan,
    check=check,
    status=ChangeWindowStatus,
    reads_status=False,
    columns=(
        Column("Open", ".status.open", "integer"),
        Column("Clusters", ".status.clusters", "integer"),
        Column("Next-Opening", ".status.nextOpening"),
    ),
)
