"""A hotfix's way through the waves, and its way off the clusters."""

from collections import defaultdict

from argosy.core.text import counted, some
from argosy.fleet.components.actions.quorum import Quorum
from argosy.fleet.components.hotfixes.overlay import Overlay, masked_by, overlay_of
from argosy.fleet.components.hotfixes.patches import matcher_of
from argosy.fleet.components.hotfixes.state import Editions, HotfixState, Trial, with_edition, without
from argosy.fleet.components.hotfixes.trials import end_watch, trial_for
from argosy.fleet.components.model import Hotfix, Wave
from argosy.fleet.components.revisions import Placement, RenderError
from argosy.fleet.components.rollout import gates
from argosy.fleet.components.rollout.gates import windows
from argosy.fleet.components.rollout.state import ClusterState, after
from argosy.fleet.components.rollout.step import Fail, Step, Wait
from argosy.fleet.components.selection import count_of, parallel_limit


def advance_hotfixes(step: Step) -> None:
    written = {hotfix.name: hotfix for hotfix in step.spec.hotfixes}
    for hotfix in step.state.record.hotfixes:
        if hotfix.taken_off:
            _take_off(step, hotfix)
        elif hotfix.name in written and not hotfix.halted:
            HotfixStep(step, hotfix, written[hotfix.name]).advance()


def tell_waits(step: Step) -> None:
    """What keeps a hotfix from a cluster shows on the cluster, unless something keeps its revision too."""
    for name, answer in step.hotfix_gates.items():
        member = step.state.members[name]
        if isinstance(answer, Fail):
            member.stalled = member.stalled or answer.reason
        else:
            member.waits_for = member.waits_for or answer.reason


