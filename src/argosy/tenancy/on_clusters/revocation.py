"""A blocked app's component keeps what it deploys, but not a cluster or a freedom that the team has lost."""

from contextlib import suppress
from typing import NamedTuple

from argosy.core.apikinds import FLEET_COMPONENT
from argosy.core.findings import Blocked
from argosy.core.marks import APP_LABEL, is_paused
from argosy.core.objects import Obj, dig, is_deleting, ref_of
from argosy.core.plan import Plan
from argosy.core.world import World
from argosy.fleet.model import applications_glob, component_name
from argosy.tenancy.delivery.sites import Site, sites_of
from argosy.tenancy.model import XNamespace
from argosy.tenancy.on_clusters.component import destinations_on, placement
from argosy.tenancy.on_clusters.planner import add_component
from argosy.tenancy.on_clusters.report import status_from
from argosy.tenancy.on_clusters.steering import components_of
from argosy.tenancy.teams.entitlement import team_in


class Remains(NamedTuple):
    """What a blocked app still has."""

    app: str
    paused: bool
    namespace: str
    component: Obj | None
    sites: list[Site] | None
    """Its namespace's. None unless a valid XNamespace and its Team say so: nothing else withdraws one."""
    destinations: list[Obj]
    """Those that its project may keep."""

    @classmethod
    def of(cls, obj: Obj, project: Obj, world: World) -> "Remains":
        app, paused = ref_of(obj), is_paused(obj)
        component = next((each for each in components_of(app, world) if not is_deleting(each)), None)
        held = project["spec"].get("destinations", [])
        namespace = next((to["namespace"] for to in (dig(component, "spec", "destination"), *held) if to), "")
        with suppress(Blocked):
            if namespace and (granting := world.resource(XNamespace, namespace)):
                sites = sites_of(granting, world)
                return cls(app.name, paused, namespace, component, sites, destinations_on(sites, namespace))
        return cls(app.name, paused, namespace, component, None, held)

    @property
    def applications(self) -> str:
        return applications_glob(component_name(self.app))

    def restrict(self, plan: Plan, project: Obj, world: World) -> None:
        """`project` is the spec that the app's is to have."""
        plan.status = status_from(live := self.component, self.namespace)
        if live is None:
            return
        spec = dict(live["spec"])
        if self.sites is not None:
            had = dig(spec, "clusters", "names", default=())
            spec |= placement(self.app, [site for site in self.sites if site.cluster.name in had])
        with suppress(Blocked):
            if (team := team_in(self.namespace, world)) and team.spec.rollout_policy:
                spec["rolloutPolicy"] = team.spec.rollout_policy
        ref = ref_of(live)
        component = FLEET_COMPONENT.new(ref.name, ref.namespace, labels={APP_LABEL: self.app}, spec=spec)
        add_component(plan, component, live, project, paused=self.paused)
