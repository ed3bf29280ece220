"""Placeholders in a query, a URL and a header. Whatever a cluster's name or label holds, it stays text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import quote

from argosy.argocd.cluster_secret import RegisteredCluster
from argosy.core.fields import MAX_LINE
from argosy.fleet.components import placeholders


class TemplateError(Exception):
    """Its text is "what is wrong; how to fix it"."""


class _Slot(NamedTuple):
    fact: str
    escape: Callable[[str], str]


class Template(NamedTuple):
    pieces: tuple[str | _Slot, ...]

    @property
    def is_fixed(self) -> bool:
        return all(isinstance(piece, str) for piece in self.pieces)

    def fill(self, look_up: Callable[[str], str]) -> str:
        return "".join(p if isinstance(p, str) else p.escape(look_up(p.fact)) for p in self.pieces)


def fact_of(cluster: RegisteredCluster, fact: str) -> str:
    if (value := placeholders.look_up(fact, cluster)) is None:
        raise TemplateError(f"the cluster has no {fact.replace('s.', ' ', 1)}; add it")
    if len(value) > MAX_LINE:
        raise TemplateError(f"the cluster's {fact} is longer than {MAX_LINE} characters; use another")
    return value


def _pieces(text: str, literal: Callable[[str], str], escape: Callable[[str], str]) -> Iterator[str | _Slot]:
    for piece in placeholders.pieces_of(text):
        if isinstance(piece, str):
            yield literal(piece)
        elif piece.escapes == 1 and placeholders.is_known(piece.fact):
            yield _Slot(piece.fact, escape)
        else:
            known = "name, server, labels.KEY or annotations.KEY"
            raise TemplateError(
                f"${{cluster.{piece.fact}}} is not a known placeholder; a cluster has {known}"
            )


@lru_cache(maxsize=256)
def text_template(text: str) -> Template:
    return Template(tuple(_pieces(text, str, str)))


# URLs

_URL_PARTS = re.compile(r"(https?://(?:\$\{cluster\.[^{}]*\}|[^/?])*)([^?]*)(.*)")


@lru_cache(maxsize=256)
def url_template(url: str) -> Template:
    parts = _URL_PARTS.fullmatch(url)
    assert parts
    origin, path, query = parts.groups()
    return Template(
        (
            *_pieces(origin, str, _in_host),
            *_pieces(path, _encoded, _in_path),
            *_pieces(query, _encoded, _whole),
        )
    )


def _encoded(written: str) -> str:
    return quote(written, safe="/?:@!$&'()*+,;=%[]")


def _whole(value: str) -> str:
    return quote(value, safe="")


def _in_host(value: str) -> str:
    """A host has no escapes."""
    if not re.fullmatch(r"[-\w.]+", value, re.ASCII):
        raise TemplateError(f"{value[:80]!r} cannot be part of a host's name; use another label")
    return value


def _in_path(value: str) -> str:
    """A server reads "." and ".." as steps, also when they are escaped, and may drop an empty segment."""
    if {".", ".."} & set(re.split(r"[/\\]", value)) or not value:
        raise TemplateError(f"{value[:80]!r} would lead to another path; use another label")
    return _whole(value)


# PromQL

_TOKEN = re.compile(
    r"""(?P<string>"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|`[^`]*+`)|(?P<blank>\s+|#[^\r\n]*)"""
    r"|\$\{cluster\.|[=!]~|\w+|.",
    re.DOTALL,
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_OPEN_ESCAPE = re.compile(r"(?<!\\)(\\\\)*\\(x\w?|u\w{0,3}|U\w{0,7}|[0-7]{1,2})?\Z")


@dataclass
class _Bracket:
    closer: str
    function: str
    argument: int = 0


@lru_cache(maxsize=256)
def query_template(query: str) -> Template:
    """Reads just enough PromQL to know what each string is. The rest is for the server to judge."""
    pieces: list[str | _Slot] = []
    brackets: list[_Bracket] = []
    previous = ""
    for match in _TOKEN.finditer(query):
        token = match[0]
        pieces += _string(token, _role(previous, brackets)) if match["string"] else [token]
        if token == "${cluster.":
            raise TemplateError('has a placeholder outside quotes; write it like {cluster="${cluster.name}"}')
        if token in ('"', "'", "`"):
            raise TemplateError(f"has a {token} that is never closed; close it")
        if token in _CLOSERS:
            brackets.append(_Bracket(_CLOSERS[token], previous))
        elif token in _CLOSERS.values() and not (brackets and brackets.pop().closer == token):
            raise TemplateError(f"has a {token} that closes nothing; match the brackets")
        elif token == "," and brackets:
            brackets[-1].argument += 1
        previous = previous if match["blank"] else token
    if brackets:
        raise TemplateError(f"lacks a {brackets[-1].closer}; match the brackets")
    if not previous:
        raise TemplateError("is empty; write a query")
    return Template(tuple(pieces))


def without_strings(query: str) -> str:
    """And without comments."""
    return _TOKEN.sub(lambda token: " " if token["string"] or token["blank"] else token[0], query)


def _role(previous: str, brackets: list[_Bracket]) -> Callable[[str], str]:
    """How the server reads the string that comes next."""
    if previous in ("=~", "!~"):
        return _in_pattern
    # Parentheses around an argument change nothing.
    call = next((b for b in reversed(brackets) if b.function not in ("(", ",") or b.closer != ")"), None)
    if call and call.function == "label_replace":
        return {2: _in_replacement, 4: _in_pattern}.get(call.argument, str)
    return str


def _string(token: str, role: Callable[[str], str]) -> list[str | _Slot]:
    mark, content = token[0], token[1:-1]
    # Nothing can be escaped between backticks, so such a string gets quotes.
    rewrite = mark == "`" and bool(placeholders.facts_in(content))
    mark = '"' if rewrite else mark

    def quoted(text: str) -> str:
        return re.sub(rf"[\x00-\x1f\x7f\ufffd]|([\\{mark}])", _escape, text)

    pieces = list(_pieces(content, quoted if rewrite else str, lambda value: quoted(role(value))))
    for before, piece in pairwise(pieces):
        if isinstance(piece, _Slot) and isinstance(before, str) and _OPEN_ESCAPE.search(before):
            raise TemplateError("has a placeholder inside an escape; remove the backslash before it")
    return [mark, *pieces, mark]


def _escape(match: re.Match[str]) -> str:
    return f"\\{match[1]}" if match[1] else f"\\u{ord(match[0]):04x}"


def _in_pattern(value: str) -> str:
    """In a group, so that a repetition after it means all of it."""
    return "(?:" + re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", value) + ")"


def _in_replacement(value: str) -> str:
    return value.replace("$", "$$")
