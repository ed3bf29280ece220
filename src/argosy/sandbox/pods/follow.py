"""Tells of every object of a kind, and then of every change to one."""

import asyncio
from collections.abc import Callable

from argosy.core.objects import ApiKind, Obj, Ref, ref_of
from argosy.kube.client import Client
from argosy.kube.errors import KubeError

_WATCH_SECONDS = 3600


async def follow(
    client: Client, api_kind: ApiKind, changed: Callable[[Obj, bool], None], metadata_only: bool = False
) -> None:
    """`changed` gets an object and whether it still exists. It may be told the same thing twice."""
    known: set[Ref] = set()

    def tell(obj: Obj, exists: bool) -> None:
        (known.add if exists else known.discard)(ref_of(obj))
        changed(obj, exists)

    while True:
        try:
            pages = [page async for page in client.pages(api_kind, metadata_only=metadata_only)]
            listed = {ref_of(obj): obj for objects, _ in pages for obj in objects}
            for gone in known - listed.keys():
                tell(api_kind.new(gone.name, gone.namespace), exists=False)
            for obj in listed.values():
                tell(obj, exists=True)
            _, version = pages[-1]
            changes = client.watch(api_kind, version, metadata_only=metadata_only, seconds=_WATCH_SECONDS)
            async for event, obj in changes:
                if event != "BOOKMARK":
                    tell(obj, exists=event != "DELETED")
        except KubeError:
            await asyncio.sleep(1)
