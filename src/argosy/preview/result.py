"""What a diff finds."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from argosy.core.objects import Ref
from argosy.files.documents import Problem
from argosy.preview.changes import ACTIONS, Change

if TYPE_CHECKING:
    from argosy.preview.moves import Move

Waves = dict[str, list[str]]
"""Clusters by wave, in the order of the rollout. The wave is "" where there is no rollout."""


class Group(NamedTuple):
    """The changes that one resource brings to each of the same clusters."""

    owner: Ref
    waves: Waves
    changes: list[Change]


class Unrendered(NamedTuple):
    """A resource whose workloads are not known on some clusters."""

    owner: Ref
    clusters: list[str]
    reason: str
    is_touched: bool = True
    """Whether its source or its settings differ."""


def gravity(change: Change) -> tuple[bool, int]:
    return not change.danger, ACTIONS.index(change.action)


@dataclass(frozen=True)
class Comparison:
    changes: list[Change]
    """On the hub. Deletions first."""
    problems: list[Problem]
    existing: frozenset[Problem]
    """Those of the problems that the cluster has without these files, too."""
    moves: list["Move"]
    groups: list[Group] = field(default_factory=list)
    """The changes on clusters, dangerous ones first."""
    carriers: Mapping[Ref, bool] = field(default_factory=dict)
    """The hub's objects that only carry things to clusters, with whether other changes explain theirs."""
    unrendered: list[Unrendered] = field(default_factory=list)
    compared_with: str = "the cluster"
    rollouts: Mapping[Ref, Waves] = field(default_factory=dict)
    """All clusters that were compared, for the owner of each group."""

    def with_groups(self, groups: Iterable[Group]) -> "Comparison":
        """The gravest first."""
        ordered = (group._replace(changes=sorted(group.changes, key=gravity)) for group in groups)
        return replace(
            self, groups=sorted(ordered, key=lambda each: (not each.changes[0].danger, each.owner))
        )

    @property
    def own_changes(self) -> list[Change]:
        """Without the carriers' content, which the groups tell better."""
        told = (change for change in self.changes if not self.carriers.get(change.ref))
        return [replace(c, before=None, after=None) if c.ref in self.carriers else c for c in told]

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity == "error"]

    @property
    def differs(self) -> bool:
        return bool(self.changes or self.groups) or any(each.is_touched for each in self.unrendered)
