"""What the settings of a namespace tell its instance, which cannot judge them itself."""

import msgspec

from argosy.argocd.settings_keys import CM
from argosy.core.apikinds import CONFIG_MAP
from argosy.core.objects import annotations_of
from argosy.core.world import World

SETTINGS_REPORT = "argosy.dev/settings-report"
"""On `argocd-cm`, so that it changes in the same write as the settings. Absent while it says nothing."""


class Report(msgspec.Struct, frozen=True, omit_defaults=True):
    checked: str = ""
    """The version of its channel, while the instance runs another."""
    breaks: list[str] = []
    """What that version would break."""
    enforced: dict[str, list[str]] = {}
    """Each object in which the Platform holds keys, with those of them that Pods are given."""
    unmet: list[str] = []
    """What of the Platform's `config` does not work here."""
    outage: str = ""
    """Why the notifications controller sends nothing, if that is for a key that someone else wrote."""


def report_in(world: World, namespace: str) -> Report:
    """One that was mangled counts as none."""
    text = annotations_of(world.get(CONFIG_MAP.ref(CM, namespace))).get(SETTINGS_REPORT, "{}")
    try:
        return msgspec.json.decode(text, type=Report)
    except msgspec.DecodeError:
        return Report()
