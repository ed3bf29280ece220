"""What a cluster gets from one revision of a component: the source, its overrides, the cluster's facts."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import msgspec

from argosy.argocd.cluster_secret import RegisteredCluster
from argosy.argocd.cluster_selector import Matcher
from argosy.core.findings import Blocked
from argosy.core.merging import deep_merge
from argosy.core.objects import Obj, canonical_json, dig, digest, without_none
from argosy.core.parsing import parse
from argosy.fleet.components import placeholders
from argosy.fleet.components.application_fields import misfit
from argosy.fleet.components.model import Content, FleetComponentSpec, Override

Layers = tuple[int, ...]
"""The overrides that apply to a cluster, by their places in the list."""


class RenderError(Exception):
    """A revision cannot be made to fit one cluster. The text says why."""


@dataclass(frozen=True)
class Variant:
    """An Application's spec, without project and server, and with its placeholders still in it."""

    id: str
    """A hash of the spec and the metadata."""
    spec: Obj = field(compare=False)
    facts: list[str] = field(compare=False)
    version: str = field(compare=False)
    pinned_by: str = field(compare=False)
    """The override that gives it another version than the component's, if one does."""
    metadata: Obj = field(default_factory=dict, compare=False)
    """The Application's labels and annotations."""


class Placement(NamedTuple):
    layers: Layers
    variant: Variant
    facts: dict[str, str]


class Revision:
    """Get one from `revision_of`, which remembers it and so its variants."""

    def __init__(self, component: str, content: Content) -> None:
        self.content = content
        self.base = content.model_dump(by_alias=True, exclude_defaults=True, exclude={"overrides"})
        self._component = component
        self._changes = [_change_of(override) for override in content.overrides]
        self._variants: dict[Layers, Variant] = {}
        # A fleet can have an override for each of its clusters.
        self._by_name: dict[str | None, list[tuple[int, Matcher]]] = defaultdict(list)
        for index, override in enumerate(content.overrides):
            matcher = Matcher(override.clusters)
            for name in [None] if matcher.names is None else matcher.names:
                self._by_name[name].append((index, matcher))

    @property
    def version(self) -> str:
        return self.variant(()).version

    def with_overrides(self, more: list[Override]) -> "Revision":
        overrides = [*self.content.overrides, *more]
        return Revision(self._component, self.content.model_copy(update={"overrides": overrides}))

    def override_name(self, index: int) -> str:
        return self.content.overrides[index].name or f"overrides[{index}]"

    def change(self, index: int) -> Obj:
        return self._changes[index]

    def layers(self, cluster: RegisteredCluster) -> Layers:
        if not self._changes:
            return ()
        candidates = (*self._by_name[None], *self._by_name.get(cluster.name, ()))
        return tuple(sorted([index for index, matches in candidates if matches(cluster)]))

    def place(self, cluster: RegisteredCluster) -> Placement:
        layers = self.layers(cluster)
        variant = self.variant(layers)
        facts = facts_of(cluster, variant.facts)
        if problem := misfit(
            variant.spec["destination"]["namespace"], variant.metadata.get("labels", {}), facts
        ):
            raise RenderError(problem)
        return Placement(layers, variant, facts)

    def merged(self, layers: Iterable[int]) -> Obj:
        """The content with these overrides, as users write it."""
        merged = self.base
        for index in layers:
            merged = _overridden(merged, self.change(index))
        return merged

    def variant(self, layers: Layers) -> Variant:
        if layers not in self._variants:
            try:
                content = parse(Content, self.merged(layers))
            except Blocked as invalid:
                names = " and ".join(map(self.override_name, layers))
                raise RenderError(f"with {names}, {invalid.findings[0]}") from None
            spec = self._application_spec(content)
            metadata = content.application_metadata.to_argocd() if content.application_metadata else {}
            whole = [spec, metadata] if metadata else spec
            version = version_in(spec)
            pinned = layers and version != self.version
            self._variants[layers] = Variant(
                id=digest(whole, 12),
                spec=spec,
                facts=placeholders.facts_in(canonical_json(whole)),
                version=version,
                pinned_by=self._last_to_set_a_version(layers) if pinned else "",
                metadata=metadata,
            )
        return self._variants[layers]

    def _last_to_set_a_version(self, layers: Layers) -> str:
        changes = ((index, _sources_by_name(self.change(index))) for index in reversed(layers))
        setters = (index for index, sources in changes if any("targetRevision" in s for s in sources))
        return self.override_name(next(setters))

    def _application_spec(self, content: Content) -> Obj:
        spec = content.argocd_sources()
        for source in sources_in(spec):
            if "chart" in source:
                source["helm"] = {"releaseName": self._component} | source.get("helm", {})
            if text := dig(source, "helm", "values"):
                source["helm"]["values"] = placeholders.in_nested_json(text)
        policy = content.sync_policy.to_argocd()
        options = policy.setdefault("syncOptions", [])
        if not any(option.startswith("CreateNamespace=") for option in options):
            options.append("CreateNamespace=true")
        if content.ignore_differences:
            spec["ignoreDifferences"] = [difference.dump() for difference in content.ignore_differences]
        namespace = content.destination.namespace or self._component
        return {**spec, "destination": {"namespace": namespace}, "syncPolicy": policy}


