"""The status of a component and of each of its clusters, for conditions, metrics, commands and the page."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, get_args

from argosy.core.fields import seconds_of
from argosy.core.findings import Finding, failure, warning
from argosy.core.objects import Obj, timestamp
from argosy.core.plan import Gauge, Progress
from argosy.core.status import bounded
from argosy.core.text import counted, some
from argosy.fleet.components.model import FleetComponent, FleetComponentStatus, Phase, Wave
from argosy.fleet.components.rollout.app_health import AppHealth
from argosy.fleet.components.rollout.membership import awaiting_approval
from argosy.fleet.components.rollout.state import ClusterState, State, after
from argosy.fleet.components.selection import waves_of

Condition = Literal[
    "Failed", "Unhealthy", "Stalled", "Leaving", "Held", "Skipped", "Updating", "Waiting", "Healthy"
]
CONDITIONS: tuple[Condition, ...] = get_args(Condition)
"""The most urgent first."""
PROBLEMS = ("Failed", "Unhealthy", "Stalled")


@dataclass(frozen=True)
class ClusterStatus:
    member: ClusterState
    health: AppHealth
    condition: Condition
    cause: str
    up_to_date: bool
    """Synced and healthy at the revision that is being rolled out."""


def cluster_statuses(state: State, health_for: Callable[[ClusterState], AppHealth]) -> list[ClusterStatus]:
    """The most urgent first."""
    statuses = []
    for member in state.members.values():
        health = health_for(member)
        done = health.done()
        up_to_date = done and member.revision == state.rollout.revision and not member.leaving_since
        condition, cause = _set_aside(state, member, up_to_date) or _in_play(state, member, health, done)
        statuses.append(ClusterStatus(member, health, condition, cause, up_to_date))
    return sorted(statuses, key=lambda status: (CONDITIONS.index(status.condition), status.member.cluster))


def _set_aside(state: State, member: ClusterState, up_to_date: bool) -> tuple[Condition, str] | None:
    if member.leaving_since:
        return "Leaving", "it is no longer selected"
    if member.held:
        return "Held", "the component is paused" if state.record.paused else "it is left to be fixed by hand"
    if member.cluster in state.rollout.orders.skip and not up_to_date:
        return "Skipped", f"it is left out of revision {state.rollout.revision}"
    return ("Stalled", member.stalled) if member.stalled else None


def _in_play(state: State, member: ClusterState, health: AppHealth, done: bool) -> tuple[Condition, str]:
    rollout = state.rollout
    if member.revision and not done and member.step != "Retry":
        if member.step == "Updating":
            return "Updating", health.cause
        if member.step == "Failed":
            return "Failed", health.cause
        if not _only_lags(health):
            return "Unhealthy", health.cause
    if rollout.halted and member.cluster in rollout.failures:
        outcome = "was rolled back" if member.revision != rollout.revision else "has recovered"
        return "Failed", f"{outcome} after: {rollout.failures[member.cluster] or 'a failure'}"
    if member.waits_for:
        return "Waiting", f"{member.waits_for} is not healthy here yet"
    if member.revision != rollout.revision or member.step == "Retry":
        return "Waiting", _why_behind(state, member)
    return ("Healthy", "") if done else ("Updating", health.cause)


def _only_lags(health: AppHealth) -> bool:
    """After a self-heal or a hold, the status is a moment behind, and nothing is wrong."""
    state = health.state
    return state.current and state.problem is None and (state.sync, state.health) == ("Synced", "Healthy")


def _why_behind(state: State, member: ClusterState) -> str:
    rollout = state.rollout
    if rollout.rolled_back or rollout.halted:
        return f"revision {rollout.revision} {'was rolled back' if rollout.rolled_back else 'has halted'}"
    if rollout.complete or member.wave in (*rollout.passed, rollout.open_wave):
        return "other clusters of its wave go first"
    return f"wave {member.wave} has not started"


def phase_of(state: State) -> Phase:
    rollout = state.rollout
    if rollout.rolled_back:
        members = (m for m in state.deployed() if not (m.held or m.stalled or m.leaving_since))
        returning = any(state.must_return(m) or m.step == "Updating" for m in members)
        return "RollingBack" if returning else "RolledBack"
    if rollout.complete:
        return "Complete"
    if rollout.halted:
        return "Halted"
    if rollout.awaits_approval:
        return "AwaitingApproval"
    return "Soaking" if rollout.soaking_since else "Progressing"


MAX_PROBLEMS = 10


class Report:
    def __init__(self, component: FleetComponent, state: State, statuses: list[ClusterStatus]) -> None:
        self.phase = phase_of(state)
        self.version = state.revision(state.rollout.revision).version
        self.removals = awaiting_approval(state, component.spec.max_removals)
        self._component = component
        self._state = state
        self._course = state.rollout
        self._statuses = statuses
        self._selected = [status for status in statuses if status.condition != "Leaving"]
        self._healthy = sum(status.up_to_date for status in statuses)

    @property
    def wave(self) -> Wave | None:
        waves = waves_of(self._component.spec) if self._course.running else ()
        return next((wave for wave in waves if wave.name not in self._course.passed), None)

    def status(self) -> Obj:
        problems = [
            {"cluster": s.member.cluster, "state": s.condition, "cause": bounded(s.cause, 500)}
            for s in self._those(*PROBLEMS)[:MAX_PROBLEMS]
        ]
        return FleetComponentStatus.of(
            revision=self._course.revision,
            previous_revision=self._state.record.previous or None,
            version=bounded(self.version, 200),
            phase=self.phase,
            wave=self.wave and self.wave.name,
            clusters=len(self._selected),
            healthy=self._healthy,
            pending_removals=len(self.removals) or None,
            waves=self.waves(),
            problems=problems or None,
        ).dump()

    def waves(self) -> list[Obj]:
        sizes = Counter(status.member.wave for status in self._selected)
        healthy = Counter(status.member.wave for status in self._selected if status.up_to_date)
        passed = self._course.passed
        names = (wave.name for wave in waves_of(self._component.spec))
        return [
            {
                "name": n,
                "clusters": sizes[n],
                "healthy": healthy[n],
                "passed": self._course.complete or n in passed,
            }
            for n in names
        ]

    def findings(self) -> Iterator[Finding]:
        rollout = self._course
        if rollout.rolled_back or rollout.halted:
            yield self._stopped()
        if self.removals:
            yield removals_need_approval(
                self._component.name, self.removals, self._component.spec.max_removals
            )
        if stalled := self._those("Stalled"):
            yield failure("", _described(stalled), "fix the cluster or the component", "ClusterStalled")
        broken = [
            s for s in self._those("Failed", "Unhealthy") if s.condition == "Failed" or s.health.problem
        ]
        if broken and not rollout.halted:
            # Within maxFailures the rollout goes on, and the component is not stalled yet.
            severity = warning if rollout.running and self._component.spec.rollout else failure
            yield severity("", _described(broken), f"see {self._command('status')}", "ClusterUnhealthy")

    def progress(self) -> Progress | None:
        wave, count = self.wave, self.summary()
        if wave and self.phase == "AwaitingApproval":
            return Progress(self.phase, f"Wave {wave.name} waits for {self._command('approve')}; {count}")
        if wave and wave.soak and self.phase == "Soaking":
            end = timestamp(after(self._course.soaking_since, seconds_of(wave.soak)))
            return Progress(self.phase, f"Wave {wave.name} soaks until {end}; {count}")
        awaited = self._those("Unhealthy", "Updating", "Waiting", "Leaving")
        if wave and self._selected:
            awaited = [
                s for s in self._statuses if s.member.wave == wave.name and not s.up_to_date
            ] or awaited
            return Progress("Progressing", f"Wave {wave.name}: {count}{_awaiting(awaited)}")
        return Progress("Progressing", f"{count}{_awaiting(awaited)}") if awaited else None

    def summary(self) -> str:
        text = f"{self._healthy} of {len(self._selected)} clusters are healthy at {self.version}"
        for condition in ("Held", "Skipped"):
            if names := [status.member.cluster for status in self._those(condition)]:
                text += f"; {condition.lower()}: {some(names)}"
        return text

    def gauges(self) -> Iterator[Gauge]:
        # Prometheus would rename a label called `namespace`.
        own = {"component": self._component.name, "component_namespace": self._component.namespace}
        counts = Counter(status.condition for status in self._statuses)
        for condition in CONDITIONS:
            labels = own | {"state": condition}
            yield Gauge(
                "argosy_fleet_clusters", "A component's clusters, by state.", labels, counts[condition]
            )
        for phase in get_args(Phase):
            labels = own | {"phase": phase}
            yield Gauge(
                "argosy_fleet_rollout_phase", "1 for the rollout's phase.", labels, phase == self.phase
            )
        moved = datetime.fromisoformat(self._state.record.progress_at).timestamp()
        yield Gauge("argosy_fleet_rollout_progress_timestamp_seconds", "When it last moved on.", own, moved)
        yield Gauge(
            "argosy_fleet_pending_removals", "Removals that wait for approval.", own, len(self.removals)
        )

    def _stopped(self) -> Finding:
        rollout = self._course
        counted = {name: why for name, why in rollout.failures.items() if name not in rollout.orders.skip}
        cause = next((why for why in counted.values() if why), "")
        failed = f" failed on {some(sorted(counted))} ({cause})" if rollout.halted else ""
        remedy = f"change the component, or run {self._command('retry')}"
        if rollout.rolled_back:
            verb = "is being" if self.phase == "RollingBack" else "was"
            outcome = f"{' and' if failed else ''} {verb} rolled back to {self._state.record.previous}"
            return failure("", f"revision {rollout.revision}{failed}{outcome}", remedy, self.phase)
        remedy += f", {self._command('rollback')}" if self._state.record.previous else ""
        remedy += f" or `argosy fleet skip {self._component.name} CLUSTER`"
        return failure("", f"revision {rollout.revision}{failed}", remedy, self.phase)

    def _those(self, *conditions: str) -> list[ClusterStatus]:
        return [status for status in self._statuses if status.condition in conditions]

    def _command(self, verb: str) -> str:
        return f"`argosy fleet {verb} {self._component.name}`"


def removals_need_approval(component: str, clusters: list[str], limit: int) -> Finding:
    count = counted(len(clusters), "cluster")
    problem = f"{count} would lose the component at once, more than {limit}: {some(clusters)}"
    remedy = f"if that is meant, run `argosy fleet approve {component}`"
    return failure("spec.maxRemovals", problem, remedy, "RemovalsNeedApproval")


def _described(statuses: list[ClusterStatus]) -> str:
    first, *others = statuses
    more = f" (see also {some([other.member.cluster for other in others])})" if others else ""
    return f"{first.member.cluster}: {first.cause}{more}"


def _awaiting(statuses: list[ClusterStatus]) -> str:
    return f"; waiting for {_described(statuses)}" if statuses else ""
