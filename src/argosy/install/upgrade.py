"""What `argosy install` makes of its options, given what the cluster has already."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from argosy import __version__
from argosy.core.objects import without_none
from argosy.install.installation import Installation, Present
from argosy.kube.errors import KubeError


@dataclass(frozen=True)
class Request:
    """What is left out stays as it is, so a bare `argosy install` undoes nothing."""

    namespace: str | None = None
    image: str | None = None
    pull_secrets: tuple[str, ...] | None = None
    monitoring: bool | None = None
    downgrade: bool = False
    env: Mapping[str, str] = field(default_factory=dict)
    """Laid over the variables that the operator has. An empty value removes one."""

    def applied_to(self, present: Present | None) -> Installation:
        if present:
            self._check(present)
        before = present.installation if present else Installation()
        given = {
            "namespace": self.namespace,
            "image": self.image or before.image or Installation().image,
            "pull_secrets": self.pull_secrets,
            "monitoring": self.monitoring,
            "env": {name: value for name, value in {**before.env, **self.env}.items() if value},
        }
        return replace(before, **without_none(given))

    def check_downgrade(self, crds_version: str | None) -> None:
        if crds_version and _release(crds_version) > _release(__version__) and not self.downgrade:
            raise KubeError(
                f"the cluster has the CRDs of Argosy {crds_version}, and those of {__version__} would drop "
                "newer fields; to go back, add --downgrade"
            )

    def _check(self, present: Present) -> None:
        before = present.installation
        if present.by_helm:
            raise KubeError(f"Helm manages the Argosy in {before.namespace}; change it with `helm upgrade`")
        if self.namespace not in (None, before.namespace):
            raise KubeError(
                f"Argosy is installed in {before.namespace}; to move it, run `argosy uninstall` first"
            )
        if present.version not in (None, __version__) and before.image and not self.image:
            raise KubeError(
                f"the cluster has Argosy {present.version}, and this is {__version__}; "
                f"name this version's image with --image (it was {before.image})"
            )


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"[0-9]+", version)[:3]]
