"""What an XNamespace with `clusters` needs before anything is planned for it."""

from collections.abc import Iterator

from argosy.core.apikinds import APPLICATION
from argosy.core.findings import Finding, conflict, error, waiting
from argosy.core.world import World
from argosy.platform.model import platform_of
from argosy.tenancy.delivery.clusters import team_for
from argosy.tenancy.delivery.reserved import component_in
from argosy.tenancy.model import XNamespace

_FIELD = "spec.clusters"


def check_delivery(namespace: XNamespace, world: World) -> Iterator[Finding]:
    if namespace.spec.managed_by:
        problem = "invites an Argo CD of the hub, where a namespace with `clusters` is not"
        yield error("spec.managedBy", problem, "remove one of the two")
    if component := component_in(namespace.name, world):
        problem = f"{namespace.name} is reserved for {component}, which deploys there"
        yield conflict("metadata.name", problem, "choose another", "Forbidden")
    if platform_of(world).tenancy.delivery is None:
        problem = "needs the Platform's tenancy.delivery, the chart that carries a namespace there"
        yield waiting(
            _FIELD, problem, "have the platform team run `argosy init --delivery`", "DeliveryNotSetUp"
        )
    if not world.serves(APPLICATION):
        yield waiting("", "the cluster lacks Argo CD's CRDs", "run `argosy install`", "CRDsMissing")
    team = team_for(namespace, world)
    if team.spec.clusters is None:
        problem = f"is set, but the Team {team.name} may use no cluster besides the hub"
        yield conflict(_FIELD, problem, "have the platform team give it `clusters`", "ClusterNotAllowed")
