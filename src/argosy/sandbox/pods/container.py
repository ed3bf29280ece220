"""Keeps one container running, and knows its status."""

import asyncio
import contextlib
import itertools
from collections.abc import Awaitable, Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path

from argosy.core.objects import Obj, timestamp
from argosy.kube.errors import KubeError
from argosy.sandbox.pods import CannotStart
from argosy.sandbox.pods.launch import Launch
from argosy.sandbox.pods.probes import Prober
from argosy.sandbox.processes import Process, Processes, tail

_GRACE_SECONDS = 2  # the plugin server ignores SIGTERM
_LONGEST_BACK_OFF = 30


class Container:
    def __init__(
        self,
        spec: Obj,
        prepare: Callable[[Obj], Awaitable[Launch]],
        ports: Mapping[int, int],
        processes: Processes,
        log: Path,
        on_change: Callable[[], None],
    ) -> None:
        self.spec = spec
        self.status: Obj = {
            "name": spec["name"],
            "image": spec["image"],
            "imageID": "",
            "ready": False,
            "restartCount": 0,
            "state": {"waiting": {"reason": "PodInitializing"}},
        }
        self.has_started = asyncio.Event()
        self._prepare = prepare
        self._ports = ports
        self._processes = processes
        self._log = log
        self._on_change = on_change

    def wait(self, reason: str, message: str) -> None:
        self._update(ready=False, state={"waiting": {"reason": reason, "message": message}})

    async def run(self, restart_policy: str) -> bool:
        """Whether it succeeded, once the policy says not to start it again."""
        for restarts in itertools.count():
            ended = await self._run_once(await self._until_prepared(), restarts)
            succeeded = ended["exitCode"] == 0
            if restart_policy == "Never" or (succeeded and restart_policy == "OnFailure"):
                self._update(ready=succeeded, state={"terminated": ended})
                break
            self._update(lastState={"terminated": ended})
            self.wait("CrashLoopBackOff", f"exit code {ended['exitCode']}: {ended['message']}")
            await asyncio.sleep(min(2**restarts, _LONGEST_BACK_OFF))
        return bool(succeeded)

    def _update(self, **fields: object) -> None:
        self.status = self.status | fields
        self._on_change()

    async def _until_prepared(self) -> Launch:
        while True:
            try:
                return await self._prepare(self.spec)
            except CannotStart as obstacle:
                self.wait(obstacle.reason, str(obstacle))
            except (KubeError, OSError) as error:
                self.wait("ContainerCreating", str(error))
            await asyncio.sleep(2)

    async def _run_once(self, launch: Launch, restarts: int) -> Obj:
        self._update(restartCount=restarts)
        try:
            process = await self._processes.start(launch.command, self._log, launch.env, launch.cwd)
        except (OSError, ValueError) as error:
            return {"exitCode": 128, "reason": "StartError", "message": str(error)}
        self._update(state={"running": {"startedAt": _now()}}, containerID=f"pid://{process.pid}")
        self.has_started.set()
        probing = asyncio.create_task(self._probe(launch, process))
        try:
            await process.child.wait()
        finally:
            probing.cancel()
            code = await process.stop(_GRACE_SECONDS)
        return {
            "exitCode": code if code >= 0 else 128 - code,
            "reason": "Error" if code else "Completed",
            "message": _failing_line(self._log),
            "finishedAt": _now(),
        }

    async def _probe(self, launch: Launch, process: Process) -> None:
        prober = Prober(self.spec, self._ports, lambda command: self._succeeds(command, launch))
        # Stricter than a kubelet, so that a server with no probe is not ready between two crashes.
        for port in launch.ports[:1]:
            await prober.until_passing({"tcpSocket": {"port": port}})
        if probe := self.spec.get("startupProbe"):
            await prober.until_passing(probe)
        async with asyncio.TaskGroup() as probes:
            probes.create_task(self._follow_readiness(prober))
            if probe := self.spec.get("livenessProbe"):
                await asyncio.sleep(probe.get("initialDelaySeconds", 0))
                await prober.until_failing(probe)
                with self._log.open("a") as log:
                    print("error: the liveness probe failed", file=log)
                await process.stop()

    async def _follow_readiness(self, prober: Prober) -> None:
        probe = self.spec.get("readinessProbe")
        while probe:
            await prober.until_passing(probe)
            self._update(ready=True)
            await prober.until_failing(probe)
            self._update(ready=False)
        self._update(ready=True)

    async def _succeeds(self, command: list[str], launch: Launch) -> bool:
        words = [launch.mounts.translate(word) for word in command]
        with contextlib.suppress(OSError):
            process = await self._processes.start(words, self._log, launch.env, launch.cwd)
            try:
                return await process.child.wait() == 0
            finally:
                await process.stop()
        return False


def _now() -> str:
    return timestamp(datetime.now(UTC))


def _failing_line(log: Path) -> str:
    """The last line that reads as an error, else the last. A usage text may follow it."""
    lines = [line for line in tail(log, 300).splitlines() if line and not line.startswith(" ")]
    errors = [line for line in lines if any(word in line.lower() for word in ("error", "fatal", "panic"))]
    return (errors or lines or [""])[-1][:500]
