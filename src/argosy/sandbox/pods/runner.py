"""Follows a cluster's Pods, and starts and ends them as they come and go."""

import asyncio
from collections.abc import Callable, Collection

from argosy.core.apikinds import CONFIG_MAP, POD, SECRET, SERVICE
from argosy.core.objects import ApiKind, Obj, Ref, is_deleting, ref_of
from argosy.kube.client import Client
from argosy.kube.errors import KubeError
from argosy.sandbox.control_plane import ControlPlane
from argosy.sandbox.machine import Machine
from argosy.sandbox.pods.images import Images
from argosy.sandbox.pods.pod import Node, Pod
from argosy.sandbox.pods.services import Services

Handler = Callable[[Obj, bool], None]  # an object, and whether it still exists


class Runner:
    def __init__(
        self, machine: Machine, cluster: ControlPlane, client: Client, programs_off: Collection[str]
    ) -> None:
        self._pods: dict[Ref, Pod] = {}
        self._runs: dict[Ref, asyncio.Task[None]] = {}
        self._client = client
        self._tasks = machine.tasks
        self.services = Services(machine, self._pods.values)
        images = Images(machine.folder.state / "images")
        self._node = Node(machine, cluster, client, images, self.services, programs_off)

    def start(self) -> None:
        self._tasks.start(self._follow(POD, self._pod_changed))
        self._tasks.start(self._follow(SERVICE, self.services.changed))
        for api_kind in (CONFIG_MAP, SECRET):
            self._tasks.start(self._follow(api_kind, self._source_changed, metadata_only=True))

    def _pod_changed(self, obj: Obj, exists: bool) -> None:
        ref = ref_of(obj)
        wanted = exists and not is_deleting(obj)
        if pod := self._pods.get(ref):
            if wanted and pod.obj["metadata"]["uid"] == obj["metadata"]["uid"]:
                pod.obj = obj
                return
            del self._pods[ref]
            self._runs[ref].cancel()
        if wanted:
            self._pods[ref] = Pod(obj, self._node)
            self._runs[ref] = self._tasks.start(_run_after(self._runs.get(ref), self._pods[ref]))

    def _source_changed(self, obj: Obj, exists: bool) -> None:
        ref = ref_of(obj)
        for pod in self._pods.values():
            pod.source_changed(ref)

    async def _follow(self, api_kind: ApiKind, handle: Handler, metadata_only: bool = False) -> None:
        known: set[Ref] = set()
        while True:
            try:
                gone = set(known)
                async for objects, version in self._client.pages(api_kind, metadata_only=metadata_only):  # noqa: B007
                    for obj in objects:
                        known.add(ref_of(obj))
                        gone.discard(ref_of(obj))
                        handle(obj, True)
                for ref in gone:
                    known.discard(ref)
                    handle(api_kind.new(ref.name, ref.namespace), False)
                async for event, obj in self._client.watch(
                    api_kind, version, metadata_only=metadata_only, seconds=3600
                ):
                    if event != "BOOKMARK":
                        known.add(ref_of(obj))
                        handle(obj, event != "DELETED")
            except KubeError:
                await asyncio.sleep(1)


async def _run_after(namesake: asyncio.Task[None] | None, pod: Pod) -> None:
    """A StatefulSet's Pod must not overlap with the one that it replaces."""
    if namesake:
        await asyncio.wait([namesake])
    await pod.run()
