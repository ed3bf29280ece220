"""Checks a schema that a Blueprint declares, as the API server would check it in a CRD."""

import re
from collections.abc import Iterator
from typing import Any, Literal

from pydantic import Field

from argosy.blueprints.values import matches, rule_program, violations, with_defaults
from argosy.core.cel import CelError
from argosy.core.findings import Blocked, FieldPath, Finding, did_you_mean, error, warning
from argosy.core.model import Model
from argosy.core.objects import Obj
from argosy.core.openapi import INT_OR_STRING, OPEN, RULES
from argosy.core.parsing import parse


class _Rule(Model):
    rule: str
    message: str | None = None
    message_expression: str | None = None
    reason: str | None = None
    field_path: str | None = None
    optional_old_self: bool | None = None


class _Node(Model):
    """The keywords that a CRD may use."""

    type: Literal["object", "array", "string", "integer", "number", "boolean"] | None = None
    title: str | None = None
    description: str | None = None
    example: Any = None
    default: Any = None
    nullable: bool = False
    enum: list[Any] | None = None
    format: str | None = None
    pattern: str | None = None
    min_length: int | None = None
    max_length: int | None = None
    minimum: float | None = None
    maximum: float | None = None
    exclusive_minimum: bool = False
    exclusive_maximum: bool = False
    multiple_of: float | None = Field(default=None, gt=0)
    items: "_Node | None" = None
    min_items: int | None = None
    max_items: int | None = None
    properties: "dict[str, _Node] | None" = None
    additional_properties: "_Node | None" = None
    required: list[str] = []
    min_properties: int | None = None
    max_properties: int | None = None
    all_of: "list[_Node]" = []
    any_of: "list[_Node]" = []
    one_of: "list[_Node]" = []
    not_: "_Node | None" = Field(default=None, alias="not")
    rules: list[_Rule] = Field(default=[], alias=RULES)
    free: bool = Field(default=False, alias=OPEN)
    int_or_string: bool = Field(default=False, alias=INT_OR_STRING)
    embedded: bool = Field(default=False, alias="x-kubernetes-embedded-resource")
    list_type: Literal["atomic", "set", "map"] | None = Field(default=None, alias="x-kubernetes-list-type")
    list_map_keys: list[str] = Field(default=[], alias="x-kubernetes-list-map-keys")
    map_type: Literal["atomic", "granular"] | None = Field(default=None, alias="x-kubernetes-map-type")


def normalised(schema: Obj) -> Obj:
    """Without keywords that have no value. Raises `Blocked` if it is no schema."""
    return parse(_Node, schema).model_dump(by_alias=True, exclude_unset=True)


def check_schema(schema: Obj, path: FieldPath, *, served: bool) -> Iterator[Finding]:
    """`served` says that an API server will enforce the schema, with CEL functions that we lack."""
    try:
        schema = normalised(schema)
    except Blocked as invalid:
        for finding in invalid.findings:
            yield error((*path, *finding.path), finding.problem, finding.remedy)
        return
    if schema.get("type") != "object":
        yield error((*path, "type"), "must be object", "write type: object")
        return
    nodes = list(_nodes(schema, path, branches=False))
    findings = [finding for node, place in nodes for finding in _check_structure(node, place)]
    for node, place in _nodes(schema, path, branches=True):
        findings += _check_programs(node, place, served)
    yield from findings
    if not any(finding.blocks for finding in findings):
        for node, place in nodes:
            if "default" in node:
                yield from violations(node, with_defaults(node, node["default"]), (*place, "default"))


def _nodes(schema: Obj, path: FieldPath, *, branches: bool) -> Iterator[tuple[Obj, FieldPath]]:
    """The `branches` of `anyOf` and the like only narrow a value, and so declare no structure."""
    yield schema, path
    for name, child in schema.get("properties", {}).items():
        yield from _nodes(child, (*path, "properties", name), branches=branches)
    for keyword in ("items", "additionalProperties", *(["not"] if branches else [])):
        if keyword in schema:
            yield from _nodes(schema[keyword], (*path, keyword), branches=branches)
    for keyword in ("allOf", "anyOf", "oneOf") if branches else ():
        for index, child in enumerate(schema.get(keyword, [])):
            yield from _nodes(child, (*path, keyword, index), branches=True)


def _check_structure(node: Obj, path: FieldPath) -> Iterator[Finding]:
    free = node.get(OPEN)
    if "type" not in node and not free and not node.get(INT_OR_STRING):
        yield error(path, "has no type", "add one, or x-kubernetes-preserve-unknown-fields: true")
    if node.get("type") == "array" and "items" not in node:
        yield error(path, "is an array without items", "add the schema of its items")
    if "properties" in node and "additionalProperties" in node:
        yield error(path, "has both properties and additionalProperties", "keep one")
    if not free and "additionalProperties" not in node:
        known = node.get("properties", {})
        for index, name in enumerate(node.get("required", [])):
            if name not in known:
                remedy = did_you_mean(name, known, "add it to properties")
                yield error((*path, "required", index), f'"{name}" is not a property', remedy)


def _check_programs(node: Obj, path: FieldPath, served: bool) -> Iterator[Finding]:
    try:
        matches("", node.get("pattern", ""))
    except CelError as refused:
        yield error((*path, "pattern"), str(refused), "write it in RE2's syntax")
    for index, rule in enumerate(node.get(RULES, [])):
        place = (*path, RULES, index, "rule")
        try:
            rule_program(rule["rule"])
        except CelError as refused:
            function = re.match(r"undeclared reference to '(\w+)", str(refused))
            if served and function and re.search(rf"\b{function[1]}\s*[(.]", rule["rule"]):
                yield warning(place, f"uses {function[1]}, so only the API server can check it", "")
            else:
                yield error(place, f"does not compile: {refused}", "fix the rule")
