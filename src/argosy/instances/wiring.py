"""Tells a workload's program about an endpoint, in the variables, flags and files that it reads."""

from typing import NamedTuple

from argosy.argocd.workloads import (
    APPLICATION_SET_CONTROLLER,
    CONTROLLER,
    DEX,
    DEX_TLS_SECRET,
    NOTIFICATIONS,
    REDIS,
    REPO_SERVER,
    REPO_SERVER_TLS_SECRET,
    SERVER,
    Workload,
)
from argosy.instances.parts import Parts, literal, same_names
from argosy.instances.resolver import Endpoint


class _Client(NamedTuple):
    variable: str
    """Holds the address. With `_PLAINTEXT` or `_STRICT_TLS` after it, a switch."""
    trust_folder: str


_REPO_SERVER_CLIENTS = {
    CONTROLLER: _Client("ARGOCD_APPLICATION_CONTROLLER_REPO_SERVER", "/app/config/controller/tls"),
    SERVER: _Client("ARGOCD_SERVER_REPO_SERVER", "/app/config/server/tls"),
    APPLICATION_SET_CONTROLLER: _Client(
        "ARGOCD_APPLICATIONSET_CONTROLLER_REPO_SERVER", "/app/config/reposerver/tls"
    ),
    NOTIFICATIONS: _Client("ARGOCD_NOTIFICATION_CONTROLLER_REPO_SERVER", "/app/config/reposerver/tls"),
}
_DEX_CLIENT = _Client("ARGOCD_SERVER_DEX_SERVER", "/app/config/dex/tls")
_TRUST_FILES = same_names("tls.crt", "ca.crt")

LOCATING = {
    **{client.variable: REPO_SERVER for client in _REPO_SERVER_CLIENTS.values()},
    **dict.fromkeys(("--repo-server", "--argocd-repo-server"), REPO_SERVER),
    **dict.fromkeys(("REDIS_SERVER", "REDISDB", "--redis", "--redisdb", "--sentinel"), REDIS),
    **dict.fromkeys((_DEX_CLIENT.variable, "--dex-server"), DEX),
}
"""The variables and flags that say where a dependency is."""


def wire(parts: Parts, workload: Workload, endpoint: Endpoint) -> None:
    if endpoint.dependency is REDIS:
        _wire_redis(parts, endpoint)
    elif endpoint.dependency is DEX:
        _wire_dex(parts, endpoint)
    else:
        _wire_repo_server(parts, workload, endpoint)


def _wire_repo_server(parts: Parts, workload: Workload, endpoint: Endpoint) -> None:
    client = _REPO_SERVER_CLIENTS[workload]
    if workload is NOTIFICATIONS:  # It has flags only.
        parts.args.append(f"--argocd-repo-server={endpoint.address}")
        parts.args.append(f"--argocd-repo-server-plaintext={_switch(not endpoint.tls)}")
        parts.args.append(f"--argocd-repo-server-strict-tls={_switch(endpoint.verified)}")
    else:
        _set_address(parts, client, endpoint)
    volume = REPO_SERVER_TLS_SECRET
    if ca := endpoint.ca_secret_ref:
        parts.mount_secret(client.trust_folder, volume, ca.name, {"ca.crt": ca.key})
    elif endpoint.verified or not endpoint.remote:
        parts.mount_secret(client.trust_folder, volume, REPO_SERVER_TLS_SECRET, _TRUST_FILES, optional=True)


def _wire_dex(parts: Parts, endpoint: Endpoint) -> None:
    _set_address(parts, _DEX_CLIENT, endpoint)
    if endpoint.verified or not endpoint.remote:
        secret, optional = endpoint.tls_secret_name or DEX_TLS_SECRET, not endpoint.tls_secret_name
        parts.mount_secret(_DEX_CLIENT.trust_folder, DEX_TLS_SECRET, secret, _TRUST_FILES, optional=optional)


def _set_address(parts: Parts, client: _Client, endpoint: Endpoint) -> None:
    parts.set(client.variable, endpoint.address)
    parts.set(f"{client.variable}_PLAINTEXT", _switch(not endpoint.tls))
    parts.set(f"{client.variable}_STRICT_TLS", _switch(endpoint.verified))


def _wire_redis(parts: Parts, endpoint: Endpoint) -> None:
    if sentinel := endpoint.sentinel:
        parts.args += [f"--sentinel={address}" for address in sentinel.addresses]
        parts.args.append(f"--sentinelmaster={literal(sentinel.master_name)}")
        if sentinel.username:
            parts.set("REDIS_SENTINEL_USERNAME", sentinel.username)
        if sentinel.password_secret_ref:
            parts.set_secret("REDIS_SENTINEL_PASSWORD", sentinel.password_secret_ref)
    else:
        parts.set("REDIS_SERVER", endpoint.address)
    parts.set("REDISDB", str(endpoint.database))
    if endpoint.username:
        parts.set("REDIS_USERNAME", endpoint.username)
    if endpoint.password_secret_ref:
        parts.set_secret("REDIS_PASSWORD", endpoint.password_secret_ref)
    if endpoint.tls:
        _wire_redis_tls(parts, endpoint)


def _wire_redis_tls(parts: Parts, endpoint: Endpoint) -> None:
    parts.args.append("--redis-use-tls")
    if not endpoint.verified:
        parts.args.append("--redis-insecure-skip-tls-verify")
    if ca := endpoint.ca_secret_ref:
        folder = "/app/config/redis/ca"
        parts.mount_secret(folder, "redis-ca", ca.name, {"ca.crt": ca.key})
        parts.args.append(f"--redis-ca-certificate={folder}/ca.crt")
    if secret := endpoint.client_certificate_secret_name:
        folder = "/app/config/redis/client"
        parts.mount_secret(folder, "redis-client", secret, same_names("tls.crt", "tls.key"))
        parts.args += [f"--redis-client-certificate={folder}/tls.crt", f"--redis-client-key={folder}/tls.key"]


def _switch(on: bool) -> str:
    return str(on).lower()
