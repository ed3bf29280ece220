"""What a component says about its rollout: status, conditions and metrics."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import get_args

from argosy.core.fields import seconds_of
from argosy.core.findings import Finding, failure, warning
from argosy.core.objects import Obj, timestamp
from argosy.core.plan import Gauge, Progress
from argosy.core.status import bounded
from argosy.core.text import counted, some
from argosy.fleet.components.membership import awaiting_approval
from argosy.fleet.components.model import FleetComponent, FleetComponentStatus, Phase, Wave
from argosy.fleet.components.selection import waves_of
from argosy.fleet.components.standings import CONDITIONS, PROBLEMS, Standing, phase_of
from argosy.fleet.components.state import State, after

MAX_PROBLEMS = 10


class Report:
    def __init__(self, component: FleetComponent, state: State, standings: list[Standing]) -> None:
        self.phase = phase_of(state)
        self.version = state.revision(state.course.revision).version
        self.removals = awaiting_approval(state, component.spec.max_removals)
        self._component = component
        self._state = state
        self._course = state.course
        self._standings = standings
        self._selected = [standing for standing in standings if standing.condition != "Leaving"]
        self._healthy = sum(standing.up_to_date for standing in standings)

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
            previous_revision=self._state.header.previous or None,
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
        sizes = Counter(standing.member.wave for standing in self._selected)
        healthy = Counter(standing.member.wave for standing in self._selected if standing.up_to_date)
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
        course = self._course
        if course.rolled_back or course.halted:
            yield self._stopped()
        if self.removals:
            yield removals_need_approval(
                self._component.name, self.removals, self._component.spec.max_removals
            )
        if stalled := self._those("Stalled"):
            yield failure("", _described(stalled), "fix the cluster or the component", "ClusterStalled")
        broken = [
            s for s in self._those("Failed", "Unhealthy") if s.condition == "Failed" or s.evidence.problem
        ]
        if broken and not course.halted:
            # Within maxFailures the rollout goes on, and the component is not stalled yet.
            severity = warning if course.running and self._component.spec.rollout else failure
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
                s for s in self._standings if s.member.wave == wave.name and not s.up_to_date
            ] or awaited
            return Progress("Progressing", f"Wave {wave.name}: {count}{_awaiting(awaited)}")
        return Progress("Progressing", f"{count}{_awaiting(awaited)}") if awaited else None

    def summary(self) -> str:
        text = f"{self._healthy} of {len(self._selected)} clusters are healthy at {self.version}"
        for condition in ("Held", "Skipped"):
            if names := [standing.member.cluster for standing in self._those(condition)]:
                text += f"; {condition.lower()}: {some(names)}"
        return text

    def gauges(self) -> Iterator[Gauge]:
        # Prometheus would rename a label called `namespace`.
        own = {"component": self._component.name, "component_namespace": self._component.namespace}
        counts = Counter(standing.condition for standing in self._standings)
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
        moved = datetime.fromisoformat(self._state.header.progress_at).timestamp()
        yield Gauge("argosy_fleet_rollout_progress_timestamp_seconds", "When it last moved on.", own, moved)
        yield Gauge(
            "argosy_fleet_pending_removals", "Removals that wait for approval.", own, len(self.removals)
        )

    def _stopped(self) -> Finding:
        course = self._course
        counted = {name: why for name, why in course.failures.items() if name not in course.orders.skip}
        cause = next((why for why in counted.values() if why), "")
        failed = f" failed on {some(sorted(counted))} ({cause})" if course.halted else ""
        remedy = f"change the component, or run {self._command('retry')}"
        if course.rolled_back:
            verb = "is being" if self.phase == "RollingBack" else "was"
            outcome = f"{' and' if failed else ''} {verb} rolled back to {self._state.header.previous}"
            return failure("", f"revision {course.revision}{failed}{outcome}", remedy, self.phase)
        remedy += f", {self._command('rollback')}" if self._state.header.previous else ""
        remedy += f" or `argosy fleet skip {self._component.name} CLUSTER`"
        return failure("", f"revision {course.revision}{failed}", remedy, self.phase)

    def _those(self, *conditions: str) -> list[Standing]:
        return [standing for standing in self._standings if standing.condition in conditions]

    def _command(self, verb: str) -> str:
        return f"`argosy fleet {verb} {self._component.name}`"


def removals_need_approval(component: str, clusters: list[str], limit: int) -> Finding:
    count = counted(len(clusters), "cluster")
    problem = f"{count} would lose the component at once, more than {limit}: {some(clusters)}"
    remedy = f"if that is meant, run `argosy fleet approve {component}`"
    return failure("spec.maxRemovals", problem, remedy, "RemovalsNeedApproval")


def _described(standings: list[Standing]) -> str:
    first, *others = standings
    more = f" (see also {some([other.member.cluster for other in others])})" if others else ""
    return f"{first.member.cluster}: {first.cause}{more}"


def _awaiting(standings: list[Standing]) -> str:
    return f"; waiting for {_described(standings)}" if standings else ""
