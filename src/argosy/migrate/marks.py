"""The labels and annotations by which tools know what is theirs."""

from collections.abc import Mapping

from argosy.core.objects import Obj
from argosy.platform.model import matches
from argosy.settings.ledger import holders_in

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


def held_keys(obj: Obj) -> dict[str, str]:
    """Each key that Argosy wrote, with the kind and name of the resource that holds it."""
    return {slot.key: member for slot, member in holders_in(obj["metadata"]["name"], obj).items()}
