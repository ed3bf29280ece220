"""A finding is at once a line of `validate`, an admission denial or warning, and a condition."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

from argosy.core.text import elided

# A field is written "spec.source.repoURL", or as a tuple where it has an index or a key with dots:
# ("spec", "sources", name, "repoURL").
FieldPath = tuple[str | int, ...]
Field = str | FieldPath

# Of two characters. difflib needs about 0.1 s for as many.
_MAX_COMPARISONS = 1_000_000
# Both fit into one message, so that a long quotation pushes out neither the cause nor the remedy.
_MAX_PROBLEM, _MAX_REMEDY = 1300, 500


class Severity(Enum):
    """How each is treated:

    severity   admission  validate  status       last good objects
    ERROR      denies     error     Stalled      stay
    CONFLICT   warns      error     Stalled      stay
    WAITING    warns      warning   Reconciling  stay
    FAILURE    warns      warning   Stalled      follow the plan
    WARNING    warns      warning   Warning      follow the plan
    """

    ERROR = "error"
    CONFLICT = "conflict"
    WAITING = "waiting"
    FAILURE = "failure"
    WARNING = "warning"


@dataclass(frozen=True)
class Finding:
    severity: Severity
    path: FieldPath
    problem: str
    remedy: str
    reason: str

    @property
    def field(self) -> str:
        return field_name(self.path)

    @property
    def blocks(self) -> bool:
        return self.severity in (Severity.ERROR, Severity.CONFLICT, Severity.WAITING)

    @property
    def fails_validation(self) -> bool:
        return self.severity in (Severity.ERROR, Severity.CONFLICT)

    def __str__(self) -> str:
        problem, remedy = elided(self.problem, _MAX_PROBLEM), elided(self.remedy, _MAX_REMEDY)
        message = f"{problem}; {remedy}" if remedy else problem
        return f"{self.field}: {message}" if self.path else message


class Blocked(Exception):
    """Ends a plan early: nothing is applied or pruned, and the findings say why."""

    def __init__(self, *findings: Finding) -> None:
        super().__init__(*map(str, findings))
        self.findings = findings


def field_name(path: FieldPath) -> str:
    steps = (f"[{step}]" if isinstance(step, int) or "." in step else f".{step}" for step in path)
    return "".join(steps).removeprefix(".")


def path_of(field: Field) -> FieldPath:
    if isinstance(field, tuple):
        return field
    return tuple(field.split(".")) if field else ()


def error(field: Field, problem: str, remedy: str, reason: str = "InvalidSpec") -> Finding:
    """Wrong in the object itself, or forbidden by the Platform. Never a matter of other objects."""
    return Finding(Severity.ERROR, path_of(field), problem, remedy, reason)


def conflict(field: Field, problem: str, remedy: str, reason: str = "Conflict") -> Finding:
    """At odds with another object: someone else holds what this resource claims."""
    return Finding(Severity.CONFLICT, path_of(field), problem, remedy, reason)


def waiting(field: Field, problem: str, remedy: str, reason: str = "ReferenceNotFound") -> Finding:
    """Something that is needed is not there yet."""
    return Finding(Severity.WAITING, path_of(field), problem, remedy, reason)


def failure(field: Field, problem: str, remedy: str, reason: str) -> Finding:
    """The plan is sound and is carried out, but something out there does not work."""
    return Finding(Severity.FAILURE, path_of(field), problem, remedy, reason)


def warning(field: Field, problem: str, remedy: str, reason: str = "Advice") -> Finding:
    return Finding(Severity.WARNING, path_of(field), problem, remedy, reason)


class Hints:
    """Names the closest of the known words, in any letter case.

    Where users write both the words and the mistakes, one of these serves all the mistakes: it gives up
    on comparing once that has cost about as much as one large list.
    """

    def __init__(self, known: Iterable[str]) -> None:
        self._by_lower = {word.lower(): word for word in known}
        self._characters = sum(map(len, self._by_lower))
        self._comparisons_left = _MAX_COMPARISONS

    def closest(self, word: str) -> str | None:
        word = word[:100].lower()
        cost = (len(word) + 1) * self._characters
        if word in self._by_lower or cost > self._comparisons_left:
            return self._by_lower.get(word)
        self._comparisons_left -= cost
        closest = difflib.get_close_matches(word, self._by_lower, n=1, cutoff=0.7)
        return self._by_lower[closest[0]] if closest else None

    def remedy(self, word: str, otherwise: str) -> str:
        closest = self.closest(word)
        return otherwise if closest is None else f'did you mean "{closest}"?'


def did_you_mean(word: str, known: Iterable[str], otherwise: str) -> str:
    """A remedy that names the closest of the known words, in any letter case."""
    return Hints(known).remedy(word, otherwise)
