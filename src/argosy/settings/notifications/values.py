"""What is wrong in one value of argocd-notifications-cm, and which names it refers to.

An error keeps Argo CD from loading any of its notification settings. A warning costs only that value's use.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from argosy.argocd.versions import Version
from argosy.core.findings import FieldPath, Finding, did_you_mean, error, warning
from argosy.settings.notifications import shapes
from argosy.settings.notifications.expressions import expression_findings, selector_findings
from argosy.settings.notifications.go_templates import FUNCTIONS, NEWER_FUNCTIONS, template_fault
from argosy.settings.notifications.keys import (
    CONTEXT,
    DEFAULT_TRIGGERS,
    SECRET_KEY,
    SERVICE_TYPES,
    SUBSCRIPTIONS,
    Name,
    service_type_of,
)

_SHAPES: dict[str, Any] = {
    "template": shapes.TEMPLATE,
    "trigger": shapes.TRIGGER,
    CONTEXT: {str: str},
    DEFAULT_TRIGGERS: [str],
    SUBSCRIPTIONS: shapes.SUBSCRIPTIONS,
}
SORTS = ("service", *_SHAPES)


class Value(NamedTuple):
    """The value of a key, in Argo CD's shape."""

    key: str
    value: Any
    at: FieldPath
    """Where it was written."""

    @property
    def sort(self) -> str:
        return self.key.partition(".")[0]

    @property
    def shape(self) -> Any:
        return _SHAPES.get(self.sort) or shapes.OPTIONS.get(service_type_of(self.key))

    def texts(self) -> Iterator[tuple[FieldPath, str, str]]:
        """Each with its place, and the field that it is, or is an item of, in lower case."""
        for path, part, shape in shapes.parts(self.value, self.shape):
            if isinstance(part, str) and shape in (str, shapes.Secret):
                field = next((step for step in reversed(path) if isinstance(step, str)), "")
                yield (*self.at, *path), field.lower(), part


def is_read(key: str) -> bool:
    sort, dot, _ = key.partition(".")
    return sort == DEFAULT_TRIGGERS or (sort in SORTS and bool(dot) != (sort in (CONTEXT, SUBSCRIPTIONS)))


def value_findings(each: Value, version: Version | None) -> Iterator[Finding]:
    if each.sort == "service" and (finding := _on_service_key(each)):
        yield finding
        return
    yield from shapes.shape_findings(each.value, each.shape, each.at)
    functions = FUNCTIONS if version and version < Version(2, 13) else FUNCTIONS | NEWER_FUNCTIONS
    for at, field, text in each.texts():
        if each.sort == "template" and (fault := template_fault(text, functions)):
            yield error(at, *fault)
        elif each.sort == "trigger" and field in ("when", "onceper") and text:
            yield from expression_findings(text, at)
        elif each.sort == SUBSCRIPTIONS and field == "selector":
            yield from selector_findings(text, at)
        elif each.sort == SUBSCRIPTIONS and field == "recipients" and text.count(":") > 1:
            yield warning(at, "has a second colon, where Argo CD cuts it off", "write service:recipient")
    if service_type_of(each.key) == "github":
        yield from _github_findings(each)


def _on_service_key(each: Value) -> Finding | None:
    if each.key.count(".") > 2:
        return error(each.at, "has a dot in the name of a service", "write service.<type>.<name>")
    if (given := service_type_of(each.key)) not in SERVICE_TYPES:
        remedy = did_you_mean(given, SERVICE_TYPES, f"use one of {', '.join(sorted(SERVICE_TYPES))}")
        return error(each.at, f'has the type "{given}", which Argo CD does not know', remedy)
    return None


def _github_findings(each: Value) -> Iterator[Finding]:
    """It is the one service that Argo CD sets up while it loads its settings."""
    texts = {field: (at, text) for at, field, text in each.texts()}
    if "privatekey" not in texts:
        yield error(each.at, "has no privateKey", "add it")
    for at, text in (texts[field] for field in ("appid", "installationid") if field in texts):
        if not (text.isdecimal() or SECRET_KEY.fullmatch(text)):
            yield error(at, "is not a number", "write the ID that GitHub shows")


def references_in(each: Value) -> Iterator[tuple[Name, FieldPath]]:
    for at, field, text in each.texts():
        if each.sort == DEFAULT_TRIGGERS or (each.sort, field) == (SUBSCRIPTIONS, "triggers"):
            yield Name("trigger", text), at
        elif (each.sort, field) == ("trigger", "send"):
            yield Name("template", text), at
        elif (each.sort, field) == (SUBSCRIPTIONS, "recipients"):
            yield Name("service", text.partition(":")[0]), at
    for path, part, shape in shapes.parts(each.value, each.shape):
        if each.sort == "template" and len(path) == 2 and path[0] == "webhook":
            yield Name("service", str(path[1])), (*each.at, *path)
        elif shape is shapes.SUBSCRIPTIONS[0] and isinstance(part, dict) and not part.get("triggers"):
            yield Name(DEFAULT_TRIGGERS), (*each.at, *path)
    if each.key.startswith(f"{DEFAULT_TRIGGERS}."):
        yield Name("service", each.key.partition(".")[2]), each.at
