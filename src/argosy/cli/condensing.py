"""Shortens a comparison for people: a change that varies by cluster is shown once, with its varying lines.

A cluster's name in a value, or a checksum of it, would otherwise repeat a change for every cluster.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from argosy.api.changes import Change, Comparison, Group, Waves
from argosy.cli.changes import Varying, clusters_of, difference
from argosy.core.objects import Ref
from argosy.core.text import printable, some

_MIN_VARIANTS = 3
"""Fewer are clearer apart."""


class _Variant(NamedTuple):
    change: Change
    clusters: list[str]
    lines: list[str]


def condensed(comparison: Comparison) -> Comparison:
    groups: dict[Hashable, Group] = {}
    for owner, change, clusters in _changes(comparison):
        if (key := (owner, frozenset(clusters))) not in groups:
            groups[key] = Group(owner, _among(comparison.rollouts[owner], set(clusters)), [])
        groups[key].changes.append(change)
    return comparison.with_groups(groups.values())


def _changes(comparison: Comparison) -> Iterator[tuple[Ref, Change, list[str]]]:
    of_object: dict[tuple[Ref, Ref, str, str], list[tuple[Change, list[str]]]] = defaultdict(list)
    for group in comparison.groups:
        for each in group.changes:
            of_object[group.owner, each.ref, each.action, each.danger].append((each, clusters_of(group)))
    for (owner, *_), found in of_object.items():
        alike: dict[Hashable, list[_Variant]] = defaultdict(list)
        for change, clusters in found:
            lines = list(difference(change)) if len(found) >= _MIN_VARIANTS else []
            alike[_shape(lines)].append(_Variant(change, clusters, lines))
        for variants in alike.values():
            if len(variants) < _MIN_VARIANTS:
                yield from ((owner, each.change, each.clusters) for each in variants)
            else:
                yield owner, _merged(variants), [name for each in variants for name in each.clusters]


def _shape(lines: list[str]) -> Hashable:
    """Each line's sign and depth."""
    return tuple((line[0], len(line) - len(line[1:].lstrip())) for line in lines)


def _merged(variants: list[_Variant]) -> Varying:
    lines = []
    for versions in zip(*(each.lines for each in variants), strict=True):
        places: dict[str, list[str]] = defaultdict(list)
        for line, variant in zip(versions, variants, strict=True):
            places[line] += variant.clusters
        for line, clusters in places.items():
            lines.append(f"{line}   # on {printable(some(clusters, 10))}" if len(places) > 1 else line)
    first = variants[0].change
    return Varying(first.action, first.ref, danger=first.danger, lines=tuple(lines))


def _among(waves: Waves, clusters: set[str]) -> Waves:
    return {wave: its for wave, names in waves.items() if (its := [n for n in names if n in clusters])}
