"""Who has how much of a Team's budget, as its status stores it."""

from collections.abc import Iterator
from typing import NamedTuple

from argosy.core.fields import amount_of
from argosy.core.objects import Obj, dig, without_none
from argosy.tenancy.model import Budget, XNamespace
from argosy.tenancy.teams.amounts import NOTHING, Amounts, Share, alike, total


class Grant(NamedTuple):
    share: Share
    awaits: str | None = None
    """While it is more than the namespace holds: the version of the XNamespace that may take it."""
    left_behind: bool = False


class Excess(NamedTuple):
    cluster: str
    name: str
    """What there is too much of."""
    used: Amounts


class Ledger:
    def __init__(self, grants: dict[str, Grant]) -> None:
        self.grants = grants
        self.used = total(grant.share for grant in grants.values())

    @classmethod
    def stored_in(cls, team: Obj | None) -> "Ledger":
        grants: dict[str, Grant] = {}
        for entry in dig(team, "status", "grants", default=()):
            grant = grants.setdefault(
                entry["namespace"], Grant({}, entry.get("awaits"), "leftBehind" in entry)
            )
            grant.share.update(dict.fromkeys(entry["clusters"], Amounts.of_fields(entry)))
        return cls(grants)

    def share_of(self, namespace: str) -> Share:
        return self.grants[namespace].share if namespace in self.grants else {}

    def put(self, namespace: str, grant: Grant) -> None:
        for cluster, amounts in self.share_of(namespace).items():
            self.used[cluster] = self.used[cluster].minus(amounts)
        for cluster, amounts in grant.share.items():
            self.used[cluster] = self.used.get(cluster, NOTHING).plus(amounts)
        self.grants[namespace] = grant

    def excess_with(self, namespace: str, demand: Share, budget: Budget) -> Excess | None:
        """Only what would grow counts: a team that is over its budget keeps what it has, and can shrink."""
        share = self.share_of(namespace)
        for cluster, wanted in demand.items():
            had = share.get(cluster, NOTHING)
            used = self.used.get(cluster, NOTHING).minus(had).plus(wanted)
            for name in _over(used, budget):
                if getattr(wanted, name) > getattr(had, name):
                    return Excess(cluster, name, used)
        return None

    def excesses(self, budget: Budget) -> Iterator[Excess]:
        for cluster, used in sorted(self.used.items()):
            yield from (Excess(cluster, name, used) for name in _over(used, budget))

    def dump(self) -> Obj:
        used = [
            {"clusters": clusters, **amounts.dump(), "namespaces": int(amounts.namespaces)}
            for amounts, clusters in alike(self.used).items()
        ]
        grants = [
            {"namespace": namespace, "clusters": clusters, **amounts.dump()}
            | without_none({"awaits": grant.awaits, "leftBehind": grant.left_behind or None})
            for namespace, grant in sorted(self.grants.items())
            for amounts, clusters in alike(grant.share).items()
        ]
        return {"used": used, "grants": grants}


def version_of(namespace: XNamespace) -> str:
    return f"{namespace.metadata.uid}/{namespace.metadata.generation}"


def _over(used: Amounts, budget: Budget) -> Iterator[str]:
    for name, amount in used._asdict().items():
        if (limit := getattr(budget, name)) is not None and amount > amount_of(str(limit)):
            yield name
