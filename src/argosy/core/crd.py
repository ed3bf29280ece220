"""CustomResourceDefinitions, of one shape for Argosy's own kinds and for those that Blueprints define."""

from collections.abc import Iterable
from typing import Any

from argosy.core.apikinds import CRD
from argosy.core.kind import Column, Kind, Record
from argosy.core.marks import CATEGORY
from argosy.core.model import Model
from argosy.core.objects import ApiKind, Obj
from argosy.core.openapi import schema_of
from argosy.core.status import Status

_ENVELOPE = ("apiVersion", "kind", "metadata", "status")
_READY = '.status.conditions[?(@.type=="Ready")]'
AGE = Column("Age", ".metadata.creationTimestamp", "date")
_LAST_COLUMNS = (Column("Ready", f"{_READY}.status"), Column("Status", f"{_READY}.message"), AGE)


def crd_of(kind: Kind[Any]) -> Obj:
    return crd_from_schema(
        kind.api_kind,
        _with_nullable_blocks(schema_of(kind.model)),
        plural=kind.plural,
        namespaced=kind.namespaced,
        status=kind.status,
        columns=kind.columns,
        short_names=kind.short_names,
        max_name_length=kind.max_name_length,
        categories=() if kind.ephemeral else (CATEGORY,),
    )


def record_crd(record: Record) -> Obj:
    """In the category, so that a backup has it; and always Ready, for those who wait for all that is."""
    ready = {"conditions": [{"type": "Ready", "status": "True", "reason": "Recorded"}]}
    conditions = {"conditions": _status_schema(None)["properties"]["conditions"]}
    status = {"type": "object", "description": "Always Ready.", "properties": conditions, "default": ready}
    schema = schema_of(record.model, defaults=False)
    properties = {"spec": schema["properties"]["spec"], "status": status}
    return definition(
        record.api_kind,
        schema | {"properties": properties, "required": ["spec"]},
        plural=record.plural,
        namespaced=True,
        columns=record.columns,
        categories=[CATEGORY],
        status_subresource=False,
    )


def crd_from_schema(
    api_kind: ApiKind,
    schema: Obj,
    *,
    plural: str,
    namespaced: bool,
    status: type[Model] | None = None,
    columns: Iterable[Column] = (),
    short_names: Iterable[str] = (),
    max_name_length: int = 253,
    categories: Iterable[str] = (CATEGORY,),
) -> Obj:
    """`schema` is that of the whole object, such as `{"description": ..., "properties": {"spec": ...}}`."""
    own = {name: field for name, field in schema.get("properties", {}).items() if name not in _ENVELOPE}
    name = {"type": "string", "maxLength": max_name_length}
    properties = {
        "apiVersion": {"type": "string", "description": f"Always {api_kind.api_version}."},
        "kind": {"type": "string", "description": f"Always {api_kind.kind}."},
        "metadata": {"type": "object", "properties": {"name": name}},
        **own,
        "status": _status_schema(status),
    }
    root = {**schema, "type": "object", "properties": properties}
    required = [field for field in root.pop("required", []) if field in own]
    return definition(
        api_kind,
        root | ({"required": required} if required else {}),
        plural=plural,
        namespaced=namespaced,
        columns=(*columns, *_LAST_COLUMNS),
        short_names=short_names,
        categories=categories,
    )


def definition(
    api_kind: ApiKind,
    schema: Obj,
    *,
    plural: str,
    namespaced: bool,
    columns: Iterable[Column],
    short_names: Iterable[str] = (),
    categories: Iterable[str] = (),
    status_subresource: bool = True,
) -> Obj:
    """A CRD with one version and exactly this schema."""
    names = {
        "kind": api_kind.kind,
        "listKind": f"{api_kind.kind}List",
        "plural": plural,
        "singular": api_kind.kind.lower(),
        "shortNames": list(short_names),
        "categories": list(categories),
    }
    version = {
        "name": api_kind.api_version.rpartition("/")[2],
        "served": True,
        "storage": True,
        "additionalPrinterColumns": [_printer_column(column) for column in columns],
        "subresources": {"status": {}} if status_subresource else {},
        "schema": {"openAPIV3Schema": schema},
    }
    spec = {
        "group": api_kind.group,
        "names": {key: value for key, value in names.items() if value},
        "scope": "Namespaced" if namespaced else "Cluster",
        "versions": [version],
    }
    return CRD.new(f"{plural}.{api_kind.group}", spec=spec)


def schema_in(crd: Obj) -> Obj:
    schema: Obj = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    return schema


def _with_nullable_blocks(schema: Obj) -> Obj:
    """Server-side apply turns `{}` over a filled block into null, and would then refuse its own result."""
    fields = {name: _with_nullable_blocks(field) for name, field in schema.get("properties", {}).items()}
    for name, field in fields.items():
        if (
            field.get("type") == "object"
            and "default" not in field
            and name not in schema.get("required", ())
        ):
            field["nullable"] = True
    inner = {
        key: _with_nullable_blocks(schema[key]) for key in ("items", "additionalProperties") if key in schema
    }
    return schema | inner | ({"properties": fields} if fields else {})


def _status_schema(own: type[Model] | None) -> Obj:
    """Without defaults: the stored status must equal the written one, or it would be written again."""
    schema = schema_of(Status, defaults=False)
    if own is not None:
        schema["properties"] |= schema_of(own, defaults=False)["properties"]
    return schema


def _printer_column(column: Column) -> Obj:
    wide = {"priority": 1} if column.wide else {}
    return {"name": column.name, "type": column.type, "jsonPath": column.json_path, **wide}
