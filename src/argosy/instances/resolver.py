"""Decides where each workload finds each of its dependencies. Pods, status and findings all follow it."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic.alias_generators import to_camel

from argosy.argocd.workloads import (
    APPLICATION_SET_CONTROLLER,
    CONTROLLER,
    DEX,
    NOTIFICATIONS,
    REDIS,
    REDIS_PASSWORD_KEY,
    REDIS_SECRET,
    REPO_SERVER,
    SERVER,
    Workload,
)
from argosy.core.fields import SecretKeyRef
from argosy.core.findings import FieldPath
from argosy.instances.model import InstanceSpec
from argosy.instances.model.instance import ATTRIBUTES
from argosy.instances.model.locations import Location, Sentinel

DEPENDENCIES: Mapping[Workload, tuple[Workload, ...]] = {
    SERVER: (REPO_SERVER, REDIS, DEX),
    CONTROLLER: (REPO_SERVER, REDIS),
    APPLICATION_SET_CONTROLLER: (REPO_SERVER,),
    NOTIFICATIONS: (REPO_SERVER,),
    REPO_SERVER: (REDIS,),
}
PORTS = {REPO_SERVER: 8081, REDIS: 6379, DEX: 5556}

_SERVES_PLAINTEXT = {REPO_SERVER: "reposerver.disable.tls", DEX: "dexserver.disable.tls"}
_CLIENT_PARAMS = {
    (SERVER, REPO_SERVER): "server.repo.server",
    (SERVER, DEX): "server.dex.server",
    (CONTROLLER, REPO_SERVER): "controller.repo.server",
    (APPLICATION_SET_CONTROLLER, REPO_SERVER): "applicationsetcontroller.repo.server",
    (NOTIFICATIONS, REPO_SERVER): "notificationscontroller.repo.server",
}


@dataclass(frozen=True)
class Endpoint:
    """One dependency, as one workload is to reach it. Fields are named as in a location."""

    dependency: Workload
    origins: Mapping[str, FieldPath] = field(default_factory=dict)
    """For each field that the user gave, the location that it came from."""
    address: str = ""
    sentinel: Sentinel | None = None
    tls: bool = False
    verified: bool = False
    database: int = 0
    username: str | None = None
    password_secret_ref: SecretKeyRef | None = None
    ca_secret_ref: SecretKeyRef | None = None
    client_certificate_secret_name: str | None = None
    tls_secret_name: str | None = None
    insecure_skip_verify: bool = False

    @property
    def remote(self) -> bool:
        return "address" in self.origins or "sentinel" in self.origins

    @property
    def place(self) -> str:
        return ",".join(self.sentinel.addresses) if self.sentinel else self.address

    def path_of(self, name: str) -> FieldPath:
        return (*self.origins[name], to_camel(name))


def endpoints_of(
    spec: InstanceSpec, workload: Workload, params: Mapping[str, str], enforced: Collection[str] = ()
) -> list[Endpoint]:
    """Without those that are nowhere: switched off, and with no address."""
    endpoints = (
        _as_enforced(resolve(spec, workload, dependency, params), workload, params, enforced)
        for dependency in DEPENDENCIES.get(workload, ())
    )
    return [endpoint for endpoint in endpoints if endpoint.remote or spec.runs(endpoint.dependency)]


def resolve(
    spec: InstanceSpec, workload: Workload, dependency: Workload, params: Mapping[str, str]
) -> Endpoint:
    given: dict[str, Any] = {}
    origins: dict[str, FieldPath] = {}
    for path, fields in _layers(spec, workload, dependency):
        given |= fields
        origins |= dict.fromkeys(fields, path)
    endpoint = Endpoint(dependency, origins, **given)
    if not endpoint.remote:
        endpoint = replace(endpoint, address=f"{dependency.name}:{PORTS[dependency]}")
    if dependency is REDIS:
        return _with_redis_defaults(endpoint)
    return _with_tls_defaults(endpoint, _CLIENT_PARAMS[workload, dependency], params)


def given_locations(
    spec: InstanceSpec, workload: Workload, dependency: Workload
) -> dict[FieldPath, Location]:
    """The instance's, then the workload's own."""
    blocks = {
        ("spec", "locations"): spec.locations,
        ("spec", workload.key, "locations"): getattr(spec.workload(workload), "locations", None),
    }
    found = {path: getattr(block, ATTRIBUTES[dependency], None) for path, block in blocks.items()}
    return {(*path, dependency.key): location for path, location in found.items() if location}


def _layers(
    spec: InstanceSpec, workload: Workload, dependency: Workload
) -> Iterator[tuple[FieldPath, dict[str, Any]]]:
    """A later address replaces an earlier one whole, with all that its URL says."""
    layers = [
        (path, location, {name: value for name, value in location if value is not None})
        for path, location in given_locations(spec, workload, dependency).items()
    ]
    placing = [path for path, _, fields in layers if fields.keys() & {"address", "sentinel"}]
    for path, location, fields in layers:
        if path not in placing[-1:]:
            fields.pop("address", None)
            fields.pop("sentinel", None)
        elif address := location.parsed_address:
            fields |= {name: value for name, value in address._asdict().items() if value is not None}
            fields["address"] = fields.pop("host_port")
        yield path, fields


def _as_enforced(
    endpoint: Endpoint, workload: Workload, params: Mapping[str, str], enforced: Collection[str]
) -> Endpoint:
    """A location wins over Argo CD's parameters, but not over those of them that the Platform enforces."""
    prefix = _CLIENT_PARAMS.get((workload, endpoint.dependency))
    if (key := f"{prefix}.plaintext") in enforced:
        endpoint = replace(endpoint, tls=params.get(key) != "true")
    if (key := f"{prefix}.strict.tls") in enforced:
        endpoint = replace(endpoint, verified=params.get(key) == "true")
    return endpoint if endpoint.tls else replace(endpoint, verified=False)


def _with_redis_defaults(endpoint: Endpoint) -> Endpoint:
    if not endpoint.remote:
        password = SecretKeyRef.of(name=REDIS_SECRET, key=REDIS_PASSWORD_KEY)
        return replace(endpoint, password_secret_ref=password)
    implied = bool(endpoint.ca_secret_ref or endpoint.client_certificate_secret_name)
    tls = endpoint.tls if "tls" in endpoint.origins else implied or endpoint.insecure_skip_verify
    if not tls:
        return replace(endpoint, ca_secret_ref=None, client_certificate_secret_name=None)
    return replace(endpoint, tls=True, verified=not endpoint.insecure_skip_verify)


def _with_tls_defaults(endpoint: Endpoint, prefix: str, params: Mapping[str, str]) -> Endpoint:
    """Where a location is silent, Argo CD's own parameters decide."""
    has_trust = bool(endpoint.ca_secret_ref or endpoint.tls_secret_name)
    switches = [f"{prefix}.plaintext", *([] if endpoint.remote else [_SERVES_PLAINTEXT[endpoint.dependency]])]
    by_default = has_trust or all(params.get(switch) != "true" for switch in switches)
    if not (endpoint.tls if "tls" in endpoint.origins else by_default):
        return replace(endpoint, tls=False, ca_secret_ref=None, tls_secret_name=None)
    return replace(endpoint, tls=True, verified=has_trust or params.get(f"{prefix}.strict.tls") == "true")
