"""Runs one Pod: its volumes, its init containers, its containers, and the status that they add up to."""

import asyncio
import contextlib
import os
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from argosy.core.apikinds import EVENT
from argosy.core.objects import Obj, Ref, ref_of, timestamp
from argosy.kube.client import JSON_PATCH, Client
from argosy.kube.errors import KubeError
from argosy.sandbox.control_plane import ControlPlane
from argosy.sandbox.folder import remove_tree
from argosy.sandbox.machine import Machine
from argosy.sandbox.pods import CannotStart, images, volumes
from argosy.sandbox.pods.container import Container
from argosy.sandbox.pods.launch import Launch, Site
from argosy.sandbox.pods.network import Network, ServicePort, program_name
from argosy.sandbox.pods.services import Services
from argosy.sandbox.pods.sources import Sources
from argosy.sandbox.ports import Ports


@dataclass(frozen=True)
class Node:
    """What all Pods share."""

    machine: Machine
    cluster: ControlPlane
    client: Client
    images: images.Images
    services: Services
    programs_off: Collection[str]


class Pod:
    _site: Site

    def __init__(self, obj: Obj, node: Node) -> None:
        self.obj = obj
        self.ports: dict[int, int] = {}
        self._node = node
        self._ref = ref_of(obj)
        self._leases = Ports()
        self._sources = Sources(obj, node.client)
        self._reading = asyncio.Lock()
        self._source_changed = asyncio.Event()
        self._status_changed = asyncio.Event()
        self._phase = "Pending"
        self._init = [self._container(spec) for spec in obj["spec"].get("initContainers", [])]
        self._main = [self._container(spec) for spec in obj["spec"]["containers"]]

    @property
    def ready(self) -> bool:
        return self._phase == "Running" and all(each.status["ready"] for each in self._main)

    def source_changed(self, ref: Ref) -> None:
        if ref in self._sources.read:
            self._source_changed.set()

    async def run(self) -> None:
        """Until it is cancelled, and then its processes and files go."""
        with contextlib.ExitStack() as cleanup:
            cleanup.callback(self._leases.close)
            self._site = self._make_site(cleanup)
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._report_status())
                if self._can_run():
                    tasks.create_task(self._refresh_volumes())
                    await self._run_containers(tasks)

    def _make_site(self, cleanup: contextlib.ExitStack) -> Site:
        folder = self._node.machine.folder.state / "pods" / self.obj["metadata"]["uid"]
        folder.mkdir(parents=True)
        cleanup.callback(remove_tree, folder)
        descriptor = os.open(folder, os.O_RDONLY)
        cleanup.callback(os.close, descriptor)
        short_folder = Path(f"/proc/{os.getpid()}/fd/{descriptor}")
        network = Network(self._ref.namespace, self._listen, self._dial)
        return Site(self.obj, folder, short_folder, self._sources, network, self._node.cluster.context)

    def _container(self, spec: Obj) -> Container:
        machine = self._node.machine
        log = machine.folder.logs / "pods" / self._ref.namespace / self._ref.name / f"{spec['name']}.log"
        return Container(spec, self._prepare, self.ports, machine.processes, log, self._status_changed.set)

    def _can_run(self) -> bool:
        for container in self._init + self._main:
            try:
                program = program_name(images.command_line(container.spec), {})
                if program in self._node.programs_off:
                    raise CannotStart("ProgramOff", f"{program} is switched off in this sandbox")
            except CannotStart as obstacle:
                container.wait(obstacle.reason, str(obstacle))
                return False
        return True

    async def _run_containers(self, tasks: asyncio.TaskGroup) -> None:
        policy = self.obj["spec"]["restartPolicy"]
        for container in self._init:
            if container.spec.get("restartPolicy") == "Always":
                tasks.create_task(container.run("Always"))
                await container.has_started.wait()
            elif not await container.run("Never" if policy == "Never" else "OnFailure"):
                return self._enter("Failed")
        runs = [tasks.create_task(container.run(policy)) for container in self._main]
        for container in self._main:
            await container.has_started.wait()
        self._enter("Running")
        return self._enter("Succeeded" if all([await run for run in runs]) else "Failed")

    def _enter(self, phase: str) -> None:
        self._phase = phase
        self._status_changed.set()

    async def _prepare(self, container: Obj) -> Launch:
        image = await self._node.images.pull(container)
        if notice := images.substitution(container):
            await self._warn("image", "OtherVersion", notice)
        async with self._reading:
            await self._fill_volumes()
            return await self._site.prepare(container, image)

    async def _fill_volumes(self) -> None:
        self._sources.forget()
        for volume in self.obj["spec"].get("volumes", []):
            await volumes.fill(volume, self._site.volumes / volume["name"], self._sources)

    async def _refresh_volumes(self) -> None:
        while await self._source_changed.wait():
            self._source_changed.clear()
            try:
                async with self._reading:
                    with contextlib.suppress(CannotStart):  # a kubelet, too, leaves the last files
                        await self._fill_volumes()
            except KubeError:
                await asyncio.sleep(1)
                self._source_changed.set()

    def _listen(self, port: int) -> int:
        if port not in self.ports:
            self.ports[port] = self._leases.take()
        return self.ports[port]

    def _dial(self, target: ServicePort) -> int:
        def on_missing(target: ServicePort) -> None:
            self._node.machine.tasks.start(self._warn_of(target))

        return self._node.services.port(target, on_missing)

    async def _warn_of(self, target: ServicePort) -> None:
        """The program's own error names only a loopback port."""
        message = f"a connection to {target} failed: there is no such Service, or it lacks that port"
        await self._warn(f"{target.name}.{target.port}", "ServiceNotFound", message)

    async def _warn(self, subject: str, reason: str, message: str) -> None:
        """One Event for each subject."""
        uid = self.obj["metadata"]["uid"]
        event = EVENT.new(
            f"{uid}.{subject}",
            self._ref.namespace,
            involvedObject={
                "kind": "Pod",
                "namespace": self._ref.namespace,
                "name": self._ref.name,
                "uid": uid,
            },
            type="Warning",
            reason=reason,
            message=message,
            lastTimestamp=timestamp(datetime.now(UTC)),
        )
        with contextlib.suppress(KubeError):
            await self._node.client.create(event)

    async def _report_status(self) -> None:
        while await self._status_changed.wait():
            await asyncio.sleep(0.1)  # changes come in bursts
            self._status_changed.clear()
            patch = [{"op": "test", "path": "/metadata/uid", "value": self.obj["metadata"]["uid"]}]
            patch += [{"op": "add", "path": f"/status/{k}", "value": v} for k, v in self._status().items()]
            try:
                await self._node.client.patch(self._ref, patch, content_type=JSON_PATCH, subresource="status")
            except KubeError:
                await asyncio.sleep(1)
                self._status_changed.set()

    def _status(self) -> Obj:
        condition = {"status": str(self.ready), "lastTransitionTime": timestamp(datetime.now(UTC))}
        return {
            "phase": self._phase,
            "conditions": [{"type": name, **condition} for name in ("ContainersReady", "Ready")],
            "initContainerStatuses": [container.status for container in self._init],
            "containerStatuses": [container.status for container in self._main],
        }
