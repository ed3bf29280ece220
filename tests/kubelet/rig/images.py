"""Stand-ins for the images that Pods name: the real programs, where the real images have them."""

import shutil
import sys
import sysconfig
from pathlib import Path

import pip

from argosy.sandbox import programs
from tests.kubelet.rig.archives import LIBRARIES, Image
from tests.support.instance_plans import find, offline
from tests.support.instances import instance

PAUSE_IMAGE = "localhost/pause:rig"

_ARGOCD_NAMES = (
    "application-controller",
    "applicationset-controller",
    "notifications",
    "repo-server",
    "server",
)
_PYTHON = f"python{sysconfig.get_python_version()}"
_PIP_SCRIPT = b'#!/bin/sh\nexec python3 -m pip "$@"\n'
_MANYLINUX = (
    "libdl.so.2",
    "libgcc_s.so.1",
    "libpthread.so.0",
    "librt.so.1",
    "libstdc++.so.6",
    "libutil.so.1",
)
_DEX_SCRIPT = b"#!/bin/sh\nexec sleep infinity\n"  # conda-forge has no Dex


def all_images(tini):
    planned = offline(instance())

    def named_by(workload):
        return find(planned, "Deployment", workload)["spec"]["template"]["spec"]["containers"][0]["image"]

    redis = {f"/usr/local/bin/{name}": programs.program(name) for name in ("redis-cli", "redis-server")}
    dex = {"/usr/local/bin/dex": _DEX_SCRIPT, **_from_host("/bin", "sh", "sleep")}
    return [
        Image(PAUSE_IMAGE, ["sleep", "infinity"], _from_host("/bin", "sleep"), user="65535"),
        _argocd(named_by("argocd-server"), tini),
        # These run as root, unless their Pods say otherwise.
        Image(named_by("argocd-redis"), ["redis-server"], redis | _from_host("/bin", "sh")),
        Image(named_by("argocd-dex-server"), [], dex),
    ]


def _from_host(folder, *names):
    return {f"{folder}/{name}": Path(shutil.which(name)) for name in names}


def _argocd(name, tini):
    files = {
        "/usr/local/bin/argocd": programs.argocd(),
        "/usr/local/bin/helm": programs.program("helm"),
        "/usr/local/bin/kustomize": programs.program("kustomize"),
        "/usr/bin/tini": tini,
        **_from_host("/usr/bin", "git"),
        **_from_host("/bin", "cp", "sh"),
    }
    links = {f"/usr/local/bin/argocd-{program}": "argocd" for program in _ARGOCD_NAMES}
    env = {"HOME": "/home/argocd", "USER": "argocd", "ARGOCD_GPG_ENABLED": "false"}
    return Image(name, ["/usr/bin/tini", "--"], files, links, user="999", env=env)


def python_image():
    """In place of the Dockerfile's base, which no registry here has: this machine's Python, and pip."""
    library = f"/usr/local/lib/{_PYTHON}"
    stdlib = Path(sysconfig.get_path("stdlib"))
    files = {
        "/usr/local/bin/python3": Path(sys.executable),
        "/usr/local/bin/pip": _PIP_SCRIPT,
        **_tree(stdlib, library, ("site-packages", "test", "idlelib", "config-")),
        **_tree(Path(pip.__file__).parent, f"{library}/site-packages/pip"),
        **_from_host("/bin", "sh"),
    }
    # Wheels may count on these, and no part of Python needs them.
    files |= {f"{LIBRARIES}/{name}": _host_library(name) for name in _MANYLINUX}
    return Image("localhost/python:rig", [], files)


def _host_library(name):
    return Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"), name)


def _tree(root, target, left_out=()):
    tops = [top for top in root.iterdir() if not top.name.startswith(left_out)]
    paths = [path for top in tops for path in (top, *top.rglob("*")) if path.is_file()]
    return {f"{target}/{path.relative_to(root)}": path for path in paths if ".opt-" not in path.name}
