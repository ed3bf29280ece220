"""Whether an action makes sense now. The commands ask before they act, and the operator asks again."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from argosy.core.findings import did_you_mean
from argosy.fleet.components.actions.quorum import VOTED, Quorum, vote_of, voters
from argosy.fleet.components.hotfixes.state import HotfixState
from argosy.fleet.components.model import FleetComponentSpec, Wave
from argosy.fleet.components.revisions import names_version
from argosy.fleet.components.rollout.state import ActionRecord, State
from argosy.fleet.components.selection import waves_of

MAX_HOLD = timedelta(days=365)
MAX_VOTES = 500
"""For one revision. They are kept in an annotation."""

OUTLAST_REVISIONS = ("Hold", "Release", "ApproveRemovals")
_NEEDS = {
    "Approve": {"wave"},
    "SkipSoak": {"wave"},
    "Skip": {"cluster"},
    "Unskip": {"cluster"},
    "Hold": {"cluster", "until"},
    "Release": {"cluster"},
    "ApproveRemovals": {"removals"},
}


class Refused(Exception):
    """The action makes no sense now. The text says why."""


class Rules:
    def __init__(self, spec: FleetComponentSpec, state: State, now: datetime) -> None:
        """`spec` has its RolloutPolicy in place."""
        self.spec, self.state, self.now = spec, state, now
        self.votes = state.rollout.votes

    def check(self, action: ActionRecord) -> None:
        check_fields(action)
        self._check_revision(action)
        rollout = self.state.rollout
        match action.action:
            case "Approve":
                if action.wave not in (manual := self.manual_waves()):
                    remedy = did_you_mean(action.wave, manual, "see its status")
                    raise Refused(f'wave "{action.wave}" needs no approval; {remedy}')
            case "SkipSoak":
                if action.wave not in (wave.name for wave in self.waves_ahead() if wave.soak):
                    raise Refused(f'no wave "{action.wave}" with a soak lies ahead')
            case "Retry":
                failed = any(member.step == "Failed" for member in self.state.deployed())
                if not (rollout.halted or rollout.rolled_back or failed):
                    stopped = (each for each in self.state.record.hotfixes if each.failures or each.taken_off)
                    raise Refused(f"nothing has failed or was rolled back{_pointer_to(stopped)}")
            case "Rollback" if not (action.to or self.state.record.previous):
                raise Refused(
                    "no earlier revision has reached the whole fleet, so there is none to return to"
                )
            case "Hold":
                self._check_end(action.until)
            case "ApproveRemovals" if action.removals != self.state.removals_token():
                raise Refused("these are not the removals that wait now; see `argosy fleet status`")
        if action.action in ("Skip", "Hold"):
            self.require_member(action.cluster)
        if action.action in VOTED:
            self._check_vote(action)

    def waves_ahead(self) -> list[Wave]:
        rollout = self.state.rollout
        ahead = [wave for wave in waves_of(self.spec) if wave.name not in rollout.passed]
        if rollout.halted or not (rollout.running and ahead):
            pointer = _pointer_to(each for each in self.state.record.hotfixes if each.awaits_approval)
            raise Refused(f"nothing waits for approval: the rollout is {self.state.phase}{pointer}")
        return ahead

    def manual_waves(self) -> list[str]:
        return [w.name for w in self.waves_ahead() if w.is_manual and w.name != self.state.rollout.open_wave]

    def require_member(self, cluster: str) -> None:
        if cluster not in self.state.members:
            see = f"see `argosy fleet status {self.state.component}`"
            raise Refused(
                f'"{cluster}" is not one of its clusters; {did_you_mean(cluster, self.state.members, see)}'
            )

    def require_current(self, reviewed: str) -> None:
        name = self.state.rollout.revision
        if not (
            reviewed in (name, name.partition("-")[2])
            or names_version(reviewed, self.state.revision(name).version)
        ):
            raise self._not_current(reviewed)

    def _check_revision(self, action: ActionRecord) -> None:
        rollout = self.state.rollout
        if action.action in OUTLAST_REVISIONS:
            return
        if action.revision != rollout.revision:
            self.require_current(action.revision)
            raise Refused(f"spec.revision takes only a revision's name; write {rollout.revision}")
        if action.time < rollout.began_at:
            raise Refused(f"it was made before revision {rollout.revision} began, at {rollout.began_at}")

    def _check_end(self, until: str) -> None:
        try:
            end = datetime.fromisoformat(until)
        except ValueError:
            raise Refused(f"{until} is not on the calendar") from None
        if end <= self.now:
            raise Refused(f"the end of the hold, {until}, has passed")
        if end > self.now + MAX_HOLD:
            raise Refused(f"a hold lasts at most {MAX_HOLD.days} days")

    def _not_current(self, revision: str) -> Refused:
        name = self.state.rollout.revision
        problem = f"{revision} is not the current revision" if revision else "it names no revision"
        version = self.state.revision(name).version
        return Refused(f"{problem}: that is {name}, version {version}; review it, and name it instead")

    def _check_vote(self, action: ActionRecord) -> None:
        vote, quorum = vote_of(action), Quorum(self.spec, self.state, self.votes)
        if len(self.votes) >= MAX_VOTES:
            raise Refused(f"the revision has had {MAX_VOTES} approvals and skips, which is the limit")
        if (approvers := quorum.approvers(vote.action, vote.subject)) is None:
            return
        if not voters(approvers, [vote]):
            who = f"{vote.user} is not one" if vote.user else "an annotation names no user"
            # A command names the groups itself, and refuses before it creates anything.
            who += ", or has left the group out of spec.by.groups" if action.uid else ""
            raise Refused(
                f"only users of {' or '.join(approvers.groups)} count for {vote.subject}, and {who}"
            )
        if vote.user in voters(approvers, quorum.votes(vote.action, vote.subject)):
            others = quorum.shortfall(vote.action, vote.subject)
            raise Refused(f"{vote.user} has agreed already" + (f"; it takes {others}" if others else ""))


def _pointer_to(hotfixes: Iterable[HotfixState]) -> str:
    """For someone who has left the flag out."""
    name = next((hotfix.name for hotfix in hotfixes if not hotfix.until), None)
    return f"; for the hotfix, add --hotfix {name}" if name else ""


def check_fields(action: ActionRecord) -> None:
    if action.to and action.action != "Rollback":
        raise Refused(f"{action.action} takes no spec.to")
    needed = _NEEDS.get(action.action, set())
    for field in ("wave", "cluster", "until", "removals"):
        if bool(getattr(action, field)) != (field in needed):
            raise Refused(f"{action.action} {'needs' if field in needed else 'takes no'} spec.{field}")
