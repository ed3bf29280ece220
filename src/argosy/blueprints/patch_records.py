"""Which patches a resource's objects bear, and which of their records can be believed.

Each patched object holds a record of its patches. A team can write to some of those objects, so the
resource's condition `Patched` vouches for their records, by a digest of each.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from argosy.argocd.patching import Applied, recorded
from argosy.core.objects import Obj, dig, digest
from argosy.core.plan import Condition
from argosy.core.status import condition_of

_PATCHED, _BY, _SEALS = "Patched", "By Blueprint ", "; digests "
_OUT_OF_TEAMS_REACH = ("AppProject", "Application", "LimitRange", "Namespace", "ResourceQuota")


@dataclass(frozen=True)
class Records:
    blueprints: frozenset[str] = frozenset()
    seals: frozenset[str] = frozenset()

    @classmethod
    def stored_in(cls, status: Obj | None) -> Self:
        message = dig(condition_of({"status": status}, _PATCHED), "message", default="")
        parts = message.removeprefix(_BY).partition(_SEALS)[::2]
        return cls(*(frozenset(filter(None, part.split(", "))) for part in parts))

    @classmethod
    def of(cls, objects: Iterable[Obj]) -> Self:
        patched = [(obj["kind"], patches) for obj in objects if (patches := recorded(obj))]
        return cls(
            frozenset(each.blueprint for _, patches in patched for each in patches),
            frozenset(digest(each) for each in patched if each[0] not in _OUT_OF_TEAMS_REACH),
        )

    def last_good(self, live: Obj | None) -> list[Applied]:
        return recorded(live) if live and Records.of([live]).seals <= self.seals else []

    def conditions(self) -> list[Condition]:
        message = _BY + ", ".join(sorted(self.blueprints))
        message += _SEALS + ", ".join(sorted(self.seals)) if self.seals else ""
        return [Condition(_PATCHED, True, _PATCHED, message)] if self.blueprints else []
