"""What files would change in a live cluster. It only reads, with the rights of its user."""

from argosy.api.discovery import served_kinds
from argosy.api.files import Paths, only_world
from argosy.kube.client import Client
from argosy.preview.changes import Change
from argosy.preview.comparison import Comparison, compare
from argosy.preview.moves import Move

__all__ = ["Change", "Comparison", "Move", "diff"]


async def diff(
    client: Client, paths: Paths, namespace: str | None = None, *, prune: bool = False
) -> Comparison:
    """`namespace`, by default the context's, is for resources that name none."""
    loaded = only_world(paths)
    await served_kinds(client)  # Says so if Argosy is not installed.
    return await compare(client, loaded, namespace or client.connection.namespace, prune=prune)
