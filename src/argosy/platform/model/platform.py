"""The Platform, and how planners read the rules in force."""

from functools import lru_cache
from typing import Annotated

import msgspec
from pydantic import Field

from argosy.core.fields import text_type
from argosy.core.findings import Blocked, waiting
from argosy.core.globs import matches_host
from argosy.core.model import Model, Resource
from argosy.core.objects import canonical_json
from argosy.core.parsing import parse
from argosy.core.world import World
from argosy.platform.model.instances import InstanceRules
from argosy.platform.model.tenancy import TenancyRules

PLATFORM_NAME = "default"

_host = text_type(
    r"[-*.A-Za-z0-9_]+(:[0-9]{1,5})?|\[[0-9A-Fa-f:.]+\](:[0-9]{1,5})?",
    260,
    "is not a host; write git.example.com, *.example.com or host:port, with no scheme or path",
)


class OutboundRules(Model):
    """What the operator may contact for others."""

    allowed_hosts: list[Annotated[str, *_host]] = []
    """Hosts that it may contact for a resource outside clusterScopedNamespaces: `git.example.com`,
    `*.example.com` or `host:port`. Without a port, every port is allowed."""


class PlatformSpec(Model):
    """The platform team's rules. Every field has a default."""

    instances: InstanceRules = Field(default={}, validate_default=True)
    """Rules for ArgoCDInstances."""
    outbound: OutboundRules = Field(default={}, validate_default=True)
    """What the operator may contact for others."""
    tenancy: TenancyRules = Field(default={}, validate_default=True)
    """Rules for XNamespaces and XArgoApps."""

    def trusts(self, namespace: str) -> bool:
        """Whether this is one of the platform's own namespaces."""
        return namespace in self.instances.cluster_scoped_namespaces

    def may_contact(self, namespace: str, host: str, port: int | None = None) -> bool:
        """Whether the operator may contact `host` (no port, no brackets) for a resource in `namespace`."""
        return self.trusts(namespace) or matches_host(host, port, self.outbound.allowed_hosts)

    def allowed_hosts(self, namespace: str) -> tuple[str, ...] | None:
        """The same rule as globs, for an effect that learns of hosts on its way. None for any host."""
        return None if self.trusts(namespace) else tuple(self.outbound.allowed_hosts)


class Platform(Resource):
    """The platform team's rules, in one place. It is named "default"; without one, the defaults hold."""

    spec: PlatformSpec = Field(default={}, validate_default=True)
    """The rules."""


PLATFORM_REF = Platform.api_kind().ref(PLATFORM_NAME)


def platform_of(world: World) -> PlatformSpec:
    """The rules in force. An invalid Platform blocks the reader: it is never taken for the defaults."""
    return world.once(_read_platform)


def _read_platform(world: World) -> PlatformSpec:
    platform = world.get(PLATFORM_REF) or {}
    try:
        return _parsed_spec(canonical_json(platform.get("spec") or {}))
    except Blocked as invalid:
        problem = f"the Platform is invalid ({invalid.findings[0]})"
        raise Blocked(waiting("", problem, "fix that first", "PlatformInvalid")) from None


def instance_namespace(world: World) -> str | None:
    """Where XArgoApps become Applications. None while the Platform cannot be read."""
    try:
        return platform_of(world).tenancy.instance_namespace
    except Blocked:
        return None


@lru_cache(maxsize=8)
def _parsed_spec(spec_json: str) -> PlatformSpec:
    return parse(PlatformSpec, msgspec.json.decode(spec_json))