def facts_of(cluster: RegisteredCluster, needed: Iterable[str]) -> dict[str, str]:
    facts = {}
    for fact in needed:
        if (value := placeholders.look_up(fact, cluster)) is None:
            group, _, key = fact.partition(".")
            raise RenderError(f'the cluster has no {group[:-1]} "{key}", which ${{cluster.{fact}}} needs')
        facts[fact] = value
    return facts


def content_of(spec: FleetComponentSpec) -> str:
    """Without defaults, so that a field that a later Argosy adds does not start a rollout."""
    fields = set(Content.model_fields)
    return canonical_json(spec.model_dump(by_alias=True, exclude_defaults=True, include=fields))


def revision_name(serial: int, content: str) -> str:
    """The serial number keeps old orders from acting when the same content comes again."""
    return f"{serial}-{digest(content, 8)}"


def names_version(word: str, version: str) -> bool:
    """A commit may be cut short, as git and status do."""
    return word == version or (len(version) == 40 and len(word) >= 7 and version.startswith(word))


def serial_of(revision: str) -> int:
    """0 for no revision."""
    return int(revision.partition("-")[0] or 0)


@lru_cache(maxsize=128)
def revision_of(component: str, content: str) -> Revision:
    return Revision(component, parse(Content, msgspec.json.decode(content, type=dict)))


def sources_in(application_spec: Obj) -> list[Obj]:
    sources: list[Obj] = application_spec.get("sources") or [application_spec.get("source") or {}]
    return sources


def version_in(application_spec: Obj) -> str:
    versions = (source.get("targetRevision", "") for source in sources_in(application_spec))
    return ", ".join(dict.fromkeys(versions))


def _sources_by_name(content: Obj) -> list[Obj]:
    return [content["source"]] if "source" in content else list(content.get("sources", {}).values())


def _change_of(override: Override) -> Obj:
    change = override.model_dump(
        by_alias=True, exclude_none=True, include={"source", "sources", "destination", "application_metadata"}
    )
    if short := without_none({"values": override.values, "targetRevision": override.target_revision}):
        change["source"] = deep_merge(change.get("source", {}), short)
    return change


def _overridden(content: Obj, change: Obj) -> Obj:
    merged: Obj = deep_merge(content, change)
    if "source" in change:
        merged["source"] = _with_one_place(merged["source"], change["source"])
    for name, source in change.get("sources", {}).items():
        merged["sources"] = merged["sources"] | {name: _with_one_place(merged["sources"][name], source)}
    return merged


def _with_one_place(source: Obj, change: Obj) -> Obj:
    """An override's chart takes the place of a path, and the other way round."""
    given = {"chart", "path"} & change.keys()
    replaced = {"chart", "path"} - given if given else set()
    return {key: value for key, value in source.items() if key not in replaced}
