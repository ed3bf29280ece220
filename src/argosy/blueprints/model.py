"""The Blueprint kind, and which kinds Blueprints have defined."""

import re
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from argosy.core.apikinds import CRD
from argosy.core.fields import DNS_LABEL, DnsLabel, LabelSelector, Line, text_type
from argosy.core.marks import API_VERSION
from argosy.core.model import Model, Resource
from argosy.core.objects import ApiKind, Obj, annotations_of, labels_of
from argosy.core.selectors import Selector
from argosy.core.world import Mode, World

BLUEPRINT_LABEL = "argosy.dev/blueprint"
"""On everything that a Blueprint makes, its CRD included: the Blueprint's name."""
DEFINITION = "argosy.dev/definition"
"""On the CRD of a defined kind: a digest of the definition that it was made from."""
ENTRY = "argosy.dev/entry"
"""On what a Blueprint with ids makes: a digest that tells its entries apart, whatever their order."""
APPROVE = "argosy.dev/approve"
"""Set by users on a Blueprint, to the revision whose removals they approve."""

_RESERVED_GROUPS = ("k8s.io", "x-k8s.io", "kubernetes.io", "argoproj.io", "argosy.dev")

_group = text_type(
    rf"{DNS_LABEL}(\.{DNS_LABEL})+", 189, "is not an API group; write a domain, like platform.example.com"
)
_kind = text_type(r"[A-Z][A-Za-z0-9]*", 59, "is not a kind's name; write it like XService")
_version = text_type(r"v[0-9]+((alpha|beta)[0-9]+)?", 20, "is not an API version; write it like v1")
_identifier = text_type(
    r"[a-z][A-Za-z0-9_]*", 63, "is not a name that an expression can use; write it like readReplica"
)
_json_path = text_type(r"\.[^\x00-\x1f]+", 256, "is not a JSON path; write it like .spec.team")


class PrinterColumn(Model):
    """A column of `kubectl get`, before Ready, Status and Age."""

    name: Line
    """Its heading."""
    json_path: Annotated[str, *_json_path]
    """Where its value is, like `.spec.team`."""
    type: Literal["string", "integer", "boolean", "date"] = "string"
    """The value's type."""
    wide: bool = False
    """Show it only with `-o wide`."""


class Definition(Model):
    """A new kind. Its group, version, kind, plural and scope cannot be changed later."""

    group: Annotated[str, *_group]
    """Its API group: a domain of yours."""
    version: Annotated[str, *_version] = "v1"
    """Its API version."""
    kind: Annotated[str, *_kind]
    """Its name, like XService."""
    plural: DnsLabel | None = None
    """Its name in URLs and RBAC rules. By default, the English plural of the kind in lower case."""
    short_names: list[DnsLabel] = Field(default=[], max_length=10)
    """Abbreviations for kubectl."""
    scope: Literal["Cluster", "Namespaced"] = "Namespaced"
    """What is made for a namespaced resource lands only in its own namespace."""
    spec_schema: Obj = Field(default={"type": "object"}, alias="schema")
    """The OpenAPI schema of its spec, as in a CRD: with defaults, and CEL rules in
    `x-kubernetes-validations`."""
    status: Obj | None = Field(default=None, max_length=30)
    """Fields of its status, each a template that can read `resources`. One whose value is not there yet is
    left out."""
    columns: list[PrinterColumn] = Field(default=[], max_length=20)
    """Columns for `kubectl get`."""

    @field_validator("group")
    @classmethod
    def _is_not_reserved(cls, group: str) -> str:
        if any(f".{group}".endswith(f".{reserved}") for reserved in _RESERVED_GROUPS):
            raise ValueError("belongs to Kubernetes, Argo CD or Argosy; use a domain of your own")
        return group

    @property
    def api_kind(self) -> ApiKind:
        return ApiKind(f"{self.group}/{self.version}", self.kind)

    @property
    def resource(self) -> str:
        word = self.kind.lower()
        if self.plural:
            return self.plural
        if re.search("[^aeiou]y$", word):
            return f"{word[:-1]}ies"
        return f"{word}es" if word.endswith(("s", "x", "z", "ch", "sh")) else f"{word}s"

    @property
    def crd_name(self) -> str:
        return f"{self.resource}.{self.group}"

    @property
    def namespaced(self) -> bool:
        return self.scope == "Namespaced"


class Entry(Model):
    """One template, and how often it is used. `${...}` is a CEL expression, and `$${` a literal `${`."""

    id: Annotated[str, *_identifier] | None = None
    """Lets other entries read the live object as `resources.<id>`, and so wait until it is ready. With
    `forEach`, that is a list."""
    depends_on: list[Line] | None = Field(default=None, max_length=100)
    """The ids of more entries that must be ready first. One that is left out holds up nothing."""
    for_each: dict[str, Any] = Field(default={}, max_length=4)
    """Variables, each with the list or map that it runs over. Several nest, and one may use another. An
    item of a map has `key` and `value`."""
    when: str | None = None
    """An expression. The object is made only where it is true."""
    template: Obj
    """The object. Keys and values may hold expressions, except for `apiVersion` and `kind`."""
    ready_when: str | None = None
    """An expression over `self`, the live object. By default, its replicas or its conditions decide."""
    failed_when: str | None = None
    """An expression over `self`. Where it is true, the resource is Stalled. By default, a Stalled condition
    or the phase Failed decides."""
    message: str | None = None
    """Text with expressions over `self`, shown while the object has failed or is not ready."""
    deletion_policy: Literal["Retain", "Delete"] | None = None
    """What becomes of the object once it is no longer yielded. The default is Delete, but Retain for
    Namespaces, PersistentVolumeClaims, PersistentVolumes and CustomResourceDefinitions."""


