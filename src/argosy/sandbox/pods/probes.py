"""A container's probes, sent to the ports that its program really has."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from argosy.core.objects import Obj
from argosy.sandbox import waiting
from argosy.sandbox.ports import LOOPBACK

_TIMEOUT = 30  # seconds, whatever the spec says: all Pods share a machine that may be busy
_WHILE_STARTING = 0.3


def port_number(port: int | str, containers: list[Obj]) -> int | None:
    """The number of a port that a probe or a Service gives by number or by name."""
    if isinstance(port, int):
        return port
    declared = (each for container in containers for each in container.get("ports", []))
    return next((each["containerPort"] for each in declared if each.get("name") == port), None)


@dataclass(frozen=True)
class Prober:
    container: Obj
    ports: Mapping[int, int]
    run: Callable[[list[str]], Awaitable[bool]]

    async def until_passing(self, probe: Obj) -> None:
        """Sooner and more often than the spec asks, so that a Pod is ready as soon as its program is."""
        pause = _WHILE_STARTING
        while not await self._passes(probe):
            await asyncio.sleep(pause)
            pause = min(pause * 1.05, 2)

    async def until_failing(self, probe: Obj) -> None:
        failures = 0
        while failures < probe["failureThreshold"]:
            await asyncio.sleep(probe["periodSeconds"])
            failures = 0 if await self._passes(probe) else failures + 1

    async def _passes(self, probe: Obj) -> bool:
        if "exec" in probe:
            return await self.run(probe["exec"]["command"])
        action = probe.get("httpGet") or probe.get("tcpSocket") or probe["grpc"]
        port = self.ports.get(port_number(action["port"], [self.container]) or 0)
        if port is None:
            return False
        if "httpGet" not in probe:
            return await waiting.listens(port)
        url = f"{action['scheme'].lower()}://{LOOPBACK}:{port}/{action['path'].lstrip('/')}"
        return await waiting.answers(url, tls=False, timeout=_TIMEOUT)  # a kubelet verifies nothing either
