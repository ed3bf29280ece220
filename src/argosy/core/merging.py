"""The four ways in which one JSON value is laid over another. None changes its arguments."""

from collections import defaultdict
from typing import Any

_APPLY_KEYS = {
    **dict.fromkeys(("containers", "env", "initContainers", "volumes"), "name"),
    "volumeMounts": "mountPath",
}
_MERGE_KEYS = {
    **{field: (key,) for field, key in _APPLY_KEYS.items()},
    "imagePullSecrets": ("name",),
    "ports": ("containerPort", "port", "name"),
}


def deep_merge(base: Any, overlay: Any) -> Any:
    """Maps merge key by key; anything else in `overlay`, null included, replaces."""
    if not (isinstance(base, dict) and isinstance(overlay, dict)):
        return overlay
    return base | {key: deep_merge(base.get(key), value) for key, value in overlay.items()}


def merge_patch(base: Any, patch: Any) -> Any:
    """RFC 7386: as `deep_merge`, but null removes a key."""
    if not isinstance(patch, dict):
        return patch
    merged = dict(_as_map(base))
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = merge_patch(merged.get(key), value)
    return merged


def strategic_merge(base: Any, patch: Any) -> Any:
    """As `merge_patch`, but the lists that Kubernetes keys by name merge entry by entry."""
    return merge_patch(base, _with_whole_lists(base, patch, ""))


def apply_merge(base: Any, overlay: Any, field: str = "") -> Any:
    """Server-side apply, as nearly as it can be told without the API server."""
    if isinstance(base, dict) and isinstance(overlay, dict):
        return base | {key: apply_merge(base.get(key), value, key) for key, value in overlay.items()}
    if (by := _APPLY_KEYS.get(field)) and _is_keyed_list(base, by) and _is_keyed_list(overlay, by):
        entries = {entry[by]: entry for entry in base}
        return list(apply_merge(entries, {entry[by]: entry for entry in overlay}).values())
    return overlay


def _with_whole_lists(base: Any, patch: Any, field: str) -> Any:
    if isinstance(patch, dict):
        return {key: _with_whole_lists(_as_map(base).get(key), value, key) for key, value in patch.items()}
    if isinstance(patch, list) and field in _MERGE_KEYS:
        return _merge_entries(base if isinstance(base, list) else [], patch, field)
    return patch


def _merge_entries(base: list[Any], patch: list[Any], field: str) -> list[Any]:
    merged = dict(enumerate(base))
    places: dict[tuple[str, str], dict[int, None]] = defaultdict(dict)

    def identities(entry: Any) -> list[tuple[str, str]]:
        given = _as_map(entry)
        return [(key, repr(given[key])) for key in _MERGE_KEYS[field] if given.get(key) is not None]

    for place, entry in merged.items():
        for identity in identities(entry):
            places[identity][place] = None
    for free, entry in enumerate(patch, len(base)):
        place = next((place for identity in identities(entry)[:1] for place in places[identity]), free)
        old, before = merged.get(place), set(identities(merged.get(place)))
        if field in ("env", "volumes") and _sources(entry) - _sources(old):
            old = None  # It can have only one source, so a new one replaces the old.
        merged[place] = strategic_merge(old, entry)
        if _as_map(entry).get("$patch") == "delete":
            del merged[place]
        after = identities(merged.get(place))
        for identity in before.difference(after):
            del places[identity][place]
        for identity in after:
            places[identity][place] = None
    return list(merged.values())


def _sources(entry: Any) -> set[str]:
    """Of a volume or a variable, such as `emptyDir`, `value` or `secretKeyRef`."""
    source = _as_map(entry).get("valueFrom")
    fields = _as_map(entry if source is None else source)
    return {key for key, value in fields.items() if key != "name" and value is not None}


def _is_keyed_list(value: Any, key: str) -> bool:
    return isinstance(value, list) and all(isinstance(_as_map(entry).get(key), str) for entry in value)


def _as_map(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
