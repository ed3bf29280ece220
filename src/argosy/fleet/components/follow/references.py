"""The branches, tags and ranges in a revision, and the same revision with commits and versions for them.

That one is ordinary content, so rendering, rollbacks and history need not know of `follow`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import msgspec

from argosy.argocd.sources import checked_repo_url
from argosy.argocd.version_ranges import range_in
from argosy.core.objects import Obj, canonical_json, digest
from argosy.fleet.components import placeholders
from argosy.fleet.components.model import MAX_OVERRIDES
from argosy.fleet.components.revisions import Layers, RenderError, Revision, Variant, revision_of, sources_in

_COMMIT = re.compile(r"[0-9a-fA-F]{7,64}")
_DIGEST = re.compile(r"sha\d+:[0-9a-f]+")
_FIELDS = ("repoURL", "chart", "targetRevision", "tagPrefix")


class Reference(NamedTuple):
    url: str
    chart: str
    asked: str
    tag_prefix: str

    @property
    def key(self) -> str:
        return digest(self, 12)

    @property
    def shown_url(self) -> str:
        """A cluster's annotation may have put a password into it."""
        try:
            return checked_repo_url(self.url)
        except ValueError:
            return "(an invalid URL)"

    @property
    def in_git(self) -> bool:
        return not (self.chart or self.url.startswith("oci://"))

    @property
    def moves(self) -> bool:
        if self.chart:
            return range_in(self.asked) is not None
        return not (_COMMIT if self.in_git else _DIGEST).fullmatch(self.asked)

    @property
    def has_placeholders(self) -> bool:
        return bool(placeholders.facts_in(" ".join(self)))

    def filled(self, facts: Mapping[str, str]) -> "Reference":
        return Reference(*placeholders.filled(self, facts)) if "${" in "".join(self) else self

    def __str__(self) -> str:
        return f"{self.asked} of {f'chart {self.chart} in ' if self.chart else ''}{self.shown_url}"


class Wish(NamedTuple):
    """What one cluster is to have."""

    layers: Layers
    pins: tuple[str | None, ...]
    """By source. None leaves it as it is written."""


def reference_of(source: Obj) -> Reference:
    """Of an Application's source."""
    return Reference(*(source.get(field, "") for field in _FIELDS))


@lru_cache(maxsize=1024)
def written_in(variant: Variant) -> tuple[Reference, ...]:
    """By source, moving or not, and with their placeholders."""
    return tuple(map(reference_of, sources_in(variant.spec)))


def references_in(variant: Variant, facts: Mapping[str, str]) -> tuple[Reference, ...]:
    return tuple(reference.filled(facts) for reference in written_in(variant))


def unresolved(variant: Variant, facts: Mapping[str, str]) -> Reference | None:
    """One that a cluster's placeholders make, and that its revision has no result for."""
    own = (reference.filled(facts) for reference in written_in(variant) if reference.has_placeholders)
    return next((reference for reference in own if reference.moves), None)


@lru_cache(maxsize=128)
def shared_references(revision: Revision) -> dict[tuple[int | None, str], Reference]:
    """Those that are the same for every cluster, by override (None: the component) and source's name."""
    found = {}
    for index, name in _places(revision):
        variant = revision.variant(() if index is None else (index,))
        reference = written_in(variant)[_source_names(revision).index(name)]
        if not reference.has_placeholders and (reference := reference.filled({})).moves:
            found[index, name] = reference
    return found


def _places(revision: Revision) -> Iterator[tuple[int | None, str]]:
    yield from ((None, name) for name in _source_names(revision))
    chosen = set()
    for index in range(len(revision.content.overrides)):
        change = revision.change(index)
        for name, source in (
            {"": change["source"]} if "source" in change else change.get("sources", {})
        ).items():
            # A version in an override that only names a mirror would undo an earlier override's.
            if "targetRevision" in source or (name not in chosen and source.keys() & _FIELDS):
                yield index, name
            if "targetRevision" in source:
                chosen.add(name)


def pinned(component: str, content: str, pins: Mapping[Reference, str], wishes: Mapping[str, Wish]) -> str:
    """Each pin takes the place of its reference. Clusters that this does not serve get overrides by name."""
    written, draft = revision_of(component, content), msgspec.json.decode(content)
    for (index, name), reference in shared_references(written).items():
        if reference in pins:
            _set_version(draft if index is None else draft["overrides"][index], name, pins[reference])
    shared = revision_of(component, canonical_json(draft))
    corrections = {wish: _corrections(written, shared, wish) for wish in set(wishes.values())}
    groups = defaultdict(list)
    for cluster, wish in sorted(wishes.items()):
        if corrections[wish]:
            groups[corrections[wish]].append(cluster)
    for versions, clusters in groups.items():
        overrides = draft.setdefault("overrides", [])
        overrides.append({"name": f"follow-{len(overrides) + 1}", "clusters": {"names": clusters}})
        for name, version in versions:
            _set_version(overrides[-1], name, version)
    if len(draft.get("overrides", ())) > MAX_OVERRIDES:
        raise RenderError(f"with those for clusters' own commits, it has more than {MAX_OVERRIDES} overrides")
    return canonical_json(draft)


def _corrections(written: Revision, shared: Revision, wish: Wish) -> tuple[tuple[str, str], ...]:
    asked, given = (written_in(revision.variant(wish.layers)) for revision in (written, shared))
    wanted = (pin or reference.asked for pin, reference in zip(wish.pins, asked, strict=True))
    sources = zip(_source_names(written), wanted, given, strict=True)
    return tuple((name, version) for name, version, has in sources if version != has.asked)


def _set_version(block: Obj, name: str, version: str) -> None:
    """In the content or in an override, whose short form wins over its source's."""
    if name:
        block = block.setdefault("sources", {}).setdefault(name, {})
    elif "targetRevision" not in block:
        block = block.setdefault("source", {})
    block["targetRevision"] = version


def _source_names(revision: Revision) -> list[str]:
    """In the Application's order. The only source has none."""
    return sorted(revision.content.sources or [""])
