"""Structured templates: a JSON value whose keys and values may hold `${...}`."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from argosy.core.cel import ABSENT, TEXT_OR_COMMENT, Budget, CelError, Program, paths_in
from argosy.core.findings import FieldPath, Finding, did_you_mean, error
from argosy.core.objects import canonical_json
from argosy.core.status import bounded

_OPENING = re.compile(r"\$\$\{|\$\{")
_BRACE = re.compile(rf"{TEXT_OR_COMMENT}|[{{}}]", re.DOTALL)


class ExpansionError(Exception):
    """A template has no value for one instance."""

    def __init__(self, path: FieldPath, problem: str, remedy: str, reason: str = "ExpressionFailed") -> None:
        super().__init__(problem)
        self.finding = error(path, problem, remedy, reason)


@dataclass(frozen=True)
class Scope:
    variables: Mapping[str, Any]
    budget: Budget

    def evaluate(self, expression: "Expression") -> Any:
        return expression.program.evaluate(self.variables, self.budget)


@dataclass(frozen=True, eq=False)
class Expression:
    source: str
    path: FieldPath
    program: Program

    def __str__(self) -> str:
        return "${" + bounded(" ".join(self.source.split()), 200) + "}"

    def value(self, scope: Scope) -> Any:
        try:
            return scope.evaluate(self)
        except CelError as failed:
            raise self.failure(scope, str(failed)) from None

    def failure(
        self, scope: Scope, why: str, remedy: str = "", reason: str = "ExpressionFailed"
    ) -> ExpansionError:
        if scope.budget.left < 0 or "more than" in why:
            return ExpansionError(self.path, f"{self} is refused: {why}", "use less data", "LimitExceeded")
        if not remedy and "not found" in why:
            remedy = "set that field, or let the Blueprint guard it with has(), .? or a default"
        values = ", ".join(dict.fromkeys(self._values_read(scope)))
        problem = f"{self} failed{f' on {values}' if values else ''}: {bounded(why, 200)}"
        return ExpansionError(self.path, problem, remedy or "change that value, or the Blueprint", reason)

    def _values_read(self, scope: Scope) -> Iterator[str]:
        for path in paths_in(self.source):
            if path[0] not in scope.variables:
                continue
            value: Any = scope.variables
            for depth, step in enumerate(path, 1):
                if not isinstance(value, dict):
                    path = path[: depth - 1]
                    break
                if step not in value:
                    path, value = path[:depth], ABSENT
                    break
                value = value[step]
            shown = "(not set)" if value is ABSENT else f"= {bounded(canonical_json(value), 80)}"
            yield f"{'.'.join(path)} {shown}"


@dataclass(frozen=True, eq=False)
class Text:
    """Literal text with expressions in it."""

    parts: tuple[str | Expression, ...]

    def value(self, scope: Scope) -> str:
        return "".join(part if isinstance(part, str) else _as_text(part, scope) for part in self.parts)


@dataclass(frozen=True)
class Mapped:
    path: FieldPath
    items: tuple[tuple[Any, Any], ...]


class Compiler:
    """Turns templates into trees for `render`, and collects what is wrong with them."""

    def __init__(self) -> None:
        self.findings: list[Finding] = []
        self.expressions: list[Expression] = []
        self.unavailable: dict[str, str] = {}
        """Remedies for the variables that exist elsewhere."""

    def template(self, value: Any, path: FieldPath, variables: tuple[str, ...]) -> Any:
        if isinstance(value, dict):
            items = (
                (self.template(key, (*path, key), variables), self.template(item, (*path, key), variables))
                for key, item in sorted(value.items())
            )
            return Mapped(path, tuple(items))
        if isinstance(value, list):
            return [self.template(item, (*path, index), variables) for index, item in enumerate(value)]
        if not isinstance(value, str) or "${" not in value:
            return value
        try:
            parts = [self._compiled(text, path, variables) if code else text for text, code in split(value)]
        except ExpansionError as wrong:
            self.findings.append(wrong.finding)
            return ""
        except ValueError:
            self.findings.append(error(path, "has a ${ that is never closed", "add }, or write $${"))
            return ""
        return parts[0] if len(parts) == 1 else Text(tuple(parts))

    def condition(self, text: str | None, path: FieldPath, variables: tuple[str, ...]) -> Expression | None:
        if text is None:
            return None
        known = len(self.findings)
        node = self.template(text.strip(), path, variables)
        if isinstance(node, Expression) and node.program.type in ("BOOL", "DYN"):
            return node
        if len(self.findings) == known:
            remedy = 'write one expression that is true or false, like "${spec.enabled}"'
            self.findings.append(error(path, "is not a condition", remedy))
        return None

    def _compiled(self, source: str, path: FieldPath, variables: tuple[str, ...]) -> Expression:
        try:
            expression = Expression(source, path, Program(source, variables))
        except CelError as refused:
            remedy = "fix the expression"
            if unknown := re.match(r"undeclared reference to '(\w+)", str(refused)):
                otherwise = f"the variables here are {', '.join(variables)}, and $${{ is a literal ${{"
                remedy = self.unavailable.get(unknown[1]) or did_you_mean(unknown[1], variables, otherwise)
            problem = f"${{{bounded(source, 200)}}} does not compile: {refused}"
            raise ExpansionError(path, problem, remedy, "InvalidSpec") from None
        self.expressions.append(expression)
        return expression


def split(text: str) -> Iterator[tuple[str, bool]]:
    """The pieces of `text`, each with whether it is an expression. Raises ValueError if one is open."""
    literal, position = "", 0
    while opening := _OPENING.search(text, position):
        literal += text[position : opening.start()]
        position = opening.end()
        if opening[0] == "$${":
            literal += "${"
            continue
        if literal:
            yield literal, False
        end = _closing_brace(text, position)
        yield text[position:end], True
        literal, position = "", end + 1
    if literal := literal + text[position:]:
        yield literal, False


def _closing_brace(text: str, start: int) -> int:
    depth = 1
    for token in _BRACE.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth == 0:
            return token.start()
    raise ValueError(text)


def render(node: Any, scope: Scope) -> Any:
    """A key or an item whose expression yields null, or an empty optional, is left out."""
    if isinstance(node, Expression | Text):
        return node.value(scope)
    if isinstance(node, list):
        return [value for item in node if (value := render(item, scope)) is not ABSENT]
    if not isinstance(node, Mapped):
        return node
    rendered = {}
    for key_node, value_node in node.items:
        key = _as_text(key_node, scope) if isinstance(key_node, Expression) else render(key_node, scope)
        if key in rendered:
            raise ExpansionError(node.path, f'yields the key "{bounded(key, 80)}" twice', "make keys differ")
        if (value := render(value_node, scope)) is not ABSENT:
            rendered[key] = value
    return rendered


def holds(condition: Expression, scope: Scope) -> bool:
    return truth_of(condition.value(scope), condition, scope)


def truth_of(value: Any, condition: Expression, scope: Scope) -> bool:
    if not isinstance(value, bool):
        raise condition.failure(scope, "it is neither true nor false")
    return value


def _as_text(expression: Expression, scope: Scope) -> str:
    value = expression.value(scope)
    if value is ABSENT:
        raise expression.failure(scope, "it has no value to put into text", "give it one with orValue()")
    if isinstance(value, dict | list):
        raise expression.failure(scope, "a list or a map cannot be put into text", "use join() or format()")
    return value if isinstance(value, str) else canonical_json(value)


@contextmanager
def within_budget(path: FieldPath) -> Iterator[None]:
    """For charges that no single expression is to blame for."""
    try:
        yield
    except CelError as spent:
        raise ExpansionError(path, f"is refused: {spent}", "use less data", "LimitExceeded") from None
