"""`${cluster.name}` and its like. They are filled in inside JSON text, so any value stays text."""

import re
from collections.abc import Callable, Mapping

import msgspec

from argosy.argocd.cluster_secret import RegisteredCluster

PLACEHOLDER = re.compile(r'\$(?P<literal>\$?)\{cluster\.(?P<nested>json:)?(?P<fact>[^{}"\\]*)\}')
"""`$${cluster.name}` stands for itself, less one dollar sign. `nested` is set by `in_nested_json`."""

_FACT = re.compile(r"name|server|(labels|annotations)\.[-\w./]+", re.ASCII)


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


def replace(text: str, value_of: Callable[[str, int], str]) -> str:
    """`value_of` gets the fact, and how many times its value must be escaped."""
    return PLACEHOLDER.sub(
        lambda m: m[0][1:] if m["literal"] else value_of(m["fact"], 2 if m["nested"] else 1), text
    )


def fill(json_text: str, facts: Mapping[str, str]) -> str:
    def escaped(fact: str, times: int) -> str:
        value = facts[fact]
        for _ in range(times):
            value = msgspec.json.encode(value).decode()[1:-1]
        return value

    return replace(json_text, escaped)
