"""A hotfix's content, which lies over a revision as one more override."""

from functools import lru_cache

import msgspec

from argosy.argocd.cluster_selector import ClusterSelector, Matcher
from argosy.core.objects import Obj, canonical_json, digest
from argosy.core.parsing import parse
from argosy.fleet.components.model import Hotfix, Override
from argosy.fleet.components.revisions import Layers, Revision


def patch_of(hotfix: Hotfix) -> str:
    """What makes an edition. The hotfix's other fields apply at once."""
    fields = set(Override.model_fields)
    return canonical_json(hotfix.model_dump(by_alias=True, exclude_defaults=True, include=fields))


def edition_of(hotfix: Hotfix) -> str:
    return f"{hotfix.name}@{digest(patch_of(hotfix), 8)}"


@lru_cache(maxsize=128)
def matcher_of(patch: str) -> Matcher:
    return Matcher(_parsed(patch).clusters)


def patched(revision: Revision, layers: Layers, patches: tuple[str, ...]) -> tuple[Revision, Layers]:
    """The revision with the patches as its last overrides, and a cluster's layers with theirs."""
    if not patches:
        return revision, layers
    first = len(revision.content.overrides)
    return _with_patches(revision, patches), (*layers, *range(first, first + len(patches)))


@lru_cache(maxsize=128)
def _with_patches(revision: Revision, patches: tuple[str, ...]) -> Revision:
    return revision.with_overrides([_as_override(_parsed(patch)) for patch in patches])


def _as_override(hotfix: Hotfix) -> Override:
    fields = {key: value for key, value in hotfix if key in Override.model_fields}
    own: Obj = {"name": f"hotfix {hotfix.name}", "clusters": ClusterSelector.of(names=[])}
    return Override.model_construct(**fields | own)


@lru_cache(maxsize=128)
def _parsed(patch: str) -> Hotfix:
    return parse(Hotfix, msgspec.json.decode(patch, type=dict))
