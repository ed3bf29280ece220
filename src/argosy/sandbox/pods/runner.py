"""Follows a cluster's Pods, and starts and ends them as they come and go."""

import asyncio
from collections.abc import Collection
from weakref import WeakValueDictionary

from argosy.core.apikinds import CONFIG_MAP, POD, SECRET, SERVICE
from argosy.core.objects import Obj, Ref, is_deleting, ref_of
from argosy.kube.client import Client
from argosy.sandbox.control_plane import ControlPlane
from argosy.sandbox.machine import Machine
from argosy.sandbox.pods.follow import Follower
from argosy.sandbox.pods.images import Images
from argosy.sandbox.pods.pod import Node, Pod
from argosy.sandbox.pods.services import Services


class Runner:
    def __init__(
        self, machine: Machine, cluster: ControlPlane, client: Client, programs_off: Collection[str]
    ) -> None:
        self._pods: dict[Ref, Pod] = {}
        self._runs: WeakValueDictionary[Ref, asyncio.Task[None]] = WeakValueDictionary()
        self._client = client
        self._tasks = machine.tasks
        self.services = Services(machine, self._pods.values)
        images = Images(machine.folder.state / "images")
        self._node = Node(machine, cluster, client, images, self.services, programs_off)

    def start(self) -> None:
        self._tasks.start(Follower(self._client, POD, self._pod_changed).run())
        self._tasks.start(Follower(self._client, SERVICE, self.services.changed).run())
        for api_kind in (CONFIG_MAP, SECRET):
            self._tasks.start(
                Follower(self._client, api_kind, self._source_changed, metadata_only=True).run()
            )

    def _pod_changed(self, obj: Obj, exists: bool) -> None:
        ref = ref_of(obj)
        wanted = exists and not is_deleting(obj)
        if pod := self._pods.get(ref):
            if wanted and pod.obj["metadata"]["uid"] == obj["metadata"]["uid"]:
                pod.obj = obj
                return
            del self._pods[ref]
            if run := self._runs.get(ref):
                run.cancel()
        if wanted:
            self._pods[ref] = Pod(obj, self._node)
            self._runs[ref] = self._tasks.start(_run_after(self._runs.get(ref), self._pods[ref]))

    def _source_changed(self, obj: Obj, exists: bool) -> None:
        ref = ref_of(obj)
        for pod in self._pods.values():
            pod.source_changed(ref)


async def _run_after(namesake: asyncio.Task[None] | None, pod: Pod) -> None:
    """A StatefulSet's Pod must not overlap with the one that it replaces."""
    if namesake:
        await asyncio.wait([namesake])
    await pod.run()
