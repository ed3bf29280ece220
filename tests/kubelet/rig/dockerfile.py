"""Builds the project's Dockerfile with buildah, which needs no daemon."""

import sys
import tempfile
from pathlib import Path

from argosy.sandbox import programs
from tests.kubelet.rig.images import python_image
from tests.support.cluster import run_program

OPERATOR_IMAGE = "localhost/argosy:rig"

_ROOT = Path(__file__).parents[3]
_PACKAGES = ("buildah==1.43.0", "netavark==1.17.2")  # buildah does not start without the latter


def build(archive):
    """Saves the image in the format of `docker save`."""
    tools = programs.install(*_PACKAGES)
    with tempfile.TemporaryDirectory(prefix="argosy-build-") as scratch:
        folder = Path(scratch)
        base = python_image()
        base.env = _wheels_for_pip(folder / "wheels")
        base.save(folder / "python.tar")
        buildah = ["env", f"CONTAINERS_HELPER_BINARY_DIR={next(tools.parent.rglob('netavark')).parent}"]
        buildah += [
            tools / "buildah",
            f"--root={folder}/store",
            f"--runroot={folder}/run",
            "--storage-driver=vfs",
        ]
        policy = f"--signature-policy={tools.parent}/etc/containers/policy.json"
        options = ["--isolation=chroot", "--pull=never", f"--volume={folder}/wheels:/wheels:ro"]
        options += [f"--build-arg=PYTHON_IMAGE={base.name}", f"--tag={OPERATOR_IMAGE}"]
        # By default it raises these, which a container may not.
        options += ["--ulimit=nofile=1024", "--ulimit=nproc=4096"]
        archive.unlink(missing_ok=True)
        try:
            run_program(*buildah, "pull", policy, f"docker-archive:{folder}/python.tar")
            run_program(*buildah, "build", policy, *options, _ROOT)
            run_program(
                *buildah, "push", policy, OPERATOR_IMAGE, f"docker-archive:{archive}:{OPERATOR_IMAGE}"
            )
        finally:
            # Its files may belong to other users.
            run_program(*buildah, "rmi", "--all", "--force", check=False)


def _wheels_for_pip(folder):
    """Downloaded outside, where pip knows this machine's index and certificates. Gives pip's variables."""
    wanted = [f"--constraint={_ROOT / 'constraints.txt'}", f"--dest={folder}", _ROOT, "hatchling"]
    run_program(sys.executable, "-m", "pip", "download", "--quiet", *wanted)
    return {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "/wheels"}
