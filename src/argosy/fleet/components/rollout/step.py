"""One step of a rollout: what it is given, and what it gathers on its way."""

from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from argosy.core.fields import seconds_of
from argosy.core.objects import Obj, timestamp
from argosy.core.plan import Edit, Event
from argosy.fleet.components.model import FleetComponentSpec, Rollout
from argosy.fleet.components.rollout.app_health import REFRESH_PERIOD, AppHealth, health_of
from argosy.fleet.components.rollout.state import Actions, ClusterState, RolloutState, State
from argosy.fleet.components.selection import Selected


class Unmet(NamedTuple):
    """A dependency that is not healthy on a cluster."""

    component: str
    selects_cluster: bool


@dataclass
class Step:
    """Changes `state` in place, which is read anew from the ApplicationSet for every step."""

    state: State
    spec: FleetComponentSpec
    now: datetime
    selected: Mapping[str, Selected]
    servers: Collection[str]
    """Of all registered clusters, selected or not."""
    apps: Mapping[str, Obj]
    actions: Actions
    holds: Mapping[str, datetime]
    unmet: Callable[[Selected], Unmet | None]
    shared: Collection[str] = ()
    """The servers on which the workloads may also be another Application's, and so are never deleted."""

    events: list[Event] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    wake_at: datetime | None = None
    _health: dict[Hashable, AppHealth] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.time = timestamp(self.now)
        self.rules = self.spec.rollout or Rollout()
        self.timeout = seconds_of(self.rules.timeout)

    @property
    def rollout(self) -> RolloutState:
        return self.state.rollout

    def health(self, member: ClusterState) -> AppHealth:
        key = (member.application, member.revision, member.overrides, member.since, member.held, member.purge)
        if key not in self._health:
            self._health[key] = health_of(self.state, member, self.apps.get(member.application))
        return self._health[key]

    def has_come(self, moment: datetime) -> bool:
        """If not, there is another step when it does."""
        if moment > self.now:
            self.wake_at = min(moment, self.wake_at or moment)
        return moment <= self.now

    def refresh(self, member: ClusterState, since: str = "") -> None:
        patience = timedelta(seconds=0 if self.rollout.rolled_back else self.timeout)
        if edit := self.health(member).refresh(self.now, patience, since):
            self.edits.append(edit)
        self.has_come(self.now + REFRESH_PERIOD)

    def event(self, reason: str, message: str, *, warning: bool = False) -> None:
        self.events.append(Event(reason, message, warning))
