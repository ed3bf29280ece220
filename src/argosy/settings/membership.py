"""The plans of the resources whose keys the fold writes. They write nothing, and tell how they fare."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from argosy.argocd.settings_keys import CM, RBAC_CM
from argosy.argocd.workloads import PART_OF
from argosy.core.findings import Blocked, Finding, warning
from argosy.core.model import Resource
from argosy.core.objects import Obj, labels_of, ref_of
from argosy.core.plan import Plan, Progress
from argosy.core.text import counted
from argosy.core.world import World
from argosy.settings.argocd import ArgoCd
from argosy.settings.claims import Claim, Contributor
from argosy.settings.compatibility import compatible_condition, settings_status
from argosy.settings.ledger import Ledger
from argosy.settings.members import RELEASING, member_name, settle


def plan_member(contributor: Contributor[Any], resource: Resource, world: World) -> Plan:
    argocd, ledger = ArgoCd(world, resource.namespace), Ledger(world, resource.namespace)
    name = f"{resource.kind}/{resource.name}"
    plan = Plan(findings=list(contributor.check(resource, argocd)))
    try:
        contribution = contributor.contribute(resource, argocd)
        plan.findings += [*contribution.findings, *argocd.absence()]
        wanted = {claim.slot: claim.value for claim in contribution.claims}
        if not plan.blocked and not ledger.shows(name, wanted):
            settlement = settle(argocd, ledger, partial(contributor.may_meet, resource))
            plan.findings += settlement.obstacles.get(name, [])
            if not ledger.shows(name, settlement.granted_to(name)):
                plan.progress = Progress("Applying", "Its keys are being written")
        plan.findings += _unseen(contribution.claims, ledger)
    except Blocked as early:
        plan.findings += early.findings
    keys = {str(slot) for slot in ledger.held_by(name)}
    plan.summary = f"Wrote {counted(len(keys), 'key')}"
    plan.status = settings_status(argocd.version, keys)
    plan.conditions = [compatible_condition(plan.findings, argocd.version)]
    return plan


def tear_down_member(obj: Obj, world: World) -> Plan:
    held = Ledger(world, ref_of(obj).namespace).held_by(member_name(obj))
    stores = ", ".join(sorted({slot.store for slot in held}))
    return Plan(progress=Progress(RELEASING, f"Its keys are being removed from {stores}") if held else None)


def _unseen(claims: Sequence[Claim], ledger: Ledger) -> Iterator[Finding]:
    ((label, value),) = PART_OF.items()
    config_map = ledger.objects[CM]
    uses_it = any(claim.slot.store != RBAC_CM for claim in claims)
    if uses_it and config_map and labels_of(config_map).get(label) != value:
        yield warning("", f"Argo CD does not see {CM} without the label {label}={value}", "add the label")
