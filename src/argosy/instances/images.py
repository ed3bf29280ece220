"""The images of each version."""

from argosy.argocd.versions import Version, nearest_known
from argosy.argocd.workloads import DEX, REDIS, Workload
from argosy.instances.context import Context

# The tags of redis and dex that the newest patch release of each minor was tested with.
_COMPANIONS = {
    Version(2, 12): ("7.0.15", "2.38.0"),
    Version(2, 13): ("7.0.15", "2.41.1"),
    Version(2, 14): ("7.2.11", "2.41.1"),
    Version(3, 0): ("7.2.11", "2.41.1"),
    Version(3, 1): ("7.2.11", "2.43.0"),
    Version(3, 2): ("8.2.2", "2.43.0"),
    Version(3, 3): ("8.2.3", "2.43.0"),
    Version(3, 4): ("8.2.3", "2.45.0"),
    Version(3, 5): ("8.2.3", "2.45.0"),
}


def image_of(context: Context, workload: Workload) -> str:
    if chosen := context.spec.workload(workload).image:
        return chosen
    redis, dex = _COMPANIONS[nearest_known(context.version)]
    if workload is REDIS:
        return _from(context, "docker.io", f"library/redis:{redis}-alpine")
    if workload is DEX:
        return _from(context, "ghcr.io", f"dexidp/dex:v{dex}")
    return argocd_image(context)


def argocd_image(context: Context) -> str:
    return context.spec.images.argocd or _from(context, "quay.io", f"argoproj/argocd:{context.version}")


def _from(context: Context, registry: str, path: str) -> str:
    return f"{context.spec.images.registry or registry}/{path}"
