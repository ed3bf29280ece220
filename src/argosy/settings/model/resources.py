"""The part of an ArgoCDConfig that says how Kubernetes objects are watched, compared and acted on."""

from typing import Annotated, Literal

from pydantic import Field

from argosy.core.fields import LabelKey, LabelSelector, Line, text_type
from argosy.core.model import Model
from argosy.settings.model.common import GroupGlob, KindGlob, ListItem, Lua

_exact_kind = text_type(
    r"\*|[A-Za-z][-A-Za-z0-9]*",
    63,
    'is not a kind; write it like Backup, or "*": other patterns never match here',
)
_pointer = text_type(r"/[^\x00-\x1f]*", 1024, "is not a JSON pointer; write it like /spec/replicas")


class Filter(Model):
    """Objects of some kinds on some clusters. A list that is left out matches everything."""

    api_groups: list[GroupGlob] | None = None
    """Patterns for the API group; "" is the core group."""
    kinds: list[Annotated[str, *_exact_kind]] | None = None
    """Exact kinds, or `*`."""
    clusters: list[Line] | None = None
    """Patterns for the cluster's URL."""


class IgnoredFields(Model):
    """Fields of an object."""

    json_pointers: list[Annotated[str, *_pointer]] | None = None
    """By pointer, such as /spec/replicas."""
    jq_path_expressions: list[str] | None = None
    """By jq path."""
    managed_fields_managers: list[Line] | None = None
    """All that these managers hold."""


class KnownType(Model):
    """A field of a custom resource that is compared as one of Kubernetes' own types."""

    field: Line
    """Its path, such as spec.template.spec."""
    type: Line
    """The type, such as core/v1/PodSpec."""


class Action(Model):
    """Something that users can do to an object."""

    name: Line
    """Its name."""
    lua: Lua
    """A script that changes `obj` and returns it."""


class Actions(Model):
    """What users can do to objects of this kind."""

    discovery_lua: Lua
    """A script that returns the actions on offer for `obj`, by name."""
    definitions: list[Action] = Field(default=[], max_length=100)
    """The actions."""
    merge_builtin_actions: bool | None = None
    """Keep those that Argo CD has for the kind. Needs Argo CD 2.13."""


class Customization(Model):
    """How objects of some kinds are treated. Their health is a CustomHealthCheck."""

    group: GroupGlob = ""
    """The API group, in which `*` stands for any text. Empty for the core group."""
    kind: KindGlob
    """The kind, in which `*` stands for any text."""
    ignore_differences: IgnoredFields | None = None
    """Fields that may differ from the source."""
    ignore_resource_updates: IgnoredFields | None = None
    """Fields whose change does not refresh the application."""
    known_type_fields: list[KnownType] | None = None
    """Fields that are compared as Kubernetes' own types."""
    actions: Actions | None = None
    """What users can do to such objects."""


class CompareOptions(Model):
    """How all objects are compared."""

    ignore_aggregated_roles: bool | None = None
    """Ignore the rules that Kubernetes adds to aggregated ClusterRoles."""
    ignore_resource_status_field: Literal["crd", "all", "none", "off"] | None = None
    """On which objects status is ignored."""
    ignore_differences_on_resource_updates: bool | None = None
    """Let ignoreDifferences count as ignoreResourceUpdates too."""


class Resources(Model):
    """How Kubernetes objects are watched, compared and acted on."""

    exclusions: list[Filter] | None = None
    """Objects that Argo CD neither watches nor syncs."""
    keep_default_exclusions: bool = True
    """Add the exclusions to those of the ArgoCDInstance, and do not replace them."""
    inclusions: list[Filter] | None = None
    """The only objects that it watches and syncs."""
    customizations: list[Customization] = Field(default=[], max_length=500)
    """Ignored differences and actions, by kind."""
    compare_options: CompareOptions | None = None
    """How all objects are compared."""
    ignore_updates_enabled: bool | None = None
    """Whether ignoreResourceUpdates counts."""
    respect_rbac: Literal["normal", "strict"] | None = Field(default=None, alias="respectRBAC")
    """Skip kinds that the controller may not list. With strict, it first asks the API server."""
    custom_labels: list[LabelKey] | None = None
    """Labels that the page shows on objects."""
    include_event_label_keys: list[ListItem] | None = None
    """Patterns for the labels of an application or project that its Events get."""
    exclude_event_label_keys: list[ListItem] | None = None
    """Patterns for those that they do not get."""
    masked_annotations: list[LabelKey] | None = None
    """Annotations of Secrets that are hidden like their data. Needs Argo CD 2.14."""


class Tracking(Model):
    """How Argo CD marks what it deployed. After a change, sync every application."""

    method: Literal["label", "annotation", "annotation+label"] | None = None
    """The kind of mark."""
    instance_label_key: LabelKey | None = None
    """The label's key."""
    installation_id: Line | None = Field(default=None, alias="installationID")
    """Tells this Argo CD's annotation from another's. Needs Argo CD 2.12.7."""


class GlobalProject(Model):
    """An AppProject whose rules other projects inherit."""

    project_name: Line
    """Its name."""
    label_selector: LabelSelector
    """The projects that inherit."""
