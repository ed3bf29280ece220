"""Sets of clusters that one selector of a component can name."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import get_args

from argosy.core.objects import Obj
from argosy.core.selectors import Operator, Requirement
from argosy.migrate.importing.application_sets.substitution import Untranslatable
from argosy.migrate.importing.fields import Fields


@dataclass(frozen=True)
class Choice:
    """With neither names nor requirements, all clusters."""

    names: frozenset[str] | None = None
    requirements: frozenset[Requirement] = frozenset()

    @classmethod
    def named(cls, *names: str) -> "Choice":
        return cls(frozenset(names))

    def __and__(self, other: "Choice") -> "Choice":
        given = [names for names in (self.names, other.names) if names is not None]
        return Choice(
            frozenset.intersection(*given) if given else None, self.requirements | other.requirements
        )

    @property
    def is_empty(self) -> bool:
        """Where that shows whatever labels the clusters have."""
        pairs = combinations((each for each in self.requirements if each.operator == "In"), 2)
        return self.names == frozenset() or any(
            a.key == b.key and not set(a.values) & set(b.values) for a, b in pairs
        )

    def dump(self) -> Obj:
        labels: dict[str, str] = {}
        expressions = []
        for key, operator, values in sorted(self.requirements):
            if operator == "In" and len(values) == 1 and key not in labels:
                labels[key] = values[0]
            else:
                expressions.append(
                    {"key": key, "operator": operator} | ({"values": list(values)} if values else {})
                )
        by_labels = {"matchLabels": labels, "matchExpressions": expressions}
        by_names = {} if self.names is None else {"names": sorted(self.names)}
        return {key: value for key, value in by_labels.items() if value} | by_names


def requirement_of(expression: Fields) -> Requirement:
    key, operator = expression.take("key", str), expression.take("operator", str)
    if not key or operator not in get_args(Operator):
        raise Untranslatable(f"{expression.name()} needs a key and an operator")
    return Requirement(key, operator, tuple(expression.take("values", list) or ()))


def union(choices: Sequence[Choice]) -> Choice:
    """Of choices that share no cluster."""
    if len(choices) == 1:
        return choices[0]
    if all(choice.names is not None for choice in choices):
        names = [name for choice in choices for name in choice.names or ()]
        if len(set(names)) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise Untranslatable(f"cluster {twice} gets several Applications; make a set for each")
        return Choice.named(*names)
    shared = frozenset.intersection(*(choice.requirements for choice in choices))
    own = [choice.requirements - shared for choice in choices]
    if all(len(each) == 1 for each in own):
        differing = [each for (each,) in own]
        values = [value for each in differing for value in each.values]
        key = differing[0].key
        if all(each[:2] == (key, "In") for each in differing) and len(set(values)) == len(values):
            return Choice(None, shared | {Requirement(key, "In", tuple(sorted(values)))})
    raise Untranslatable(
        "no one selector gives the clusters of its generators; let them differ only in one label's value"
    )
