"""Which override set each value."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import Any

from argosy.core.findings import FieldPath, field_name
from argosy.core.merging import deep_merge
from argosy.core.objects import Obj, canonical_json
from argosy.fleet.components.revisions import Layers, Revision


@dataclass(frozen=True)
class Origin:
    path: FieldPath
    value: Any
    layer: int | None
    """The override that set it, or None for the component itself."""
    beaten: Layers
    """Earlier overrides that gave it another value."""

    @property
    def field(self) -> str:
        return field_name(self.path)


def origins_of(revision: Revision, layers: Layers) -> list[Origin]:
    """One for every value of the sources, the destination and the metadata. A list is one value."""
    merged = revision.merged(layers)
    keys = ("source", "sources", "destination", "applicationMetadata")
    shown: Obj = {key: merged[key] for key in keys if merged.get(key)}
    return _origins(revision, layers, shown)


def particular_origins(revision: Revision, layers: Layers) -> list[Origin]:
    """Those in which a cluster differs from the component: set by an override, or with a placeholder."""
    by_path = {
        origin.path: origin for origin in (*_with_placeholders(revision), *_overridden(revision, layers))
    }
    merged = revision.merged(layers)
    return [origin for path, origin in sorted(by_path.items()) if _at(merged, path) == [origin.value]]


@lru_cache(maxsize=2048)
def contested(revision: Revision, layers: Layers) -> list[Origin]:
    """The values for which one override beats another."""
    return [origin for origin in _overridden(revision, layers) if origin.beaten]


@lru_cache(maxsize=1)
def _with_placeholders(revision: Revision) -> list[Origin]:
    return [origin for origin in origins_of(revision, ()) if "${cluster." in canonical_json(origin.value)]


def _overridden(revision: Revision, layers: Layers) -> list[Origin]:
    changes: Obj = reduce(deep_merge, map(revision.change, layers), {})
    return _origins(revision, layers, changes) if changes else []


def _origins(revision: Revision, layers: Layers, values: Obj) -> list[Origin]:
    changes = [(index, revision.change(index)) for index in layers]
    origins = []
    for path, value in leaves(values):
        setters = [(index, found[0]) for index, change in changes if (found := _at(change, path))]
        beaten = tuple(index for index, theirs in setters if theirs != value)
        origins.append(Origin(path, value, setters[-1][0] if setters else None, beaten))
    return origins


def leaves(value: Any, path: FieldPath = ()) -> Iterator[tuple[FieldPath, Any]]:
    if isinstance(value, dict) and value:
        for key in sorted(value):
            yield from leaves(value[key], (*path, key))
    else:
        yield path, value


def _at(value: Any, path: FieldPath) -> list[Any]:
    """The value in a list, which is empty if there is none: null is a value here."""
    for key in path:
        if not isinstance(value, dict) or key not in value:
            return []
        value = value[key]
    return [value]
