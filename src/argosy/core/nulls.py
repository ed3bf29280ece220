"""A null among Helm values or in a patch removes a key, but client-side `kubectl apply` drops the null."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import msgspec

from argosy.core.findings import FieldPath, Finding, warning
from argosy.core.marks import LAST_APPLIED
from argosy.core.objects import Obj, annotations_of, dig

_SYNC_OPTIONS, _SERVER_SIDE = "argocd.argoproj.io/sync-options", "ServerSideApply=true"
_REMEDY = f"apply with --server-side or, under Argo CD, with the annotation {_SYNC_OPTIONS}: {_SERVER_SIDE}"
# In any other field, a null is the same as no key.
_MERGED_FIELDS = ("values", "valuesObject", "merge")
_MAX_DEPTH = 100
_MAX_WARNINGS = 50


def nulls_at_risk(written: Obj) -> list[Finding]:
    """For a resource in a file, which does not tell how it will be applied unless it tells Argo CD."""
    if _SERVER_SIDE in str(dig(written, "metadata", "annotations", _SYNC_OPTIONS)):
        return []
    return _warnings(_nulls(written.get("spec")), "is null, which a client-side apply drops")


def nulls_lost(stored: Obj) -> list[Finding]:
    """For a resource as the API server got it. A client-side apply records what the file held."""
    record = annotations_of(stored).get(LAST_APPLIED, "")
    try:
        written = msgspec.json.decode(record) if "null" in record else None
    except (msgspec.DecodeError, RecursionError):
        return []
    lost = (path for path in _nulls(dig(written, "spec")) if not _has(stored, path))
    return _warnings(lost, "is null in the file, and this client-side apply has dropped it")


def _warnings(paths: Iterator[FieldPath], problem: str) -> list[Finding]:
    return [warning(path, problem, _REMEDY, "NullDropped") for path in islice(paths, _MAX_WARNINGS)]


def _nulls(value: Any, path: FieldPath = ("spec",), merged: bool = False) -> Iterator[FieldPath]:
    """The keys that hold a null which means something. A null that is an item of a list survives."""
    if not isinstance(value, dict | list) or len(path) > _MAX_DEPTH:
        return
    for step, member in value.items() if isinstance(value, dict) else enumerate(value):
        if member is None and merged and isinstance(step, str):
            yield (*path, step)
        elif isinstance(member, dict | list):
            # "values" is also a usual name for a source.
            opens = step in _MERGED_FIELDS and path[-1] != "sources"
            yield from _nulls(member, (*path, step), merged or opens)


def _has(value: Any, path: FieldPath) -> bool:
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return False
    return True
