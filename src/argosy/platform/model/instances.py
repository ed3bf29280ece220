"""The Platform's rules for ArgoCDInstances."""

from pydantic import Field

from argosy.argocd.versions import DEFAULT_VERSION, OLDEST, VersionText
from argosy.core.fields import DnsLabel
from argosy.core.model import Model


class InstanceRules(Model):
    """Rules for ArgoCDInstances."""

    default_version: VersionText = str(DEFAULT_VERSION)
    """The version of an instance that names none. It is taken once, when the instance is created."""
    min_version: VersionText = str(OLDEST)
    """The oldest version that an instance may run."""
    channels: dict[DnsLabel, VersionText] = Field(default={}, max_length=50)
    """Versions by name, such as `stable`. Changing one moves the instances that have it as `channel`."""
    cluster_scoped_namespaces: list[DnsLabel] = ["argocd"]
    """The platform's own namespaces. Only here may an instance ask for `scope: Cluster`."""
