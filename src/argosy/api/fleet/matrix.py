"""The component by cluster matrix, from FleetComponents, ApplicationSets and Applications. No Secret is read.

`msgspec.to_builtins` of these is the JSON that `argosy fleet status` prints.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

import msgspec

from argosy.api.fleet.following import Following, following_of
from argosy.core.findings import Blocked
from argosy.core.marks import is_owned_by, is_paused
from argosy.core.objects import Obj, annotations_of, dig, ref_of, timestamp
from argosy.core.parsing import parse
from argosy.core.status import condition_of, is_ready, pause_failure
from argosy.fleet.components import placeholders
from argosy.fleet.components.actions.annotations import Holds, all_holds
from argosy.fleet.components.application_set import COMPONENT_LABEL
from argosy.fleet.components.hotfixes.state import name_of
from argosy.fleet.components.model import FleetComponent
from argosy.fleet.components.origins import Origin, origins_of
from argosy.fleet.components.revisions import Revision
from argosy.fleet.components.rollout.app_health import App, health_of, summarize
from argosy.fleet.components.rollout.state import ClusterState, State
from argosy.fleet.components.status import (
    CONDITIONS,
    PROBLEMS,
    ClusterStatus,
    Condition,
    cluster_statuses,
    in_one_line,
    versions_of,
)
from argosy.fleet.components.store import state_in
from argosy.fleet.components.wave_checks.state import CheckResult


class LastKnown(msgspec.Struct, frozen=True):
    """What Argo CD last said of an Application, and when, which in an outage it did from its cache."""

    sync: str
    health: str
    at: str


class Cell(msgspec.Struct, frozen=True, rename="camel"):
    """One component on one cluster. Text that does not apply is empty."""

    cluster: str
    wave: str
    state: Condition
    cause: str
    version: str
    """The Application's targetRevision."""
    resolved: list[str]
    """What Argo CD made of it, by source: a commit, a chart version or a digest."""
    sync: str
    health: str
    up_to_date: bool
    pinned_by: str
    held_until: str
    application: str
    hotfixes: list[str] = []
    """Those that it has been given."""
    last_known: LastKnown | None = None
    """Only while its cluster does not answer."""

    @property
    def is_problem(self) -> bool:
        return self.state in PROBLEMS


class Hotfix(msgspec.Struct, frozen=True):
    """As in the component's status."""

    name: str
    edition: str
    phase: str
    clusters: int
    lacking: int
    message: str
    wave: str = ""


class Backlog(msgspec.Struct, frozen=True):
    """As in the component's status: a receiver that does not get its messages."""

    receiver: str
    pending: int
    since: str = ""
    dropped: int = 0
    problem: str = ""


class Component(msgspec.Struct, frozen=True, rename="camel"):
    name: str
    namespace: str
    ready: bool
    observed: bool
    """The operator has seen the latest spec, and rolls it out."""
    phase: str
    """A phase of the rollout, or Paused, or Pending before the first."""
    wave: str
    version: str
    """The revision's or, after a rollback, the one to which it returned."""
    revision: str
    message: str
    cells: list[Cell]
    """The most urgent first."""
    healthy: int
    """How many clusters are synced and healthy at the revision or, after a rollback, at the previous one."""
    running: str
    """The versions that the clusters have, in one line."""
    rolled_back_from: str
    """The revision's version, if it was rolled back."""
    hotfixes: list[Hotfix] = []
    checks: list[CheckResult] = []
    follow: Following | None = None
    notifications: list[Backlog] = []


class Matrix(msgspec.Struct, frozen=True):
    context: str
    clusters: list[str]
    """Like the components, the most urgent first."""
    components: list[Component]
    failure: str = ""
    """Why all this may be out of date."""
    unattended_since: str = msgspec.field(default="", name="unattendedSince")
    """Since when no operator keeps it current."""


class Setting(msgspec.Struct, frozen=True, rename="camel"):
    """One value that a cluster gets."""

    field: str
    value: Any
    set_by: str
    """An override, or empty for the component itself."""
    overridden: list[str]
    """Earlier overrides that lost."""

    def filled(self, facts: Mapping[str, str]) -> "Setting":
        return Setting(self.field, placeholders.filled(self.value, facts), self.set_by, self.overridden)


@dataclass
class ComponentObjects:
    """A FleetComponent with its ApplicationSet and Applications, and what they tell together."""

    obj: Obj
    application_set: Obj | None
    apps: Mapping[str, Obj]
    away: frozenset[str] = frozenset()
    """Clusters that are known to be out of reach, whether or not the component's status says so yet."""

    @cached_property
    def row(self) -> Component:
        return _row(self.obj, self.state, self.apps, self.away)

    def settings(self, cluster: str) -> list[Setting]:
        return settings_of(self.state, cluster)

    @cached_property
    def state(self) -> State:
        return rollout_state(self.obj, self.application_set)


