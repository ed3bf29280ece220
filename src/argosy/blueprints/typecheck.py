"""Finds the fields that an expression names and a schema lacks, before any instance hits them.

CEL's checker knows structured types only as protobuf messages, so each object of the schema becomes one.
"""

import re
from typing import Any

from argosy.blueprints.templates import Expression
from argosy.core.cel import complaints_of, libraries
from argosy.core.findings import Finding, did_you_mean, error
from argosy.core.objects import Obj
from argosy.core.openapi import OPEN
from argosy.core.slicing import unsliced

_PACKAGE = "argosy_schema"
_ANYTHING = ".google.protobuf.Value"
_SCALARS = {"boolean": "TYPE_BOOL", "integer": "TYPE_INT64", "string": "TYPE_STRING"}
_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_CAMEL_CASE = re.compile(r"[a-z][A-Za-z0-9]*")
_QUOTED_FIELD = re.compile(r"""(?<=[\w\])])\[(\??)(['"])([A-Za-z_]\w*)\2\]""")
_SCALAR = r"(?:bool|int|string)"
_MISMATCH = re.compile(
    rf"found no matching overload for '(?!_\?_:_)[^']*' applied to '\({_SCALAR}(, {_SCALAR})*\)'"
    r"|expression of type '(?:bool|int|string|list\(.*\))' cannot be the operand of a select"
    rf"|expression of type '{_SCALAR}' cannot be the range"
)

Types = dict[str, Any]


class Checker:
    @unsliced
    def __init__(self, variables: dict[str, Obj]) -> None:
        """`variables` gives the OpenAPI schema of each."""
        from cel_expr_python import cel
        from google.protobuf import descriptor_pb2, descriptor_pool, struct_pb2

        self._cel = cel
        self._file = descriptor_pb2.FileDescriptorProto(
            name="schema.proto", package=_PACKAGE, dependency=[struct_pb2.DESCRIPTOR.name]
        )
        self._objects: dict[str, tuple[str, list[str]]] = {}
        root = self._message({"properties": variables}, "")
        self._pool = descriptor_pool.DescriptorPool()
        self._pool.AddSerializedFile(struct_pb2.DESCRIPTOR.serialized_pb)
        self._pool.Add(self._file)
        whole = {"root": cel.Type(root)}
        self.types: Types = {name: self._type_of(f"root.{name}", whole) for name in variables}
        self.types["self"] = cel.Type.DYN

    def check(self, expression: Expression, types: Types) -> list[Finding]:
        try:
            self._compile(expression.source, types)
        except RuntimeError as refused:
            findings = (self._finding(expression, complaint) for complaint in complaints_of(refused))
            return [finding for finding in findings if finding]
        return []

    @unsliced
    def item_of(self, collection: Any, types: Types) -> Any:
        """The type of the variable that runs over a template's value."""
        if not isinstance(collection, Expression):
            return self._cel.Type.DYN
        source = f"({collection.source}\n)"
        name = self._type_of(source, types).name()
        if name.startswith("optional_type"):
            source += ".value()"
        if name.removeprefix("optional_type<").startswith("LIST<"):
            return self._type_of(f"{source}[0]", types)
        # An item of a map has `key` and `value`. Only the value can have fields, so both get its type.
        value = self._type_of(f"{source}['']", types)
        return self._cel.Type.Map(self._cel.Type.STRING, value) if value.is_message() else self._cel.Type.DYN

    def _type_of(self, source: str, types: Types) -> Any:
        try:
            return self._compile(source, types).return_type()
        except RuntimeError:
            return self._cel.Type.DYN

    @unsliced
    def _compile(self, source: str, types: Types) -> Any:
        environment = self._cel.NewEnv(self._pool, variables=types, extensions=libraries())
        return environment.compile(_QUOTED_FIELD.sub(r".\1\3", source))

    def _finding(self, expression: Expression, complaint: str) -> Finding | None:
        """The checker is stricter than the runtime, where an object is a map: much that it says is moot."""
        if missing := re.match(r"undefined field '(\w+)' not found in struct '(.*)'", complaint):
            place, known = self._objects[missing[2]]
            remedy = did_you_mean(missing[1], known, f"it has {', '.join(known) or 'none'}")
            return error(expression.path, f'{expression}: {place} has no field "{missing[1]}"', remedy)
        if _MISMATCH.match(complaint):
            return error(expression.path, f"{expression}: {complaint}", "fix the expression")
        return None

    def _message(self, schema: Obj, place: str) -> str:
        message = self._file.message_type.add(name=f"Object{len(self._objects)}")
        name = f"{_PACKAGE}.{message.name}"
        properties = schema.get("properties", {})
        self._objects[name] = (place, sorted(properties))
        for number, key in enumerate(filter(_IDENTIFIER.fullmatch, properties), 1):
            field = message.field.add(name=key, json_name=key, number=number, label="LABEL_OPTIONAL")
            self._describe(field, properties[key], f"{place}.{key}".removeprefix("."), message)
        return name

    def _describe(self, field: Any, schema: Obj, place: str, parent: Any) -> None:
        values = schema.get("additionalProperties")
        if schema.get("type") == "array":
            field.label = field.LABEL_REPEATED
            self._describe_single(field, schema.get("items", {}), f"{place}[]")
        elif values and _CAMEL_CASE.fullmatch(field.name):
            # Protobuf spells a map as a list of entries, whose type must be named after the field.
            name = f"{field.name[0].upper()}{field.name[1:]}Entry"
            entry = parent.nested_type.add(name=name, options={"map_entry": True})
            entry.field.add(name="key", number=1, label="LABEL_OPTIONAL", type="TYPE_STRING")
            value = entry.field.add(name="value", number=2, label="LABEL_OPTIONAL")
            self._describe_single(value, values, f"{place}[]")
            field.label, field.type = field.LABEL_REPEATED, field.TYPE_MESSAGE
            field.type_name = f".{_PACKAGE}.{parent.name}.{name}"
        else:
            self._describe_single(field, schema, place)

    def _describe_single(self, field: Any, schema: Obj, place: str) -> None:
        closed = not schema.get(OPEN) and "additionalProperties" not in schema
        if schema.get("type") in _SCALARS:
            field.type = getattr(field, _SCALARS[schema["type"]])
        elif schema.get("type") == "object" and closed:
            field.type, field.type_name = field.TYPE_MESSAGE, f".{self._message(schema, place)}"
        else:
            field.type, field.type_name = field.TYPE_MESSAGE, _ANYTHING
