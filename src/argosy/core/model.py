"""The base of every kind's model, from which its CRD, JSON Schema and reference page are generated."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, model_validator
from pydantic.alias_generators import to_camel
from pydantic_core import PydanticUndefined

from argosy.core.marks import API_VERSION
from argosy.core.objects import ApiKind, Obj, Ref, seniority


class Model(BaseModel):
    """Fields are snake_case here and camelCase in files; a docstring under a field is its description.

    Validation is strict, as the API server's is: use `list` and `Literal`, not tuples and enums. A
    validator raises `ValueError("what is wrong; how to fix it")`, and never repeats a value that may
    be a credential.
    """

    model_config = ConfigDict(
        alias_generator=to_camel,
        defer_build=True,
        extra="forbid",
        frozen=True,
        strict=True,
    )

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        """Making an empty default anew is quicker than the deep copy that pydantic would take."""
        for field in cls.model_fields.values():
            if field.default in ({}, []):
                field.default, field.default_factory = PydanticUndefined, type(field.default)

    @model_validator(mode="before")
    @classmethod
    def _drop_keys_without_value(cls, data: Any) -> Any:
        """The API server reads a key with no value as no key."""
        if isinstance(data, dict) and None in data.values():
            return {key: value for key, value in data.items() if value is not None}
        return data

    @classmethod
    def of(cls, **fields: Any) -> Self:
        """Builds one in code, from the fields' Python names."""
        return cls.model_validate(fields, by_name=True)

    def dump(self) -> Obj:
        """As it is written in a file, without the fields that hold nothing."""
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)


class Metadata(Model):
    model_config = ConfigDict(extra="ignore")

    name: str
    namespace: str = ""
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    uid: str = ""
    generation: int = 0
    creation_timestamp: str = ""
    deletion_timestamp: str = ""


class Resource(Model):
    """A subclass is named after its kind, and adds a `spec`."""

    api_version: str
    kind: str
    metadata: Metadata
    status: Obj = {}

    @classmethod
    def api_kind(cls) -> ApiKind:
        return ApiKind(API_VERSION, cls.__name__)

    @property
    def name(self) -> str:
        return self.metadata.name

    @property
    def namespace(self) -> str:
        return self.metadata.namespace

    @property
    def ref(self) -> Ref:
        return Ref(ApiKind(self.api_version, self.kind), self.namespace, self.name)

    @property
    def seniority(self) -> tuple[str, str, str]:
        return seniority({"metadata": self.metadata.dump()})
