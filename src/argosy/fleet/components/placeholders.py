"""`${cluster.name}` and its like. They are filled in inside JSON text, so any value stays text."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from argosy.argocd.cluster_secret import RegisteredCluster

PLACEHOLDER = re.compile(r'\$(?P<literal>\$?)\{cluster\.(?P<nested>json:)?(?P<fact>[^{}"\\]*)\}')
"""`$${cluster.name}` stands for itself, less one dollar sign. `nested` is set by `in_nested_json`."""

_FACT = re.compile(r"name|server|(labels|annotations)\.[-\w./]+", re.ASCII)


class Slot(NamedTuple):
    fact: str
    escapes: int
    """How many times its value must be escaped as JSON."""


def facts_in(text: str) -> list[str]:
    """What the text asks of a cluster, such as "name" and "labels.region"."""
    return sorted({match["fact"] for match in PLACEHOLDER.finditer(text) if not match["literal"]})


def is_known(fact: str) -> bool:
    return _FACT.fullmatch(fact) is not None


def look_up(fact: str, cluster: RegisteredCluster) -> str | None:
    group, _, key = fact.partition(".")
    if key:
        return (cluster.labels if group == "labels" else cluster.annotations).get(key)
    return cluster.name if fact == "name" else cluster.server


def in_nested_json(text: str) -> str:
    """Marks the placeholders of JSON text that will be a string in other JSON: they are escaped twice."""
    return PLACEHOLDER.sub(lambda m: m[0] if m["literal"] else f"${{cluster.json:{m['fact']}}}", text)


@lru_cache(maxsize=256)
def pieces_of(text: str) -> list[str | Slot]:
    pieces: list[str | Slot] = []
    end = 0
    for match in PLACEHOLDER.finditer(text):
        slot = match[0][1:] if match["literal"] else Slot(match["fact"], 2 if match["nested"] else 1)
        pieces += [text[end : match.start()], slot]
        end = match.end()
    return [*pieces, text[end:]]


def fill(json_text: str, facts: Mapping[str, str]) -> str:
    pieces = pieces_of(json_text)
    return "".join([p if isinstance(p, str) else _escaped(facts[p.fact], p.escapes) for p in pieces])


def filled(value: Any, facts: Mapping[str, str]) -> Any:
    text = msgspec.json.encode(value)
    return msgspec.json.decode(fill(text.decode(), facts)) if b"${" in text else value


@lru_cache(maxsize=4096)
def _escaped(value: str, times: int) -> str:
    once = msgspec.json.encode(value).decode()[1:-1]
    return once if times == 1 else _escaped(once, times - 1)
