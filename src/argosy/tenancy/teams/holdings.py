"""The quotas that a team's Namespaces have now, on every cluster, and those that its files ask for."""

from collections import defaultdict
from collections.abc import Iterable

from argosy.argocd.cluster_secret import IN_CLUSTER_NAME
from argosy.core.apikinds import APPLICATION, NAMESPACE, RESOURCE_QUOTA
from argosy.core.objects import Obj, annotations_of, api_kind_of, canonical_json, ref_of
from argosy.core.selectors import Selector
from argosy.core.world import World
from argosy.platform.model import platform_of
from argosy.tenancy.delivery.applications import XNAMESPACE_LABEL, Stage
from argosy.tenancy.delivery.clusters import all_clusters, clusters_of
from argosy.tenancy.delivery.delivered import Delivered, Found, summarize
from argosy.tenancy.guardrails import GUARDRAIL_NAME, resource_quota
from argosy.tenancy.model import TEAM, Quota, XNamespace
from argosy.tenancy.teams.amounts import Amounts, Share, widest


def demand_of(namespace: XNamespace, world: World) -> Share:
    quota = resource_quota(namespace.name, namespace.spec.quota or Quota(), platform_of(world).tenancy)
    if namespace.spec.clusters is None:
        return {IN_CLUSTER_NAME: Amounts.of_quota(quota)}
    clusters = [cluster.name for cluster in clusters_of(namespace, world)]
    if world.offline and not (clusters or all_clusters(world, platform_of(world).tenancy.instance_namespace)):
        # The files hold no cluster. Whichever there are, equal selectors select the same.
        selector = namespace.spec.clusters.model_dump(mode="json", by_alias=True, exclude_defaults=True)
        clusters = [f"each cluster of {canonical_json(selector)}"]
    return dict.fromkeys(clusters, Amounts.of_quota(quota))


def held_by(team: str, world: World) -> dict[str, Share]:
    """By namespace, with those that were left behind. Offline, nothing is held."""
    if world.offline:
        return {}
    selector = Selector.of({TEAM: team})
    return _held(team, world.list(NAMESPACE, None, selector), selector, world)


def held_in(namespace: XNamespace, world: World) -> Share:
    if world.offline:
        return {}
    on_hub = filter(None, [world.get(NAMESPACE.ref(namespace.name))])
    selector = Selector.of({XNAMESPACE_LABEL: namespace.name}) if namespace.spec.clusters else None
    return _held(namespace.spec.owner.team, on_hub, selector, world).get(namespace.name, {})


def _held(team: str, on_hub: Iterable[Obj], delivered: Selector | None, world: World) -> dict[str, Share]:
    held: dict[str, Share] = defaultdict(dict)
    for name in (ref_of(each).name for each in on_hub if annotations_of(each).get(TEAM) == team):
        held[name][IN_CLUSTER_NAME] = Amounts.of_quota(world.get(RESOURCE_QUOTA.ref(GUARDRAIL_NAME, name)))
    argocd = platform_of(world).tenancy.instance_namespace
    for app in world.summaries(APPLICATION, argocd, delivered, summarize) if delivered else ():
        if app and app.carrier.team == team and _has_a_namespace(app):
            quota = next((obj for obj in app.objects if api_kind_of(obj) == RESOURCE_QUOTA), None)
            name = app.carrier.namespace
            held[name] = widest(held[name], {app.cluster: Amounts.of_quota(quota)})
    return dict(held)


def _has_a_namespace(app: Delivered) -> bool:
    return app.stage is Stage.NAMESPACE or (app.stage is Stage.LEFT_BEHIND and app.found is not Found.MISSING)
