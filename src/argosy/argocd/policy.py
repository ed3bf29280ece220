"""Lines of Argo CD's RBAC policy. One malformed line breaks the whole policy, so none is made by hand."""

import math
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

from argosy.core.findings import did_you_mean

PolicyResource = Literal[
    "applications",
    "applicationsets",
    "projects",
    "clusters",
    "repositories",
    "write-repositories",
    "certificates",
    "accounts",
    "gpgkeys",
    "logs",
    "exec",
    "extensions",
    "*",
]
BUILT_IN_ROLES = ("role:admin", "role:readonly")

_RESOURCES = [resource for resource in get_args(PolicyResource) if resource != "*"]
_CRUD = ("get", "create", "update", "delete")
_ACTIONS = {
    "applications": (*_CRUD, "sync", "override"),
    "logs": ("get",),
    "exec": ("create",),
    "extensions": ("invoke",),
}
_ON_PARTS = re.compile(r"(action|update|delete)/.+")
_IN_PROJECT = ("applications", "applicationsets", "logs", "exec")
_FIELD = re.compile(r'\s*+(?:"((?:[^"]++|"")*+)"|([^",]*+))(,|$)')
_CLASS = re.compile(r"\[[^\]]*+\]?")


class PolicyLine(NamedTuple):
    number: int
    fields: list[str] | None
    """None if its quotes are malformed."""


@lru_cache(maxsize=256)  # Neighbouring lines share most of their fields.
def _field(text: str) -> str:
    # Argo CD splits the policy into lines before it reads quotes, so no quoting contains a line break.
    if not text or re.search(r"[\x00-\x1f\x7f]", text):
        raise ValueError("is empty or holds a control character; write one line of text")
    if text != text.strip() or any(special in text for special in ',"'):
        return '"' + text.replace('"', '""') + '"'
    return text


def permission_line(
    subject: str, resource: str, action: str, obj: str, effect: Literal["allow", "deny"] = "allow"
) -> str:
    """`resource`, `action` and `obj` are globs."""
    return ", ".join(["p", *map(_field, (subject, resource, action, obj)), effect])


def membership_line(subject: str, role: str) -> str:
    return f"g, {_field(subject)}, {_field(role)}"


def project_group(group: str) -> str:
    """A group as it must be written in an AppProject's role, which Argo CD pastes into a line as it is."""
    return _field(group)


def read_policy(text: str) -> Iterator[PolicyLine]:
    """The lines that are neither blank nor comments."""
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line and not line.startswith("#"):
            yield PolicyLine(number, _split(line))


def _split(line: str) -> list[str] | None:
    fields, position = [], 0
    while match := _FIELD.match(line, position):
        fields.append(match[2] if match[1] is None else match[1].replace('""', '"'))
        if not match[3]:
            return fields
        position = match.end()
    return None


def line_fault(fields: list[str] | None) -> tuple[str, str] | None:
    """Why a line would break the policy or say something other than it seems to, and the remedy."""
    if fields is None:
        return "has a stray quote", 'put quotes around a whole field, and write "" inside it'
    if (fields[0], len(fields)) not in (("p", 6), ("g", 3)) or not all(fields):
        shapes = '"p, subject, resource, action, object, allow" or "g, subject, role"'
        return "is not a rule, which would break the whole policy", f"write {shapes}"
    if any(field != field.rstrip() for field in fields):
        return "has a space before a comma, which becomes part of the word", "remove it"
    if fields[0] == "p" and fields[5] not in ("allow", "deny"):
        return "ends in neither allow nor deny", "end it in one of them, with no comment after it"
    return None


def resource_fault(resource: str) -> tuple[str, str] | None:
    if _matching(resource):
        return None
    remedy = did_you_mean(resource, _RESOURCES, f"use one of {', '.join(_RESOURCES)}")
    return f'"{resource}" is not a resource of Argo CD', remedy


def action_fault(resource: str, action: str) -> tuple[str, str] | None:
    resources = _matching(resource)
    known = list(dict.fromkeys(name for each in resources for name in _ACTIONS.get(each, _CRUD)))
    if "applications" in resources and (_ON_PARTS.fullmatch(action) or _matches("action/", action)):
        return None
    if not resources or any(_may_match(name, action) for name in known):
        return None
    remedy = did_you_mean(action, known, f"use one of {', '.join(known)}")
    return f'"{action}" is not an action on {resource}', remedy


def object_fault(resource: str, obj: str) -> tuple[str, str] | None:
    if resource in _IN_PROJECT and not re.search(r"[/*?{]", obj):
        return f'"{obj}" matches nothing, as {resource} are named <project>/<name>', f'write "{obj}/*"'
    return None


def _matching(resource: str) -> list[str]:
    return [name for name in _RESOURCES if _may_match(name, resource)]


def _may_match(word: str, glob: str) -> bool:
    """Alternatives in braces get the benefit of the doubt."""
    return "{" in glob or _matches(word, glob)


def _matches(word: str, glob: str) -> bool:
    """fnmatch looks for the end of each `[` anew, so it gets only a glob that is short enough to match."""
    if not any(special in glob for special in "*?["):
        return word == glob
    return _shortest_match(glob) <= len(word) and fnmatchcase(word, glob)


@lru_cache(maxsize=4)
def _shortest_match(glob: str) -> float:
    """Argo CD matches nothing with a `[` that is not closed."""
    is_open = glob.rfind("[") > glob.rfind("]")
    return math.inf if is_open else len(_CLASS.sub("?", glob).replace("*", ""))
