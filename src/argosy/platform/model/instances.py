"""The Platform's rules for ArgoCDInstances."""

from argosy.argocd.versions import DEFAULT_VERSION, OLDEST, VersionText
from argosy.core.fields import DnsLabel
from argosy.core.model import Model


class InstanceRules(Model):
    """Rules for ArgoCDInstances."""

    default_version: VersionText = str(DEFAULT_VERSION)
    """The version of an instance that names none. It is taken once, when the instance is created."""
    min_version: VersionText = str(OLDEST)
    """The oldest version that an instance may run."""
    cluster_scoped_namespaces: list[DnsLabel] = ["argocd"]
    """The platform's own namespaces. Only here may an instance ask for `scope: Cluster`."""