def components_of(
    components: Iterable[Obj], application_sets: Iterable[Obj], applications: Iterable[Obj]
) -> dict[tuple[str, str], ComponentObjects]:
    """By namespace and name, in that order."""
    sets = {ref_of(stored)[1:]: stored for stored in application_sets}
    apps: dict[tuple[str, str], dict[str, Obj]] = defaultdict(dict)
    for app in applications:
        metadata = app["metadata"]
        apps[metadata["namespace"], metadata["labels"][COMPONENT_LABEL]][metadata["name"]] = app
    by_key = {ref_of(obj)[1:]: obj for obj in components}
    return {key: ComponentObjects(by_key[key], sets.get(key), apps[key]) for key in sorted(by_key)}


def matrix_of(
    components: Iterable[Obj], application_sets: Iterable[Obj], applications: Iterable[Obj], context: str = ""
) -> Matrix:
    rows = [each.row for each in components_of(components, application_sets, applications).values()]
    rows.sort(key=lambda row: (row.ready, [_urgency(cell) for cell in row.cells[:1]]))
    cells = sorted(
        (cell for row in rows for cell in row.cells), key=lambda cell: (_urgency(cell), cell.cluster)
    )
    return Matrix(context, list(dict.fromkeys(cell.cluster for cell in cells)), rows)


def _row(obj: Obj, state: State, apps: Mapping[str, Obj], away: frozenset[str]) -> Component:
    unreachable = away.union(dig(obj, "status", "unreachable", default=()))
    known = {name: summarize(app) for name, app in apps.items()}
    statuses = cluster_statuses(state, lambda m: health_of(state, m, known.get(m.application)), unreachable)
    try:
        holds = all_holds(annotations_of(obj), state, datetime.now(UTC))
    except Blocked:
        holds = {}
    revision = state.rollout.revision
    paused = is_paused(obj) and not pause_failure(obj)
    ready = condition_of(obj, "Ready")
    # A state that has no room to be written says nothing of that itself.
    phase = "Halted" if dig(ready, "reason") == "TooLarge" else state.phase if revision else "Pending"
    return Component(
        name=state.component,
        namespace=obj["metadata"]["namespace"],
        ready=is_ready(obj),
        observed=_is_observed(obj, state),
        phase="Paused" if paused else phase,
        wave=dig(obj, "status", "wave", default=""),
        version=state.revision(state.target).version if revision else "",
        revision=revision,
        message=dig(ready, "message", default="The operator has not seen it yet"),
        cells=[_cell(state, s, holds, _last_known(s.member, known, unreachable)) for s in statuses],
        healthy=sum(status.on_target for status in statuses),
        running=in_one_line(versions_of(statuses)),
        rolled_back_from=state.revision(revision).version if state.rollout.rolled_back else "",
        hotfixes=msgspec.convert(dig(obj, "status", "hotfixes", default=[]), list[Hotfix]),
        checks=msgspec.convert(dig(obj, "status", "checks", default=[]), list[CheckResult]),
        follow=following_of(obj, state),
        notifications=msgspec.convert(dig(obj, "status", "notifications", default=[]), list[Backlog]),
    )


def rollout_state(obj: Obj, application_set: Obj | None) -> State:
    """Empty where there is none to read. The component's own status then says why."""
    ref = ref_of(obj)
    try:
        return state_in(application_set if is_owned_by(application_set, ref) else None, ref.name)
    except Blocked:
        return State(ref.name)


def settings_of(state: State, cluster: str) -> list[Setting]:
    """What one cell's cluster has been given, and by which override."""
    member = state.members[cluster]
    if not member.revision:
        return []
    revision, layers = state.patched(member.revision, member.overrides, member.hotfixes)
    return [setting_of(revision, o).filled(member.all_facts) for o in origins_of(revision, layers)]


def setting_of(revision: Revision, origin: Origin) -> Setting:
    set_by = "" if origin.layer is None else revision.override_name(origin.layer)
    return Setting(origin.field, origin.value, set_by, [*map(revision.override_name, origin.beaten)])


def _is_observed(obj: Obj, state: State) -> bool:
    if dig(obj, "status", "observedGeneration") != dig(obj, "metadata", "generation"):
        return False
    try:
        return state.rolls_out(parse(FleetComponent, obj).spec)
    except Blocked:
        return False


def _last_known(
    member: ClusterState, apps: Mapping[str, App], unreachable: frozenset[str]
) -> LastKnown | None:
    app = apps.get(member.application)
    if app is None or not (member.cluster in unreachable or member.deferred):
        return None
    return LastKnown(app.state.sync, app.state.health, app.state.compared_at)


def _cell(state: State, status: ClusterStatus, holds: Holds, last_known: LastKnown | None) -> Cell:
    member, health = status.member, status.health
    app, until = health.app, holds.get(member.cluster)
    return Cell(
        cluster=member.cluster,
        wave=member.wave,
        state=status.condition,
        cause=status.cause,
        version=health.version,
        resolved=list(health.state.revisions) if health.state.current else [],
        sync=health.state.sync if app else "",
        health=health.state.health if app else "",
        up_to_date=status.up_to_date,
        pinned_by=state.variant(member).pinned_by if member.revision else "",
        held_until=timestamp(until) if until else "",
        application=member.application if app else "",
        hotfixes=[*map(name_of, member.hotfixes)],
        last_known=last_known,
    )


def _urgency(cell: Cell) -> int:
    return CONDITIONS.index(cell.state)
