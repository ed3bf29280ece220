"""JSON Schemas for editors: the CRDs' schemas, closed so that a misspelt field shows."""

import json
from collections.abc import Iterable
from typing import Any

from argosy.core.crd import crd_of, schema_in
from argosy.core.kind import Kind
from argosy.core.marks import API_VERSION
from argosy.core.objects import Obj
from argosy.core.openapi import INT_OR_STRING, OPEN

ANY_KIND = "argosy.json"
_DIALECT = "http://json-schema.org/draft-07/schema#"
_TEXT_MAP = {"type": "object", "additionalProperties": {"type": "string"}}


def schema_files(kinds: Iterable[Kind[Any]]) -> dict[str, str]:
    """By file name: one for each kind, and `ANY_KIND` for files that mix them."""
    schemas = {kind.api_kind.kind: _kind_schema(kind) for kind in kinds}
    files = {f"{name.lower()}.json": schema for name, schema in schemas.items()} | {
        ANY_KIND: _any_of(schemas)
    }
    return {
        name: json.dumps({"$schema": _DIALECT, **schema}, indent=2) + "\n" for name, schema in files.items()
    }


def _any_of(schemas: dict[str, Obj]) -> Obj:
    """Other tools' kinds pass."""

    def where(**values: str) -> Obj:
        return {"properties": {key: {"const": value} for key, value in values.items()}, "required": [*values]}

    known = {"if": where(apiVersion=API_VERSION), "then": {"properties": {"kind": {"enum": [*schemas]}}}}
    each = ({"if": where(apiVersion=API_VERSION, kind=name), "then": then} for name, then in schemas.items())
    return {"title": "Argosy", "allOf": [known, *each]}


def _kind_schema(kind: Kind[Any]) -> Obj:
    schema = _closed(schema_in(crd_of(kind)))
    fields = schema["properties"]
    fields["apiVersion"]["const"], fields["kind"]["const"] = kind.api_kind
    name = fields["metadata"]["properties"]["name"]
    fields["metadata"] = {
        "type": "object",
        "required": ["name"],
        "properties": {
            "name": name,
            "namespace": {"type": "string"},
            "labels": _TEXT_MAP,
            "annotations": _TEXT_MAP,
        },
    }
    fields["status"] = {"description": "Written by the operator."}
    required = ["apiVersion", "kind", "metadata", *schema.get("required", ())]
    return {"title": kind.api_kind.kind, **schema, "required": required}


def _closed(node: Obj) -> Obj:
    schema = {key: value for key, value in node.items() if not key.startswith("x-kubernetes-")}
    if INT_OR_STRING in node:
        schema["type"] = ["integer", "string"]
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if exclusive in node:
            schema[exclusive] = schema.pop(bound)
    for key in ("items", "additionalProperties"):
        if key in node:
            schema[key] = _closed(node[key])
    if "properties" in node:
        schema["properties"] = {name: _closed(field) for name, field in node["properties"].items()}
        schema["additionalProperties"] = OPEN in node
    return schema
