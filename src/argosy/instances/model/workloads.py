"""What can be set on each workload."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from argosy.core.fields import Annotations, DnsName, LabelKey, Labels, Quantity, amount_of, text_type
from argosy.core.model import Model
from argosy.instances.model.exposure import Expose, HttpRoute, Ingress, Route, ServiceOptions
from argosy.instances.model.locations import BackendLocations, Locations, RedisLocations, RepoServerLocations

_image = text_type(r"[A-Za-z0-9][-A-Za-z0-9_.:/@]*", 512, "is not an image; write it like host/name:tag")
Image = Annotated[str, *_image]


def _having(*keys: str) -> AfterValidator:
    def check(entry: dict[str, Any]) -> dict[str, Any]:
        for key in keys:
            if not (isinstance(entry.get(key), str) and entry[key]):
                raise ValueError(f"has no {key}; add one, as text")
        return entry

    return AfterValidator(check)


Named = Annotated[dict[str, Any], _having("name")]
VolumeMount = Annotated[dict[str, Any], _having("name", "mountPath")]


class Variable(Model):
    """An environment variable, as in a container."""

    name: str = Field(min_length=1)
    """Its name."""
    value: str | None = None
    """Its value."""
    value_from: dict[str, Any] | None = None
    """Where its value comes from."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.value is not None and self.value_from is not None:
            raise ValueError("has both value and valueFrom; keep one")
        return self


class Resources(Model):
    """Compute resources, as in a container."""

    requests: dict[LabelKey, Quantity] | None = None
    """What is reserved."""
    limits: dict[LabelKey, Quantity] | None = None
    """What may not be passed."""

    @model_validator(mode="after")
    def _requests_fit_limits(self) -> Self:
        for name, limit in (self.limits or {}).items():
            if amount_of((self.requests or {}).get(name, "0")) > amount_of(limit):
                raise ValueError(f"requests more {name} than its limit; lower the one, or raise the other")
        return self


class WorkloadSpec(Model):
    enabled: bool | None = None
    """Whether it runs here. The default comes from the profile."""
    replicas: int | None = Field(default=None, ge=0, le=1000)
    """How many Pods. Where neither this nor the profile says, or an autoscaler does, Argosy leaves it."""
    image: Image | None = None
    """Replaces the image that follows from the version."""
    resources: Resources | None = None
    """Of the main container, and of the init container that Argosy adds."""
    env: list[Variable] = []
    """More variables for the main container."""
    args: list[str] = []
    """More arguments for the main container."""
    volumes: list[Named] = []
    """More volumes, as in a Pod. One with the name of a standard volume replaces it."""
    volume_mounts: list[VolumeMount] = []
    """More mounts for the main container."""
    init_containers: list[Named] = []
    """More init containers, as in a Pod. Their image defaults to Argo CD's, and their security context to
    a restricted one."""
    node_selector: Labels = {}
    """As in a Pod."""
    tolerations: list[dict[str, Any]] = []
    """As in a Pod."""
    affinity: dict[str, Any] | None = None
    """As in a Pod."""
    topology_spread_constraints: list[dict[str, Any]] | None = None
    """As in a Pod. They replace those of the `ha` profile."""
    priority_class_name: DnsName | None = None
    """As in a Pod."""
    pod_labels: Labels = {}
    """More labels for the Pods."""
    pod_annotations: Annotations = {}
    """More annotations for the Pods."""


class SingleWorkloadSpec(WorkloadSpec):
    replicas: int | None = Field(default=None, ge=0, le=1)
    """At most one: its state is in its memory."""


class ServerSpec(WorkloadSpec):
    """The API server and web interface."""

    locations: Locations | None = None
    """Where its dependencies run. Each field wins over the same one in `spec.locations`."""
    service: ServiceOptions = Field(default={}, validate_default=True)
    """The Service `argocd-server`."""
    ingress: Ingress | None = None
    """An Ingress for it."""
    http_route: HttpRoute | None = None
    """A Gateway API HTTPRoute for it."""
    route: Route | None = None
    """An OpenShift Route for it."""


class RepoServerSpec(WorkloadSpec):
    """Renders manifests from repositories."""

    locations: RedisLocations | None = None
    """Where its dependency runs."""
    expose: Expose | None = None
    """Serves other instances. A repo server authenticates no one, so keep `allowFrom` narrow."""


class ControllerSpec(WorkloadSpec):
    """The application controller, which compares and syncs."""

    replicas: int | None = Field(default=None, ge=0, le=1000)
    """Another name for `shards`: each of its Pods is one."""
    shards: int | None = Field(default=None, ge=1, le=1000)
    """How many Pods divide the destination clusters among them. The default is 1."""
    locations: BackendLocations | None = None
    """Where its dependencies run."""

    @model_validator(mode="after")
    def _replicas_are_shards(self) -> Self:
        if None not in (self.replicas, self.shards) and self.replicas != self.shards:
            raise ValueError("replicas and shards differ, but each Pod is one shard; keep only shards")
        return self


class ApplicationSetSpec(WorkloadSpec):
    """The ApplicationSet controller."""

    locations: BackendLocations | None = None
    """Where its repo server runs. It has no use for redis."""


class RedisSpec(SingleWorkloadSpec):
    """The cache. Its password is generated, into the Secret `argocd-redis`."""

    expose: Expose | None = None
    """Serves other instances: on port 6379, or with `tlsSecretName` on port 6380."""


class DexSpec(SingleWorkloadSpec):
    """Logs users in through other identity providers. OIDC alone does not need it."""


class NotificationsSpec(SingleWorkloadSpec):
    """The notifications controller. It is off by default."""

    locations: RepoServerLocations | None = None
    """Where its dependency runs."""
