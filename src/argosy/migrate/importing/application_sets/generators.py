"""What a set's generators give each cluster, as parameters that all have and layers that some have."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from argosy.argocd.cluster_secret import IN_CLUSTER_NAME, is_in_cluster
from argosy.core.objects import Obj
from argosy.core.selectors import Requirement
from argosy.core.text import some
from argosy.migrate.importing.application_sets.choices import Choice, requirement_of, union
from argosy.migrate.importing.application_sets.substitution import (
    OF_A_CLUSTER,
    Parameters,
    Substitution,
    Untranslatable,
    fact,
)
from argosy.migrate.importing.fields import Fields

_KINDS = ("clusters", "list", "merge")
_IDENTITIES = {"name", "server"}
_NAME_KEYS = ("cluster", "clusterName", "name")


class Layer(NamedTuple):
    clusters: Choice
    parameters: Parameters


@dataclass
class Generated:
    substitution: Substitution
    alternatives: list[Layer]
    """Each selected cluster is in just one."""
    merged: list[Layer]
    """Laid over those, in order."""

    @property
    def clusters(self) -> Choice:
        return union([each.clusters for each in self.alternatives])

    @property
    def defaults(self) -> Parameters:
        """The commonest value of each parameter that all clusters have."""
        given = [each.parameters for each in self.alternatives]
        shared = (name for name in given[0] if all(name in each for each in given))
        return {name: Counter(each[name] for each in given).most_common(1)[0][0] for name in shared}

    @property
    def layers(self) -> list[Layer]:
        return [*(self.alternatives if len(self.alternatives) > 1 else ()), *self.merged]


@dataclass
class GeneratorReader:
    go: bool
    destination: Obj
    """The template's."""
    cluster_names: Mapping[str, str]
    """By server, as far as they are known."""
    remark: Callable[[str], None]
    _guessed: list[str] = field(default_factory=list)

    def read(self, generators: list[Fields]) -> Generated:
        kinds = {_kind_of(generator) for generator in generators}
        if not generators or len(kinds) > 1 or (kinds == {"merge"} and len(generators) > 1):
            raise Untranslatable("it needs one merge generator, or only cluster or only list generators")
        if kinds == {"merge"}:
            generated = self._merge(generators[0]["merge"])
        elif kinds == {"list"}:
            generated = self._of_elements(
                [each for one in generators for each in self._elements(one["list"])]
            )
        else:
            generated = self._of_clusters([self._clusters(each["clusters"]) for each in generators], [])
        if self._guessed:
            self.remark(
                "a component selects by name, so the list's clusters must be registered as "
                f"{some(self._guessed)}; with their Secrets in the input, their real names are taken"
            )
        return generated

    def _merge(self, merge: Fields) -> Generated:
        keys, generators = merge.take("mergeKeys", list) or [], merge.items("generators")
        kinds = [_kind_of(generator) for generator in generators]
        if not keys or len(kinds) < 2 or "merge" in kinds:
            raise Untranslatable("a merge needs mergeKeys, and two or more cluster or list generators")
        if set(kinds) == {"list"}:
            return self._of_elements(_merged([self._elements(each["list"]) for each in generators], keys))
        if kinds[0] != "clusters" or not set(keys) <= _IDENTITIES:
            raise Untranslatable(
                "a merge with a cluster generator must start with one, and go by name or server"
            )
        layers = []
        for kind, generator in zip(kinds[1:], generators[1:], strict=True):
            if kind == "clusters":
                layers.append(self._clusters(generator[kind]))
            else:
                layers += (self._for_one_cluster(each, keys) for each in self._elements(generator[kind]))
        return self._of_clusters([self._clusters(generators[0]["clusters"])], layers)

    def _clusters(self, generator: Fields) -> Layer:
        generator.expect("flatList", False, None)
        labels = generator.take("selector.matchLabels", dict) or {}
        requirements = {Requirement(key, "In", (value,)) for key, value in labels.items()}
        requirements.update(map(requirement_of, generator.items("selector.matchExpressions")))
        own = Substitution(self.go, OF_A_CLUSTER, from_secrets=True)
        values = {
            f"values.{key}": own.fill(_as_text(value), OF_A_CLUSTER)
            for key, value in (generator.take("values", dict) or {}).items()
        }
        return Layer(Choice(None, frozenset(requirements)), {**OF_A_CLUSTER, **values})

    def _of_clusters(self, alternatives: list[Layer], merged: list[Layer]) -> Generated:
        known = {name for layer in (*alternatives, *merged) for name in layer.parameters}
        generated = Generated(Substitution(self.go, known, from_secrets=True), alternatives, merged)
        for layer in (*alternatives, *merged):
            server, name = self._place(
                generated.substitution, {**alternatives[0].parameters, **layer.parameters}
            )
            if (server, name) not in ((fact("server"), ""), ("", fact("name"))):
                raise Untranslatable("its Applications do not deploy to the clusters that generate them")
        if generated.clusters == Choice():
            self.remark("a component covers Argo CD's own cluster only if that has a cluster Secret")
        return generated

    def _elements(self, generator: Fields) -> list[Parameters]:
        def name(key: str) -> str:
            # To a Go template, the key `a.b` is not the field b of a, and no plain field reaches it.
            return f'"{key}"' if self.go and "." in key else key

        elements = ({name(key): value for key, value in each.items()} for each in generator.maps("elements"))
        return [dict(_flattened(element)) for element in elements]

    def _of_elements(self, elements: list[Parameters]) -> Generated:
        if not elements:
            raise Untranslatable("its list has no elements")
        substitution = Substitution(self.go, {name for each in elements for name in each}, from_secrets=False)
        names = [self._name_of(*self._place(substitution, each), each) for each in elements]
        own = list(zip(names, elements, strict=True))
        spelling = [key for key in elements[0] if all(each.get(key) == name for name, each in own)]
        layers = [
            Layer(Choice.named(name), {**each, **dict.fromkeys(spelling, fact("name"))}) for name, each in own
        ]
        return Generated(substitution, layers, [])

    def _for_one_cluster(self, element: Parameters, keys: list[str]) -> Layer:
        server, name = (element.get(key) or "" if key in keys else "" for key in ("server", "name"))
        if not all(element.get(key) for key in keys):
            raise Untranslatable(f"an element of its list lacks the merge key {' or '.join(keys)}")
        name = self._name_of(server, name, element)
        same = {*keys, *(["name"] if element.get("name") == name else [])}
        return Layer(Choice.named(name), {key: value for key, value in element.items() if key not in same})

    def _place(self, substitution: Substitution, parameters: Parameters) -> tuple[str, str]:
        server, name = (
            substitution.fill(self.destination.get(key) or "", parameters) for key in ("server", "name")
        )
        return server, name

    def _name_of(self, server: str, name: str, element: Parameters) -> str:
        if known := name or self.cluster_names.get(server.rstrip("/")):
            return known
        if is_in_cluster(server):
            self.remark(f"Argo CD's own cluster needs a cluster Secret with the name {IN_CLUSTER_NAME}")
            return IN_CLUSTER_NAME
        if guess := next(filter(None, map(element.get, _NAME_KEYS)), None):
            self._guessed.append(guess)
            return guess
        raise Untranslatable("its list knows a cluster only by URL; add the clusters' Secrets to the input")


def _kind_of(generator: Fields) -> str:
    given = [
        key for key, inner in generator.entries().items() if key != "selector" and inner.peek() is not None
    ]
    if len(given) != 1 or given[0] not in _KINDS:
        which = " and ".join(given) or "empty"
        raise Untranslatable(f"a component has nothing like the {which} generator; it selects clusters")
    return given[0]


def _merged(lists: list[list[Parameters]], keys: list[str]) -> list[Parameters]:
    first, *others = ({tuple(map(each.get, keys)): each for each in elements} for elements in lists)
    if [len(each) for each in (first, *others)] != [len(elements) for elements in lists]:
        raise Untranslatable("two elements of one list have the same merge keys")
    return [
        {name: value for each in (first, *others) for name, value in each.get(key, {}).items()}
        for key in first
    ]


def _flattened(element: Obj, prefix: str = "") -> Iterator[tuple[str, str | None]]:
    for key, value in element.items():
        yield prefix + key, _as_text(value)
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")


def _as_text(value: Any) -> str | None:
    """As Go prints it, where that is beyond doubt: a million is 1e+06."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, str) or (isinstance(value, int) and abs(value) < 10**6) else None
