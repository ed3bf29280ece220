"""Turns a template and layers of parameters into the values that all clusters have, and overrides."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from argosy.core.findings import FieldPath, field_name
from argosy.core.objects import Obj, canonical_json
from argosy.fleet.components.model import MAX_OVERRIDES
from argosy.fleet.components.origins import leaves
from argosy.migrate.importing.application_sets.choices import Choice
from argosy.migrate.importing.application_sets.generators import Generated
from argosy.migrate.importing.application_sets.substitution import FACT, Parameters, Untranslatable
from argosy.migrate.importing.applications import helm_values
from argosy.migrate.importing.harvest import slug

_MAY_DIFFER = ("source", "sources", "destination", "applicationMetadata", "applicationName")


class YamlText(str):
    """Helm values that are read as YAML only once they are filled in."""

    __slots__ = ()


class _Case(NamedTuple):
    """The clusters that have just these layers, of those that matter to one value."""

    layers: int
    """A bit for each. In this order a case comes after all that have only some of its layers, and so wins."""
    clusters: Choice
    parameters: Parameters


def fill_in(template: Obj, generated: Generated, unquoted: Callable[[str], None]) -> Obj:
    """`template` is a component's spec with the set's templates still in it. `unquoted` is told of each Helm
    value of which YAML could make a number or a list. In a component a label is always text."""
    spec: Obj = {}
    overrides: dict[int, Obj] = defaultdict(dict)
    choices: dict[int, Choice] = {}
    cases_by_names: dict[frozenset[str], list[_Case]] = {}
    for path, written in leaves(template):
        generated.substitution.fill(dict.fromkeys(path), {})
        names = frozenset(generated.substitution.names_in(written))
        cases = cases_by_names[names] = cases_by_names.get(names) or _cases(names, generated)
        for place, (usual, *others) in _values(path, written, cases, generated, unquoted).items():
            _put(spec, place, usual)
            for case, value in _differing(cases[1:], others, usual):
                if path[0] not in _MAY_DIFFER:
                    raise Untranslatable(f"{field_name(place)} differs by cluster, and a component has one")
                choices[case.layers] = case.clusters
                _put(overrides[case.layers], place, value)
    written_out = [_override(choices[layers], overrides[layers]) for layers in sorted(overrides)]
    names_used = Counter(override["name"] for override in written_out)
    for number, override in enumerate(written_out, 1):
        override["name"] += f"-{number}" if names_used[override["name"]] > 1 else ""
    return spec | ({"overrides": written_out} if written_out else {})


def _cases(names: frozenset[str], generated: Generated) -> list[_Case]:
    """The first is that of no layer."""
    defaults = generated.defaults
    cases = [_Case(0, Choice(), {name: defaults[name] for name in names if name in defaults})]
    for index, layer in enumerate(generated.layers):
        own = {name: layer.parameters[name] for name in names if name in layer.parameters}
        fitting = [case for case in cases if own and not (case.clusters & layer.clusters).is_empty]
        if all({**case.parameters, **own} == case.parameters for case in fitting):
            continue
        new = [
            _Case(case.layers | 1 << index, case.clusters & layer.clusters, {**case.parameters, **own})
            for case in fitting
        ]
        cases += new[:1] if all(case.parameters == new[0].parameters for case in new) else new
        if len(cases) > MAX_OVERRIDES:
            raise Untranslatable(f"it would take more than {MAX_OVERRIDES} overrides")
    return cases


def _values(
    path: FieldPath, written: Any, cases: list[_Case], generated: Generated, unquoted: Callable[[str], None]
) -> dict[FieldPath, list[Any]]:
    """By field, its value in each case."""
    filled = [generated.substitution.fill(written, case.parameters) for case in cases]
    if not isinstance(written, YamlText):
        return {path: filled}
    documents = [dict(leaves(_read_values(text, unquoted), path)) for text in filled]
    if any(document.keys() != documents[0].keys() for document in documents):
        raise Untranslatable("the keys in helm.values differ by cluster, and an override removes none")
    return {place: [document[place] for document in documents] for place in documents[0]}


def _read_values(text: str, unquoted: Callable[[str], None]) -> Any:
    try:
        values = helm_values(text) or {}
        as_numbers = helm_values(FACT.sub(lambda m: "1" if "." in m[1] else m[0], text)) or {}
    except ValueError as unreadable:
        raise Untranslatable(f"helm.values {unreadable}") from None
    if any(FACT.search(key) for key in _keys_in(values)):
        raise Untranslatable("a key in helm.values is a template, and a component fills in only values")
    still_text = set(_places_of_text(as_numbers))
    for place in _places_of_text(values):
        if place not in still_text:
            unquoted(field_name(place))
    return values


def _places_of_text(value: Any, path: FieldPath = ()) -> Iterator[FieldPath]:
    if isinstance(value, str):
        yield path
    elif isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _places_of_text(inner, (*path, key))


def _keys_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        yield from value if isinstance(value, dict) else ()
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _keys_in(inner)


def _differing(cases: list[_Case], values: list[Any], usual: Any) -> list[tuple[_Case, Any]]:
    """The usual value needs an override only where an earlier one may have changed it."""
    kept: list[tuple[_Case, Any]] = []
    for case, value in zip(cases, values, strict=True):
        differs = canonical_json(value) != canonical_json(usual)
        if differs or any(not (case.clusters & earlier.clusters).is_empty for earlier, _ in kept):
            kept.append((case, value))
    return kept


def _put(obj: Obj, path: FieldPath, value: Any) -> None:
    for key in map(str, path[:-1]):
        obj = obj.setdefault(key, {})
    obj[str(path[-1])] = value


def _override(clusters: Choice, change: Obj) -> Obj:
    words = sorted(clusters.names or ()) or [
        f"{'' if operator == 'In' else operator} {' '.join(values) or key}"
        for key, operator, values in sorted(clusters.requirements)
    ]
    source = change.pop("source", {})
    short = {key: source.pop(key) for key in ("targetRevision", "values") if key in source}
    head = {"name": slug(" ".join(words) or "all"), "clusters": clusters.dump()}
    return head | short | ({"source": source} if source else {}) | change
