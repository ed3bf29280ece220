"""The plans of the resources whose keys the fold writes. They write nothing, and tell how they fare."""

from typing import Any

from argosy.argocd.settings_keys import CM, RBAC_CM
from argosy.argocd.workloads import PART_OF
from argosy.core.findings import Blocked, warning
from argosy.core.model import Resource
from argosy.core.objects import Obj, labels_of, ref_of
from argosy.core.plan import Plan, Progress
from argosy.core.text import counted
from argosy.core.world import World
from argosy.settings.argocd import ArgoCd
from argosy.settings.claims import Claim, Contributor
from argosy.settings.compatibility import compatible_condition, settings_status
from argosy.settings.ledger import Ledger
from argosy.settings.members import RELEASING, member_name, settlement_in
from argosy.settings.settlement import Member


def plan_member(contributor: Contributor[Any], resource: Resource, world: World) -> Plan:
    return plan_with_claims(contributor, resource, ArgoCd(world, resource.namespace))[0]


def plan_with_claims(
    contributor: Contributor[Any], resource: Resource, argocd: ArgoCd
) -> tuple[Plan, list[Claim]]:
    plan, claims = Plan(findings=list(contributor.check(resource, argocd))), []
    try:
        contribution = contributor.contribute(resource, argocd)
        claims = contribution.claims
        plan.findings += [*contribution.findings, *argocd.absence()]
    except Blocked as early:
        plan.findings += early.findings
    member = Member(f"{resource.kind}/{resource.name}", None if plan.blocked else claims)
    standing, is_unseen = argocd.world.shared(
        settlement_in,
        resource.namespace,
        lambda settlement: (settlement.standing(member), _is_unseen(settlement.ledger)),
        current=False,
    )
    plan.findings += standing.obstacles
    if standing.unwritten:
        plan.progress = Progress("Applying", "Its keys are being written")
    if is_unseen and any(claim.slot.store != RBAC_CM for claim in claims):
        ((label, value),) = PART_OF.items()
        problem = f"Argo CD does not see {CM} without the label {label}={value}"
        plan.findings.append(warning("", problem, "add the label"))
    keys = set(map(str, standing.held))
    plan.summary = f"Wrote {counted(len(keys), 'key')}"
    plan.status = settings_status(argocd.version, keys)
    plan.conditions = [compatible_condition(plan.findings, argocd.version)]
    return plan, claims


def tear_down_member(obj: Obj, world: World) -> Plan:
    name = member_name(obj)
    held = world.shared(Ledger, ref_of(obj).namespace, lambda ledger: ledger.held_by(name))
    stores = ", ".join(sorted({slot.store for slot in held}))
    return Plan(progress=Progress(RELEASING, f"Its keys are being removed from {stores}") if held else None)


def _is_unseen(ledger: Ledger) -> bool:
    config_map = ledger.objects[CM]
    return config_map is not None and not PART_OF.items() <= labels_of(config_map).items()
