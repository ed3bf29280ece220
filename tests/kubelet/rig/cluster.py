"""The whole rig: a sandbox's control plane, moved onto the node's network, and the node."""

import asyncio
import contextlib
import tempfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

from argosy.kube.client import Client
from argosy.sandbox import kubeconfig, programs
from argosy.sandbox.control_plane import Component, ControlPlane, start_etcd
from argosy.sandbox.git import GitServer
from argosy.sandbox.machine import share_of_machine
from argosy.sandbox.waiting import PATIENCE
from tests.kubelet.rig.namespaces import Namespaces, check_host
from tests.kubelet.rig.network import Network
from tests.kubelet.rig.node import Node
from tests.support.certificates import loopback_key_pair

_MORE_CONTROLLERS = "disruption,endpointslice,job,node-lifecycle-controller"


@contextlib.asynccontextmanager
async def running(folder):
    """Gives the parts that `tests.support.sandbox.Sandbox` needs."""
    check_host()
    async with contextlib.AsyncExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="argosy-node-", dir="/tmp")))
        node = await asyncio.to_thread(Node, home)
        machine = await stack.enter_async_context(share_of_machine(folder))
        namespaces = Namespaces(machine, home)
        await namespaces.start()
        stack.callback(namespaces.close)
        network = Network(namespaces, machine.tasks)
        plane = _ControlPlane(replace(machine, processes=_Prefixed(machine.processes, namespaces.on_network)))
        network.let_in(plane.port)
        await asyncio.gather(plane.start(), node.start_containerd(namespaces, folder.state))
        client = await stack.enter_async_context(Client(plane.connection(), seconds=PATIENCE))
        stack.push_async_callback(machine.tasks.cancel)  # they use the client
        network.serve_services(client, plane.port)
        await node.start_kubelet(namespaces, plane, client)
        git = GitServer(folder, machine.ports.take())
        await git.start(machine.processes)
        network.let_out(git.port)
        yield SimpleNamespace(clusters=[plane], git=git)


class _Prefixed:
    def __init__(self, processes, prefix):
        self._processes = processes
        self._prefix = prefix

    async def start(self, command, *others):
        return await self._processes.start([*self._prefix, *command], *others)


class _ControlPlane(ControlPlane):
    def __init__(self, machine):
        self._machine = machine
        self.kubelet_client = machine.folder.state / "tls.crt"
        for name, pem in loopback_key_pair("kube-apiserver").items():
            (machine.folder.state / name).write_bytes(pem)
        super().__init__("hub", machine, audit=True)
        self.port = urlsplit(self.server).port

    async def start(self):
        await start_etcd(self._machine)
        await super().start()
        access = kubeconfig.write(self._machine.folder.kubeconfig, self.context())
        flags = {"kubeconfig": access, "leader-elect": "false", "secure-port": 0}
        await Component(programs.program("kube-scheduler"), flags, "scheduler", self._machine).start()

    def _api_server_flags(self, port):
        return super()._api_server_flags(port) | {
            "kubelet-preferred-address-types": "InternalIP",
            "kubelet-client-certificate": self.kubelet_client,
            "kubelet-client-key": self.kubelet_client.with_suffix(".key"),
        }

    def _manager_flags(self):
        flags = super()._manager_flags()
        return flags | {"controllers": f"{flags['controllers']},{_MORE_CONTROLLERS}"}
