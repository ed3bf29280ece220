"""The programs that a sandbox runs: pinned conda-forge packages, kept in the user's cache."""

import asyncio
import fcntl
import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from argosy.argocd.versions import MINORS, Version, nearest_known
from argosy.sandbox import SandboxError

KUBERNETES_VERSIONS = ("1.30.3", "1.31.4", "1.32.3", "1.33.4", "1.34.3")
NEWEST_KUBERNETES = KUBERNETES_VERSIONS[-1]
BASE_PACKAGES = (
    "etcd==3.4.16",
    f"kubernetes-client=={NEWEST_KUBERNETES}",
    "kubernetes-helm==3.19.0",  # Argo CD 2.12 cannot run Helm 4
    f"kubernetes-server=={NEWEST_KUBERNETES}",
    "kustomize==5.8.1",
    "redis-server==8.8.0",
)
ARGOCD_VERSIONS = ("2.12.3", "3.1.9", "3.3.6", "3.4.3")
NEWEST_ARGOCD = ARGOCD_VERSIONS[-1]


def program(name: str) -> Path:
    """The path of etcd, kube-apiserver, kube-controller-manager, kubectl, helm, kustomize or redis-server."""
    return install(*BASE_PACKAGES) / name


def kubernetes_packages(version: str) -> tuple[str, ...]:
    """Those that hold kube-apiserver and kube-controller-manager of one of KUBERNETES_VERSIONS."""
    return BASE_PACKAGES if version == NEWEST_KUBERNETES else (f"kubernetes-server=={version}",)


def kubernetes_build(version: str) -> str | None:
    """The build of the minor that a user names, as in 1.30, v1.30.9 or 1.30.9-eks-1."""
    minor = version.removeprefix("v").split(".")[:2]
    return next((build for build in KUBERNETES_VERSIONS if build.split(".")[:2] == minor), None)


def argocd(version: str = NEWEST_ARGOCD) -> Path:
    """The path of the one program that is Argo CD's command and all of its workloads."""
    return install(argocd_package(version)) / "argocd"


def nearest_argocd(version: Version) -> str:
    """The build that stands in for a version: of the nearest minor, the nearest patch."""

    def distance(build: str) -> tuple[int, int]:
        other = Version.parse(build)
        minors = MINORS.index(nearest_known(version)) - MINORS.index(other.series)
        return abs(minors), abs(version.patch - other.patch)

    return min(ARGOCD_VERSIONS, key=distance)


def argocd_package(version: str) -> str:
    return f"argocd-cli=={version}"


def is_cached(*packages: str) -> bool:
    return (_prefix(packages) / "complete").exists()


def install(*packages: str) -> Path:
    """The `bin` folder of these packages, such as `prometheus==2.34.0`. The first call downloads them."""
    prefix = _prefix(packages)
    if not is_cached(*packages):
        prefix.mkdir(parents=True, exist_ok=True)
        with (prefix / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not is_cached(*packages):
                # In a thread of its own, because the caller's may already run an event loop.
                with ThreadPoolExecutor(1) as thread:
                    thread.submit(asyncio.run, _download(packages, prefix)).result()
                (prefix / "complete").touch()
    return prefix / "bin"


def _prefix(packages: tuple[str, ...]) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    digest = hashlib.sha256(" ".join(sorted(packages)).encode()).hexdigest()
    return cache / "argosy" / "programs" / digest[:12]


async def _download(packages: tuple[str, ...], prefix: Path) -> None:
    import rattler

    try:
        records = await rattler.solve(
            ["conda-forge"], packages, virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(records, prefix, show_progress=False)
    except Exception as error:  # rattler's errors share no other base class
        raise SandboxError(f"cannot get {', '.join(packages)} from conda-forge: {error}") from error
