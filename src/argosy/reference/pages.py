"""One Markdown page per kind, with a table for each block of fields."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from argosy.core.crd import crd_of, schema_in
from argosy.core.kind import Kind
from argosy.core.objects import Obj, canonical_json
from argosy.core.openapi import INT_OR_STRING, RULES, schema_of
from argosy.core.status import Status

_NOTICE = "<!-- Generated from the models by `make docs`. Edit the models, not this page. -->"
_TYPES = {"string": "text", "object": "map"}
_LONGEST_DEFAULT = 160


def pages(kinds: Sequence[Kind[Any]]) -> dict[str, str]:
    """By file name."""
    return {"README.md": _index(kinds), **{_file_of(kind): _page(kind) for kind in kinds}}


def _file_of(kind: Kind[Any]) -> str:
    return f"{kind.api_kind.kind.lower()}.md"


def _scope(kind: Kind[Any]) -> str:
    return "namespaced" if kind.namespaced else "cluster-scoped"


def _index(kinds: Sequence[Kind[Any]]) -> str:
    rows = (
        _row(
            f"[{kind.api_kind.kind}]({_file_of(kind)})", _scope(kind), _description(kind).partition("\n\n")[0]
        )
        for kind in kinds
    )
    return _joined(
        "# Reference",
        _NOTICE,
        "`kubectl explain KIND.spec` shows the same text, and `argosy schema` brings it to an editor.",
        "\n".join(["| Kind | Scope | Purpose |", "|---|---|---|", *rows]),
        "Every kind has these status fields.",
        *_Tables().of("status", schema_of(Status, defaults=False)),
    )


def _description(kind: Kind[Any]) -> str:
    return str(schema_of(kind.model)["description"])


def _page(kind: Kind[Any]) -> str:
    schema, tables = schema_in(crd_of(kind)), _Tables()
    names = ", ".join(f"`{name}`" for name in (kind.plural, *kind.short_names))
    blocks = list(tables.of("spec", schema["properties"]["spec"]))
    if kind.status:
        blocks += tables.of("status", schema_of(kind.status, defaults=False))
    return _joined(
        f"# {kind.api_kind.kind}",
        _NOTICE,
        schema["description"],
        f"`apiVersion: {kind.api_kind.api_version}`, {_scope(kind)}. For kubectl: {names}. A name has at "
        f"most {kind.max_name_length} characters. It also has the [common status](README.md#status).",
        *blocks,
    )


class _Tables:
    """A block that occurs in several places gets one table, where it first occurs."""

    def __init__(self) -> None:
        self._headings: dict[str, str] = {}

    def of(self, path: str, block: Obj) -> Iterator[str]:
        rows, below = [], []
        for name, field in block["properties"].items():
            inner, inner_path = _innermost(field, f"{path}.{name}")
            heading = ""
            if "properties" in inner:
                heading = self._headings.setdefault(canonical_json(inner["properties"]), inner_path)
                below += [(inner_path, inner)] if heading == inner_path else []
            default = "required" if name in block.get("required", ()) else _default(field)
            rows.append(_row(f"`{name}`", _type(field, heading), default, field["description"]))
        yield f"## {path}"
        yield "\n".join(["| Field | Type | Default | Meaning |", "|---|---|---|---|", *rows])
        if rules := [f"- {rule['message']}" for rule in block.get(RULES, ()) if "message" in rule]:
            yield "\n".join(["Rules:", "", *rules])
        for inner_path, inner in below:
            yield from self.of(inner_path, inner)


def _innermost(field: Obj, path: str) -> tuple[Obj, str]:
    if "items" in field:
        return _innermost(field["items"], f"{path}[]")
    if "additionalProperties" in field:
        return _innermost(field["additionalProperties"], f"{path}.NAME")
    return field, path


def _type(field: Obj, heading: str) -> str:
    if "enum" in field:
        return ", ".join(f"`{value}`" for value in field["enum"])
    if "items" in field:
        return f"list of {_type(field['items'], heading)}"
    if "additionalProperties" in field:
        return f"map of {_type(field['additionalProperties'], heading)}"
    if "properties" in field:
        return f"[fields](#{re.sub('[^a-z0-9]', '', heading.lower())})"
    if INT_OR_STRING in field:
        return "integer or text"
    name: str = field.get("type", "value")
    bounds = [
        f"{word} {field[key]}" for word, key in (("from", "minimum"), ("to", "maximum")) if key in field
    ]
    return " ".join([_TYPES.get(name, name), *bounds])


def _default(field: Obj) -> str:
    default = field.get("default", {})
    if default == {}:
        return ""
    text = default if isinstance(default, str) else json.dumps(default, ensure_ascii=False)
    return f"`{text}`" if len(text) <= _LONGEST_DEFAULT else f"<details>`{text}`</details>"


def _row(*cells: str) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"


def _joined(*blocks: str) -> str:
    return "\n\n".join(blocks) + "\n"
