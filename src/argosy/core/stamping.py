"""The marks that the engine adds to what a plan lists."""

from argosy.core import marks
from argosy.core.apikinds import SECRET
from argosy.core.objects import Obj, Ref, annotations_of, api_kind_of, digest, with_metadata
from argosy.core.plan import Child, Patch

_NAMING = {"apiVersion", "kind", "metadata"}


def patch_manager(owner: Ref) -> str:
    return f"{marks.FIELD_MANAGER}/{owner.api_kind.kind.lower()}-{marks.owner_id(owner)[:16]}"


def fold_manager(fold_name: str) -> str:
    return f"{marks.FIELD_MANAGER}/{fold_name}"


def digest_key(manager: str) -> str:
    return marks.DIGEST if manager == marks.FIELD_MANAGER else f"{marks.DIGEST}-{digest(manager, 8)}"


def stamped_child(child: Child, owner: Ref) -> Obj:
    return _with_digest(with_owner(child, owner), marks.FIELD_MANAGER)


def with_owner(child: Child, owner: Ref) -> Obj:
    metadata = child.obj["metadata"]
    retain = {marks.RETAIN: "true"} if child.retain else {}
    labels = {**(metadata.get("labels") or {}), marks.OWNER_LABEL: marks.owner_id(owner)}
    annotations = {**(metadata.get("annotations") or {}), marks.OWNED_BY: str(owner), **retain}
    return with_metadata(child.obj, labels=labels, annotations=annotations)


def stamped_patch(patch: Patch, manager: str) -> Obj:
    return patch.obj if holds_nothing(patch.obj) else _with_digest(patch.obj, manager)


def holds_nothing(obj: Obj) -> bool:
    return obj.keys() <= _NAMING and obj["metadata"].keys() <= {"name", "namespace", "resourceVersion"}


def _with_digest(obj: Obj, manager: str) -> Obj:
    hashed = with_metadata(obj, resourceVersion=None)
    if api_kind_of(obj) == SECRET:
        # A hash of a password could be guessed at. The values are compared directly instead.
        hashed["data"] = sorted(obj.get("data") or ())
    return with_metadata(obj, annotations={**annotations_of(obj), digest_key(manager): digest(hashed)})
