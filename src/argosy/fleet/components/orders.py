"""What people tell a rollout. It is kept in annotations, which a sync from git leaves alone."""

from datetime import datetime
from typing import Annotated, TypeVar

import msgspec

from argosy.core.findings import Blocked, error

ORDERS = "argosy.dev/orders"
HOLDS = "argosy.dev/holds"
APPROVED_REMOVALS = "argosy.dev/approved-removals"

T = TypeVar("T")
Holds = dict[str, Annotated[datetime, msgspec.Meta(tz=True)]]
"""Until when each cluster is left alone. A hold outlasts revisions: it is bound to the clock."""


class Orders(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True, forbid_unknown_fields=True):
    """They hold for one revision, so that none can act on a change that its author has not seen."""

    revision: str = ""
    approve: tuple[str, ...] = ()
    """Waves."""
    skip_soak: tuple[str, ...] = ()
    """Waves."""
    skip: tuple[str, ...] = ()
    """Clusters."""
    retries: int = 0
    """Raised by one for each retry."""
    rollback: bool = False

    def for_revision(self, revision: str) -> "Orders":
        return self if self.revision == revision else Orders(revision)


def orders_in(annotations: dict[str, str]) -> Orders:
    return _read(annotations, ORDERS, Orders)


def holds_in(annotations: dict[str, str], now: datetime) -> Holds:
    """Those that have not run out."""
    return {cluster: until for cluster, until in _read(annotations, HOLDS, Holds).items() if until > now}


def _read(annotations: dict[str, str], key: str, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(annotations.get(key, "{}"), type=shape)
    except (msgspec.DecodeError, RecursionError) as invalid:
        remedy = "remove it, and give the order with `argosy fleet`"
        raise Blocked(
            error(("metadata", "annotations", key), f"cannot be read ({invalid})", remedy)
        ) from None
