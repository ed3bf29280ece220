"""Gives each port of each Service a loopback port, which leads to one of its ready Pods."""

import asyncio
import json
import random
from collections.abc import Callable, Iterable
from typing import Protocol

from argosy.core.objects import Obj, dig, labels_of, ref_of
from argosy.core.selectors import Selector
from argosy.sandbox.folder import replace_file
from argosy.sandbox.machine import Machine
from argosy.sandbox.pods.network import ServicePort
from argosy.sandbox.pods.probes import port_number
from argosy.sandbox.ports import LOOPBACK
from argosy.sandbox.relay import Relay

_HOLD_SECONDS = 30


class Backend(Protocol):
    obj: Obj
    ports: dict[int, int]

    @property
    def ready(self) -> bool: ...


class Services:
    def __init__(self, machine: Machine, pods: Callable[[], Iterable[Backend]]) -> None:
        self._machine = machine
        self._pods = pods
        self._specs: dict[tuple[str, str], Obj] = {}
        self._relays: dict[ServicePort, Relay] = {}
        self._on_missing: dict[ServicePort, Callable[[ServicePort], None]] = {}

    def changed(self, service: Obj, exists: bool) -> None:
        _, namespace, name = ref_of(service)
        self._specs.pop((namespace, name), None)
        if exists and service["spec"].get("selector"):
            self._specs[namespace, name] = service["spec"]
            for port in service["spec"].get("ports", []):
                self.port(ServicePort(namespace, name, port["port"]))

    def port(self, target: ServicePort, on_missing: Callable[[ServicePort], None] | None = None) -> int:
        """It never changes, and is given before the Service exists, so a name never reaches real DNS."""
        if on_missing:
            self._on_missing[target] = on_missing
        if target not in self._relays:
            self._relays[target] = Relay(self._machine.ports.take(), lambda: self._backends(target))
            self._machine.tasks.start(self._relays[target].serve())
            table = {str(each): f"{LOOPBACK}:{relay.port}" for each, relay in self._relays.items()}
            replace_file(self._machine.folder.services, json.dumps(table, indent=2, sort_keys=True).encode())
        return self._relays[target].port

    async def _backends(self, target: ServicePort) -> list[int]:
        spec = self._specs.get((target.namespace, target.name), {})
        port = next((each for each in spec.get("ports", []) if each["port"] == target.port), None)
        if port is None:
            if report := self._on_missing.pop(target, None):
                report(target)
            return []
        # Argo CD keeps an error until its next refresh, minutes later, so wait for a Pod that is starting.
        for _ in range(_HOLD_SECONDS * 4):
            if ports := self._ready(target.namespace, spec["selector"], port["targetPort"]):
                return random.sample(ports, len(ports))
            await asyncio.sleep(0.25)
        return []

    def _ready(self, namespace: str, labels: dict[str, str], target_port: int | str) -> list[int]:
        selector = Selector.of(labels)
        return [
            pod.ports[number]
            for pod in self._pods()
            if dig(pod.obj, "metadata", "namespace") == namespace and pod.ready
            if selector.matches(labels_of(pod.obj))
            if (number := port_number(target_port, pod.obj["spec"]["containers"]) or 0) in pod.ports
        ]
