"""Turns a container's spec into the command line and environment of a process."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from argosy.core.objects import Obj
from argosy.sandbox import kubeconfig
from argosy.sandbox.pods import environment, images
from argosy.sandbox.pods.mounts import Mounts, mount
from argosy.sandbox.pods.network import Network, program_name
from argosy.sandbox.pods.sources import Sources

_SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"


@dataclass(frozen=True)
class Launch:
    command: list[str]
    env: dict[str, str]
    cwd: Path
    ports: list[int]
    """The ports of the Pod that the program opens."""
    mounts: Mounts


@dataclass(frozen=True)
class Site:
    """What the containers of one Pod share."""

    pod: Obj
    folder: Path
    short_folder: Path
    """Another name for the folder. The path of a Unix socket may have only 107 bytes."""
    sources: Sources
    network: Network
    context: Callable[[str, str], kubeconfig.Context]

    @property
    def volumes(self) -> Path:
        return self.folder / "v"

    async def prepare(self, container: Obj, image: Path) -> Launch:
        root = self.folder / "c" / container["name"]
        mounts = mount(container, root, self.volumes, image)
        declared = await environment.declared(container, self.sources)
        env = self._cluster_access(mounts, root) | environment.on_this_machine(
            declared, self.pod, mounts, image
        )
        for name in environment.SOCKET_PATHS:
            env[name] = env[name].replace(str(self.folder), str(self.short_folder))
        words = [mounts.translate(environment.expand(w, declared)) for w in images.command_line(container)]
        if program_name(words, env) == "argocd-cmp-server":
            words.insert(1, mounts.translate("--config-dir-path=/home/argocd/cmp-server/config"))
        command, ports = self.network.rewire(words, env)
        cwd = Path(mounts.translate(container.get("workingDir", "/home/argocd")))
        return Launch(command, env, cwd if cwd.is_relative_to(self.folder) else root, ports, mounts)

    def _cluster_access(self, mounts: Mounts, root: Path) -> dict[str, str]:
        """Argo CD then takes this kubeconfig for `https://kubernetes.default.svc`."""
        if _SERVICE_ACCOUNT not in mounts.places:
            return {"KUBECONFIG": os.devnull}
        token = (mounts.places[_SERVICE_ACCOUNT] / "token").read_text()
        path = kubeconfig.write(root / "kubeconfig", self.context(token, self.pod["metadata"]["namespace"]))
        return {"KUBECONFIG": str(path), "ARGOCD_FAKE_IN_CLUSTER": "true"}
