"""Finds the common faults in a trigger's expression or a subscription's selector. It is no parser."""

import re
from collections.abc import Iterator
from itertools import pairwise

from argosy.core.fields import DNS_NAME
from argosy.core.findings import Blocked, FieldPath, Finding, did_you_mean, error, warning

_TOKEN = re.compile(
    r"""\s++|//[^\n]*+|/\*(?s:.*?)\*/"""
    r"""|(?P<value>b?"(?:[^"\\\n]|\\[abfnrtvxuU0-7\\"])*+"|b?'(?:[^'\\\n]|\\[abfnrtvxuU0-7\\'])*+'|`[^`]*+`"""
    r"""|\d\w*+(?:\.\d\w*+)?|\#\w*+)|(?P<name>[$\w]++)"""
    r"""|(?P<sign>\?\.|\?\?|\.\.|\*\*|&&|\|\||[=!<>]=|(?!/\*)[-+*/%^<>=!?:;,.|()\[\]{}])"""
)
_PAIRS = {")": "(", "]": "[", "}": "{"}
_DOTS = (".", "?.")
_BETWEEN = {
    *("and", "or", "in", "matches", "contains", "startsWith", "endsWith"),
    *("&&", "||", "==", "!=", "<", ">", "<=", ">=", "*", "/", "%", "^", "**", "??", "..", "|", "="),
}
_BEFORE = {"not", "let", "if", "else", "!", "+", "-", "?", *_DOTS}
_VARIABLES = ("app", "appProject", "context", "repo", "secrets", "strings", "sync", "time")
_CONSTANTS = ("true", "false", "nil", "$env")

_VALUE, _NAME, _EDGE = "a value", "a name", ""

_SPACE = " \t\r\n"
_LABEL = r"[A-Za-z0-9](?:[-\w.]{0,61}[A-Za-z0-9])?"
_KEY = rf"(?:{DNS_NAME}/)?{_LABEL}"
_REQUIREMENT = re.compile(
    rf"! *{_KEY}|{_KEY}(?: *(?:==?|!=) *(?:{_LABEL})?| *[<>] *\d+| +(?:not)?in *\((?P<values>[^()]*)\))?",
    re.ASCII,
)


def expression_findings(text: str, at: FieldPath) -> Iterator[Finding]:
    """An error is one that Argo CD does not compile. An unknown name compiles, and is nil."""
    try:
        tokens = _tokens(text, at)
        _check_brackets(tokens, at)
        _check_neighbours(tokens, at)
    except Blocked as fault:
        yield from fault.findings
        return
    own = {word for (before, _), (_, word) in pairwise(tokens) if before == "let"}
    for (sort, word), (after, _) in pairwise(tokens):
        if sort == _NAME and after not in ("(", ":") and word not in own and word not in _VARIABLES:
            remedy = did_you_mean(word, _VARIABLES, "begin with app or context, or put text into quotes")
            yield warning(at, f'uses "{word[:63]}", which stands for nothing', remedy)
            return


def _tokens(text: str, at: FieldPath) -> list[tuple[str, str]]:
    """Each with its sort, which for an operator or a bracket is itself."""
    tokens, position = [(_EDGE, "")], 0
    while position < len(text):
        if not (token := _TOKEN.match(text, position)):
            if text[position] in "\"'`":
                problem = "has quoted text that is not closed, or has an unknown escape"
                raise Blocked(error(at, problem, "check its quotes, and double each backslash"))
            raise Blocked(error(at, f"has a stray {text[position]}", "remove it, or put it into quotes"))
        word, position = token[0], token.end()
        is_field = token["name"] and tokens[-1][0] in _DOTS
        if token["value"] or is_field or word in _CONSTANTS:
            tokens.append((_VALUE, word))
        elif token["sign"] or word in _BETWEEN or word in _BEFORE:
            tokens.append((word, word))
        elif token["name"]:
            tokens.append((_NAME, word))
    return [*tokens, (_EDGE, "")]


def _check_brackets(tokens: list[tuple[str, str]], at: FieldPath) -> None:
    opened = []
    for sort, _ in tokens:
        if sort in _PAIRS.values():
            opened.append(sort)
        elif sort in _PAIRS and (not opened or opened.pop() != _PAIRS[sort]):
            raise Blocked(error(at, f"has a {sort} that closes nothing", "balance its brackets"))
    if opened:
        raise Blocked(error(at, f"has a {opened[-1]} that is not closed", "balance its brackets"))


def _check_neighbours(tokens: list[tuple[str, str]], at: FieldPath) -> None:
    sorts = [sort for sort, _ in tokens]
    for earlier, left, right in zip([_EDGE, *sorts], sorts, sorts[1:], strict=False):
        ends_value = left in (_VALUE, _NAME, *_PAIRS)
        wants_value = left in _BETWEEN or left in _BEFORE
        if (left, right) == ("{", "{"):
            raise Blocked(
                error(at, "is a template, not an expression", "write it like app.spec.project == 'a'")
            )
        if right == "=" and earlier != "let":
            raise Blocked(error(at, "has a stray =", "compare with == or !="))
        if ends_value and right in (_VALUE, _NAME):
            raise Blocked(error(at, "has two values in a row", "put an operator between them, such as and"))
        if right in _BETWEEN and not ends_value and left != "not":
            raise Blocked(error(at, f"has nothing before {right}", "add the value, or remove the operator"))
        if right in (_EDGE, ",", *_PAIRS) and (wants_value or left == right == _EDGE):
            raise Blocked(error(at, f"lacks a value after {left or 'its start'}", "add it"))


def selector_findings(text: str, at: FieldPath) -> Iterator[Finding]:
    requirements = re.findall(r"(?:^|,)((?:[^,(]|\([^()]*+\)?)*+)", text) if text.strip(_SPACE) else []
    for requirement in requirements:
        match = _REQUIREMENT.fullmatch(requirement.strip(_SPACE)) if len(requirement) < 65536 else None
        values = (match["values"] or "").split(",") if match else []
        if not (
            match and all(re.fullmatch(f"(?:{_LABEL})?", each.strip(_SPACE), re.ASCII) for each in values)
        ):
            yield error(at, "is not a label selector", "write it like team=shop,stage in (test,prod)")
            return
