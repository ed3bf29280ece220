"""Runs the operator as processes, with the rights of its own ServiceAccount and no more."""

import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from argosy.core.apikinds import SERVICE
from argosy.core.marks import OPERATOR_NAME, SYSTEM_NAMESPACE, WEBHOOK_SERVICE
from argosy.install.installation import Installation
from argosy.install.installer import install
from argosy.kube.client import Client
from argosy.sandbox import kubeconfig, waiting
from argosy.sandbox.control_plane import ControlPlane
from argosy.sandbox.machine import Machine
from argosy.sandbox.ports import LOOPBACK
from argosy.sandbox.processes import Process
from argosy.sandbox.relay import Relay
from argosy.sandbox.tokens import request_token


@dataclass(frozen=True)
class Replica:
    process: Process
    webhook_port: int
    metrics_port: int

    @property
    def url(self) -> str:
        """Where /healthz, /readyz and /metrics are."""
        return f"http://{LOOPBACK}:{self.metrics_port}"

    async def until_ready(self) -> None:
        await waiting.until_ready(self.process, lambda: waiting.answers(f"{self.url}/readyz"))


class Operators:
    def __init__(self, machine: Machine, hub: ControlPlane, client: Client) -> None:
        self.replicas: list[Replica] = []
        self._machine = machine
        self._hub = hub
        self._client = client
        self._webhook = Relay(machine.ports.take(), self._webhook_ports)
        machine.tasks.start(self._webhook.serve())

    async def install(self) -> None:
        """Everything but the operator's Deployment. The webhook's Service leads to this machine."""
        await install(self._client, Installation(image=None), timeout=waiting.PATIENCE)
        spec = {"type": "ExternalName", "externalName": "localhost"}
        await self._client.apply(SERVICE.new(WEBHOOK_SERVICE, SYSTEM_NAMESPACE, spec=spec))

    async def start(
        self, arguments: Sequence[str] = (), env: Mapping[str, str] | None = None, server: str | None = None
    ) -> Replica:
        """Start one more replica. `server` is another address of the API server, such as a proxy's."""
        folder, ports = self._machine.folder, self._machine.ports
        name = f"operator-{len(self.replicas) + 1}"
        token = await request_token(self._client, SYSTEM_NAMESPACE, OPERATOR_NAME)
        context = replace(self._hub.context(token, SYSTEM_NAMESPACE), server=server or self._hub.server)
        webhook_port, metrics_port = ports.take(), ports.take()
        command = [
            *(sys.executable, "-m", "argosy", "operator"),
            f"--kubeconfig={kubeconfig.write(folder.state / f'{name}.kubeconfig', context)}",
            f"--namespace={SYSTEM_NAMESPACE}",
            f"--webhook-port={webhook_port}",
            f"--webhook-service-port={self._webhook.port}",
            f"--metrics-port={metrics_port}",
            *arguments,
        ]
        process = await self._machine.processes.start(
            command, folder.logs / f"{name}.log", {**os.environ, **(env or {})}
        )
        self.replicas.append(Replica(process, webhook_port, metrics_port))
        return self.replicas[-1]

    async def _webhook_ports(self) -> list[int]:
        return [replica.webhook_port for replica in reversed(self.replicas) if replica.process.running]
