"""The planner of XNamespace."""

import re
from collections.abc import Iterator

from argosy.argocd.workloads import MANAGED_BY_LABEL
from argosy.core.apikinds import APP_PROJECT, APPLICATION, NAMESPACE, NETWORK_POLICY
from argosy.core.fields import DNS_LABEL
from argosy.core.findings import Blocked, Finding, conflict, error, waiting
from argosy.core.marks import ADOPT, OWNED_BY, OWNER_LABEL, RELEASED_BY, is_owned_by, may_take, owner_id
from argosy.core.names import label_value
from argosy.core.objects import (
    Obj,
    Ref,
    annotations_of,
    api_kind_of,
    is_deleting,
    labels_of,
    ref_of,
    without_none,
)
from argosy.core.plan import Child, Plan
from argosy.core.world import Mode, World
from argosy.platform.model import TenancyRules, instance_namespace, platform_of
from argosy.tenancy import metadata
from argosy.tenancy.delivery.checks import check_delivery
from argosy.tenancy.grants import reserved_for
from argosy.tenancy.guardrails import (
    GUARDRAIL_KINDS,
    GUARDRAIL_NAME,
    check_egress,
    check_quota,
    guardrails,
    size_name,
)
from argosy.tenancy.model import ADOPTED, EMAIL, GOVERNED_BY, GRANTED_TO, SYSTEM_OWNER, TEAM, XNamespace
from argosy.tenancy.roles import check_roles, role_bindings
from argosy.tenancy.teams.membership import granted_roles, team_of


def check_namespace(team: XNamespace, world: World) -> Iterator[Finding]:
    if team.namespace:
        yield metadata.cluster_scoped_error(team, "remove it: the namespace is named by metadata.name")
    if not re.fullmatch(DNS_LABEL, team.name):
        yield error("metadata.name", "is not a legal namespace", "use lower-case letters, digits and '-'")
    platform = platform_of(world)
    rules = platform.tenancy
    if holder := reserved_for(team.name, platform, world):
        yield error("metadata.name", f"{team.name} is reserved for {holder}", "choose another", "Forbidden")
    if team.spec.managed_by and (holder := reserved_for(team.spec.managed_by, platform, world)):
        problem = f"{team.spec.managed_by} is reserved for {holder}"
        yield error("spec.managedBy", problem, "name the namespace of the team's own Argo CD", "Forbidden")
    if metadata.ingress_labels(team.name, _team_label(team), rules):
        problem = "would make the namespace one of the Platform's allowIngressFrom"
        yield error("spec.owner.team", problem, "have the Platform select it by name", "Forbidden")
    yield from metadata.check_namespace_metadata(team, rules, world)
    yield from check_roles(team.spec.roles, "roles", rules)
    if team.spec.quota:
        yield from check_quota(team.spec.quota, rules)
    if team.spec.clusters is None:
        yield from check_egress(team, rules, world)
    else:
        yield from check_delivery(team, world)


def plan_namespace(team: XNamespace, world: World) -> Plan:
    """With `clusters`, these objects are then packed for the way, by `delivery.planner`."""
    rules, on_hub = platform_of(world).tenancy, team.spec.clusters is None
    live = None if world.offline or not on_hub else world.get(NAMESPACE.ref(team.name))
    adopted = live is not None and _claim(team, live)
    kept = [_namespace(team, rules, world, adopted=adopted), *guardrails(team, rules, world, adopted=adopted)]
    bindings = role_bindings(team.name, granted_roles(team, rules, world), rules)
    plan = Plan(
        # Roles last: no one gets in before the quota holds.
        objects=[*map(_retained, kept), *(Child(b, independent=True) for b in bindings)],
        remove=[ref_of(child) for child in _dropped_guardrails(team, kept, world)] if on_hub else [],
        summary=f"The namespace is ready for {team.spec.owner.team}",
        status=without_none(
            {"size": size_name(team.spec.quota, rules, adopted=adopted), "adopted": adopted or None}
        ),
    )
    if team.spec.managed_by and world.mode is Mode.LIVE:
        # Only here: `validate` starts noticeably faster without the instance's model.
        from argosy.tenancy.managed_by import report_managed_by

        report_managed_by(plan, team.name, team.spec.managed_by, world)
    return plan


def reaches(team: Ref, child: Ref, world: World) -> bool:
    if child.api_kind in (APP_PROJECT, APPLICATION):
        return child.namespace == instance_namespace(world)
    return child.namespace == team.name


def _retained(obj: Obj) -> Child:
    """Whoever has `edit` can spoil the NetworkPolicy, and must not keep a role by that."""
    return Child(obj, retain=True, independent=api_kind_of(obj) == NETWORK_POLICY)


def _claim(team: XNamespace, live: Obj) -> bool:
    """Whether the existing Namespace was made by someone else. Blocks unless the team may have it."""
    if is_deleting(live):
        problem = f"Namespace {team.name} is being deleted"
        remedy = "it is made again once it is gone; its conditions say what is left in it"
        raise Blocked(waiting("metadata.name", problem, remedy, "NamespaceTerminating"))
    annotations = annotations_of(live)
    returning = annotations.get(RELEASED_BY) == owner_id(team.ref)
    # The same name is not enough to get back what was left behind: it must be the same team.
    same_team = annotations.get(TEAM) == team.spec.owner.team
    was_ours = (returning or annotations.get(OWNED_BY) == str(team.ref)) and may_take(live, team.ref)
    if is_owned_by(live, team.ref) or (was_ours and same_team):
        return ADOPTED in annotations
    if annotations.get(ADOPT) == "true" and may_take(live, team.ref):
        return True
    if OWNER_LABEL in labels_of(live):
        problem = f"Namespace {team.name} belongs to {annotations.get(OWNED_BY, 'another resource')}"
        raise Blocked(conflict("metadata.name", problem, "choose another name"))
    origin = (
        f"was left behind by the team {annotations.get(TEAM)}" if returning else "was made by someone else"
    )
    remedy = (
        f"choose another name, or have it handed over: kubectl annotate namespace {team.name} {ADOPT}=true"
    )
    raise Blocked(conflict("metadata.name", f"Namespace {team.name} {origin}", remedy))


def _team_label(team: XNamespace) -> dict[str, str]:
    return {TEAM: label_value(team.spec.owner.team)}


def _namespace(team: XNamespace, rules: TenancyRules, world: World, *, adopted: bool) -> Obj:
    owner, managed_by = team.spec.owner, team.spec.managed_by
    labels = _team_label(team) | {MANAGED_BY_LABEL: managed_by}
    annotations = {
        TEAM: owner.team,
        EMAIL: owner.email,
        SYSTEM_OWNER: owner.system_owner,
        ADOPTED: "true" if adopted else None,
        # Tells a label that is ours to revoke from one that someone else set.
        GRANTED_TO: managed_by,
        GOVERNED_BY: owner.team if team_of(team, world) else None,
    }
    return NAMESPACE.new(
        team.name,
        labels=metadata.namespace_labels(team, rules, world) | without_none(labels),
        annotations=metadata.namespace_annotations(team) | without_none(annotations),
    )


def _dropped_guardrails(team: XNamespace, planned: list[Obj], world: World) -> list[Obj]:
    """They outlive the XNamespace, so pruning would only orphan one that the file no longer names."""
    dropped = set(GUARDRAIL_KINDS) - set(map(api_kind_of, planned))
    refs = {kind.ref(GUARDRAIL_NAME, team.name) for kind in dropped}
    return [child for child in world.children(team.ref) if ref_of(child) in refs] if refs else []
