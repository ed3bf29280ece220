"""A world that can be written to: objects laid over another world, and a record of who read what."""

import builtins
from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

from argosy.core.apikinds import CRD
from argosy.core.effects import Effect, Outcome
from argosy.core.model import Resource
from argosy.core.objects import ApiKind, Obj, Ref, dig, labels_of, ref_of
from argosy.core.selectors import EVERYTHING, Selector
from argosy.core.world import Api, World

R = TypeVar("R", bound=Resource)
T = TypeVar("T")
_Scope = tuple[ApiKind, str | None]
_Maker = Callable[[Ref], Obj | None]


class Workbench(World):
    def __init__(self, base: World) -> None:
        self.base = base
        self.mode, self.now, self.operator_namespace = base.mode, base.now, base.operator_namespace
        self.apis: dict[ApiKind, Api] = {}
        self.reader: Ref | None = None
        """Whose reads are being recorded."""
        self._laid: dict[ApiKind, dict[Ref, Obj | None]] = {CRD: {}}
        self._deferred: dict[ApiKind, dict[Ref, _Maker]] = defaultdict(dict)
        self._remembered: dict[object, Any] = {}
        self._listings: dict[_Scope, builtins.list[Obj]] = {}
        self._getters: dict[Ref, set[Ref | None]] = defaultdict(set)
        self._listers: dict[_Scope, dict[Selector, set[Ref | None]]] = defaultdict(lambda: defaultdict(set))

    def put(self, ref: Ref, obj: Obj | None) -> set[Ref]:
        """Lays an object, or its absence, over the base. Returns those who read what this changes."""
        before = self.peek(ref)
        if before == obj:
            return set()
        self._laid[ref.api_kind][ref] = obj
        self._remembered.clear()
        if ref.api_kind == CRD:
            self.apis |= _apis_of(obj)
        readers = set(self._getters.get(ref, ()))
        for scope in ((ref.api_kind, ref.namespace), (ref.api_kind, None)):
            self._listings.pop(scope, None)
            for selector, listers in self._listers.get(scope, {}).items():
                if any(each is not None and selector.matches(labels_of(each)) for each in (before, obj)):
                    readers |= listers
        return {reader for reader in readers if reader is not None}

    def put_lazily(self, ref: Ref, make: _Maker) -> set[Ref]:
        """As `put`, but the object is not made until its kind is first read. Most kinds never are."""
        if ref.api_kind in self._laid:
            return self.put(ref, make(ref))
        self._deferred[ref.api_kind][ref] = make
        return set()

    def peek(self, ref: Ref) -> Obj | None:
        """`get`, with no record of the read."""
        laid = self._laid_of(ref.api_kind)
        return laid[ref] if ref in laid else self.base.get(ref)

    def get(self, ref: Ref) -> Obj | None:
        self._getters[ref].add(self.reader)
        return self.peek(ref)

    def list(
        self, api_kind: ApiKind, namespace: str | None = None, selector: Selector = EVERYTHING
    ) -> builtins.list[Obj]:
        self._listers[api_kind, namespace][selector].add(self.reader)
        laid = self._laid_of(api_kind)
        if (api_kind, namespace) not in self._listings:
            within = (laid[ref] for ref in sorted(ref for ref in laid if namespace in (None, ref.namespace)))
            self._listings[api_kind, namespace] = [obj for obj in within if obj is not None]
        above = self._listings[api_kind, namespace]
        if selector.requirements:
            above = [obj for obj in above if selector.matches(labels_of(obj))]
        below = [obj for obj in self.base.list(api_kind, namespace, selector) if ref_of(obj) not in laid]
        return sorted([*below, *above], key=ref_of) if below else [*above]

    def children(self, owner: Ref) -> builtins.list[Obj]:
        return self.base.children(owner)

    def api(self, api_kind: ApiKind) -> Api | None:
        return self.apis.get(api_kind) or self.base.api(api_kind)

    def outcome(self, effect: Effect[T], *, wait: bool = True) -> Outcome[T]:
        return self.base.outcome(effect, wait=wait)

    def random_bytes(self, count: int) -> bytes:
        return self.base.random_bytes(count)

    def once(self, reading: Callable[[World], T]) -> T:
        if (key := (self.reader, reading)) not in self._remembered:
            self._remembered[key] = reading(self)
        result: T = self._remembered[key]
        return result

    def parsed(self, model: type[R], obj: Obj) -> R:
        return self.base.parsed(model, obj)

    def _laid_of(self, api_kind: ApiKind) -> dict[Ref, Obj | None]:
        if api_kind not in self._laid:
            self._laid[api_kind] = {ref: make(ref) for ref, make in self._deferred[api_kind].items()}
        return self._laid[api_kind]


def _apis_of(crd: Obj | None) -> dict[ApiKind, Api]:
    spec, versions = dig(crd, "spec"), dig(crd, "spec", "versions")
    api = Api(str(dig(spec, "names", "plural")), dig(spec, "scope") != "Cluster")
    return {
        ApiKind(f"{dig(spec, 'group')}/{dig(version, 'name')}", str(dig(spec, "names", "kind"))): api
        for version in (versions if isinstance(versions, list) else ())
    }
