"""The models of the five kinds that configure the Argo CD in their namespace."""

from argosy.settings.model.config import ArgoCDConfig
from argosy.settings.model.health import CustomHealthCheck
from argosy.settings.model.plugin import ConfigManagementPlugin
from argosy.settings.model.repository import Repository, RepositoryCredentials

SETTINGS_MARK = "argosy.dev/settings"
"""On each shared ConfigMap and Secret: as JSON, the keys that each resource wrote. An instance's argocd-cm
has it once all its settings are in place."""

HAND_BACK = "argosy.dev/hand-back"
"""Set to "true" on one of those: a key that another manager holds too stays when its resource is deleted."""

__all__ = [
    "HAND_BACK",
    "SETTINGS_MARK",
    "ArgoCDConfig",
    "ConfigManagementPlugin",
    "CustomHealthCheck",
    "Repository",
    "RepositoryCredentials",
]
