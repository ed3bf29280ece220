"""Finds objects by a key, so that N resources can each find their rivals without N x N reads."""

from collections.abc import Callable, Iterable

from argosy.core.objects import Obj, Ref, labels_of
from argosy.core.selectors import anchors_of

Indexer = Callable[[Obj], Iterable[str]]
"""Gives the keys of a stored object, which may be invalid. It is a module's function: worlds keep an
index for each one that they meet."""

Scope = tuple[str | None, str]
"""A namespace, or None for all, and a key."""


def keys_of(obj: Obj | None, indexer: Indexer) -> frozenset[str]:
    """An object of a shape that the indexer did not expect has none."""
    try:
        return frozenset(indexer(obj) if obj else ())
    except (AttributeError, LookupError, TypeError, ValueError):
        return frozenset()


def label_anchors(obj: Obj) -> list[str]:
    return anchors_of(labels_of(obj))


class Index:
    def __init__(self, indexer: Indexer, objects: Iterable[tuple[Ref, Obj | None]] = ()) -> None:
        self._indexer = indexer
        self._keys: dict[Ref, frozenset[str]] = {}
        self._refs: dict[Scope, set[Ref]] = {}
        for ref, obj in objects:
            self.put(ref, obj)

    def find(self, namespace: str | None, key: str) -> list[Ref]:
        return sorted(self._refs.get((namespace, key), ()))

    def put(self, ref: Ref, obj: Obj | None) -> list[Scope]:
        """Returns the scopes in which the object was, or is now."""
        before, after = self._keys.pop(ref, frozenset()), keys_of(obj, self._indexer)
        if after:
            self._keys[ref] = after
        scopes = [(namespace, key) for key in before | after for namespace in (None, ref.namespace)]
        for scope in scopes:
            refs = self._refs.setdefault(scope, set())
            (refs.add if scope[1] in after else refs.discard)(ref)
            if not refs:
                del self._refs[scope]
        return scopes
