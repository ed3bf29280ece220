"""Findings about unquoted text that YAML reads as a number or a boolean. Only the file shows these."""

import re
from collections.abc import Iterator
from dataclasses import replace

from argosy.core.findings import FieldPath, Finding, warning
from argosy.core.objects import canonical_json
from argosy.core.parsing import QUOTE_IT
from argosy.files.documents import Document, Place
from argosy.files.scalars import resolve

_MAY_BE_SECRET = re.compile("password|secret|token", re.IGNORECASE)
_FREE_FORM = ("values", "valuesObject", "parameters")
# A version such as 1.10, or a commit such as 1234e56.
_LOSES_DIGITS = re.compile(r"[0-9]+\.[0-9]*0|[0-9]{2,}e[0-9]+")


def explained(finding: Finding, document: Document) -> Finding:
    """A model sees 1.1 where the file says 1.10. This says it in the file's own words."""
    written = document.place_of(finding.path).written
    if finding.remedy != QUOTE_IT or not written or _MAY_BE_SECRET.search(str(finding.path[-1])):
        return finding
    return replace(finding, problem=f"{_reading(written)}, but must be text", remedy=_quoted(written))


def lost_digits(document: Document) -> Iterator[Finding]:
    """Free-form maps take any type, so no model can notice."""
    for path, written in _numbers_in_free_form(document.place_of(("spec",)), ("spec",), False):
        if _LOSES_DIGITS.fullmatch(written) and path[-1] != "cpu":
            yield warning(path, _reading(written), f"if it is text, {_quoted(written)}", "Misread")


def _numbers_in_free_form(place: Place, path: FieldPath, within: bool) -> Iterator[tuple[FieldPath, str]]:
    for step, inner in (place.inside or {}).items():
        if inner.inside:
            yield from _numbers_in_free_form(inner, (*path, step), within or step in _FREE_FORM)
        elif within and inner.written:
            yield (*path, step), inner.written


def _reading(written: str) -> str:
    value = resolve(written)
    sort = "boolean" if isinstance(value, bool) else "number"
    return f"{written} is read as the {sort} {canonical_json(value)}"


def _quoted(written: str) -> str:
    return f'write "{written}", in quotes'
