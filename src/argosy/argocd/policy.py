"""Lines of Argo CD's RBAC policy. One malformed line breaks the whole policy, so none is made by hand."""

import re
from typing import Literal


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
