"""What an expression sees of the other entries, and what it yields where that is not known yet."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, NamedTuple, Self

from argosy.blueprints.references import RESOURCES, SECRET_FIELDS, paths_of
from argosy.blueprints.templates import Expression, Scope
from argosy.core.apikinds import SECRET
from argosy.core.cel import ABSENT, CelError
from argosy.core.marks import LAST_APPLIED
from argosy.core.objects import Obj, annotations_of, api_kind_of, dig, with_metadata, without_none
from argosy.core.status import bounded

UNKNOWN = "(known in the cluster: "

_NOT_THERE = re.compile(r'Key not found in map: "(.*)"|Index error|Applying SELECT to non-message type')


class State(Enum):
    READY = auto()
    """Or left out, so that there is nothing to wait for."""
    UNREADY = auto()
    UNMADE = auto()


class Sibling(NamedTuple):
    state: State
    value: Any
    """A list if it has `forEach`, or ABSENT if it is left out. Until it is ready, only what is planned."""
    is_decided: bool = True
    """Whether it is known that it is, or is not, left out."""


@dataclass(frozen=True)
class SiblingScope(Scope):
    """An expression that needs what a sibling does not tell yet yields a text that says so."""

    siblings: Mapping[str, Sibling] = field(default_factory=dict)
    observed: frozenset[str] = frozenset()
    """The variables whose values come from siblings."""
    unknown: frozenset[str] = frozenset()
    """The loop variables whose list is not known."""
    gaps: list[Expression] = field(default_factory=list)
    """The expressions that have yielded such a text."""

    @classmethod
    def of(cls, scope: Scope, siblings: Mapping[str, Sibling], loop_variables: frozenset[str]) -> Self:
        if not siblings:
            return cls(scope.variables, scope.budget)
        values = {name: each.value for name, each in siblings.items() if each.value is not ABSENT}
        variables = {**scope.variables, RESOURCES: values}
        scope.budget.step = scope.budget.step_for(variables)
        return cls(variables, scope.budget, siblings, loop_variables | {RESOURCES})

    def having(self, name: str, value: Any) -> Self:
        return replace(self, variables={**self.variables, name: value}, gaps=[*self.gaps])

    def not_knowing(self, name: str) -> Self:
        return replace(self.having(name, None), unknown=self.unknown | {name})

    def evaluate(self, expression: Expression) -> Any:
        if not self.siblings:
            return super().evaluate(expression)
        paths = paths_of(expression.source)
        if all(map(self._knows, paths)):
            try:
                return super().evaluate(expression)
            except CelError as failed:
                if not self._is_siblings_gap(expression, paths, failed):
                    raise
        self.gaps.append(expression)
        return f"{UNKNOWN}{bounded(' '.join(expression.source.split()), 200)})"

    def _knows(self, path: list[str]) -> bool:
        if path[0] != RESOURCES:
            return path[0] not in self.unknown
        sibling = self.siblings[path[1]]
        if sibling.state is State.READY or path[2:] == ["?"]:
            return sibling.is_decided
        # The API server adds to maps and lists, but keeps a single value that the template sets.
        value = dig(sibling.value, *path[2:])
        return sibling.is_decided and isinstance(value, str | int | float) and UNKNOWN not in str(value)

    def _is_siblings_gap(self, expression: Expression, paths: list[list[str]], failed: CelError) -> bool:
        """A sibling may count as ready before it has written a field."""
        if not (missing := _NOT_THERE.match(str(failed))):
            return False
        key = missing[1]
        if key in self.siblings and self.siblings[key].value is ABSENT:
            remedy = f"give this entry the same when, or guard it with has({RESOURCES}.{key})"
            raise expression.failure(self, f"the entry {key} is left out", remedy, "LeftOut")
        empty = [path[1] for path in paths if path[0] == RESOURCES and self.siblings[path[1]].value == []]
        if empty and missing[0] == "Index error":
            remedy = f"guard it with size({RESOURCES}.{empty[0]}) > 0"
            raise expression.failure(self, f"the entry {empty[0]} has no items", remedy, "LeftOut")
        unset = (path for path in paths if key in path and dig(self.variables, *path) is None)
        is_users = any(path[0] in ("spec", "metadata") for path in unset)
        return not is_users and any(path[0] in self.observed for path in paths)


def visible(obj: Obj) -> Obj:
    """An object as every expression but `readyWhen` sees it: a Secret has no data, nor a copy of it."""
    annotations = {key: text for key, text in annotations_of(obj).items() if key != LAST_APPLIED}
    shown = with_metadata(obj, annotations=annotations, managedFields=None)
    hidden = dict.fromkeys(SECRET_FIELDS if api_kind_of(obj) == SECRET else ())
    return without_none(shown | hidden | {"metadata": without_none(shown["metadata"])})


def foreseen(live: Any, planned: Any) -> Any:
    """What the API server has filled in stays, in a list's items too."""
    if isinstance(live, dict) and isinstance(planned, dict):
        return live | {key: foreseen(live.get(key), value) for key, value in planned.items()}
    if isinstance(live, list) and isinstance(planned, list) and len(live) == len(planned):
        return list(map(foreseen, live, planned))
    return planned
