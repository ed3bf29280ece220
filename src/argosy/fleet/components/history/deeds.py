"""What people have done to a rollout in one step."""

from collections.abc import Iterator

from argosy.fleet.components.history.model import Entry
from argosy.fleet.components.rollout.state import State
from argosy.fleet.components.rollout.step import Step

TOLD_AS_ACTIONS = ("WaveApproved", "SoakSkipped", "ClusterSkipped", "SkipUndone", "RemovalsApproved")
"""Events that say no more than an action's entry."""


def actions_taken(step: Step, before: State) -> Iterator[Entry]:
    yield from ()