class HotfixStep:
    """One step of one hotfix that is in the spec."""

    def __init__(self, step: Step, hotfix: HotfixState, written: Hotfix) -> None:
        self._step, self._state, self._hotfix, self._written = step, step.state, hotfix, written
        self._selects = matcher_of(step.state.patches[hotfix.edition])
        self._gates = (*gates.BEFORE_HOTFIX, windows.of_project if written.ignore_windows else windows.of_all)
        self._again = set(hotfix.again)
        # The revision's check is about to fail these, and would fail the hotfix in its place.
        self._suspect = {reading.cluster for reading in step.readings if reading.found.result == "Fail"}
        self._ranks = {
            each.name: rank for rank, each in enumerate(step.state.record.hotfixes) if not each.until
        }
        self._by_wave: dict[str, list[ClusterState]] = defaultdict(list)
        for member in step.state.deployed():
            self._by_wave[member.wave].append(member)

    def advance(self) -> None:
        step, hotfix = self._step, self._hotfix
        hotfix.awaits_approval = False
        for wave in step.waves.values():
            passed = hotfix.complete or wave.name in hotfix.passed
            wait = None if passed else self._opens(wave)
            if not wait:
                self._move(wave)
                wait = None if passed else self._passes(wave)
            if wait:
                step.hotfix_waits[hotfix.name] = wait
                break
            if not passed:
                hotfix.passed, hotfix.open_wave = [*hotfix.passed, wave.name], ""
        else:
            self._complete()
        hotfix.again = sorted(self._again & self._state.members.keys())

    def _complete(self) -> None:
        hotfix = self._hotfix
        if not hotfix.complete:
            hotfix.complete, hotfix.proved, hotfix.passed, hotfix.votes = True, hotfix.edition, [], []
            end_watch(self._step, hotfix)
            failed = f", but failed on {some(sorted(hotfix.failures))}" if hotfix.failures else ""
            message = f"Hotfix {hotfix.edition} has passed all waves{failed}"
            self._step.event("HotfixComplete", message, warning=bool(failed))

    def _opens(self, wave: Wave) -> Wait | None:
        hotfix = self._hotfix
        if hotfix.open_wave == wave.name:
            return None
        hotfix.open_wave = ""
        if wait := self._troubled():
            return wait
        # Only a selector that is wrong holds it here. One canary that can try it is enough.
        if (size := len(self._by_wave[wave.name])) < (wave.min_clusters or 0):
            need = f"wave {wave.name} needs {counted(wave.min_clusters or 0, 'cluster')} (minClusters)"
            return Wait(f"{need}, and has {size}: look at its selector and the clusters' labels")
        if not any(map(self._is_affected, self._by_wave[wave.name])):
            return None
        if others := Quorum(self._step.spec, self._state, hotfix.votes).shortfall("Approve", wave.name):
            hotfix.awaits_approval = True
            command = f"argosy fleet approve {self._state.component} --hotfix {hotfix.name}"
            return Wait(f"wave {wave.name} waits for `{command} --revision {hotfix.edition}` by {others}")
        hotfix.open_wave = wave.name
        return None

    def _passes(self, wave: Wave) -> Wait | None:
        step, hotfix = self._step, self._hotfix
        own = [member for member in self._by_wave[wave.name] if member.cluster not in step.actions.skip]
        present = [member for member in own if step.judges(member)]
        for member in present:
            if (trial := self._trial(member)) and trial.syncing:
                closure = step.sync_block(member)
                return Wait(f"{member.cluster}: {closure.reason if closure else step.health(member).cause}")
        for member in present:
            if self._is_affected(member) and not self._is_stalled(member):
                answer = step.hotfix_gates.get(member.cluster)
                reason = answer.reason if answer else self._why_not_yet(member)
                return step.hotfix_waits.get(hotfix.name) or Wait(f"{member.cluster}: {reason}")
        if any((trial := self._trial(member)) and trial.step == "Checking" for member in present):
            return step.hotfix_waits.get(hotfix.name) or Wait(f"wave {wave.name} waits for its checks")
        untried = {member.cluster for member in own if self._is_affected(member) or self._is_pending(member)}
        tried = (hotfix.edition in member.hotfixes for member in own if member.cluster not in untried)
        if untried and not any(tried) and self._goes_on(wave):
            way_out = f"go on unproved with `argosy fleet skip {self._state.component} CLUSTER`"
            return Wait(f"only {some(sorted(untried))} could try it in wave {wave.name}; {way_out}")
        return self._troubled()

    def _troubled(self) -> Wait | None:
        for member in self._state.members.values():
            trial = self._trial(member)
            if trial and trial.troubled_since and not trial.syncing and self._step.judges(member):
                return Wait(f"{member.cluster}: {self._step.health(member).cause}")
        return None

    def _goes_on(self, wave: Wave) -> bool:
        """To a later cluster, which may be one that has yet to be installed."""
        behind = {wave.name, *self._hotfix.passed}
        later = (member for member in self._state.members.values() if member.wave not in behind)
        return any(self._is_affected(member) if member.revision else self._is_for(member) for member in later)

    def _is_for(self, member: ClusterState) -> bool:
        return not member.leaving_since and self._selects(self._step.selected[member.cluster].cluster)

    def _move(self, wave: Wave) -> None:
        step, members = self._step, self._by_wave[wave.name]
        free = self._limit(wave) - sum(map(self._takes_a_place, members))
        for member in sorted(members, key=lambda member: (not member.hotfix_failure, member.cluster)):
            if not step.judges(member) or not (overlay := self._due(member)):
                continue
            if isinstance(overlay, Fail):
                step.hotfix_gates[member.cluster] = overlay
            elif not self._changes(member, overlay):
                overlay.lay_on(member)
            elif answer := step.ask(self._gates, member):
                step.hotfix_gates[member.cluster] = answer
            elif not self._busy(member) and ((had := self._takes_a_place(member)) or free > 0):
                _change(step, member, overlay, trial_for(step, member, self._hotfix))
                self._again.discard(member.cluster)
                free -= self._takes_a_place(member) - had

    def _limit(self, wave: Wave) -> int:
        members = [member for member in self._by_wave[wave.name] if not member.leaving_since]
        if self._written.max_parallel is None:
            return parallel_limit(wave, len(members))
        return max(1, count_of(self._written.max_parallel, sum(map(self._is_for, members))))

    def _takes_a_place(self, member: ClusterState) -> bool:
        trial = self._trial(member)
        if not trial or trial.step == "Watched" or member.cluster in self._step.actions.skip:
            return False
        if member.held or member.leaving_since or self._step.sync_block(member):
            return False
        return not member.deferred or self._step.health(member).sync_began

    def _busy(self, member: ClusterState) -> str:
        """Whose change has yet to end there. Were they to overlap, none could tell which has failed."""
        trial = member.hotfix_trial
        if trial and trial.hotfix != self._hotfix.name and trial.pending:
            return f"hotfix {trial.hotfix}"
        returns = self._state.must_return(member) and not member.stalled
        if returns or member.step == "Updating" or member.troubled_since or member.cluster in self._suspect:
            return "" if member.cluster in self._step.actions.skip else "the revision"
        return ""

    def _why_not_yet(self, member: ClusterState) -> str:
        busy = self._busy(member)
        return f"{busy} is changing it" if busy else "other clusters of its wave go first"

    def _is_stalled(self, member: ClusterState) -> bool:
        return isinstance(self._due(member), Fail) or isinstance(self._step.ask(self._gates, member), Fail)

    def _is_affected(self, member: ClusterState) -> bool:
        """Whether this edition has yet to be given to the cluster, or to be proved on it."""
        if member.leaving_since:
            # A list of clusters that is wrongly short must not let it through untried.
            return not (member.purge or member.may_leave) and self._hotfix.edition not in member.hotfixes
        overlay = self._due(member)
        return overlay is not None and (isinstance(overlay, Fail) or self._changes(member, overlay))

    def _changes(self, member: ClusterState, overlay: Overlay) -> bool:
        failure = member.hotfix_failure
        broke_it = failure is not None and failure.hotfix == self._hotfix.name
        return broke_it or member.cluster in self._again or overlay.differs(self._state, member)

    def _due(self, member: ClusterState) -> Overlay | Fail | None:
        """None if the cluster has what it should of this hotfix."""
        hotfix, has = self._hotfix, member.hotfixes
        if self._selects(self._step.selected[member.cluster].cluster):
            wanted = with_edition(has, hotfix.edition, self._ranks)
        else:
            wanted = without(has, hotfix.name)
        if wanted == has and not (member.cluster in self._again and hotfix.edition in has):
            return None
        return _overlay(self._step, member, wanted, f"hotfix {hotfix.name} does not fit")

    def _is_pending(self, member: ClusterState) -> bool:
        return bool((trial := self._trial(member)) and trial.pending)

    def _trial(self, member: ClusterState) -> Trial | None:
        trial = member.hotfix_trial
        return trial if trial and trial.hotfix == self._hotfix.name else None


