"""A whole sandbox, owned by this process: `async with running(folder, Options()) as sandbox`."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Collection
from dataclasses import dataclass

from argosy.kube.client import Client
from argosy.sandbox import kubeconfig, programs, tools
from argosy.sandbox.control_plane import Component, ControlPlane, start_etcd
from argosy.sandbox.folder import Folder
from argosy.sandbox.git import GitServer
from argosy.sandbox.machine import Machine, share_of_machine
from argosy.sandbox.operators import Operators
from argosy.sandbox.pods.runner import Runner
from argosy.sandbox.waiting import PATIENCE


@dataclass(frozen=True)
class Options:
    clusters: int = 0
    """How many clusters there are besides the hub. They run no Pods."""
    install: bool = True
    """Whether the hub gets Argosy's and Argo CD's CRDs, and the operator's rights."""
    operator: bool = True
    """Whether a replica of the operator is started, if Argosy is installed."""
    pods: bool = True
    """Whether the hub's Pods are run. If not, they stay Pending."""
    programs_off: Collection[str] = ()
    """Programs whose Pods stay Pending, such as `argocd-application-controller`."""
    audit: bool = False
    """Whether each API server logs the writes that it gets."""
    kubernetes: str = programs.NEWEST_KUBERNETES
    """The version of every cluster, one of `programs.KUBERNETES_VERSIONS`."""


@dataclass(frozen=True)
class Sandbox:
    etcd: Component
    clusters: list[ControlPlane]
    """The hub is the first."""
    git: GitServer
    operators: Operators
    runner: Runner

    async def keep_operator_running(self) -> None:
        """As its Deployment would. It exits when it loses its Lease, as after this machine has slept."""
        while True:
            await self.operators.replicas[-1].process.child.wait()
            await asyncio.sleep(5)
            await self.operators.start()


@contextlib.asynccontextmanager
async def running(
    folder: Folder, options: Options, report: Callable[[str], None] = lambda step: None
) -> AsyncIterator[Sandbox]:
    if not programs.is_cached(*programs.BASE_PACKAGES):
        report("Downloading Kubernetes, etcd, redis, Helm and Kustomize from conda-forge, once")
        await asyncio.to_thread(programs.install, *programs.BASE_PACKAGES)
    if not programs.is_cached(*(packages := programs.kubernetes_packages(options.kubernetes))):
        report(f"Downloading Kubernetes {options.kubernetes} from conda-forge, once")
        await asyncio.to_thread(programs.install, *packages)
    async with contextlib.AsyncExitStack() as stack:
        machine = await stack.enter_async_context(share_of_machine(folder))
        report("Starting etcd, the API server and the controller manager")
        etcd = await start_etcd(machine)
        clusters = await _start_clusters(machine, options)
        hub = clusters[0]
        client = Client(hub.connection(), manager="argosy-sandbox", seconds=PATIENCE)
        await stack.enter_async_context(client)
        stack.push_async_callback(machine.tasks.cancel)  # they use the client
        tools.provide(folder)
        git = GitServer(folder, machine.ports.take())
        await git.start(machine.processes)
        runner = Runner(machine, hub, client, options.programs_off)
        if options.pods:
            runner.start()
        operators = Operators(machine, hub, client)
        if options.install:
            report("Installing Argosy")
            await operators.install()
        if options.install and options.operator:
            report("Starting the operator")
            await (await operators.start()).until_ready()
        yield Sandbox(etcd, clusters, git, operators, runner)


async def _start_clusters(machine: Machine, options: Options) -> list[ControlPlane]:
    names = ["hub", *(f"cluster-{number + 1}" for number in range(options.clusters))]
    clusters = [ControlPlane(name, machine, options.audit, options.kubernetes) for name in names]
    await asyncio.gather(*(cluster.start() for cluster in clusters))
    kubeconfig.write(machine.folder.kubeconfig, *(cluster.context() for cluster in clusters))
    return clusters
