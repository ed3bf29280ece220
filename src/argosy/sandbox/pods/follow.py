"""Tells of every object of a kind, and then of every change to one."""

from collections.abc import Callable

from argosy.core.objects import ApiKind, Obj, Ref, ref_of
from argosy.kube.client import Client
from argosy.kube.errors import KubeError
from argosy.kube.reflector import Reflector


class Follower(Reflector[Obj]):
    """`changed` gets an object and whether it still exists. It may be told the same thing twice."""

    def __init__(
        self,
        client: Client,
        api_kind: ApiKind,
        changed: Callable[[Obj, bool], None],
        metadata_only: bool = False,
    ) -> None:
        super().__init__(client, api_kind, metadata_only=metadata_only)
        self._changed = changed
        self._known: set[Ref] = set()

    def keep(self, obj: Obj) -> Obj:
        return obj

    def replace(self, listed: dict[Ref, Obj], version: str) -> None:
        for gone in self._known - listed.keys():
            self.observe(self.api_kind.new(gone.name, gone.namespace), deleted=True)
        for obj in listed.values():
            self.observe(obj, deleted=False)

    def observe(self, obj: Obj, *, deleted: bool) -> None:
        (self._known.discard if deleted else self._known.add)(ref_of(obj))
        self._changed(obj, not deleted)

    def failed(self, failure: KubeError) -> float:
        return 1
