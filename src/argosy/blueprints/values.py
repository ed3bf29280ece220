"""Defaults and checks a value against an OpenAPI schema, as the API server does for a CRD."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from argosy.core.cel import Budget, CelError, Program
from argosy.core.findings import FieldPath, Finding, did_you_mean, error
from argosy.core.objects import Obj, canonical_json
from argosy.core.openapi import INT_OR_STRING, OPEN, RULES

UNKNOWN_FIELD = "is not a known field"

_TYPES = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "object": "a map",
    "string": "text",
}
_BOUNDS = {
    "maxItems": "has more than {} items",
    "maxLength": "is longer than {} characters",
    "maxProperties": "has more than {} keys",
    "maximum": "is above the maximum of {}",
    "minItems": "has fewer than {} items",
    "minLength": "is shorter than {} characters",
    "minProperties": "has fewer than {} keys",
    "minimum": "is below the minimum of {}",
    "multipleOf": "is not a multiple of {}",
    "pattern": "does not match {}",
    "format": "is not in the format {}",
}
_ESCAPES = {"__": "__underscores__", ".": "__dot__", "-": "__dash__", "/": "__slash__"}


def with_defaults(schema: Obj, value: Any) -> Any:
    """A key with no value counts as no key, unless the schema says `nullable`."""
    if isinstance(value, list):
        return [with_defaults(schema.get("items", {}), item) for item in value]
    if not isinstance(value, dict):
        return value
    defaults = {
        key: part["default"] for key, part in schema.get("properties", {}).items() if "default" in part
    }
    given = {
        key: item
        for key, item in value.items()
        if item is not None or (part_of(schema, key) or {"nullable": True}).get("nullable")
    }
    return {key: with_defaults(part_of(schema, key) or {}, item) for key, item in (defaults | given).items()}


def part_of(schema: Obj, step: str | int) -> Obj | None:
    """The schema of one key or item of a value."""
    if isinstance(step, int):
        return schema.get("items")
    part: Obj | None = schema.get("properties", {}).get(step, schema.get("additionalProperties"))
    return part


def violations(schema: Obj, value: Any, path: FieldPath) -> list[Finding]:
    """`value` has its defaults. No finding repeats a value, which could be a credential."""
    findings = [
        error((*path, *wrong.absolute_path, *steps), problem, remedy)
        for wrong in _validator()(schema).iter_errors(value)
        for steps, problem, remedy in _explained(wrong)
    ]
    parts = list(_parts(schema, value, path))
    findings += [finding for part in parts for finding in _beyond_json_schema(*part)]
    if not findings:  # Rules rely on the types.
        budget = Budget(value)
        findings = [finding for part in parts for finding in _broken_rules(*part, budget)]
    return list(dict.fromkeys(findings))


def matches(text: str, pattern: str) -> bool:
    """With RE2, as the API server: Python's own engine can be kept busy for hours by a short text."""
    variables = {"text": text, "pattern": pattern}
    return bool(_program("text.matches(pattern)", tuple(variables)).evaluate(variables, Budget(None)))


def rule_program(rule: str) -> Program:
    return _program(rule, ("self", "oldSelf"))


@lru_cache(maxsize=1024)
def _program(source: str, variables: tuple[str, ...]) -> Program:
    return Program(source, variables)


@cache
def _validator() -> Any:
    from jsonschema import Draft4Validator, FormatChecker, ValidationError, validators

    def pattern(_: Any, wanted: str, value: Any, __: Obj) -> Iterator[Any]:
        if isinstance(value, str) and not matches(value, wanted):
            yield ValidationError("")

    def typed(validator: Any, wanted: str, value: Any, schema: Obj) -> Iterator[Any]:
        if not (value is None and schema.get("nullable")) and not validator.is_type(value, wanted):
            yield ValidationError("")

    extended = validators.extend(Draft4Validator, {"pattern": pattern, "type": typed})
    formats = FormatChecker(["date", "email", "ipv4", "ipv6", "uuid"])
    return lambda schema: extended(schema, format_checker=formats)


