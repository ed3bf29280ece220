"""From a stored object to its model, with pydantic's errors turned into findings."""

import typing
from collections.abc import Iterator
from functools import reduce
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from argosy.core.findings import Blocked, FieldPath, Finding, did_you_mean, error
from argosy.core.objects import Obj

M = TypeVar("M", bound=BaseModel)

QUOTE_IT = "put it in quotes"

# pydantic lists them in one call, which nothing interrupts.
_MAX_MISTAKES = 2000
_EXPECTED = {
    "bool_type": "true or false",
    "dict_type": "a map",
    "float_type": "a number",
    "int_type": "a whole number",
    "list_type": "a list",
    "model_type": "a map",
    "string_type": "text",
}
_FOUND = {
    bool: "a boolean",
    dict: "a map",
    float: "a number",
    int: "a number",
    list: "a list",
    str: "text",
    type(None): "empty",
}


def parse(model: type[M], obj: Obj) -> M:
    """Raises `Blocked` with every mistake. No finding repeats a value, which could be a credential."""
    try:
        return model.model_validate(obj)
    except ValidationError as invalid:
        if (count := invalid.error_count()) > _MAX_MISTAKES:
            raise Blocked(
                error("", f"has {count:,} mistakes", "check the shape of its longest list")
            ) from None
        by_path: dict[FieldPath, Finding] = {}
        for details in invalid.errors(include_url=False):
            path = _written_path(obj, details)
            by_path.setdefault(path, error(path, *_explain(model, details)))
        raise Blocked(*(by_path | _wrong_in_quotes_too(model, obj, by_path)).values()) from None


def _wrong_in_quotes_too(
    model: type[M], obj: Obj, found: dict[FieldPath, Finding]
) -> dict[FieldPath, Finding]:
    """Quotes do not make `soak: 10` a duration, so they are not the remedy."""
    if not (paths := {path for path, finding in found.items() if path and finding.remedy == QUOTE_IT}):
        return {}
    quoted = reduce(_in_quotes, paths, obj)
    try:
        model.model_validate(quoted)
    except ValidationError as invalid:
        errors = {_written_path(quoted, e): e for e in invalid.errors() if e["type"] == "value_error"}
        return {path: error(path, *_explain(model, errors[path])) for path in paths & errors.keys()}
    return {}


def _in_quotes(value: Any, path: FieldPath) -> Any:
    """Only a whole number is sure to read as it was written."""
    if not path:
        return str(value) if type(value) is int else value
    copy = value.copy()
    copy[path[0]] = _in_quotes(value[path[0]], path[1:])
    return copy


def _written_path(obj: Obj, details: ErrorDetails) -> FieldPath:
    """The error's place, without the steps that pydantic adds for union members and map keys."""
    path: list[str | int] = []
    value: Any = obj
    for step in details["loc"]:
        if (isinstance(value, dict) and step in value) or (isinstance(value, list) and isinstance(step, int)):
            value = value[step]  # type: ignore[index]
            path.append(step)
        elif details["type"] == "missing":
            path.append(step)
    return tuple(path)


def _explain(model: type[BaseModel], details: ErrorDetails) -> tuple[str, str]:
    kind, value = details["type"], details["input"]
    if kind == "missing":
        return "is required", "add it"
    if kind == "extra_forbidden":
        known = sorted(_field_names(model, details["loc"][:-1]))
        return "is not a known field", did_you_mean(
            str(details["loc"][-1]), known, f"remove it, or use one of {', '.join(known)}"
        )
    if kind == "literal_error":
        expected = details["ctx"]["expected"].replace("'", '"')
        return "is not an allowed value", did_you_mean(
            str(value), expected.split('"')[1::2], f"use {expected}"
        )
    if kind in _EXPECTED:
        problem = f"is {_FOUND.get(type(value), 'something else')}, but must be {_EXPECTED[kind]}"
        if kind == "string_type" and isinstance(value, int | float):
            return problem, QUOTE_IT
        if kind in ("bool_type", "int_type", "float_type") and isinstance(value, str):
            return problem, "write one, without quotes"
        return problem, f"write {_EXPECTED[kind]}"
    if kind == "value_error":
        problem, _, remedy = str(details["ctx"]["error"]).partition("; ")
        return problem, remedy
    message = details["msg"].removeprefix("Input ").replace(" after validation", "")
    return message[0].lower() + message[1:], "change it"


def _field_names(annotation: Any, path: FieldPath) -> set[str]:
    """The fields of the model that lies at `path` below a type."""
    names: set[str] = set()
    for member, rest in _models_at(annotation, path):
        fields = {field.alias or name: field for name, field in member.model_fields.items()}
        if not rest:
            names |= fields.keys()
        elif rest[0] in fields:
            names |= _field_names(fields[str(rest[0])].annotation, rest[1:])
        else:
            names |= _field_names(member, rest[1:])
    return names


def _models_at(annotation: Any, path: FieldPath) -> Iterator[tuple[type[BaseModel], FieldPath]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation, path
        return
    inside = path[1:] if typing.get_origin(annotation) in (list, dict) else path
    for argument in typing.get_args(annotation):
        yield from _models_at(argument, inside)
