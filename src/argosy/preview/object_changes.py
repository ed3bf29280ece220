"""How the objects of one Application differ, cut down to the fields that do."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from argosy.core.objects import Obj, Ref, annotations_of, dig
from argosy.manifests import secrets
from argosy.manifests.deployed import Key, ref_at
from argosy.offline.rendering import HIDDEN
from argosy.preview.changes import Change
from argosy.preview.dangers import judged

_SYNC_OPTIONS = "argocd.argoproj.io/sync-options"


def between(
    before: Mapping[Key, Obj], after: Mapping[Key, Obj] | None, *, cascades: bool
) -> Iterator[Change]:
    """Without `after` the Application is gone, and takes its objects along only if it `cascades`."""
    for key, obj in before.items():
        if key not in (after or {}):
            goes = (
                not _is_spared(obj, "Prune")
                if after is not None
                else cascades and not _is_spared(obj, "Delete")
            )
            yield judged(Change("delete" if goes else "release", ref_at(key, obj)))
    for key, obj in (after or {}).items():
        yield from changed(ref_at(key, obj), before.get(key), obj)


def changed(ref: Ref, before: Obj | None, after: Obj) -> Iterator[Change]:
    kind = ref.api_kind.kind
    if before is None:
        yield replace(judged(Change("create", ref, after=after)), after=secrets.hidden(after, kind, HIDDEN))
    elif before is not after and (parts := _narrowed(before, after)):
        old, new = (
            secrets.hidden(part, kind, f"(hidden, {age})")
            for part, age in zip(parts, ("old", "new"), strict=True)
        )
        yield replace(judged(Change("update", ref, None, before, after)), before=old, after=new)


def _is_spared(obj: Obj, what: str) -> bool:
    annotations = annotations_of(obj)
    options = [each.strip() for each in (annotations.get(_SYNC_OPTIONS) or "").split(",")]
    return f"{what}=false" in options or (
        what == "Delete" and annotations.get("helm.sh/resource-policy") == "keep"
    )


def _narrowed(before: Any, after: Any) -> tuple[Any, Any] | None:
    """What the two do not share, which is true of every cluster with this change. None if nothing."""
    if isinstance(before, dict) and isinstance(after, dict):
        old: Obj = {}
        new: Obj = {}
        for key in before | after:
            if before.get(key) is None or after.get(key) is None:
                old |= {key: before[key]} if before.get(key) is not None else {}
                new |= {key: after[key]} if after.get(key) is not None else {}
            elif parts := _narrowed(before[key], after[key]):
                old[key], new[key] = parts
        return (old, new) if old or new else None
    if (named := _by_name(before)) and (renamed := _by_name(after)):
        is_in_order = [name for name in named if name in renamed] == [
            name for name in renamed if name in named
        ]
        if is_in_order:
            parts = _narrowed(named, renamed)
            return parts and (_as_list(parts[0]), _as_list(parts[1]))
    # In Python, true equals 1.
    return (
        None if before == after and isinstance(before, bool) == isinstance(after, bool) else (before, after)
    )


def _by_name(items: Any) -> dict[str, Obj]:
    if not isinstance(items, list) or not all(isinstance(dig(item, "name"), str) for item in items):
        return {}
    named = {item["name"]: item for item in items}
    return named if len(named) == len(items) else {}


def _as_list(named: dict[str, Obj]) -> list[Obj]:
    return [{"name": name, **item} for name, item in named.items()]
