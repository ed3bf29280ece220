"""Which of a plan's objects travel, and how each is marked for the way."""

import re
from typing import NamedTuple

from argosy.core.apikinds import LIMIT_RANGE, NAMESPACE, NETWORK_POLICY, RESOURCE_QUOTA, ROLE_BINDING
from argosy.core.findings import Blocked, error
from argosy.core.marks import LAST_APPLIED
from argosy.core.objects import Obj, annotations_of, api_kind_of, canonical_json, ref_of, with_metadata
from argosy.core.plan import Child
from argosy.tenancy.delivery.applications import MADE_FOR
from argosy.tenancy.guardrails import GUARDRAIL_NAME
from argosy.tenancy.model import ADOPTED, XNamespace

MAX_BYTES = 128 * 1024
"""Argo CD keeps five copies of the values in an Application, and must still be able to store it."""

_SYNC_OPTIONS = "argocd.argoproj.io/sync-options"
# Argo CD takes an object with `helm.sh/hook` for a hook, and deletes it before each sync.
_HELMS = "helm.sh/"
# YAML has no place for these, or reads them as a line break.
_UNWRITABLE = re.compile("[\x7f-\x9f\ufffe\uffff]")


class Cargo(NamedTuple):
    """What one cluster gets."""

    made: list[Obj]
    """All but the roles, where Argosy makes the Namespace."""
    adopted: list[Obj]
    """The same, where it was handed over."""
    bindings: list[Obj]


def cargo_of(namespace: XNamespace, travelling: list[Child]) -> Cargo:
    bindings = [_without_hooks(child.obj) for child in travelling if child.ref.api_kind == ROLE_BINDING]
    others = [_protected(child) for child in travelling if child.ref.api_kind != ROLE_BINDING]
    for objects in (bindings, others):
        _check(objects)
    unnamed = _unnamed_guardrails(namespace)
    named = [obj for obj in others if not (api_kind_of(obj) in unnamed and _is_guardrail(obj))]
    # Argo CD would remove the labels of whoever holds this annotation, such as `kubectl apply`. So we do.
    adopted = _marked(named, LAST_APPLIED, canonical_json(NAMESPACE.new(namespace.name)))
    made = _marked(others, MADE_FOR, namespace.spec.owner.team)
    return Cargo(made, _marked(adopted, ADOPTED, "true"), bindings)


def with_deletion(objects: list[Obj], *, allowed: bool) -> list[Obj]:
    """Only the Namespace needs it: all else goes with that."""
    return _marked(objects, _SYNC_OPTIONS, "Prune=false" if allowed else "Prune=false,Delete=false")


def _protected(child: Child) -> Obj:
    """Even a cascading delete of the Application leaves it. A guardrail that the file drops is pruned."""
    stays = child.retain and not _is_guardrail(child.obj)
    own = annotations_of(child.obj).get(_SYNC_OPTIONS, "").split(",")
    options = dict.fromkeys(filter(None, [*own, "Prune=false" if stays else None, "Delete=false"]))
    return _annotated(_without_hooks(child.obj), _SYNC_OPTIONS, ",".join(options))


def _is_guardrail(obj: Obj) -> bool:
    ref = ref_of(obj)
    return ref.name == GUARDRAIL_NAME and ref.api_kind in (LIMIT_RANGE, RESOURCE_QUOTA, NETWORK_POLICY)


def _unnamed_guardrails(namespace: XNamespace) -> set[object]:
    """As on the hub, an adopted Namespace gets only what its file names."""
    spec = namespace.spec
    named = {
        LIMIT_RANGE: spec.quota or spec.limits,
        RESOURCE_QUOTA: spec.quota,
        NETWORK_POLICY: spec.network_policies,
    }
    return {kind for kind, field in named.items() if field is None}


def _without_hooks(obj: Obj) -> Obj:
    annotations = annotations_of(obj)
    kept = {key: value for key, value in annotations.items() if not key.startswith(_HELMS)}
    return obj if kept == annotations else with_metadata(obj, annotations=kept)


def _marked(objects: list[Obj], key: str, value: str) -> list[Obj]:
    return [_annotated(obj, key, value) if api_kind_of(obj) == NAMESPACE else obj for obj in objects]


def _annotated(obj: Obj, key: str, value: str) -> Obj:
    return with_metadata(obj, annotations={**annotations_of(obj), key: value})


def _check(objects: list[Obj]) -> None:
    """What Argo CD could not render or store would also hold up each later withdrawal."""
    texts = [canonical_json(obj) for obj in objects]
    for obj, text in zip(objects, texts, strict=True):
        if found := _UNWRITABLE.search(text):
            problem = f"{ref_of(obj)} would hold the character U+{ord(found[0]):04X}, which Helm cannot carry"
            raise Blocked(error("spec.clusters", problem, "remove it from the groups or annotations"))
    if (size := sum(len(text.encode()) for text in texts)) > MAX_BYTES:
        problem = (
            f"would send {size // 1024} KiB to each cluster at once, and the most is {MAX_BYTES // 1024}"
        )
        raise Blocked(error("spec.clusters", problem, "give it fewer groups or shorter annotations"))
