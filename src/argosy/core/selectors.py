"""Label selectors, in a form that can be hashed, matched and sent to the API server."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

Operator = Literal["In", "NotIn", "Exists", "DoesNotExist"]


class Requirement(NamedTuple):
    key: str
    operator: Operator
    values: tuple[str, ...] = ()

    def matches(self, labels: Mapping[str, str]) -> bool:
        if self.operator in ("In", "NotIn"):
            return (labels.get(self.key) in self.values) == (self.operator == "In")
        return (self.key in labels) == (self.operator == "Exists")

    def __str__(self) -> str:
        if self.operator in ("In", "NotIn"):
            return f"{self.key} {self.operator.lower()} ({','.join(self.values)})"
        return self.key if self.operator == "Exists" else f"!{self.key}"


@dataclass(frozen=True)
class Selector:
    """With no requirement, it selects everything."""

    requirements: tuple[Requirement, ...] = ()

    @classmethod
    def of(cls, labels: Mapping[str, str]) -> Self:
        return cls(tuple(Requirement(key, "In", (value,)) for key, value in sorted(labels.items())))

    @classmethod
    def having(cls, key: str) -> Self:
        return cls((Requirement(key, "Exists"),))

    def matches(self, labels: Mapping[str, str]) -> bool:
        return all(requirement.matches(labels) for requirement in self.requirements)

    @property
    def anchor(self) -> str:
        """One of `anchors_of` every object that it selects, under which to look for them."""
        exact = (each for each in self.requirements if each.operator == "In" and len(each.values) == 1)
        return next((f"{each.key}={each.values[0]}" for each in exact), "")

    def __str__(self) -> str:
        return ",".join(map(str, self.requirements))


def anchors_of(labels: Mapping[str, str]) -> list[str]:
    return ["", *(f"{key}={value}" for key, value in labels.items())]


EVERYTHING = Selector()