def _explained(wrong: Any) -> Iterator[tuple[FieldPath, str, str]]:
    keyword, wanted = wrong.validator, wrong.validator_value
    if keyword == "required":
        yield from (((name,), "is required", "add it") for name in wanted if name not in wrong.instance)
    elif keyword == "type":
        quotable = wanted == "string" and isinstance(wrong.instance, int | float)
        yield (), f"must be {_TYPES[wanted]}", "put it in quotes" if quotable else "change it"
    elif keyword == "enum":
        allowed = f"use one of {', '.join(map(canonical_json, wanted))}"
        yield (), "is not an allowed value", did_you_mean(str(wrong.instance), map(str, wanted), allowed)
    elif keyword in _BOUNDS:
        bound = int(wanted) if isinstance(wanted, float) and wanted.is_integer() else wanted
        yield (), _BOUNDS[keyword].format(bound), "change it"
    else:
        yield (), f'does not satisfy the schema\'s "{keyword}"', "change it"


def _parts(schema: Obj, value: Any, path: FieldPath) -> Iterator[tuple[Obj, Any, FieldPath]]:
    yield schema, value, path
    steps = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for step in steps:
        if (part := part_of(schema, step)) is not None:
            yield from _parts(part, value[step], (*path, step))


def _beyond_json_schema(schema: Obj, value: Any, path: FieldPath) -> Iterator[Finding]:
    if schema.get(INT_OR_STRING) and type(value) not in (int, str):
        yield error(path, "must be a whole number or text", "change it")
    if isinstance(value, dict) and schema.get("type") == "object":
        known = schema.get("properties", {})
        for key in value:
            if part_of(schema, key) is None and not schema.get(OPEN):
                yield error((*path, key), UNKNOWN_FIELD, did_you_mean(key, known, "remove it"))
    if isinstance(value, list) and schema.get("x-kubernetes-list-type") in ("set", "map"):
        keys, seen = schema.get("x-kubernetes-list-map-keys"), set()
        for index, item in enumerate(value):
            identity = canonical_json(
                [item.get(k) for k in keys] if keys and isinstance(item, dict) else item
            )
            if identity in seen:
                yield error((*path, index), "is there twice", "remove one")
            seen.add(identity)


def _broken_rules(schema: Obj, value: Any, path: FieldPath, budget: Budget) -> Iterator[Finding]:
    """Rules that compare with the stored object, or call Kubernetes' own functions, are the API server's."""
    for rule in schema.get(RULES, []) if value is not None else ():
        try:
            program = rule_program(rule["rule"])
        except CelError:
            continue
        if re.search(r"\boldSelf\b", rule["rule"]):
            continue
        variables = {"self": _as_rules_see_it(schema, value)}
        place = (*path, *filter(None, rule.get("fieldPath", "").split(".")))
        try:
            if program.evaluate(variables, budget) is not True:
                yield error(place, _message(rule, variables, budget), "")
        except CelError as failed:
            yield error(place, f"the rule {rule['rule']} failed: {failed}", "")


def _message(rule: Obj, variables: Obj, budget: Budget) -> str:
    if "messageExpression" in rule:
        with suppress(CelError):
            return str(rule_program(rule["messageExpression"]).evaluate(variables, budget))
    return str(rule.get("message") or f"breaks the rule {rule['rule']}")


def _as_rules_see_it(schema: Obj, value: Any) -> Any:
    """In a CRD's rules, numbers are doubles and property names are escaped."""
    if isinstance(value, list):
        return [_as_rules_see_it(schema.get("items", {}), item) for item in value]
    if not isinstance(value, dict):
        return float(value) if schema.get("type") == "number" and value is not None else value
    seen = {key: _as_rules_see_it(part_of(schema, key) or {}, item) for key, item in value.items()}
    for key in seen.keys() & schema.get("properties", {}).keys():
        escaped = re.sub(r"__|[-./]", lambda match: _ESCAPES[match[0]], key)
        seen["__namespace__" if key == "namespace" else escaped] = seen[key]
    return seen
