"""A live cluster as a world. Planners do not await, so they run in a thread whose reads block."""

import asyncio
import builtins
from collections import Counter
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from argosy.core.apikinds import SECRET
from argosy.core.findings import Blocked, error
from argosy.core.marks import is_owned_by
from argosy.core.objects import ApiKind, Obj, Ref, labels_of, ref_of
from argosy.core.selectors import EVERYTHING, Selector
from argosy.core.snapshot import Snapshot
from argosy.core.world import Api, Mode
from argosy.engine.inventory import Inventory
from argosy.kube.client import Client
from argosy.kube.errors import ApiError

T = TypeVar("T")
NO_RIGHT = "cannot be compared, as you may not"
_GETS_BEFORE_LISTING = 50


class ClusterWorld(Snapshot):
    """Each object is read once, when it is first asked for."""

    def __init__(self, client: Client, loop: asyncio.AbstractEventLoop) -> None:
        super().__init__(mode=Mode.PREVIEW)
        self._client = client
        self._loop = loop
        self._known: dict[Ref, Obj | None] = {}
        self._lists: dict[tuple[ApiKind, str | None, Selector], builtins.list[Obj]] = {}
        self._served: dict[ApiKind, Api | None] = {}
        self._gets: Counter[ApiKind] = Counter()

    def get(self, ref: Ref) -> Obj | None:
        if ref not in self._known and self.api(ref.api_kind):
            self._list_all_if_often_read(ref.api_kind)
            if (ref.api_kind, None, EVERYTHING) not in self._lists:
                self._known[ref] = self._read(self._client.get(ref), f"get {ref}")
        return self._known.get(ref)

    def list(
        self, api_kind: ApiKind, namespace: str | None = None, selector: Selector = EVERYTHING
    ) -> builtins.list[Obj]:
        key = (api_kind, namespace, selector)
        if key not in self._lists:
            if namespace:
                self._list_all_if_often_read(api_kind)
            self._lists[key] = self._listed(*key) if self.api(api_kind) else []
        return [*self._lists[key]]

    def children(self, owner: Ref) -> builtins.list[Obj]:
        listed = (self.get(ref) for ref in Inventory.of(self.get(owner) or {}).children)
        return [obj for obj in listed if obj and is_owned_by(obj, owner)]

    def api(self, api_kind: ApiKind) -> Api | None:
        if api_kind not in self._served:
            self._served[api_kind] = self._read(self._client.api(api_kind), f"discover {api_kind.kind}")
        return self._served[api_kind]

    def _list_all_if_often_read(self, api_kind: ApiKind) -> None:
        self._gets[api_kind] += 1
        if self._gets[api_kind] == _GETS_BEFORE_LISTING and api_kind != SECRET:
            with suppress(Blocked):
                self.list(api_kind)

    def _listed(self, api_kind: ApiKind, namespace: str | None, selector: Selector) -> builtins.list[Obj]:
        if (everything := self._lists.get((api_kind, None, EVERYTHING))) is not None:
            within = (obj for obj in everything if namespace in (None, ref_of(obj).namespace))
            return [obj for obj in within if selector.matches(labels_of(obj))]
        action = f"list {api_kind.kind} in {namespace or 'the whole cluster'}"
        objects = sorted(self._read(self._client.list(api_kind, namespace, selector), action), key=ref_of)
        return [self._known.setdefault(ref_of(obj), obj) or obj for obj in objects]

    def _read(self, request: Coroutine[Any, Any, T], action: str) -> T:
        try:
            return asyncio.run_coroutine_threadsafe(request, self._loop).result()
        except ApiError as refusal:
            if refusal.code != 403:
                raise
            problem = f"{NO_RIGHT} {action}"
            raise Blocked(error("", problem, "ask for that right", "Forbidden")) from None
