"""The labels and annotations by which tools know what is theirs."""

import json
from collections.abc import Mapping

from argosy.argocd.customizations import WILDCARD_KEY
from argosy.core.objects import Obj, annotations_of
from argosy.platform.model import matches
from argosy.settings.model import SETTINGS_MARK

_TOOLS_KEYS = (
    "app.kubernetes.io/*",
    "argocd.argoproj.io/*",
    "argosy.dev/*",
    "checksum/*",
    "deployment.kubernetes.io/*",
    "helm.sh/*",
    "meta.helm.sh/*",
    "kubectl.kubernetes.io/*",
    "kubernetes.io/metadata.name",
    "notified.notifications.argoproj.io",
    "openshift.io/*",
    "*.toolkit.fluxcd.io/*",
    "managed-by",
)


def users_entries(entries: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in entries.items() if not matches(key, _TOOLS_KEYS)}


def settings_record(obj: Obj | None) -> dict[str, list[str]]:
    """For each of Argosy's resources, the slots that it holds in a shared ConfigMap or Secret."""
    record: dict[str, list[str]] = json.loads(annotations_of(obj).get(SETTINGS_MARK, "{}"))
    return record


def held_keys(obj: Obj | None) -> dict[str, str]:
    """Each key that Argosy wrote, with the resource that holds it."""
    return {
        WILDCARD_KEY if slot.startswith(f"{WILDCARD_KEY}|") else slot: member.replace("/", " ")
        for member, slots in settings_record(obj).items()
        for slot in slots
    }
