"""What a budget counts of a quota, and how sums are written."""

from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from argosy.core.fields import amount_of
from argosy.core.objects import Obj, dig

COUNTED = ("cpu", "memory", "storage")

_UNITS = [unit for prefix in "EPTGM" for unit in (f"{prefix}i", prefix)] + ["Ki", "k"]


class Amounts(NamedTuple):
    cpu: Decimal = Decimal(0)
    memory: Decimal = Decimal(0)
    storage: Decimal = Decimal(0)
    namespaces: Decimal = Decimal(0)

    @classmethod
    def of_quota(cls, quota: Obj | None) -> "Amounts":
        """Of one namespace, with this ResourceQuota or with none."""
        hard = dig(quota, "spec", "hard", default={})
        return cls.of_fields({name: hard.get(f"requests.{name}", 0) for name in COUNTED})

    @classmethod
    def of_fields(cls, fields: Obj) -> "Amounts":
        return cls._make([*(amount_of(str(fields[name])) for name in COUNTED), Decimal(1)])

    def plus(self, other: "Amounts") -> "Amounts":
        return Amounts._make(a + b for a, b in zip(self, other, strict=True))

    def minus(self, other: "Amounts") -> "Amounts":
        return Amounts._make(a - b for a, b in zip(self, other, strict=True))

    def at_least(self, other: "Amounts") -> "Amounts":
        return Amounts._make(map(max, self, other))

    def at_most(self, other: "Amounts") -> "Amounts":
        return Amounts._make(map(min, self, other))

    def dump(self) -> Obj:
        return {name: written(name, getattr(self, name)) for name in COUNTED}


NOTHING = Amounts()

Share = dict[str, Amounts]
"""Of one namespace, or of all together: by cluster."""


def covers(share: Share, wanted: Share) -> bool:
    return widest(share, wanted) == share


def widest(*shares: Share) -> Share:
    most: Share = {}
    for share in shares:
        most |= {cluster: amounts.at_least(most.get(cluster, NOTHING)) for cluster, amounts in share.items()}
    return most


def total(shares: Iterable[Share]) -> Share:
    sums: Share = {}
    for share in shares:
        sums |= {cluster: amounts.plus(sums.get(cluster, NOTHING)) for cluster, amounts in share.items()}
    return sums


def alike(share: Share) -> dict[Amounts, list[str]]:
    """The clusters that have the same amounts, together."""
    clusters: dict[Amounts, list[str]] = {}
    for cluster, amounts in sorted(share.items()):
        clusters.setdefault(amounts, []).append(cluster)
    return clusters


def written(name: str, amount: Decimal) -> str:
    """Exactly, and bytes in the largest unit that divides them."""
    units = _UNITS if amount and name in ("memory", "storage") else []
    unit = next((unit for unit in units if amount % amount_of(f"1{unit}") == 0), "")
    return f"{(amount / amount_of(f'1{unit}')).normalize():f}{unit}"
