"""YAML that kubectl reads back as the same values."""

from collections.abc import Iterable
from typing import Any

import yaml

from argosy.files.scalars import resolve

_NO_FOLDING = 2**30


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _text(dumper: _Dumper, text: str) -> yaml.Node:
    """PyYAML adds the quotes that its own rules need; these are the ones that kubectl's need."""
    style = "|" if "\n" in text else None if resolve(text) == text else "'"
    return dumper.represent_scalar("tag:yaml.org,2002:str", str(text), style)


_Dumper.add_representer(str, _text)


def to_yaml(value: Any, *, sort_keys: bool = False) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=sort_keys, allow_unicode=True, width=_NO_FOLDING)


def to_yaml_stream(values: Iterable[Any]) -> str:
    return "".join(f"---\n{to_yaml(value)}" for value in values)
