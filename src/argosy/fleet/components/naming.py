"""The names that `applicationName` gives. Argo CD would overwrite any Application that has one of them."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from argosy.argocd.cluster_secret import RegisteredCluster
from argosy.argocd.cluster_selector import Matcher
from argosy.core.apikinds import APPLICATION
from argosy.core.findings import Finding, failure
from argosy.core.marks import ADOPT
from argosy.core.objects import Obj, annotations_of, dig, labels_of
from argosy.core.text import some
from argosy.fleet.components import placeholders
from argosy.fleet.components.application_fields import is_application_name
from argosy.fleet.components.application_set import ASSIGNMENT, COMPONENT_LABEL, application_name, owning_sets
from argosy.fleet.components.inputs import Inputs
from argosy.fleet.components.model import FleetComponentSpec
from argosy.fleet.components.revisions import RenderError, facts_of
from argosy.fleet.components.selection import Selected


class Nameless(NamedTuple):
    """Why a cluster cannot have its name."""

    reason: str
    taken: bool = False


def name_for(pattern: str, cluster: RegisteredCluster) -> str:
    name = str(placeholders.filled(pattern, facts_of(cluster, placeholders.facts_in(pattern))))
    if not is_application_name(name):
        raise RenderError(f'applicationName comes out as "{name[:100]}", which is not a legal name')
    return name


def give_names(
    spec: FleetComponentSpec, inputs: Inputs, selected: Mapping[str, Selected]
) -> dict[str, Nameless]:
    """To the members that have no Application yet. Returns those that must go on without one."""
    patterns = [(Matcher(o.clusters), o.application_name) for o in spec.overrides[::-1] if o.application_name]
    if not (patterns or spec.application_name):
        return {}
    members, nameless = inputs.state.members, {}
    holders = {member.application: member.cluster for member in inputs.state.deployed()}
    for name in sorted(name for name in selected if not members[name].revision):
        member, cluster = members[name], selected[name].cluster
        pattern = next((text for selects, text in patterns if selects(cluster)), spec.application_name)
        if pattern is None:
            continue
        # Whatever reads the state must not take another's Application for this cluster's.
        member.application = application_name(inputs.name, f"{name} {cluster.server}")
        try:
            wanted = name_for(pattern, cluster)
        except RenderError as error:
            nameless[name] = Nameless(str(error))
            continue
        app = None if inputs.world.offline else inputs.world.get(APPLICATION.ref(wanted, inputs.namespace))
        if wanted in holders:
            nameless[name] = Nameless(f"the name {wanted} is that of {holders[wanted]}'s Application", True)
        elif app and not may_take(app, inputs.name, cluster.server):
            nameless[name] = Nameless(taken_by(app), True)
        else:
            member.application, holders[wanted] = wanted, name
    return nameless


def may_take(app: Obj, component: str, server: str) -> bool:
    """One that is offered to us, or that was ours for this cluster before the set or its state was lost."""
    if set(owning_sets(app)) - {component}:
        return False
    ours = labels_of(app).get(COMPONENT_LABEL) == component and ASSIGNMENT in annotations_of(app)
    return annotations_of(app).get(ADOPT) == "true" or (
        ours and dig(app, "spec", "destination", "server") == server
    )


def taken_by(app: Obj) -> str:
    sets = owning_sets(app)
    whose = f"belongs to ApplicationSet {sets[0]}" if sets else "exists, and is not this cluster's"
    return f"Application {app['metadata']['name']} {whose}"


def conflicts(nameless: Mapping[str, Nameless]) -> Iterator[Finding]:
    if taken := [name for name, why in nameless.items() if why.taken]:
        more = f" (see also {some(taken[1:])})" if taken[1:] else ""
        remedy = (
            "choose names that differ, take a set over with `argosy adopt --applicationset`, or annotate "
            f'an Application that has no set with {ADOPT}: "true"'
        )
        # Not a finding that blocks: the other clusters go on.
        yield failure(
            "spec.applicationName", f"{taken[0]}: {nameless[taken[0]].reason}{more}", remedy, "Conflict"
        )
