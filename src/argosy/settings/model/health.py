"""CustomHealthCheck."""

from typing import Literal

from pydantic import Field

from argosy.core.fields import Line
from argosy.core.model import Model, Resource
from argosy.core.objects import Obj
from argosy.settings.model.common import GroupGlob, KindGlob, Lua

HealthStatus = Literal["Healthy", "Suspended", "Progressing", "Missing", "Degraded", "Unknown"]


class ExpectedHealth(Model):
    """What the script must return."""

    status: HealthStatus
    """The status."""
    message: str | None = None
    """The whole message. Without it, any will do."""


class HealthTest(Model):
    """An object, and the health that it has."""

    name: Line
    """What the case is."""
    object: Obj = {}
    """The script's `obj`. What it lacks of apiVersion, kind and metadata is filled in."""
    expect: ExpectedHealth
    """What the script must return."""


class CustomHealthCheckSpec(Model):
    """The kinds, the script and its tests."""

    group: GroupGlob = ""
    """The API group, in which `*` stands for any text. Empty for the core group."""
    kind: KindGlob
    """The kind, in which `*` stands for any text."""
    lua: Lua
    """Lua 5.1 that reads the global `obj` and returns a table with `status` and, if wanted, `message`."""
    use_open_libs: bool = False
    """Give the script the string, math and other standard libraries."""
    tests: list[HealthTest] = Field(default=[], max_length=100)
    """Run by `argosy validate` and at admission. One that fails refuses the change."""


class CustomHealthCheck(Resource):
    """Tells the Argo CD in this namespace when an object of some kind is healthy."""

    spec: CustomHealthCheckSpec
    """The kinds, the script and its tests."""
