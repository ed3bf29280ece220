"""Stand-ins for the images that Pods name: the real programs, where the real images have them."""

import json
import re
import shutil
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

import argosy
from argosy.sandbox import programs
from tests.kubelet.rig.archives import Image
from tests.support.instance_plans import find, offline
from tests.support.instances import instance

OPERATOR_IMAGE = "localhost/argosy:rig"
PAUSE_IMAGE = "localhost/pause:rig"

_DOCKERFILE = Path(__file__).parents[3] / "Dockerfile"
_ARGOCD_NAMES = (
    "application-controller",
    "applicationset-controller",
    "notifications",
    "repo-server",
    "server",
)
_PYTHON = f"python{sysconfig.get_python_version()}"
_ARGOSY_SCRIPT = b"#!/usr/local/bin/python3\nfrom argosy.cli.main import main\nmain()\n"
_DEX_SCRIPT = b"#!/bin/sh\nexec sleep infinity\n"  # conda-forge has no Dex


def all_images(tini):
    planned = offline(instance())

    def named_by(workload):
        return find(planned, "Deployment", workload)["spec"]["template"]["spec"]["containers"][0]["image"]

    redis = {f"/usr/local/bin/{name}": programs.program(name) for name in ("redis-cli", "redis-server")}
    dex = {"/usr/local/bin/dex": _DEX_SCRIPT, **_from_host("/bin", "sh", "sleep")}
    return [
        Image(PAUSE_IMAGE, ["sleep", "infinity"], _from_host("/bin", "sleep"), user="65535"),
        _operator(),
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


def _operator():
    """What the Dockerfile builds: Python, Argosy and what it requires with no extra."""
    last_stage = _DOCKERFILE.read_text().rpartition("\nFROM ")[2]
    said = dict(re.findall(r"^([A-Z]+) (.*)", last_stage, re.MULTILINE))
    library = f"/usr/local/lib/{_PYTHON}"
    files = {
        "/usr/local/bin/python3": Path(sys.executable),
        "/usr/local/bin/argosy": _ARGOSY_SCRIPT,
        **_tree(Path(sysconfig.get_path("stdlib")), library, ("site-packages", "test", "idlelib", "config-")),
        **_tree(Path(argosy.__file__).parent, f"{library}/site-packages/argosy"),
    }
    for distribution in _required_by("argosy", {}).values():
        for file in distribution.files:
            if ".." not in file.parts and (source := Path(file.locate())).is_file():
                files[f"{library}/site-packages/{file}"] = source
                for compiled in source.parent.glob(f"__pycache__/{source.stem}.*.pyc"):
                    files[f"{library}/site-packages/{file.parent}/__pycache__/{compiled.name}"] = compiled
    return Image(
        OPERATOR_IMAGE,
        json.loads(said["ENTRYPOINT"]),
        files,
        command=json.loads(said["CMD"]),
        user=said["USER"],
        env=dict(setting.split("=") for setting in said["ENV"].split()),
    )


def _tree(root, target, left_out=()):
    tops = [top for top in root.iterdir() if not top.name.startswith(left_out)]
    paths = [path for top in tops for path in (top, *top.rglob("*")) if path.is_file()]
    return {f"{target}/{path.relative_to(root)}": path for path in paths if ".opt-" not in path.name}


def _required_by(name, found):
    for requirement in map(Requirement, metadata.requires(name) or ()):
        applies = requirement.marker is None or requirement.marker.evaluate({"extra": ""})
        if applies and requirement.name not in found:
            found[requirement.name] = metadata.distribution(requirement.name)
            _required_by(requirement.name, found)
    return found
