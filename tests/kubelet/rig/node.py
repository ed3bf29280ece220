"""containerd and the kubelet. Their data lies on the node's own tmpfs mounts, and goes with them."""

import asyncio
import json
import shutil

from argosy.core.objects import ApiKind, dig
from argosy.core.status import condition_of
from argosy.sandbox import kubeconfig, programs, waiting
from tests.kubelet.rig import dockerfile
from tests.kubelet.rig.images import PAUSE_IMAGE, all_images
from tests.kubelet.rig.namespaces import NODE_ADDRESS, hand_over
from tests.kubelet.rig.network import DNS_ADDRESS, DOMAIN
from tests.support.cluster import run_program
from tests.support.debian import debian_files

_NODE = ApiKind("v1", "Node").ref("node")
_CONTAINERD = """\
version = 2
[grpc]
address = "{home}/containerd.sock"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{pause}"
disable_apparmor = true
disable_cgroup = true
disable_hugetlb_controller = true
restrict_oom_score_adj = true
cni = {{bin_dir = "{home}/bin", conf_dir = "{home}/cni"}}
"""
_POD_NETWORK = {
    "cniVersion": "1.0.0",
    "name": "pods",
    "plugins": [
        {
            "type": "bridge",
            "isGateway": True,
            "ipam": {"type": "host-local", "subnet": "10.244.0.0/24", "routes": [{"dst": "0.0.0.0/0"}]},
        }
    ],
}
_KUBELET = {
    "apiVersion": "kubelet.config.k8s.io/v1beta1",
    "kind": "KubeletConfiguration",
    "featureGates": {"KubeletInUserNamespace": True},
    "authorization": {"mode": "AlwaysAllow"},  # to those who authenticate, which is the API server alone
    "cgroupDriver": "cgroupfs",
    "cgroupsPerQOS": False,
    "clusterDNS": [DNS_ADDRESS],
    "clusterDomain": DOMAIN,
    "enforceNodeAllocatable": [],
    "evictionHard": {"nodefs.available": "1%"},
    "failSwapOn": False,
    "imageGCHighThresholdPercent": 100,
    "localStorageCapacityIsolation": False,
    "makeIPTablesUtilChains": False,
    "resolvConf": "",
    "volumePluginDir": "/var/lib/kubelet/volume-plugins",
}


class Node:
    def __init__(self, home):
        """The node may be unable to read the caller's files, so all that it needs is copied to `home`."""
        self._home = home
        self._socket = home / "containerd.sock"
        self._debian = debian_files("containerd", "containernetworking-plugins", "runc", "tini")
        (home / "bin").mkdir()
        for name in (
            "containerd",
            "containerd-shim-runc-v2",
            "runc",
            "tini",
            "bridge",
            "host-local",
            "loopback",
        ):
            shutil.copy(self._program(name), home / "bin")
        shutil.copy(programs.program("kubelet"), home / "bin")
        (home / "cni").mkdir()
        (home / "cni" / "pods.conflist").write_text(json.dumps(_POD_NETWORK))
        (home / "containerd.toml").write_text(_CONTAINERD.format(home=home, pause=PAUSE_IMAGE))
        hand_over(home)

    async def start_containerd(self, namespaces, scratch):
        async def listens():
            return self._socket.exists()

        containerd = await namespaces.run_inside("containerd", f"--config={self._home}/containerd.toml")
        await waiting.until_ready(containerd, listens)
        await asyncio.to_thread(self._import_images, scratch / "image.tar")

    async def start_kubelet(self, namespaces, plane, client):
        async def is_ready():
            return dig(condition_of(await client.get(_NODE), "Ready"), "status") == "True"

        trusted = shutil.copy(plane.kubelet_client, self._home / "api-server.crt")
        config = _KUBELET | {
            "authentication": {"webhook": {"enabled": False}, "x509": {"clientCAFile": str(trusted)}},
            "containerRuntimeEndpoint": f"unix://{self._socket}",
        }
        (self._home / "kubelet.json").write_text(json.dumps(config))
        access = kubeconfig.write(self._home / "kubeconfig", plane.context())
        hand_over(self._home)
        flags = [f"--config={self._home}/kubelet.json", f"--kubeconfig={access}", f"--node-ip={NODE_ADDRESS}"]
        await waiting.until_ready(await namespaces.run_inside("kubelet", *flags), is_ready)

    def _import_images(self, archive):
        ctr = [self._program("ctr"), f"--address={self._socket}", "--namespace=k8s.io"]
        for image in all_images(self._program("tini")):
            image.save(archive)
            run_program(*ctr, "images", "import", archive)
        dockerfile.build(archive)
        run_program(*ctr, "images", "import", archive)
        archive.unlink()

    def _program(self, name):
        folders = (self._debian / folder for folder in ("usr/bin", "usr/sbin", "usr/lib/cni"))
        return next(folder / name for folder in folders if (folder / name).exists())
