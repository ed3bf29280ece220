"""Whether an action makes sense for a hotfix. It counts for one edition, as others do for one revision."""

from datetime import datetime

from argosy.core.findings import did_you_mean
from argosy.fleet.components.actions.quorum import Quorum
from argosy.fleet.components.actions.rules import Refused, Rules, check_fields
from argosy.fleet.components.model import FleetComponentSpec
from argosy.fleet.components.rollout.state import ActionRecord, State
from argosy.fleet.components.selection import waves_of


class HotfixRules(Rules):
    def __init__(self, spec: FleetComponentSpec, state: State, now: datetime, name: str) -> None:
        super().__init__(spec, state, now)
        if (hotfix := state.hotfix(name)) is None:
            names, see = (
                [each.name for each in state.record.hotfixes],
                f"see `argosy fleet status {state.component}`",
            )
            raise Refused(f'"{name}" is not one of its hotfixes; {did_you_mean(name, names, see)}')
        self.hotfix, self.votes = hotfix, hotfix.votes

    def check(self, action: ActionRecord) -> None:
        hotfix, name = self.hotfix, self.hotfix.name
        if action.action not in ("Approve", "Retry", "Rollback") or action.to:
            raise Refused("a hotfix can only be approved, retried, or rolled back as a whole")
        check_fields(action)
        if action.revision != hotfix.edition:
            raise self._not_current(action.revision)
        if action.time < hotfix.began_at:
            raise Refused(f"it was made before hotfix {hotfix.edition} began, at {hotfix.began_at}")
        match action.action:
            case "Approve":
                if action.wave not in (manual := self.manual_waves()):
                    remedy = did_you_mean(action.wave, manual, "only one with approvers does")
                    raise Refused(f'wave "{action.wave}" needs no approval for hotfix {name}; {remedy}')
                self._check_vote(action)
            case "Retry" if hotfix.until:
                raise Refused(f"hotfix {name} has left the spec; put it back to try it again")
            case "Retry" if not (hotfix.failures or hotfix.unsynced or hotfix.taken_off):
                raise Refused(f"hotfix {name} has neither failed nor been taken off")
            case "Rollback" if hotfix.taken_off:
                raise Refused(f"hotfix {name} has been taken off already")

    def manual_waves(self) -> list[str]:
        hotfix = self.hotfix
        if hotfix.halted or not hotfix.running:
            raise Refused(f"hotfix {hotfix.name} is not on its way, so nothing waits for approval")
        ahead = (wave for wave in waves_of(self.spec) if wave.name not in (*hotfix.passed, hotfix.open_wave))
        return [wave.name for wave in ahead if wave.approvers]

    def unapproved_waves(self) -> list[str]:
        quorum = Quorum(self.spec, self.state, self.votes)
        return [wave for wave in self.manual_waves() if quorum.shortfall("Approve", wave)]

    def require_current(self, reviewed: str) -> None:
        if reviewed not in (self.hotfix.edition, self.hotfix.edition.partition("@")[2]):
            raise self._not_current(reviewed)

    def _not_current(self, revision: str) -> Refused:
        problem = f"{revision} is not the hotfix's current edition" if revision else "it names no edition"
        return Refused(f"{problem}: that is {self.hotfix.edition}; review it, and name it as the revision")
