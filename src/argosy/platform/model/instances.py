"""The Platform's rules for ArgoCDInstances."""

from typing import Any

from pydantic import Field

from argosy.argocd.versions import DEFAULT_VERSION, OLDEST, Version, VersionText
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
    # These two are open here, and their own areas check them: whoever reads the Platform for a team then
    # neither loads those models, nor waits because one of the two is invalid.
    defaults: dict[str, Any] = {}
    """Fields of an ArgoCDInstance's spec, for the instances that do not set them."""
    config: dict[str, Any] = {}
    """An ArgoCDConfig's spec, for every instance. It wins over the teams'. The Secrets that it names are
    read in each instance's namespace."""

    def version_on(self, channel: str) -> Version | None:
        return Version.parse(self.channels[channel]) if channel in self.channels else None