def _take_off(step: Step, hotfix: HotfixState) -> None:
    """From all clusters together, whatever else is changing them."""
    for member in step.state.deployed():
        if not member.edition_of(hotfix.name) or member.held or member.leaving_since:
            continue
        others = without(member.hotfixes, hotfix.name)
        overlay = _overlay(step, member, others, f"hotfix {hotfix.name} cannot come off")
        if isinstance(overlay, Fail):
            step.hotfix_gates[member.cluster] = overlay
        elif not (overlay.differs(step.state, member) or member.hotfix_failure):
            overlay.lay_on(member)
        elif answer := step.ask(gates.BEFORE_UNDOING, member):
            step.hotfix_gates[member.cluster] = answer
        else:
            _change(step, member, overlay, _trial_of_undoing(member, hotfix))


def _trial_of_undoing(member: ClusterState, hotfix: HotfixState) -> Trial:
    """Another hotfix that is not through with the cluster must still be proved there."""
    if member.hotfix_failure and member.hotfix_failure.hotfix == hotfix.name:
        member.hotfix_failure = None
    other = member.hotfix_trial
    if other and other.hotfix != hotfix.name and other.step != "Watched":
        return other.restarted()
    return Trial(hotfix.name, "Undoing")


def _overlay(step: Step, member: ClusterState, hotfixes: Editions, problem: str) -> Overlay | Fail:
    """Over what the cluster has. A change of its labels is not the hotfix's to bring."""
    state, cluster = step.state, step.selected[member.cluster].cluster
    has = Placement(member.overrides, state.revision(member.revision).variant(member.overrides), member.facts)
    try:
        return overlay_of(state, member.revision, has, hotfixes, cluster)._replace(shed=member.shed_hotfixes)
    except RenderError as error:
        return Fail(f"{problem}: {error}")


def _change(step: Step, member: ClusterState, overlay: Overlay, trial: Trial) -> None:
    was_masked = masked_by(step, member)
    overlay.lay_on(member)
    member.hotfix_trial, member.since, member.troubled_since = trial, step.time, ""
    if was_masked and member.on_trial and step.rollout.running and not masked_by(step, member):
        # Only now does it begin to run the revision.
        member.step, member.failed_check = "Updating", ""
    step.has_come(after(step.time, step.timeout_of(member)))
