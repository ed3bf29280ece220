"""Turns what someone asks of a hotfix into an action."""

from datetime import datetime

from argosy.core.text import some
from argosy.fleet.components.actions.builder import ActionBuilder, Order
from argosy.fleet.components.actions.model import Author
from argosy.fleet.components.actions.rules import Refused
from argosy.fleet.components.hotfixes.patches import edition_of
from argosy.fleet.components.hotfixes.rules import HotfixRules
from argosy.fleet.components.model import FleetComponent
from argosy.fleet.components.rollout.state import State


class HotfixActionBuilder(ActionBuilder):
    rules: HotfixRules

    def __init__(
        self,
        component: FleetComponent,
        state: State,
        now: datetime,
        by: Author | None,
        reason: str,
        name: str,
    ) -> None:
        super().__init__(component, state, now, by, reason)
        if by is None:
            raise Refused("only a RolloutAction can steer a hotfix; without one, edit the hotfix")
        written = next((edition_of(each) for each in component.spec.hotfixes if each.name == name), None)
        if written and written not in (each.edition for each in state.record.hotfixes):
            raise Refused(
                f"hotfix {written} is not being rolled out yet; see `argosy fleet status`, then try again"
            )
        self.rules = HotfixRules(self.rules.spec, state, now, name)
        self._hotfix = self.rules.hotfix

    def approve(
        self,
        *,
        wave: str | None = None,
        removals: bool = False,
        skip_soak: bool = False,
        reviewed: bool = False,
    ) -> Order:
        if removals or skip_soak:
            raise Refused("a hotfix has neither a soak nor removals")
        if not (wave := wave or next(iter(self.rules.unapproved_waves()), None)):
            raise Refused(f"no wave ahead of hotfix {self._hotfix.name} waits for approvers")
        action = self._action("Approve", wave=wave)
        return Order([action], f"You agree that hotfix {self._hotfix.edition} goes to wave {wave}")

    def retry(self) -> Order:
        return Order([self._action("Retry")], f"Trying hotfix {self._hotfix.edition} again")

    def rollback(self) -> Order:
        deed = f"Taking hotfix {self._hotfix.name} off every cluster"
        if behind := self.state.with_earlier_edition(self._hotfix):
            deed += f", and so an earlier edition off {some(behind)}"
        return Order([self._action("Rollback")], deed)

    def _subject(self) -> tuple[str, str, str]:
        return self._hotfix.edition, self._hotfix.name, self._hotfix.began_at
