"""A world made of a fixed set of objects: the files of `validate` and `render`, or a test's table."""

import builtins
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any, TypeVar

from argosy.core.effects import Effect, Outcome, outcome_of
from argosy.core.index import Index, Indexer, label_anchors
from argosy.core.marks import is_owned_by
from argosy.core.model import Resource
from argosy.core.objects import ApiKind, Obj, Ref, labels_of, ref_of
from argosy.core.selectors import EVERYTHING, Selector
from argosy.core.world import Api, Mode, World

R = TypeVar("R", bound=Resource)
T = TypeVar("T")


class Snapshot(World):
    def __init__(
        self,
        objects: Iterable[Obj] = (),
        *,
        mode: Mode = Mode.OFFLINE,
        now: datetime | None = None,
        apis: Mapping[ApiKind, Api] | None = None,
        outcomes: Mapping[Effect[Any], Outcome[Any]] | None = None,
    ) -> None:
        self.mode = mode
        self.now = now or datetime.now(UTC)
        self._apis = apis or {}
        self._outcomes = dict(outcomes or {})
        self._objects: dict[ApiKind, dict[Ref, Obj]] = defaultdict(dict)
        self._indexes: dict[tuple[ApiKind, str | None, Selector, Indexer], Index] = {}
        self._parsed: dict[tuple[type[Resource], int], tuple[Obj, Any]] = {}
        for ref, obj in sorted(((ref_of(obj), obj) for obj in objects), key=lambda pair: pair[0]):
            self._objects[ref.api_kind][ref] = obj

    def get(self, ref: Ref) -> Obj | None:
        return self._objects[ref.api_kind].get(ref)

    def list(
        self, api_kind: ApiKind, namespace: str | None = None, selector: Selector = EVERYTHING
    ) -> builtins.list[Obj]:
        if selector.anchor:
            anchored = self.lookup(api_kind, namespace, label_anchors, selector.anchor)
            return [obj for obj in anchored if selector.matches(labels_of(obj))]
        return [
            obj
            for ref, obj in self._objects[api_kind].items()
            if namespace in (None, ref.namespace) and selector.matches(labels_of(obj))
        ]

    def lookup(
        self,
        api_kind: ApiKind,
        namespace: str | None,
        indexer: Indexer,
        key: str,
        among: Selector = EVERYTHING,
    ) -> builtins.list[Obj]:
        if (scope := (api_kind, namespace, among, indexer)) not in self._indexes:
            listed = self.list(api_kind, namespace, among)
            self._indexes[scope] = Index(indexer, ((ref_of(obj), obj) for obj in listed))
        return [obj for ref in self._indexes[scope].find(namespace, key) if (obj := self.get(ref))]

    def children(self, owner: Ref) -> builtins.list[Obj]:
        if self.offline:
            return []
        return [
            obj for objects in self._objects.values() for obj in objects.values() if is_owned_by(obj, owner)
        ]

    def api(self, api_kind: ApiKind) -> Api | None:
        return self._apis.get(api_kind)

    def outcome(self, effect: Effect[T], *, wait: bool = True) -> Outcome[T]:
        if effect not in self._outcomes and not effect.remote:
            import asyncio  # Only here: `validate` starts noticeably faster without it.
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor(1) as thread:  # The caller's own thread may be running an event loop.
                self._outcomes[effect] = thread.submit(asyncio.run, outcome_of(effect)).result()
        return self._outcomes.get(effect, Outcome())

    def random_bytes(self, count: int) -> bytes:
        """Nothing planned from a snapshot is applied, and `render` must give the same output twice."""
        return bytes(count)

    def parsed(self, model: type[R], obj: Obj) -> R:
        key = (model, id(obj))
        if key not in self._parsed:
            # Holding the object keeps its id from being used again.
            self._parsed[key] = (obj, super().parsed(model, obj))
        resource: R = self._parsed[key][1]
        return resource
