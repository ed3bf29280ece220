"""What files would change in a live cluster. It only reads, with the rights of its user."""

from functools import partial
from typing import TYPE_CHECKING

from argosy.api.discovery import served_kinds
from argosy.api.files import Paths, names_of, only_world
from argosy.kube.client import Client
from argosy.preview.changes import Change
from argosy.preview.clusters import with_clusters
from argosy.preview.comparison import compare
from argosy.preview.moves import Move
from argosy.preview.result import Comparison

if TYPE_CHECKING:
    from argosy.api.manifests import Options

__all__ = ["Change", "Comparison", "Move", "diff"]


async def diff(
    client: Client,
    paths: Paths,
    namespace: str | None = None,
    *,
    prune: bool = False,
    manifests: "Options | None" = None,
) -> Comparison:
    """`namespace`, by default the context's, is for resources that name none."""
    names = names_of(paths)
    loaded, namespace = only_world(names), namespace or client.connection.namespace
    await served_kinds(client)  # Says so if Argosy is not installed.
    if manifests is None:
        return await compare(client, loaded, namespace, prune=prune)

    from argosy.preview.destinations import capabilities_of

    workloads = manifests.workloads(names, await capabilities_of(client))
    then = partial(with_clusters, select=manifests.select, workloads=workloads)
    try:
        return await compare(client, loaded, namespace, prune=prune, then=then)
    finally:
        workloads.renderer.stop()  # An interrupt does not reach the thread that waits for Helm.
