"""What a Blueprint may send to the clusters of a namespace. Argo CD carries it there, and reports on none."""

from collections.abc import Iterator

from argosy.blueprints.children import Made
from argosy.blueprints.expansion import Expansion, on_instance
from argosy.core.apikinds import SECRET
from argosy.core.findings import Blocked, Finding, conflict
from argosy.core.model import Resource
from argosy.core.world import World
from argosy.tenancy.model.travel import travels

_REMEDY = "leave it out there, with `when: ${!has(spec.clusters)}`"


def require_portable(blueprint: str, expansion: Expansion, host: Resource, world: World) -> None:
    leaving = (each for each in (*expansion.made, *expansion.pending) if travels(host, each.child.ref, world))
    if refusals := [on_instance(blueprint, finding) for each in leaving for finding in _refusals(each)]:
        raise Blocked(*refusals)


def _refusals(made: Made) -> Iterator[Finding]:
    step, ref = made.step, made.child.ref
    if step.api_kind == SECRET:
        why = "its data would stand in an Application, for all who can read that"
    elif step.ready_when or step.failed_when:
        why = "Argosy cannot see there whether it is ready"
    elif step.watches_cluster:
        why = "it refers to another entry, or another to it"
    else:
        return
    yield conflict(step.path, f"{ref} cannot go to other clusters, as {why}", _REMEDY, "CannotTravel")
