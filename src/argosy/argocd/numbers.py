"""Argo CD and Helm read every number in a source as a 64-bit float."""

from collections.abc import Iterator
from typing import Any

from argosy.core.findings import FieldPath, Finding, warning

_LARGEST_EXACT = 2**53


def as_floats(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: as_floats(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_floats(item) for item in value]
    # Through text, so that one beyond a float's range is infinite and no error.
    return float(str(value)) if type(value) is int else value


def check_rounding(value: Any, path: FieldPath) -> Iterator[Finding]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from check_rounding(item, (*path, key))
    elif type(value) is int and abs(value) > _LARGEST_EXACT:
        problem = "is above 2^53, where Argo CD and Helm round numbers"
        yield warning(path, problem, f'quote it, as in "{value}"', "NumberRounded")
