"""ConfigManagementPlugin."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from argosy.core.fields import DnsLabel, Duration, Line, Quantity, text_type
from argosy.core.model import Model, Resource
from argosy.core.objects import Obj

_version = text_type(r"[-._a-zA-Z0-9]+", 32, "is not a legal version; write it like v1.0")
_image = text_type(r"[-._:/@a-zA-Z0-9]+", 512, "is not an image; write it like example.com/tool:1.4")
_path = text_type(r"/[^\x00-\x1f:]*", 1024, "is not an absolute path; start it with /")
_variable = text_type(r"[-._a-zA-Z][-._a-zA-Z0-9]*", 253, "is not a variable's name; write it like MY_NAME")


class Command(Model):
    """A program that runs in the application's directory, without a shell."""

    command: list[str] = Field(min_length=1)
    """The program and its first arguments."""
    args: list[str] | None = None
    """Further arguments."""


class Find(Model):
    """A deeper search. Give glob or command."""

    glob: Line | None = None
    """Files to look for, in which `**` stands for any directories."""
    command: list[str] | None = None
    """A program that prints something if the plugin fits."""
    args: list[str] | None = None
    """Further arguments of that program."""


class Discover(Model):
    """Which applications the plugin takes on without being named. Give fileName or find."""

    file_name: Line | None = None
    """A simple glob, from the application's directory."""
    find: Find | None = None
    """A deeper search."""


class StaticParameter(Model):
    """A parameter that Argo CD's page offers. Its default is only shown, not passed to the plugin."""

    name: Line
    """Its name."""
    title: Line | None = None
    """Its label."""
    tooltip: str | None = None
    """Its help text."""
    required: bool | None = None
    """Whether the page marks it as required."""
    item_type: Line | None = None
    """The type of its values, such as string, boolean or number."""
    collection_type: Literal["string", "array", "map"] | None = None
    """Its shape."""
    string: str | None = None
    """Its default, for a string."""
    array: list[str] | None = None
    """Its default, for an array."""
    map: dict[str, str] | None = None
    """Its default, for a map."""


class Parameters(Model):
    """The parameters that the plugin announces."""

    static: list[StaticParameter] | None = None
    """Those that all applications have."""
    dynamic: Command | None = None
    """A program that prints more, as JSON."""


class Variable(Model):
    """An environment variable of the sidecar."""

    name: Annotated[str, *_variable]
    """Its name."""
    value: str | None = None
    """Its value."""
    value_from: Obj | None = None
    """Where its value is, as in a Pod."""


class Volume(Model):
    """A volume as in a Pod: a name, and one source such as configMap, secret or emptyDir."""

    model_config = ConfigDict(extra="allow")

    name: DnsLabel
    """The name that volumeMounts use."""


class VolumeMount(Model):
    """Where the sidecar sees a volume."""

    name: DnsLabel
    """One of the plugin's volumes."""
    mount_path: Annotated[str, *_path]
    """The path in the sidecar."""
    sub_path: Line | None = None
    """Only this path of the volume."""
    read_only: bool | None = None
    """Forbid writing."""


class Resources(Model):
    """The sidecar's share of the node."""

    requests: dict[str, Quantity] | None = None
    """What is set aside for it."""
    limits: dict[str, Quantity] | None = None
    """What it may use at most."""


class ConfigManagementPluginSpec(Model):
    """The plugin's commands, and the sidecar in which they run."""

    generate: Command
    """Prints the manifests, and nothing else."""
    init: Command | None = None
    """Runs before generate."""
    discover: Discover | None = None
    """Which applications it takes on. Without this, only those that name it."""
    version: Annotated[str, *_version] | None = None
    """With a version, Applications name the plugin `<name>-<version>`."""
    parameters: Parameters | None = None
    """The parameters that it announces."""
    preserve_file_mode: bool | None = None
    """Keep the repository's file modes, so that its scripts can be run."""
    provide_git_creds: bool | None = None
    """Lend it the repository's Git credentials. Needs Argo CD 2.14."""
    image: Annotated[str, *_image] | None = None
    """The image that holds its tools. Default: Argo CD's own, with a shell, git, helm and kustomize."""
    image_pull_policy: Literal["Always", "IfNotPresent", "Never"] | None = None
    """When the image is pulled."""
    timeout: Duration | None = None
    """How long one command may run. Default: 90s."""
    env: list[Variable] = []
    """The sidecar's environment."""
    env_from: list[Obj] = []
    """ConfigMaps and Secrets that add to it, as in a Pod."""
    volumes: list[Volume] = []
    """Its own volumes."""
    volume_mounts: list[VolumeMount] = []
    """Where it sees them."""
    resources: Resources | None = None
    """Its share of the node."""
    security_context: Obj = {}
    """Laid over the default, which fits the restricted Pod Security Standard."""


class ConfigManagementPlugin(Resource):
    """A tool that renders manifests, run as a sidecar of the repo server in this namespace."""

    spec: ConfigManagementPluginSpec
    """The plugin's commands, and the sidecar in which they run."""
