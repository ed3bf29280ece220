"""Which Team's globs match a text, and which overlap, without trying them all."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from argosy.core.globs import matches


class Claim(NamedTuple):
    glob: str
    team: str


class Claims:
    """A glob is filed under its text before the first `*` and after the last."""

    def __init__(self, claims: Iterable[Claim]) -> None:
        self._literal: dict[str, list[Claim]] = defaultdict(list)
        self._starred: dict[str, dict[str, list[Claim]]] = defaultdict(lambda: defaultdict(list))
        self._all = list(claims)
        for claim in self._all:
            if "*" in claim.glob:
                head, tail = _ends(claim.glob)
                self._starred[head][tail].append(claim)
            else:
                self._literal[claim.glob].append(claim)
        self._head_lengths = sorted(set(map(len, self._starred)))

    def on(self, text: str) -> list[Claim]:
        fitting = (claim for tails in self._under(text) for claim in _ending(tails, text))
        return [*self._literal.get(text, ()), *(claim for claim in fitting if matches(text, [claim.glob]))]

    def overlaps(self) -> dict[Claim, list[Claim]]:
        """For each claim, those of other Teams that some text would match as well."""
        found: dict[Claim, set[Claim]] = defaultdict(set)
        for claim in self._all:
            for other in self._around(claim.glob) if "*" in claim.glob else self.on(claim.glob):
                if other.team != claim.team:
                    found[claim].add(other)
                    found[other].add(claim)
        return {claim: sorted(others) for claim, others in found.items()}

    def _around(self, glob: str) -> Iterator[Claim]:
        """Two globs with stars overlap if their ends agree, since each star can take in the other's middle.

        Of such a pair, the one with the longer head finds the other, and at equal heads the longer tail.
        """
        head, tail = _ends(glob)
        for tails in self._under(head):
            yield from _ending(tails, tail)
            if tails is not self._starred[head]:
                yield from (claim for other in tails if other.endswith(tail) for claim in tails[other])

    def _under(self, text: str) -> Iterator[dict[str, list[Claim]]]:
        heads = (text[:length] for length in self._head_lengths if length <= len(text))
        return (self._starred[head] for head in heads if head in self._starred)


def _ending(tails: dict[str, list[Claim]], text: str) -> Iterator[Claim]:
    return (claim for start in range(len(text) + 1) for claim in tails.get(text[start:], ()))


def _ends(glob: str) -> tuple[str, str]:
    return glob.partition("*")[0], glob.rpartition("*")[2]
