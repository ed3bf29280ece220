"""A refused namespace keeps what it has on each cluster, less the rights that have been withdrawn since."""

from contextlib import suppress

from argosy.argocd.cluster_selector import ClusterSelector
from argosy.core.apikinds import NAMESPACE
from argosy.core.findings import Blocked
from argosy.core.merging import merge_patch
from argosy.core.objects import Obj, api_kind_of, canonical_json, ref_of
from argosy.core.plan import Plan
from argosy.core.world import World
from argosy.platform.model import platform_of
from argosy.tenancy.delivery.applications import Stage
from argosy.tenancy.delivery.clusters import choice_within
from argosy.tenancy.delivery.dispatch import Dispatch, is_delivered
from argosy.tenancy.delivery.reserved import platform_use
from argosy.tenancy.model import XNamespace
from argosy.tenancy.revocation import revoke_from_namespace, revoke_metadata, standing_binding
from argosy.tenancy.teams.directory import team_named


def revoke(obj: Obj, world: World) -> Plan:
    plan = revoke_from_namespace(obj, world)
    status = obj.get("status") or {}
    if not is_delivered(obj):
        return plan
    dispatch = Dispatch(ref_of(obj).name, status, world)
    apps = [app for app in dispatch.live.values() if not app.released]
    if not apps:
        return plan
    holder = min(apps, key=lambda app: app.stage is Stage.LEFT_BEHIND).carrier.team
    servers = _still_meant_for(obj, holder, world)
    left: dict[str, list[Obj]] = {}  # As a rule, all clusters hold the same.
    for app in apps:
        carrier = dispatch.carrier_of(app)
        if app.server not in servers or app.stage is Stage.LEFT_BEHIND or app.deleting:
            dispatch.leave(app)
        elif app.stage is Stage.ROLES:
            if (held := canonical_json(app.objects)) not in left:
                left[held] = _standing(app.objects, obj, world)
            dispatch.put_roles(carrier, app.cluster, app.server, left[held])
        elif app.stage is Stage.NAMESPACE:
            objects = [_without_denied(each, obj, world) for each in app.objects]
            dispatch.put_guardrails(carrier, app.cluster, app.server, objects)
        else:
            dispatch.compare(carrier, app.cluster, app.server)
    plan.status = {key: status[key] for key in ("size", "adopted") if key in status}
    return dispatch.add_to(plan, len({app.cluster for app in apps if app.server in servers}))


def _still_meant_for(obj: Obj, holder: str, world: World) -> set[str]:
    """By server. A selector that cannot be read, or a Team that is missing, withdraws none."""
    selector: ClusterSelector | None = ClusterSelector()
    limit = selector
    with suppress(Blocked):
        selector = world.parsed(XNamespace, obj).spec.clusters
    with suppress(Blocked):
        if team := team_named(holder, world):
            limit = team.spec.clusters
    return set() if selector is None else {c.server for c in choice_within(selector, limit, world).allowed}


def _standing(bindings: list[Obj], obj: Obj, world: World) -> list[Obj]:
    if platform_use(ref_of(obj).name, world):
        return []
    return list(filter(None, (standing_binding(binding, obj, world) for binding in bindings)))


def _without_denied(delivered: Obj, obj: Obj, world: World) -> Obj:
    if api_kind_of(delivered) == NAMESPACE:
        for edit in revoke_metadata(obj, delivered, platform_of(world).tenancy, world):
            delivered = merge_patch(delivered, edit.merge)
    return delivered
