"""One cluster of a sandbox, for synchronous tests. tests/e2e/conftest.py describes its use."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import yaml

from argosy.core.apikinds import CRD
from argosy.core.objects import ApiKind, decode_data, dig, ref_of
from argosy.core.selectors import Selector
from argosy.core.status import condition_of, is_ready
from argosy.sandbox import kubeconfig, programs
from argosy.sandbox.pods import images
from argosy.sandbox.pods.network import ServicePort
from argosy.sandbox.ports import LOOPBACK
from argosy.sandbox.tokens import request_token
from tests.support.eventually import TIMEOUT, eventually

OPERATOR = "system:serviceaccount:argosy-system:argosy"
_DISCOVERY = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"


class Write(NamedTuple):
    verb: str
    resource: str  # such as "deployments" or "xnamespaces/status"
    namespace: str
    name: str
    code: int


def run_program(*command, env=None, input=None, check=True):
    __tracebackhide__ = True
    words = [str(word) for word in command]
    result = subprocess.run(
        words, env={**os.environ, **(env or {})}, input=input or "", capture_output=True, text=True
    )
    if check and result.returncode:
        raise AssertionError(f"{' '.join(words)} exited {result.returncode}\n{result.stdout}{result.stderr}")
    return result


class Cluster:
    def __init__(self, sandbox, plane, contexts):
        self.sandbox = sandbox
        self.name = plane.name
        self.server = plane.server
        self.kubeconfig = sandbox.folder.state / f"{plane.name}.kubeconfig"
        others = (context for context in contexts if context.name != plane.name)
        kubeconfig.write(self.kubeconfig, plane.context(), *others)
        self.connection = plane.connection()
        self.client = sandbox.open_client(self.connection)
        self.run = sandbox.run
        self._plane = plane
        self._kinds = {}

    def api_kind(self, kind):
        if isinstance(kind, ApiKind):
            return kind
        if kind not in self._kinds:
            for root in ("/api", "/apis"):
                for group in self.run(self.client.request("GET", root, accept=_DISCOVERY))["items"]:
                    for version in group["versions"]:
                        api_version = f"{group['metadata'].get('name', '')}/{version['version']}".lstrip("/")
                        for resource in version.get("resources", []):
                            name = resource["responseKind"]["kind"]
                            self._kinds.setdefault(name, ApiKind(api_version, name))
        return self._kinds[kind]

    def apply(self, *manifests, manager="test", dry_run=False):
        stored = []
        for obj in _objects(manifests):
            stored.append(self.run(self.client.apply(obj, manager=manager, dry_run=dry_run)))
            if obj["kind"] == CRD.kind and not dry_run:
                self._wait_served(obj["spec"])
        return stored

    def _wait_served(self, crd):
        api_kind = ApiKind(f"{crd['group']}/{crd['versions'][0]['name']}", crd["names"]["kind"])
        eventually(lambda: self.list(api_kind) is not None and self.api_kind(api_kind.kind))

    def get(self, kind, name, namespace=None):
        return self.run(self.client.get(self.api_kind(kind).ref(name, namespace)))

    def list(self, kind, namespace=None, labels=None):
        return self.run(self.client.list(self.api_kind(kind), namespace, Selector.of(labels or {})))

    def patch(self, kind, name, namespace=None, *, patch, **options):
        return self.run(self.client.patch(self.api_kind(kind).ref(name, namespace), patch, **options))

    def delete(self, kind, name, namespace=None, *, wait=True):
        obj = self.get(kind, name, namespace)
        if obj is None:
            return
        self.run(self.client.delete(ref_of(obj)))
        if wait:
            uid = obj["metadata"]["uid"]
            self.wait_for(kind, name, namespace, until=lambda now: dig(now, "metadata", "uid") != uid)

    def create_namespace(self, name, labels=None):
        self.apply(self.api_kind("Namespace").new(name, labels=labels))

    def secret(self, name, namespace):
        secret = self.get("Secret", name, namespace)
        return secret and {key: value.decode() for key, value in decode_data(secret).items()}

    def wait_for(self, kind, name, namespace=None, *, until=bool, timeout=TIMEOUT):
        __tracebackhide__ = True

        def probe():
            obj = self.get(kind, name, namespace)
            return until(obj) and [obj]

        return eventually(probe, timeout, lambda: self._describe(kind, name, namespace))[0]

    def wait_ready(self, kind, name, namespace=None, *, timeout=TIMEOUT):
        __tracebackhide__ = True
        until = _is_rolled_out if self.api_kind(kind).group == "apps" else is_ready
        return self.wait_for(kind, name, namespace, until=until, timeout=timeout)

    def wait_condition(self, kind, name, namespace=None, *, type="Ready", **fields):
        __tracebackhide__ = True

        def holds(obj):
            condition = condition_of(obj, type)
            wanted = {"observedGeneration": obj["metadata"]["generation"], **fields}
            return condition and wanted.items() <= condition.items()

        return condition_of(self.wait_for(kind, name, namespace, until=holds), type)

    def wait_synced(self, name, namespace="argocd", *, revision=None):
        __tracebackhide__ = True

        def is_synced(app):
            sync = app["status"]["sync"]
            revisions = [None, sync.get("revision"), *sync.get("revisions", [])]
            return sync["status"] == "Synced" and revision in revisions

        return self.wait_for("Application", name, namespace, until=is_synced)

    def refresh(self, name, namespace="argocd"):
        annotations = {"argocd.argoproj.io/refresh": "hard"}
        self.patch("Application", name, namespace, patch={"metadata": {"annotations": annotations}})

    def _describe(self, kind, name, namespace):
        obj = self.get(kind, name, namespace)
        status = {key: value for key, value in dig(obj, "status", default={}).items() if key != "inventory"}
        lines = [f"{kind} {name}:", yaml.safe_dump({"status": status})[:6000] if obj else "not found"]
        for pod in self.list("Pod", namespace) if namespace else []:
            for container in pod["status"].get("initContainerStatuses", []) + pod["status"].get(
                "containerStatuses", []
            ):
                if not container["ready"]:
                    lines.append(f"Pod {pod['metadata']['name']}, {container['name']}: {container['state']}")
        return "\n".join(lines)

    def writes(self, user=OPERATOR, *, ignore=("leases",)):
        found = []
        for line in self._plane.audit_log.read_text().split("\n")[:-1]:
            entry = json.loads(line)
            target = entry.get("objectRef", {})
            resource = "/".join(filter(None, [target.get("resource"), target.get("subresource")]))
            is_write = "dryRun=All" not in entry["requestURI"] and not resource.endswith("reviews")
            if entry["user"].get("username") == user and is_write and resource not in ignore:
                place = target.get("namespace", ""), target.get("name", "")
                found.append(Write(entry["verb"], resource, *place, entry["responseStatus"]["code"]))
        return found

    def kubectl(self, *arguments, **options):
        cache = self.sandbox.folder.state / "kubectl"
        env = {"KUBECONFIG": str(self.kubeconfig), "KUBECACHEDIR": str(cache)}
        return run_program(programs.program("kubectl"), *arguments, env=env, **options)

    def argosy(self, *arguments, env=None, **options):
        env = {"KUBECONFIG": str(self.kubeconfig), **(env or {})}
        return run_program(sys.executable, "-m", "argosy", *arguments, env=env, **options)

    def argocd(self, namespace="argocd", username="admin", password=None, flags=("--insecure",)):
        password = password or eventually(
            lambda: self.secret("argocd-initial-admin-secret", namespace)["password"]
        )
        home = Path(tempfile.mkdtemp(dir=self.sandbox.folder.state))
        env = {"HOME": str(home), "ARGOCD_CONFIG_DIR": str(home), "KUBECONFIG": str(self.kubeconfig)}
        server = self.get("Deployment", "argocd-server", namespace)["spec"]["template"]["spec"]
        _, version = images.identify(server["containers"][0])

        def argocd(*arguments, **options):
            return run_program(programs.argocd(version), *arguments, env=env, **options)

        address = self.service_address("argocd-server", namespace, 443)
        argocd("login", address, f"--username={username}", f"--password={password}", *flags)
        return argocd

    def service_address(self, name, namespace, port):
        async def find():
            return self.sandbox.parts.runner.services.port(ServicePort(namespace, name, port))

        return f"{LOOPBACK}:{self.run(find())}"

    def token(self, account, namespace):
        return self.run(request_token(self.client, namespace, account))

    def kubeconfig_text(self, token=None):
        return kubeconfig.render(self._plane.context(token))

    def stop_api_server(self):
        self.run(self._plane.api_server.stop())

    def start_api_server(self):
        self.run(self._plane.api_server.start())
        self.wait_api_server()

    def wait_api_server(self):
        self.run(self._plane.until_ready())

    def restart_api_server(self):
        self.stop_api_server()
        self.start_api_server()

    @property
    def api_server_pid(self):
        return self._plane.api_server.process.pid


def _objects(manifests):
    for manifest in manifests:
        if isinstance(manifest, str):
            yield from filter(None, yaml.safe_load_all(manifest))
        elif isinstance(manifest, dict):
            yield manifest
        else:
            yield from _objects(manifest)


def _is_rolled_out(workload):
    status = workload["status"]
    counts = {status.get(count, 0) for count in ("replicas", "updatedReplicas", "readyReplicas")}
    current = status["observedGeneration"] == workload["metadata"]["generation"]
    return current and counts == {workload["spec"]["replicas"]}
