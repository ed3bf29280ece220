"""The page as one file, with its style and script inside. Served or exported, it is the same."""

import base64
import hashlib
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from importlib import resources
from string import Template

import msgspec

from argosy.core.objects import Obj, canonical_json, timestamp
from argosy.ui.content import Content

_STYLES = ("base.css", "states.css", "views.css", "panel.css")
# They share one scope, and the last one starts the page.
_SCRIPTS = (
    *("dom.js", "route.js", "search.js", "parts.js", "knowledge.js"),
    *("overview.js", "fleet.js", "rollouts.js", "panel.js", "component.js", "instances.js", "teams.js"),
    "main.js",
)


def live_page() -> str:
    return _page(None, connect="'self'")


def exported_page(contents: Sequence[Content], now: datetime) -> str:
    """With the values of every cell. Most cells share most of theirs, so each is stored once."""
    values: dict[bytes, int] = {}
    details = {}
    for content in contents:
        for component, panel in content.panels():
            details[canonical_json([content.document["context"], *component, ""])] = panel
        for cell, detail in content.details():
            places = [
                values.setdefault(msgspec.json.encode(value), len(values)) for value in detail["values"]
            ]
            details[canonical_json([content.document["context"], *cell])] = detail | {"values": places}
    exported = {
        "at": timestamp(now),
        "hubs": [content.document for content in contents],
        "details": details,
        "values": list(map(msgspec.Raw, values)),
    }
    return _page(exported, connect="'none'")


def _page(exported: Obj | None, *, connect: str) -> str:
    style, script = _static(*_STYLES), _static(*_SCRIPTS)
    policy = (
        f"default-src 'none'; script-src {_hash_of(script)}; style-src {_hash_of(style)}; img-src data:; "
        f"connect-src {connect}; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    # Inside a script element, only "<" can end the data or change how it is read.
    data = msgspec.json.encode(exported).decode().replace("<", "\\u003c")
    return Template(_static("page.html")).substitute(policy=policy, style=style, script=script, exported=data)


@cache
def _static(*names: str) -> str:
    folder = resources.files(__package__) / "static"
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)


def _hash_of(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
