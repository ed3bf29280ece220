"""The YAML that Argo CD keeps inside the values of its ConfigMaps."""

from typing import Any

import msgspec
import yaml

from argosy.core.objects import canonical_json
from argosy.files.limits import Usage
from argosy.files.parser import Parser, Unreadable
from argosy.files.writer import to_yaml


def write_yaml(value: Any) -> str:
    """With sorted keys, so that the text does not depend on the order in which they were written."""
    return to_yaml(msgspec.json.decode(canonical_json(value)))


def read_yaml(text: str) -> Any:
    """Raises `ValueError("what is wrong; how to fix it")`."""
    try:
        return next((value for value, _, _ in Parser(text.encode(), Usage()).documents()), None)
    except Unreadable as unreadable:
        raise ValueError(str(unreadable.finding)) from None
    except yaml.YAMLError as failed:
        mark = getattr(failed, "problem_mark", None)
        where = f" at its line {mark.line + 1}" if mark else ""
        raise ValueError(f"is not valid YAML{where}; check the indentation, quotes and brackets") from None
