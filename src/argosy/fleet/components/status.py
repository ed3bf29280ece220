"""The status of a component and of each of its clusters, for conditions, metrics, commands and the page."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import datetime
from typing import Literal, NamedTuple, get_args

import msgspec

from argosy.argocd.application_set_policy import REMEDY
from argosy.core.findings import Finding, failure, warning
from argosy.core.objects import Obj, timestamp
from argosy.core.plan import Gauge, Progress
from argosy.core.status import bounded
from argosy.core.text import counted, some
from argosy.fleet.components.application_set import generator_error
from argosy.fleet.components.hotfixes.report import reports_of
from argosy.fleet.components.inputs import Inputs
from argosy.fleet.components.model import FleetComponentStatus, Phase
from argosy.fleet.components.naming import conflicts
from argosy.fleet.components.rollout.app_health import AppHealth
from argosy.fleet.components.rollout.gates.hotfix import how_to_mend
from argosy.fleet.components.rollout.state import ClusterState, State
from argosy.fleet.components.rollout.step import Fail, Step
from argosy.fleet.components.rollout.window_waits import WindowReport
from argosy.fleet.components.selection import waves_of
from argosy.fleet.components.tenants.report import tenant_status
from argosy.fleet.components.wave_checks.readings import WORST_FIRST
from argosy.fleet.components.wave_checks.results import results_of
from argosy.fleet.components.wave_checks.watch import halts_on_unknown

Condition = Literal[
    "Failed",
    "Unhealthy",
    "Stalled",
    "Leaving",
    "Held",
    "Deferred",
    "Skipped",
    "Updating",
    "Waiting",
    "Healthy",
]
CONDITIONS: tuple[Condition, ...] = get_args(Condition)
"""The most urgent first."""
PROBLEMS = ("Failed", "Unhealthy", "Stalled")
MAX_PROBLEMS = 10
MAX_VERSIONS = 20


class ClusterStatus(NamedTuple):
    member: ClusterState
    health: AppHealth
    condition: Condition
    cause: str
    up_to_date: bool
    """Synced and healthy at the revision that is being rolled out."""
    on_target: bool
    """The same or, after a rollback, at the revision to which it returned."""


def cluster_statuses(
    state: State, health_for: Callable[[ClusterState], AppHealth], unreachable: Collection[str]
) -> list[ClusterStatus]:
    """The most urgent first."""
    statuses, revision, target = [], state.rollout.revision, state.target
    for member in state.members.values():
        health = health_for(member)
        if member.cluster in unreachable or member.deferred:
            health = health.out_of_reach()
        done = health.done() and not member.failed_check
        has = member.revision if done and not member.leaving_since else None
        condition, cause = _set_aside(state, member, has == target) or _in_play(state, member, health, done)
        if member.waits_for in state.record.windows:
            condition, cause = _behind_a_window(member, health, condition, cause)
        statuses.append(ClusterStatus(member, health, condition, cause, has == revision, has == target))
    return sorted(statuses, key=lambda status: (CONDITIONS.index(status.condition), status.member.cluster))


def versions_of(statuses: Iterable[ClusterStatus]) -> list[Obj]:
    """What runs where, as `VersionStatus`. The commonest comes first."""
    health: dict[str, list[bool]] = defaultdict(list)
    for status in statuses:
        if status.health.version:
            health[status.health.version[:200]].append(status.on_target or status.health.state.done())
    counts = sorted(health.items(), key=lambda pair: (-len(pair[1]), pair[0]))
    return [{"version": version, "clusters": len(each), "healthy": sum(each)} for version, each in counts]


def in_one_line(versions: list[Obj]) -> str:
    if len(versions) == 1:
        return str(versions[0]["version"])
    return some([f"{each['version']} ({each['clusters']})" for each in versions], 3)


def _set_aside(state: State, member: ClusterState, on_target: bool) -> tuple[Condition, str] | None:
    if member.leaving_since:
        return "Leaving", "it is no longer selected, or the component is being deleted"
    if member.held:
        return "Held", "the component is paused" if state.record.paused else "it is left to be fixed by hand"
    if member.deferred:
        return "Deferred", "it does not answer, and catches up when it is back"
    if member.cluster in state.rollout.orders.skip and not on_target:
        return "Skipped", f"it is left out of revision {state.rollout.revision}"
    return ("Stalled", member.stalled) if member.stalled else None


def _in_play(state: State, member: ClusterState, health: AppHealth, done: bool) -> tuple[Condition, str]:
    rollout, trial = state.rollout, member.hotfix_trial
    if trial and trial.syncing and not done:
        undone = " is being taken off" if trial.step == "Undoing" else ""
        return "Updating", f"hotfix {trial.hotfix}{undone}: {health.cause}"
    if failure := member.hotfix_failure:
        hotfix = state.hotfix(failure.hotfix)
        checked = (hotfix and hotfix.failures.get(member.cluster)) or "a check has failed"
        return "Failed", f"hotfix {failure.hotfix}: {checked if failure.by_check else health.cause}"
    if member.revision and not done and member.step != "Retry":
        if member.step == "Updating":
            return "Updating", member.waits_for if member.failed_check and health.done() else health.cause
        if member.step == "Failed":
            by_check = rollout.failures.get(member.cluster) or f"check {member.failed_check} failed"
            return "Failed", by_check if member.failed_check else health.cause
        if not _only_lags(health):
            return "Unhealthy", health.cause
    if rollout.halted and member.cluster in rollout.failures:
        failed = rollout.failures[member.cluster] or "a failure"
        if member.revision == rollout.revision:
            return "Failed", f"has recovered after: {failed}"
        return "Healthy" if done else "Updating", f"was rolled back after: {failed}"
    if member.waits_for:
        return "Waiting", member.waits_for
    if member.revision != state.target or member.step == "Retry":
        return "Waiting", _why_behind(state, member)
    return ("Healthy", "") if done else ("Updating", health.cause)


def _behind_a_window(
    member: ClusterState, health: AppHealth, condition: Condition, cause: str
) -> tuple[Condition, str]:
    blocked = member.timer is not None and member.timer.stopped and health.needs_sync
    if condition == "Waiting" or (blocked and condition in ("Updating", "Unhealthy")):
        return "Waiting", member.waits_for
    return condition, f"{cause}; {member.waits_for}" if cause else member.waits_for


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


class Report:
    """What the component says after a step."""

    def __init__(self, step: Step) -> None:
        self._step, self._state, self._rollout = step, step.state, step.rollout
        self._phase, self._version = step.state.phase, step.state.revision(step.state.target).version
        self._removals = step.state.removals_over(step.spec.max_removals)
        self._statuses = cluster_statuses(step.state, step.health, step.inputs.unreachable)
        self._versions = versions_of(self._statuses)
        self._selected = [status for status in self._statuses if status.condition != "Leaving"]
        self._waves = {wave.name: self._wave_status(wave.name) for wave in waves_of(step.spec)}
        self._healthy = [status for status in self._statuses if status.on_target]
        self._hotfixes = reports_of(step)
        self._windows = WindowReport(step)
        self._checks = results_of(step)
        self.summary = self._summary()
        ahead = (name for name, wave in self._waves.items() if not wave["passed"])
        self._wave = next(ahead, None) if step.rollout.running else None

    def status(self) -> Obj:
        # Healthy again after a rollback, these still tell why there was one.
        returned = [s._replace(condition="Failed") for s in self._those("Healthy") if s.cause]
        problems = [
            {"cluster": s.member.cluster, "state": s.condition, "cause": bounded(s.cause, 500)}
            for s in (returned + self._those(*PROBLEMS))[:MAX_PROBLEMS]
        ]
        spec = self._step.spec
        return FleetComponentStatus.of(
            revision=self._rollout.revision,
            previous_revision=self._state.record.previous or None,
            version=bounded(self._version, 200),
            running=in_one_line(self._versions) or None,
            versions=self._versions[:MAX_VERSIONS] or None,
            phase=self._phase,
            wave=self._wave,
            clusters=len(self._selected),
            healthy=len(self._healthy),
            unreachable=unreachable_members(self._step.inputs),
            pending_removals=len(self._removals) or None,
            waves=list(self._waves.values()),
            problems=problems or None,
            hotfixes=[hotfix.status() for hotfix in self._hotfixes] or None,
            next_opening=timestamp(opening) if (opening := self._windows.next_opening) else None,
            checks=msgspec.to_builtins(self._checks) or None,
            tenant=tenant_status(spec, self._state, self._statuses) if spec.tenant else None,
        ).dump()

    def findings(self) -> Iterator[Finding]:
        rollout, spec = self._rollout, self._step.spec
        yield from policy_findings(self._step.inputs)
        if rollout.running and halts_on_unknown(self._step):
            problem = f"revision {rollout.revision} halted, as {rollout.checks.unknown_cause}"
            remedy = f"fix the monitoring or the check, and run {self._command('retry')}"
            yield failure("", problem, remedy, "CheckUnknown")
        elif rollout.rolled_back or rollout.halted:
            yield self._stopped()
        gate = self._step.wave_gate
        for hotfix in self._hotfixes:
            yield from hotfix.findings(self._state.component, gate.reason if gate else "")
        if isinstance(self._step.wave_gate, Fail):
            yield failure("", self._step.wave_gate.reason, "", "GateFailed")
        yield from self._windows.findings()
        if self._removals:
            yield removals_need_approval(self._state.component, self._removals, spec.max_removals)
        yield from conflicts(self._step.nameless)
        if stalled := self._those("Stalled"):
            yield failure("", _described(stalled), f"fix the cluster or {self._written}", "ClusterStalled")
        if deferred := self._those("Deferred"):
            yield warning("", _described(deferred), "bring it back, or unregister it", "ClusterDeferred")
        away, ailing = self._step.inputs.unreachable, self._those("Unhealthy")
        broken = self._those("Failed") + [s for s in ailing if s.health.problem or s.member.cluster in away]
        told = {name for each in self._hotfixes if each.phase == "Halted" for name in each.hotfix.failures}
        broken = [status for status in broken if status.member.cluster not in told]
        if broken and not rollout.halted:
            # Within maxFailures the rollout goes on, and the component is not stalled yet.
            severity = warning if rollout.running and spec.rollout else failure
            yield severity("", _described(broken), self._remedy_for(broken[0].member), "ClusterUnhealthy")
        if message := generator_error(self._step.inputs.stored):
            problem = f"Argo CD cannot write every Application: {bounded(message, 500)}"
            yield failure("", problem, "fix what it names", "ApplicationSetError")

    def _remedy_for(self, member: ClusterState) -> str:
        """A cluster that has failed a check does not recover by itself."""
        if member.hotfix_failure and member.hotfix_failure.by_check:
            return how_to_mend(self._step, member.hotfix_failure.hotfix)
        if member.failed_check:
            return f"when that is fixed, run {self._command('retry')}"
        return f"see {self._command('status')}"

    def progress(self) -> Progress | None:
        count = self.summary
        if self._phase == "Idle" and not self._step.wave_gate:
            return None
        if hotfix := next((each for each in self._hotfixes if each.hotfix.running and each.wave), None):
            gate = f"{self._step.wave_gate.reason}; " if self._step.wave_gate else ""
            return Progress("HotfixProgressing", f"{hotfix.message}; {gate}{count}")
        if self._step.wave_gate:
            return Progress(self._phase, f"{self._step.wave_gate.reason}; {count}")
        awaited = self._those("Unhealthy", "Updating", "Waiting", "Leaving")
        if self._wave and self._selected:
            own = [status for status in self._statuses if status.member.wave == self._wave]
            # One that is held or deferred proves nothing, even if it has the revision.
            behind = [s for s in own if not s.up_to_date] or [
                s for s in own if self._step.passes_over(s.member)
            ]
            return Progress("Progressing", f"Wave {self._wave}: {count}{_awaiting(behind or awaited)}")
        return Progress("Progressing", f"{count}{_awaiting(awaited)}") if awaited else None

    def _summary(self) -> str:
        if not self._statuses:
            return "It selects no cluster, and so is deployed nowhere"
        versions = in_one_line(versions_of(self._healthy)) or self._version
        text = f"{len(self._healthy)} of {len(self._selected)} clusters are healthy at {versions}"
        for condition in ("Held", "Deferred", "Skipped"):
            if names := [status.member.cluster for status in self._those(condition)]:
                text += f"; {condition.lower()}: {some(names)}"
        for hotfix in self._hotfixes:
            if hotfix.phase == "Complete" and hotfix.lacking:
                text += f"; without hotfix {hotfix.hotfix.name}: {some(hotfix.lacking)}"
        return text

    def gauges(self) -> Iterator[Gauge]:
        gauge = self._step.inputs.gauge
        counts = Counter(status.condition for status in self._statuses)
        name, meaning = "argosy_fleet_clusters", "A component's clusters, by state."
        yield from (gauge(name, meaning, counts[state], state=state) for state in CONDITIONS)
        name, meaning = "argosy_fleet_version_clusters", "A component's clusters, by their version."
        for each in self._versions:
            for healthy, count in (("true", each["healthy"]), ("false", each["clusters"] - each["healthy"])):
                yield gauge(name, meaning, count, version=each["version"], healthy=healthy)
        name, meaning = "argosy_fleet_check_clusters", "The clusters of a running check, by its result."
        for check in self._checks if self._rollout.running else ():
            for result in WORST_FIRST if check.wave == self._rollout.open_wave else ():
                count = check.clusters.get(result, 0)
                yield gauge(name, meaning, count, wave=check.wave, check=check.name, result=result)
        yield from phase_gauges(self._step.inputs, self._phase)
        name, meaning = "argosy_fleet_hotfix_lacking_clusters", "Clusters that are still without a hotfix."
        for hotfix in self._hotfixes:
            yield gauge(name, meaning, len(hotfix.lacking), hotfix=hotfix.hotfix.name, phase=hotfix.phase)
        moved = datetime.fromisoformat(self._state.record.progress_at).timestamp()
        yield gauge("argosy_fleet_rollout_progress_timestamp_seconds", "When it last moved on.", moved)
        name, meaning = "argosy_fleet_rollout_awaits_window", "1 while only closed windows hold it up."
        yield gauge(name, meaning, self._windows.alone_hold_it_up())
        yield gauge("argosy_fleet_pending_removals", "Removals that wait for approval.", len(self._removals))

    def _wave_status(self, name: str) -> Obj:
        healthy = [status.up_to_date for status in self._selected if status.member.wave == name]
        passed = self._rollout.complete or name in self._rollout.passed
        return {"name": name, "clusters": len(healthy), "healthy": sum(healthy), "passed": passed}

    def _stopped(self) -> Finding:
        rollout, previous = self._rollout, self._state.record.previous
        counted = {name: why for name, why in rollout.failures.items() if name not in rollout.orders.skip}
        cause = next((why for why in counted.values() if why), "")
        failed = f" failed on {some(sorted(counted))} ({cause})" if rollout.halted and counted else ""
        remedy = f"change {self._written}, or run {self._command('retry')}"
        if rollout.rolled_back:
            verb = "is being" if self._phase == "RollingBack" else "was"
            failed += f"{' and' if failed else ''} {verb} rolled back to {previous}, version {self._version}"
            if rollout.named_back:
                wanted = bounded(self._state.revision(rollout.revision).version, 200)
                failed += f", so the fleet differs from the spec, which has version {wanted}"
                content = f"`argosy fleet history {self._state.component} {previous} -o json`"
                remedy = f"to stay there, copy `content` from {content} into {self._written}; or {remedy}"
            if held := sorted(s.member.cluster for s in self._those("Held") if s.member.revision != previous):
                failed += f"; held, and not yet back: {some(held)}"
            failed += self._windows.remark
        else:
            remedy += f", {self._command('rollback')}" if previous else ""
            remedy += (
                f" or, if only the cluster is at fault, `argosy fleet skip {self._state.component} CLUSTER`"
            )
        return failure("", f"revision {rollout.revision}{failed}", remedy, self._phase)

    def _those(self, *conditions: str) -> list[ClusterStatus]:
        return [status for status in self._statuses if status.condition in conditions]

    @property
    def _written(self) -> str:
        """What its users can edit."""
        return "the team's file" if self._step.spec.tenant else "the component"

    def _command(self, verb: str) -> str:
        return f"`argosy fleet {verb} {self._state.component}`"


def phase_gauges(inputs: Inputs, phase: Phase) -> list[Gauge]:
    name, meaning = "argosy_fleet_rollout_phase", "1 for the rollout's phase."
    return [inputs.gauge(name, meaning, each == phase, phase=each) for each in get_args(Phase)]


def unreachable_members(inputs: Inputs) -> list[str] | None:
    return sorted(inputs.unreachable & inputs.state.members.keys()) or None


def policy_findings(inputs: Inputs) -> list[Finding]:
    problem = f"Argo CD's {inputs.policy}, so no change, hold or pause reaches an Application that exists"
    return [] if inputs.policy.updates else [failure("", problem, REMEDY, "ApplicationSetPolicy")]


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