class PatchTarget(Model):
    """Objects that Argosy makes for the extended resource, or a namespace's default ServiceAccount."""

    kind: Line
    """Their kind."""
    name: Line | None = None
    """The name of one. Without it, all of the kind."""


class BlueprintPatch(Model):
    """A change to what Argosy itself makes. Removing it removes its fields."""

    target: PatchTarget
    """What to change."""
    when: str | None = None
    """An expression. The patch applies only where it is true."""
    merge: Obj
    """Merged into the object, as an ArgoCDInstance's patches are. An AppProject's lists are added to, except
    for its two whitelists. Values may hold expressions, and keys may not."""


class BlueprintSpec(Model):
    """Either more objects for a built-in kind, or a new kind."""

    model_config = ConfigDict(
        json_schema_extra={
            "x-kubernetes-validations": [
                {"rule": "has(self.extends) != has(self.defines)", "message": "set extends or defines"}
            ]
        }
    )

    extends: Literal["XNamespace", "XArgoApp", "ArgoCDInstance"] | None = None
    """Adds the objects to every resource of this kind. It cannot be changed later."""
    selector: LabelSelector | None = None
    """With `extends`: only to the resources with these labels."""
    parameters: Obj | None = None
    """With `extends`: the OpenAPI schema of the keys of `spec.parameters` that this Blueprint reads."""
    defines: Definition | None = None
    """Makes a new kind, whose resources become the objects."""
    resources: list[Entry] = Field(default=[], max_length=100)
    """The templates. Their objects are made in this order, but each after those that it refers to."""
    patches: list[BlueprintPatch] | None = Field(default=None, max_length=50)
    """With `extends`: changes to what Argosy itself makes for the resource, in this order."""
    max_removals: int = Field(default=20, ge=0)
    """An edit that would delete more objects than this, over all instances, waits for approval."""

    @model_validator(mode="after")
    def _extends_or_defines(self) -> Self:
        if (self.extends is None) == (self.defines is None):
            raise ValueError("needs exactly one of extends and defines; set one")
        if self.defines and (self.selector or self.parameters):
            raise ValueError("selector and parameters go only with extends; remove them")
        if self.defines and self.patches:
            raise ValueError("patches go only with extends; write those fields into the templates")
        return self

    @property
    def is_v2(self) -> bool:
        """Whether it has one of the fields that came with references and patches. They have no defaults, or
        every stored Blueprint would get a new revision."""
        fields: list[object] = [self.patches, self.defines and self.defines.status]
        for entry in self.resources:
            fields += (entry.id, entry.depends_on, entry.failed_when, entry.message)
        return any(field is not None for field in fields)

    @property
    def target(self) -> ApiKind:
        """The kind of its instances."""
        return self.defines.api_kind if self.defines else ApiKind(API_VERSION, str(self.extends))


class BlueprintStatus(Model):
    """Which edit the instances follow."""

    target: str | None = None
    """The kind that it extends or defines."""
    revision: str | None = None
    """The revision of the spec as it is written."""
    active_revision: str | None = None
    """The revision that instances follow. It stays behind while an edit is refused or awaits approval."""
    active_spec: str | None = None
    """The spec of the active revision, as JSON."""
    active_spec_v2: str | None = None
    """In place of `activeSpec`, if the spec has fields that an earlier operator would fail on."""


class Blueprint(Resource):
    """Adds objects to every XNamespace, XArgoApp or ArgoCDInstance, or defines a new kind."""

    spec: BlueprintSpec
    """What it makes, and for which kind."""


class DefinedKind(NamedTuple):
    blueprint: str
    api_kind: ApiKind
    plural: str
    namespaced: bool


def defined_kinds(world: World) -> list[DefinedKind]:
    """The kinds that Blueprints define, and those that a Blueprint left behind.

    The operator goes by its CRDs alone: a Blueprint that names someone else's kind never gets one.
    """
    found: dict[ApiKind, DefinedKind] = {}
    for crd in world.list(CRD, selector=Selector.having(BLUEPRINT_LABEL)):
        if DEFINITION in annotations_of(crd):
            spec = crd["spec"]
            api_kind = ApiKind(f"{spec['group']}/{spec['versions'][0]['name']}", spec["names"]["kind"])
            found[api_kind] = DefinedKind(
                labels_of(crd)[BLUEPRINT_LABEL], api_kind, spec["names"]["plural"], spec["scope"] != "Cluster"
            )
    if world.mode is not Mode.LIVE:
        for blueprint in sorted(world.resources(Blueprint), key=lambda each: each.seniority):
            if new := blueprint.spec.defines:
                defined = DefinedKind(blueprint.name, new.api_kind, new.resource, new.namespaced)
                found.setdefault(new.api_kind, defined)
    return sorted(found.values())
