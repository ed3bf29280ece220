"""The models of the five kinds that configure the Argo CD in their namespace."""

import msgspec

from argosy.core.objects import Obj, annotations_of
from argosy.settings.model.config import ArgoCDConfig
from argosy.settings.model.health import CustomHealthCheck
from argosy.settings.model.plugin import ConfigManagementPlugin
from argosy.settings.model.repository import Repository, RepositoryCredentials

SETTINGS_MARK = "argosy.dev/settings"
"""On each shared ConfigMap and Secret: as JSON, the keys that each resource wrote. An instance's argocd-cm
has it once all its settings are in place."""

HAND_BACK = "argosy.dev/hand-back"
"""Set to "true" on one of those: a key that another manager holds too stays when its resource is deleted."""

NOBODY = "nobody"
"""In SETTINGS_MARK, it holds the entries that someone else put into a key to which several add."""


def record_in(obj: Obj | None) -> dict[str, list[str]]:
    """For each resource, the slots that it holds in one object. A record that was mangled counts as none."""
    try:
        return msgspec.json.decode(annotations_of(obj).get(SETTINGS_MARK, "{}"), type=dict[str, list[str]])
    except msgspec.DecodeError:
        return {}


__all__ = [
    "HAND_BACK",
    "NOBODY",
    "SETTINGS_MARK",
    "ArgoCDConfig",
    "ConfigManagementPlugin",
    "CustomHealthCheck",
    "Repository",
    "RepositoryCredentials",
    "record_in",
]
