"""From a pydantic model to the structural OpenAPI schema that a CRD must have."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core.core_schema import ModelSchema, WithDefaultSchema

from argosy.core.descriptions import descriptions_of
from argosy.core.objects import Obj

OPEN = "x-kubernetes-preserve-unknown-fields"
INT_OR_STRING = "x-kubernetes-int-or-string"
RULES = "x-kubernetes-validations"

_KEPT = {
    *("description", "type", "format", "enum", "required", "pattern", "minimum", "maximum", "multipleOf"),
    *("minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties", "nullable"),
}


class _Generator(GenerateJsonSchema):
    def model_schema(self, schema: ModelSchema) -> Obj:
        generated, model = super().model_schema(schema), schema["cls"]
        for name, text in descriptions_of(model).items():
            if field := model.model_fields.get(name):
                generated["properties"][field.alias or name]["description"] = text
        return generated

    def get_default_value(self, schema: WithDefaultSchema) -> Any:
        make: Any = schema.get("default_factory")
        return make() if make else super().get_default_value(schema)

    def encode_default(self, dft: Any) -> Any:
        return super().encode_default(_as_written(dft))


def _as_written(default: Any) -> Any:
    """The API server stores a default, so a model's holds only the fields that were given."""
    if isinstance(default, BaseModel):
        return default.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude_none=True)
    if isinstance(default, dict):
        return {key: _as_written(value) for key, value in default.items()}
    return [_as_written(item) for item in default] if isinstance(default, list) else default


def schema_of(model: type[BaseModel], *, defaults: bool = True) -> Obj:
    """Raises `TypeError` for what a CRD cannot say: recursion, tuples and tagged unions."""
    schema = model.model_json_schema(schema_generator=_Generator)
    return _Converter(schema.get("$defs", {}), defaults).convert(schema, ())


class _Converter:
    def __init__(self, definitions: Obj, defaults: bool) -> None:
        self._definitions = definitions
        self._defaults = defaults

    def convert(self, node: Obj, within: tuple[str, ...]) -> Obj:
        if "$ref" in node:
            name = node["$ref"].rpartition("/")[2]
            if name in within:
                raise TypeError(f"{name} contains itself, which a CRD cannot say")
            return self.convert(_over(self._definitions[name], node, "$ref"), (*within, name))
        if "anyOf" in node:
            members = [member for member in node["anyOf"] if member.get("type") != "null"]
            if len(members) == 1:
                return self.convert(_over(members[0], node, "anyOf"), within)
            return self.convert(_over(_union(members), node, "anyOf"), within)
        if "prefixItems" in node or "oneOf" in node:
            raise TypeError(f"a CRD cannot say a tuple or a tagged union: {node.get('title', node)}")
        schema = _constraints(node) | self._contents(node, within)
        if "type" not in schema and INT_OR_STRING not in schema:
            schema[OPEN] = True
        if self._defaults and _is_worth_storing(node):
            schema["default"] = node["default"]
        return schema

    def _contents(self, node: Obj, within: tuple[str, ...]) -> Obj:
        if node.get("type") == "array":
            return {"items": self.convert(node.get("items", {}), within)}
        if node.get("type") != "object":
            return {}
        values = next(iter(node.get("patternProperties", {}).values()), node.get("additionalProperties"))
        if "properties" in node:
            fields = {name: self.convert(field, within) for name, field in node["properties"].items()}
            return {"properties": fields} | ({OPEN: True} if values is True else {})
        if isinstance(values, dict) and values:
            return {"additionalProperties": self.convert(values, within)}
        return {OPEN: True}


def _over(inner: Obj, outer: Obj, link: str) -> Obj:
    """A field's own words win over those of its type; the rules of both hold."""
    merged = inner | {key: value for key, value in outer.items() if key != link}
    if RULES in inner and RULES in outer:
        merged[RULES] = [*inner[RULES], *outer[RULES]]
    return merged


def _union(members: list[Obj]) -> Obj:
    """As much as all members share. The model itself, in admission, checks the rest."""
    types = {member.get("type") for member in members}
    if types == {"integer", "string"}:
        return {INT_OR_STRING: True}
    if types == {"integer", "number"}:
        return {"type": "number"}
    return {"type": "string"} if types == {"string"} else {}


def _constraints(node: Obj) -> Obj:
    schema = {key: value for key, value in node.items() if key in _KEPT or key.startswith("x-kubernetes-")}
    if "enum" in node:
        # `typing` shares unions of equal literals, so their order depends on what was imported first.
        schema["enum"] = sorted(node["enum"])
    if "const" in node:
        schema["enum"] = [node["const"]]
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if exclusive in node:
            schema |= {bound: node[exclusive], exclusive: True}
    if node.get("uniqueItems"):
        schema["x-kubernetes-list-type"] = "set"
    return schema


def _is_worth_storing(node: Obj) -> bool:
    """An empty list, map or text says nothing. An empty block brings the defaults of its fields."""
    default = node.get("default")
    return default not in (None, "", [], {}) or (default == {} and "properties" in node)
