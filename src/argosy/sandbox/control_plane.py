"""A real Kubernetes control plane: an API server and a controller manager, on an etcd that all share."""

import json
import os
import secrets
import ssl
from collections.abc import Mapping
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from argosy.kube.connection import Connection
from argosy.sandbox import kubeconfig, programs, waiting
from argosy.sandbox.machine import Machine
from argosy.sandbox.ports import LOOPBACK
from argosy.sandbox.processes import Process

ADMIN = "admin"
_CONTROLLER_MANAGER = "system:kube-controller-manager"
_CONTROLLERS = (
    "clusterrole-aggregation",
    "deployment",
    "garbagecollector",
    "namespace",
    "replicaset",
    "resourcequota",
    "root-ca-cert-publisher",
    "serviceaccount",
    "serviceaccount-token",
    "statefulset",
)
# etcd asks for no credentials, so it listens on a socket in the private state folder. It wants the
# name in the form host:port; being relative, the name fits however deep that folder lies.
_ETCD_SOCKET = "etcd:0"
_AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived"],
    "rules": [
        {"level": "None", "users": ["system:apiserver", _CONTROLLER_MANAGER]},
        {"level": "Metadata", "verbs": ["create", "update", "patch", "delete", "deletecollection"]},
    ],
}


class Component:
    """One program of the control plane. It can be stopped, and started again with the same data and port."""

    process: Process

    def __init__(self, program: Path, flags: Mapping[str, object], log: str, machine: Machine) -> None:
        self._command = [str(program), *(f"--{k}={v}" for k, v in flags.items())]
        self._log = machine.folder.logs / f"{log}.log"
        self._machine = machine

    async def start(self) -> None:
        env = {"PATH": os.defpath, "GOGC": "300"}  # trades memory for processor time
        self.process = await self._machine.processes.start(
            self._command, self._log, env, self._machine.folder.state
        )

    async def stop(self, grace: float = 0) -> None:
        await self.process.stop(grace)


async def start_etcd(machine: Machine) -> Component:
    flags = {
        "data-dir": "etcd",
        "listen-client-urls": f"unix://{_ETCD_SOCKET}",
        "advertise-client-urls": f"unix://{_ETCD_SOCKET}",
        "listen-peer-urls": "unix://etcd-peer:0",
        "unsafe-no-fsync": "true",
        "quota-backend-bytes": 8 * 2**30,
        "logger": "zap",
        "log-level": "warn",
    }
    etcd = Component(programs.program("etcd"), flags, "etcd", machine)
    await etcd.start()

    async def has_socket() -> bool:
        return (machine.folder.state / _ETCD_SOCKET).exists()

    await waiting.until_ready(etcd.process, has_socket)
    return etcd


class ControlPlane:
    def __init__(
        self, name: str, machine: Machine, audit: bool, version: str = programs.NEWEST_KUBERNETES
    ) -> None:
        folder = programs.install(*programs.kubernetes_packages(version))
        port = machine.ports.take()
        self.name = name
        self.server = f"https://{LOOPBACK}:{port}"
        self.audit_log = machine.folder.logs / f"{name}-audit.log"
        self._home = machine.folder.state / name
        self._certificate = self._home / "apiserver.crt"  # the API server makes it, and appends its CA
        self._signing_key = self._home / "service-accounts.key"
        self._tokens = {user: secrets.token_urlsafe() for user in (ADMIN, _CONTROLLER_MANAGER)}
        api_flags = self._api_server_flags(port) | (self._audit_flags() if audit else {})
        self.api_server = Component(folder / "kube-apiserver", api_flags, f"{name}-api-server", machine)
        self.controller_manager = Component(
            folder / "kube-controller-manager", self._manager_flags(), f"{name}-controller-manager", machine
        )

    def context(self, token: str | None = None, namespace: str = "default") -> kubeconfig.Context:
        """How to reach this cluster with a token, by default the administrator's."""
        ca = self._certificate.read_bytes()
        return kubeconfig.Context(self.name, self.server, ca, token or self._tokens[ADMIN], namespace)

    def connection(self) -> Connection:
        admin = self.context()
        return Connection(self.server, ca_pem=admin.ca.decode(), token=admin.token, context=self.name)

    async def start(self) -> None:
        self._write_files()
        await self.api_server.start()
        await self.until_ready()
        kubeconfig.write(self._home / "manager.kubeconfig", self.context(self._tokens[_CONTROLLER_MANAGER]))
        await self.controller_manager.start()

    async def until_ready(self) -> None:
        await waiting.until_ready(self.api_server.process, self._is_ready)

    async def _is_ready(self) -> bool:
        try:
            tls = ssl.create_default_context(cafile=self._certificate)
        except OSError:  # not written yet
            return False
        return await waiting.answers(f"{self.server}/readyz", tls)

    def _write_files(self) -> None:
        self._home.mkdir()
        key = ec.generate_private_key(ec.SECP256R1()).private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.TraditionalOpenSSL,
            serialization.NoEncryption(),
        )
        self._signing_key.write_bytes(key)
        users = (f"{token},{user},{user},system:masters\n" for user, token in self._tokens.items())
        (self._home / "tokens.csv").write_text("".join(users))
        (self._home / "audit-policy.json").write_text(json.dumps(_AUDIT_POLICY))

    def _api_server_flags(self, port: int) -> dict[str, str | int | Path]:
        return {
            "bind-address": LOOPBACK,
            "secure-port": port,
            "cert-dir": self._home,
            "advertise-address": "192.0.2.1",  # may not be loopback, and is never dialled
            "endpoint-reconciler-type": "none",
            "service-cluster-ip-range": "10.96.0.0/16",
            "etcd-servers": f"unix://{_ETCD_SOCKET}",
            "etcd-prefix": f"/{self.name}",
            "token-auth-file": self._home / "tokens.csv",
            "authorization-mode": "RBAC",
            "service-account-issuer": "https://kubernetes.default.svc",
            "service-account-key-file": self._signing_key,
            "service-account-signing-key-file": self._signing_key,
            "feature-gates": "WatchList=false",  # it needs a newer etcd than conda-forge has
            "enable-priority-and-fairness": "false",
            "profiling": "false",
        }

    def _audit_flags(self) -> dict[str, str | int | Path]:
        return {
            "audit-policy-file": self._home / "audit-policy.json",
            "audit-log-path": self.audit_log,
            "audit-log-maxsize": 100_000,  # megabytes: never rotated
        }

    def _manager_flags(self) -> dict[str, str | int | Path]:
        return {
            "kubeconfig": self._home / "manager.kubeconfig",
            "controllers": ",".join(_CONTROLLERS),
            "secure-port": 0,
            "leader-elect": "false",
            "kube-api-qps": 500,
            "kube-api-burst": 1000,
            "root-ca-file": self._certificate,
            "service-account-private-key-file": self._signing_key,
        }
