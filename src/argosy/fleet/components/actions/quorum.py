"""Whose approvals and skips count, and whether there are enough."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from argosy.core.text import counted, some
from argosy.fleet.components.actions.vote import Vote
from argosy.fleet.components.model import Approvers, FleetComponentSpec
from argosy.fleet.components.rollout.state import ActionRecord, Actions, State
from argosy.fleet.components.selection import waves_of

VOTED = ("Approve", "SkipSoak", "Skip")
"""The actions that a wave's `approvers` govern."""


def vote_of(action: ActionRecord) -> Vote:
    return Vote(action.action, action.wave or action.cluster, action.user, action.groups)


def that_count(groups: Iterable[str], spec: FleetComponentSpec) -> tuple[str, ...]:
    """A user can be in hundreds."""
    named = {group for wave in waves_of(spec) if wave.approvers for group in wave.approvers.groups}
    return tuple(sorted(named.intersection(groups)))


def voters(approvers: Approvers, votes: Iterable[Vote]) -> list[str]:
    return sorted({vote.user for vote in votes if not set(vote.groups).isdisjoint(approvers.groups)})


def shortfall(approvers: Approvers | None, votes: Iterable[Vote]) -> str:
    """Who has yet to agree. Empty if nobody."""
    users = voters(approvers, votes) if approvers else []
    if approvers is None or len(users) >= approvers.count:
        return ""
    missing = counted(approvers.count - len(users), "more user" if users else "user")
    return f"{missing} of {' or '.join(approvers.groups)}" + (f", beside {some(users)}" if users else "")


class Quorum:
    """For the present revision or, with its votes, for a hotfix."""

    def __init__(self, spec: FleetComponentSpec, state: State, votes: list[Vote] | None = None) -> None:
        self._state = state
        self._approvers = {wave.name: wave.approvers for wave in waves_of(spec)}
        self._votes: dict[str, dict[str, list[Vote]]] = {verb: defaultdict(list) for verb in VOTED}
        for vote in state.rollout.votes if votes is None else votes:
            self._votes[vote.action][vote.subject].append(vote)

    def approvers(self, verb: str, subject: str) -> Approvers | None:
        member = self._state.members.get(subject)
        return self._approvers.get((member.wave if member else "") if verb == "Skip" else subject)

    def votes(self, verb: str, subject: str) -> list[Vote]:
        return self._votes[verb].get(subject, [])

    def shortfall(self, verb: str, subject: str) -> str:
        return shortfall(self.approvers(verb, subject), self.votes(verb, subject))

    def in_force(self, annotated: Actions) -> Actions:
        """An annotation has no author, so it counts only where there are no approvers."""

        def carried(verb: str, given: tuple[str, ...]) -> tuple[str, ...]:
            subjects = dict.fromkeys((*given, *self._votes[verb]))
            return tuple(subject for subject in subjects if not self.shortfall(verb, subject))

        return replace(
            annotated,
            approve=carried("Approve", annotated.approve),
            skip_soak=carried("SkipSoak", annotated.skip_soak),
            skip=carried("Skip", annotated.skip),
        )
