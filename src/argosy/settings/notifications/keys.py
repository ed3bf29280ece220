"""The keys of argocd-notifications-cm."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from argosy.argocd.versions import Version
from argosy.core.objects import Obj, digest
from argosy.settings.yaml_text import read_yaml

CONTEXT, SUBSCRIPTIONS, DEFAULT_TRIGGERS = "context", "subscriptions", "defaultTriggers"
BUILT_IN_KEY = "argosy.builtIn"
"""Argo CD does not read it. While any resource holds it, the built-in set is written."""

SECRET_KEY = re.compile(r"\$([-\w]+)", re.ASCII)
"""In a service's options, Argo CD puts that key of argocd-notifications-secret in its place."""

SERVICE_TYPES: dict[str, Version | None] = {
    **dict.fromkeys(("alertmanager", "awssqs", "email", "github", "googlechat", "grafana", "mattermost")),
    **dict.fromkeys(("newrelic", "opsgenie", "pagerduty", "pagerdutyv2", "pushover", "rocketchat")),
    **dict.fromkeys(("slack", "teams", "telegram", "webex", "webhook")),
    "teams-workflows": Version(3, 3),
    "nats": Version(3, 4),
    "gcppubsub": Version(3, 5),
}
"""Each with the first version that has it. An earlier one would load no notification settings at all."""


class Name(NamedTuple):
    """What a key defines, and others refer to."""

    sort: str
    """service, template, trigger, or defaultTriggers, which has no name."""
    name: str = ""


def name_of(key: str) -> Name | None:
    sort, _, name = key.partition(".")
    if sort in ("service", "template", "trigger") and name:
        return Name(sort, name.rpartition(".")[2] if sort == "service" else name)
    return Name(key) if key == DEFAULT_TRIGGERS else None


def service_key(service_type: str, name: str) -> str:
    return f"service.{name}" if name == service_type else f"service.{service_type}.{name}"


def service_type_of(key: str) -> str:
    return key.split(".")[1] if key.startswith("service.") else ""


def namesakes_of(key: str) -> list[str]:
    """The other keys that would define this one's service. Argo CD would pick one at random."""
    if not service_type_of(key):
        return []
    name = key.rpartition(".")[2]
    spellings = (f"service.{name}", *(f"service.{each}.{name}" for each in SERVICE_TYPES))
    return [each for each in spellings if each != key]


def subscription_entry(subscription: Obj) -> tuple[str, Obj]:
    """An item of a list has no name, so it is known by what it says."""
    said = {field: value for field, value in subscription.items() if value}
    return digest(said, 12), said


@lru_cache(maxsize=32)
def entries_of(key: str, text: str) -> Mapping[str, Any]:
    """Of `context` and `subscriptions`, to which several resources add. Nothing if the key is broken."""
    with suppress(ValueError):
        if key == CONTEXT:
            return msgspec.convert(read_yaml(text), dict[str, Any])
        return dict(map(subscription_entry, msgspec.convert(read_yaml(text), list[dict[str, Any]])))
    return {}
