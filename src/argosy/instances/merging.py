"""A JSON merge patch in which the lists that Kubernetes keys by name merge entry by entry."""

from typing import Any

from argosy.core.objects import dig, merge_patch, without_none

_MERGE_KEYS = {
    **dict.fromkeys(("containers", "initContainers", "env", "volumes", "imagePullSecrets"), ("name",)),
    "volumeMounts": ("mountPath",),
    "ports": ("containerPort", "port", "name"),
}


def merge(base: Any, patch: Any) -> Any:
    return merge_patch(base, _with_whole_lists(base, patch, ""))


def _with_whole_lists(base: Any, patch: Any, field: str) -> Any:
    if isinstance(patch, dict):
        return {key: _with_whole_lists(dig(base, key), value, key) for key, value in patch.items()}
    if isinstance(patch, list) and field in _MERGE_KEYS:
        return _merge_entries(base if isinstance(base, list) else [], patch, field)
    return patch


def _merge_entries(base: list[Any], patch: list[Any], field: str) -> list[Any]:
    merged = list(base)
    for entry in patch:
        key = next((key for key in _MERGE_KEYS[field] if dig(entry, key) is not None), None)
        index = next((i for i, old in enumerate(merged) if key and dig(old, key) == entry[key]), len(merged))
        old = merged[index] if index < len(merged) else None
        if field in ("env", "volumes") and _sources(entry) - _sources(old):
            old = None  # It can have only one source, so a new one replaces the old.
        merged[index : index + 1] = [] if dig(entry, "$patch") == "delete" else [merge(old, entry)]
    return merged


def _sources(entry: Any) -> set[str]:
    """Of a volume or a variable, such as `emptyDir`, `value` or `secretKeyRef`."""
    fields = dig(entry, "valueFrom", default=entry)
    return without_none(fields).keys() - {"name"} if isinstance(fields, dict) else set()
