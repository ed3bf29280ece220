"""A cluster gets no Application until the name that it is to have is legal and free."""

from argosy.fleet.components.rollout.state import ClusterState
from argosy.fleet.components.rollout.step import Answer, Fail, Pass, Step


def gate(step: Step, member: ClusterState) -> Answer:
    nameless = step.nameless.get(member.cluster)
    return Fail(nameless.reason) if nameless else Pass()
