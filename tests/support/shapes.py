"""A kind with a field of each shape that a model can have."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from argosy.core.fields import DnsLabel, Labels, Quantity
from argosy.core.kind import Column, Kind
from argosy.core.model import Model, Resource
from argosy.core.plan import Plan


def rule(text):
    return {"x-kubernetes-validations": [{"rule": text, "message": f"breaks {text}"}]}


class Part(Model):
    """A part."""

    model_config = ConfigDict(json_schema_extra=rule("!has(self.size) || self.size != 13"))

    size: int = 1
    """Its size."""
    enabled: bool | None = None
    """Unset, it follows something else."""
    notes: list[str] = []
    """Its notes."""


class Named(Model):
    name: DnsLabel | None = None
    """An inherited field."""


class ShapesSpec(Named):
    by_map: Part = Field(default={}, validate_default=True)
    """A block."""
    by_model: Part = Part()
    """A block whose default is a model."""
    preset: Part = Part.of(size=5)
    """A block with a default of its own."""
    optional: Part | None = Field(default=None, json_schema_extra=rule("self.size != 14"))
    """A block that may be left out."""
    parts: dict[DnsLabel, Part] = {}
    """Named blocks."""
    labels: Labels = {}
    """Labels."""
    mode: Literal["On", "Off"] = "On"
    """A choice."""
    only: Literal["this"] | None = None
    """No choice."""
    share: int | str | None = None
    """A count or a percentage."""
    one_or_more: str | list[str] | None = None
    """A union."""
    above: Annotated[int, Field(gt=0, lt=10)] | None = None
    """A number with open bounds."""
    amount: Quantity | None = None
    """A quantity."""
    values: dict[str, Any] = {}
    """A free map."""
    anything: list[Any] = []
    """A free list."""


class ShapesStatus(Model):
    count: int = 0
    """A status field with a default."""


class Shapes(Resource):
    """Every shape of field."""

    spec: ShapesSpec = Field(default={}, validate_default=True)
    """The fields."""


SHAPES = Kind(
    Shapes,
    "shapes",
    namespaced=True,
    planner=lambda resource, world: Plan(),
    status=ShapesStatus,
    columns=(Column("Mode", ".spec.mode"), Column("Count", ".status.count", "integer", wide=True)),
    max_name_length=10,
)

ACCEPTED = [
    {"name": "a"},
    {"share": 3},
    {"share": "25%"},
    {"oneOrMore": "a"},
    {"oneOrMore": ["a", "b"]},
    {"above": 1},
    {"amount": 0.5},
    {"amount": "4Gi"},
    {"only": "this"},
    {"labels": {"example.com/a": "b"}},
    {"values": {"deep": {"list": [1, {"a": None}], "on": True}}},
    {"anything": [1, "a", {"b": []}]},
]
REFUSED = [
    {"name": "Capital"},
    {"share": True},
    {"above": 0},
    {"above": 10},
    {"mode": "on"},
    {"only": "that"},
    {"labels": {"a": "not a value"}},
    {"parts": {"a": {"size": "large"}}},
    {"byMap": {"sise": 1}},
    {"unknown": 1},
]
