"""Shares out a Team's budget, and holds a namespace to its share.

Namespaces are planned side by side, so none can judge by what the others hold. Only the Team's own plan
grants, and a quota is written once its grant is stored in the Team's status.
"""

from collections.abc import Iterator
from contextlib import suppress

from argosy.argocd.cluster_secret import IN_CLUSTER_NAME
from argosy.core.findings import Blocked, Finding, conflict, waiting, warning
from argosy.core.objects import Obj, dig, is_deleting, ref_of
from argosy.core.text import some
from argosy.core.world import Mode, World
from argosy.platform.model import platform_of
from argosy.tenancy.guardrails import check_quota
from argosy.tenancy.model import Budget, Team, XNamespace
from argosy.tenancy.teams.amounts import NOTHING, Share, covers, widest, written
from argosy.tenancy.teams.directory import TEAM_KIND, ask
from argosy.tenancy.teams.holdings import demand_of, held_by, held_in
from argosy.tenancy.teams.ledger import Excess, Grant, Ledger, version_of
from argosy.tenancy.teams.names import name_refusal
from argosy.tenancy.teams.roster import XNAMESPACE_KIND, namespaces_naming

_REASON = "OverBudget"


def share_out(team: Team, budget: Budget, stored: Ledger, world: World) -> Ledger:
    """What is held or promised comes first. Then each that asks for more gets it if it fits, oldest first."""
    held, members = held_by(team.name, world), namespaces_naming(team.name, world)
    demands = dict(_demands(team, members, world))
    named = {ref_of(obj).name for obj in members}
    ledger = Ledger({name: Grant(share, left_behind=name not in named) for name, share in held.items()})
    for name, grant in stored.grants.items():
        if grant.awaits and _may_be_taken(name, world):
            ledger.put(name, grant._replace(share=widest(ledger.share_of(name), grant.share)))
        elif grant.awaits and name in demands and grant.awaits == version_of(demands[name][0]):
            wanted = demands[name][1]
            promised = {each: grant.share[each].at_most(wanted[each]) for each in grant.share.keys() & wanted}
            ledger.put(name, grant._replace(share=widest(ledger.share_of(name), promised)))
    for name, (namespace, demand) in demands.items():
        if ledger.excess_with(name, demand, budget) is None and demand:
            ledger.put(name, Grant(widest(ledger.share_of(name), demand), version_of(namespace)))
    for name, grant in ledger.grants.items():
        if grant.share == held.get(name):
            ledger.grants[name] = grant._replace(awaits=None)
    return ledger


def _demands(team: Team, members: list[Obj], world: World) -> Iterator[tuple[str, tuple[XNamespace, Share]]]:
    """Of those that could be carried out."""
    rules = platform_of(world).tenancy
    for obj in members:
        with suppress(Blocked):
            namespace = world.parsed(XNamespace, obj)
            forbidden = namespace.spec.quota and any(check_quota(namespace.spec.quota, rules))
            if not (forbidden or is_deleting(obj) or name_refusal("", namespace.name, team, world)):
                yield namespace.name, (namespace, demand_of(namespace, world))


def _may_be_taken(namespace: str, world: World) -> bool:
    """Until its present version is reported on, the writes for an earlier one may be under way."""
    obj = world.get(XNAMESPACE_KIND.ref(namespace))
    return obj is not None and dig(obj, "status", "observedGeneration") != dig(obj, "metadata", "generation")


def check_budget(namespace: XNamespace, team: Team, budget: Budget, world: World) -> Finding | None:
    """Why its quota may not be written, or not yet."""
    name, demand = namespace.name, demand_of(namespace, world)
    held = held_in(namespace, world)
    if covers(held, demand):
        return None

    def refusal(ledger: Ledger) -> Finding | None:
        excess = ledger.excess_with(name, demand, budget)
        return excess and _refusal(excess, name, ledger, team, budget)

    def verdict(stored: Ledger) -> Finding | None:
        grant = stored.grants.get(name)
        if grant and grant.awaits == version_of(namespace) and covers(grant.share, demand):
            return None
        problem = f"the Team {team.name} has yet to grant it"
        return refusal(stored) or waiting(
            "spec.quota", problem, "see its status if this lasts", "AwaitingBudget"
        )

    if world.mode is Mode.LIVE:
        return ask(world, lambda directory: verdict(directory.ledgers.get(team.name) or Ledger({})))
    if world.offline:
        return world.shared(
            _all_shared_out, "", lambda ledgers: refusal(ledgers.get(team.name) or Ledger({}))
        )
    return refusal(share_out(team, budget, Ledger.stored_in(world.get(TEAM_KIND.ref(team.name))), world))


def _all_shared_out(world: World, _: str) -> dict[str, Ledger]:
    """Files have no status. One reading for all, or each namespace would go through all its team's."""
    budgets = ((team, team.spec.budget) for team in world.resources(Team))
    return {team.name: share_out(team, budget, Ledger({}), world) for team, budget in budgets if budget}


def _refusal(excess: Excess, namespace: str, ledger: Ledger, team: Team, budget: Budget) -> Finding:
    others = [
        f"{name} ({_described(grant, excess)})" if _described(grant, excess) else name
        for name, grant in sorted(ledger.grants.items())
        if name != namespace and excess.cluster in grant.share
    ]
    problem = f"would bring the Team {team.name} to {_against(excess, budget)}"
    problem += f", with {some(others)}" if others else ""
    if excess.name == "namespaces":
        remedy = "delete a Namespace that is no longer needed, or have the budget raised"
        return conflict("metadata.name", problem, remedy, _REASON)
    remedy = f"set a lower quota.{excess.name} here or in another namespace, or have the budget raised"
    return conflict("spec.quota", problem, remedy, _REASON)


def _described(grant: Grant, excess: Excess) -> str:
    amount = written(excess.name, getattr(grant.share.get(excess.cluster, NOTHING), excess.name))
    return ", ".join([amount] * (excess.name != "namespaces") + ["left behind"] * grant.left_behind)


def overruns(ledger: Ledger, budget: Budget) -> Iterator[Finding]:
    """The budget came, or was lowered, after the quotas."""
    first: dict[str, Excess] = {}
    for excess in ledger.excesses(budget):
        first.setdefault(excess.name, excess)
    for name, excess in first.items():
        problem = f"the team already has {_against(excess, budget)}"
        yield warning(("spec", "budget", name), problem, "that stays, but cannot grow", _REASON)


def _against(excess: Excess, budget: Budget) -> str:
    used = written(excess.name, getattr(excess.used, excess.name))
    where = "the hub" if excess.cluster == IN_CLUSTER_NAME else excess.cluster
    return f"{used} {excess.name} on {where}, over its budget of {getattr(budget, excess.name)}"
