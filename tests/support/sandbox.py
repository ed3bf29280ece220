"""A sandbox for synchronous tests and benchmarks. tests/e2e/conftest.py describes its use."""

import asyncio
import contextlib
import os
import threading
import urllib.request

from argosy.kube.client import Client
from argosy.sandbox.folder import Folder
from argosy.sandbox.programs import NEWEST_KUBERNETES, kubernetes_build
from argosy.sandbox.sandbox import Options, running
from tests.support.cluster import Cluster

KUBERNETES = kubernetes_build(os.environ.get("ARGOSY_TEST_KUBERNETES", NEWEST_KUBERNETES))
assert KUBERNETES, "ARGOSY_TEST_KUBERNETES names a version that the sandbox lacks"


def running_sandbox(directory, **options):
    """Takes the fields of `Options`. Afterwards only the logs are left in the directory."""
    folder = Folder(directory)
    return in_background(
        folder, running(folder, Options(**{"audit": True, "kubernetes": KUBERNETES, **options}))
    )


@contextlib.contextmanager
def in_background(folder, parts_manager):
    """Enters an asynchronous context that gives a sandbox's parts, on an event loop of its own."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()

    def run(coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, loop).result()

    stack = contextlib.AsyncExitStack()
    try:
        parts = run(stack.enter_async_context(parts_manager))
        yield Sandbox(folder, parts, run, stack)
    finally:
        run(stack.aclose())
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
        folder.clear()


class Sandbox:
    def __init__(self, folder, parts, run, stack):
        self.folder = folder
        self.parts = parts
        self.run = run
        self._stack = stack
        self.kubeconfig = folder.kubeconfig
        contexts = [plane.context() for plane in parts.clusters]
        self.hub, *self.remotes = (Cluster(self, plane, contexts) for plane in parts.clusters)

    def open_client(self, connection):
        async def open_on_loop():
            return await self._stack.enter_async_context(Client(connection, manager="test", seconds=120))

        return self.run(open_on_loop())

    def repository(self, name, files=None):
        repository = self.parts.git.repository(name)
        if files:
            repository.commit(files)
        return repository

    def install(self):
        self.run(self.parts.operators.install())

    def install_by_command(self):
        """As the Argosy on PYTHONPATH does it. Its Pods cannot run, so the webhook is led to this machine."""
        self.hub.argosy("install")
        to_this_machine = {"spec": {"type": "ExternalName", "externalName": "localhost"}}
        self.hub.patch("Service", "argosy-webhook", "argosy-system", patch=to_this_machine)

    @property
    def operators(self):
        return [Operator(replica, self.run) for replica in self.parts.operators.replicas]

    @property
    def operator(self):
        return self.operators[-1]

    def start_operator(self, *arguments, env=None, server=None, wait=True):
        operator = Operator(self.run(self.parts.operators.start(arguments, env, server)), self.run)
        if wait:
            operator.wait_ready()
        return operator

    def restart_operator(self, *arguments, **options):
        self.operator.stop()
        return self.start_operator(*arguments, **options)

    def restart_etcd(self):
        self.run(self.parts.etcd.stop(grace=5))
        self.run(self.parts.etcd.start())
        for cluster in (self.hub, *self.remotes):
            cluster.wait_api_server()

    def pod_log(self, namespace, pod_prefix):
        logs = (self.folder.logs / "pods" / namespace).glob(f"{pod_prefix}*/*.log")
        return "".join(log.read_text() for log in sorted(logs))


class Operator:
    def __init__(self, replica, run):
        self._replica = replica
        self._run = run
        self.pid = replica.process.pid
        self.url = replica.url

    @property
    def running(self):
        return self._replica.process.running

    @property
    def exit_code(self):
        return self._replica.process.child.returncode

    def wait_ready(self):
        self._run(self._replica.until_ready())

    def stop(self):
        return self._run(self._replica.process.stop(grace=60))

    def kill(self):
        self._run(self._replica.process.stop())

    def log(self):
        return self._replica.process.log.read_text()

    def metrics(self):
        with urllib.request.urlopen(f"{self.url}/metrics") as response:
            return response.read().decode()
