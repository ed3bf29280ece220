"""The YAML that Argo CD keeps inside the values of its ConfigMaps."""

import re
from typing import Any

import msgspec
import yaml

from argosy.core.objects import canonical_json
from argosy.files.limits import Usage
from argosy.files.parser import Parser, Unreadable
from argosy.files.writer import to_yaml
from argosy.settings.limits import MAX_YAML_GROWTH

_TAG_DIRECTIVE = re.compile("%TAG(?<![^\n\r\x85\u2028\u2029\ufeff]%TAG)")


def write_yaml(value: Any) -> str:
    """With sorted keys, so that the text does not depend on the order in which they were written."""
    return to_yaml(msgspec.json.decode(canonical_json(value)))


def read_yaml(text: str, *, keys_as_read: bool = False) -> Any:
    """Raises `ValueError("what is wrong; how to fix it")`."""
    # libyaml compares each of these with all before it, in one call.
    if _TAG_DIRECTIVE.search(text):
        raise ValueError("has a %TAG directive, which Argo CD has no use for; remove it")
    usage = Usage()
    try:
        documents = Parser(text.encode(), usage, keys_as_read=keys_as_read).documents()
        value = next((value for value, _, _ in documents), None)
    except Unreadable as unreadable:
        raise ValueError(str(unreadable.finding)) from None
    except yaml.YAMLError as failed:
        mark = getattr(failed, "problem_mark", None)
        where = f" at its line {mark.line + 1}" if mark else ""
        raise ValueError(f"is not valid YAML{where}; check the indentation, quotes and brackets") from None
    if usage.values + usage.characters > MAX_YAML_GROWTH * max(len(text), 100):
        raise ValueError(f"grows more than {MAX_YAML_GROWTH} times with aliases written out; use fewer")
    return value
