"""Versions and their ranges, as Argo CD and Helm read them: by the rules of Masterminds/semver 3.4."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

_LABELS = r"[-0-9A-Za-z]+(?:\.[-0-9A-Za-z]+)*"
_SUFFIX = rf"(?:-({_LABELS}))?(?:\+{_LABELS})?"
_VERSION = re.compile(rf"v?([0-9]{{1,19}})(?:\.([0-9]{{1,19}}))?(?:\.([0-9]{{1,19}}))?{_SUFFIX}")
_PART = r"([0-9]{1,19}|[xX*])"
_BOUND = rf"v?{_PART}(?:\.{_PART})?(?:\.{_PART})?{_SUFFIX}"
_TERM = re.compile(rf"(!=|>=|=>|<=|=<|~>|[=<>~^]|) *{_BOUND}(?: *$|, *(?=.)| +)")
_FROM_TO = re.compile(r"(?<![^ ,])([^ ,]+) +- +([^ ,]+)")
_SPELLINGS = {"=>": ">=", "=<": "<=", "~>": "~", "": "="}
_MAX_LENGTH = 512


class SemVer(NamedTuple):
    """Compares by precedence."""

    numbers: tuple[int, int, int]
    is_release: bool
    prerelease: tuple[tuple[bool, int, str], ...]


def version_of(text: str) -> SemVer | None:
    """It also reads `v1.2` and `1`."""
    match = _VERSION.fullmatch(text) if len(text) <= _MAX_LENGTH else None
    return _version([int(part or 0) for part in match.groups()[:3]], match[4]) if match else None


def _version(numbers: list[int], prerelease: str | None) -> SemVer | None:
    labels = prerelease.split(".") if prerelease else []
    if any(re.fullmatch("0[0-9]+", label) for label in labels):
        return None
    major, minor, patch = [*numbers, 0, 0, 0][:3]
    order = tuple((False, int(label), "") if label.isdigit() else (True, 0, label) for label in labels)
    return SemVer((major, minor, patch), not labels, order)


class _Term(NamedTuple):
    operator: str
    bound: SemVer
    given: int
    """How many of the three numbers are written, before any wildcard."""

    def allows(self, version: SemVer) -> bool:
        bound, given = self.bound, self.given

        def shares(count: int) -> bool:
            return version.numbers[:count] == bound.numbers[:count]

        match self.operator:
            case "<":
                return version < bound
            case ">=":
                return version >= bound
            case ">":
                return version.numbers[:given] > bound.numbers[:given] if given in (1, 2) else version > bound
            case "<=":
                count = given or 2
                return version <= bound if given == 3 else version.numbers[:count] <= bound.numbers[:count]
            case "!=" if given in (1, 2):
                return not shares(given) or (given == 2 and version.prerelease != bound.prerelease)
            case "!=":
                return version != bound
            case "=" if given == 3:
                return version == bound
            case "^":
                major, minor, _ = bound.numbers
                return version >= bound and shares(
                    1 if major or given == 1 else 2 if minor or given == 2 else 3
                )
        is_open = bound.numbers == (0, 0, 0) and given in (0, 3)
        return version >= bound and (is_open or shares(min(given, 2)))


@dataclass(frozen=True)
class Range:
    """Such as `1.x`, `^1.2`, `>=1.2, <2` or `1.2 - 1.4 || 2.*`."""

    _alternatives: tuple[tuple[_Term, ...], ...]

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """None if it is none. A plain version is a range here, but Argo CD takes it as it stands."""
        return cls._parse(text) if len(text) <= _MAX_LENGTH else None

    @classmethod
    @lru_cache(maxsize=1024)
    def _parse(cls, text: str) -> Self | None:
        alternatives = tuple(_terms(_FROM_TO.sub(r">=\1, <=\2", part).strip()) for part in text.split("||"))
        return cls(alternatives) if all(alternatives) else None

    def allows(self, version: SemVer) -> bool:
        """A prerelease fits only an alternative that names one."""
        return any(
            (version.is_release or not all(term.bound.is_release for term in terms))
            and all(term.allows(version) for term in terms)
            for terms in self._alternatives
        )

    def highest(self, names: Iterable[str]) -> str | None:
        """Of equals, the first. Names that are no versions are passed over."""
        fitting = ((name, found) for name in names if (found := version_of(name)) and self.allows(found))
        return max(fitting, key=lambda pair: pair[1], default=(None,))[0]


def range_in(target_revision: str) -> Range | None:
    """The range by which Argo CD would choose, if it would."""
    return None if version_of(target_revision) else Range.parse(target_revision)


def _terms(text: str) -> tuple[_Term, ...]:
    """Empty if any is malformed."""
    terms, position = [], 0
    while position < len(text):
        if not (match := _TERM.match(text, position)):
            return ()
        parts = [*match.groups()[1:4], None]
        given = next(index for index, part in enumerate(parts) if not (part or "").isdigit())
        if not (bound := _version([int(part or 0) for part in parts[:given]], match[5])):
            return ()
        terms.append(_Term(_SPELLINGS.get(match[1], match[1]), bound, given))
        position = match.end()
    return tuple(terms)
