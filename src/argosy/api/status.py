"""What is ready, what is not, and why."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from argosy.core.marks import PAUSED, is_paused
from argosy.core.objects import Obj, Ref, annotations_of, dig, is_deleting, ref_of
from argosy.core.status import condition_of, is_ready
from argosy.kube.client import Client
from argosy.kube.errors import ApiError
from argosy.api.discovery import ServedKind

State = Literal["Stalled", "Deleting", "Reconciling", "Paused", "Ready"]
STATES: tuple[State, ...] = get_args(State)
"""The most pressing first."""

_UNSEEN = "The operator has not seen this version yet; if that lasts, check that it runs"


@dataclass(frozen=True)
class ResourceStatus:
    ref: Ref
    state: State
    reason: str
    message: str
    warning: str
    obj: Obj

    @property
    def urgency(self) -> tuple[int, bool, str, Ref]:
        return (STATES.index(self.state), not self.warning, self.ref.api_kind.kind, self.ref)

    def dump(self) -> Obj:
        return {
            "apiVersion": self.ref.api_kind.api_version,
            "kind": self.ref.api_kind.kind,
            "namespace": self.ref.namespace,
            "name": self.ref.name,
            "state": self.state,
            "reason": self.reason,
            "message": self.message,
            "warning": self.warning,
            "conditions": dig(self.obj, "status", "conditions", default=[]),
            "inventory": dig(self.obj, "status", "inventory", default=[]),
        }


@dataclass
class Overview:
    statuses: list[ResourceStatus] = field(default_factory=list)
    """Problems first."""
    unreadable: list[ServedKind] = field(default_factory=list)
    """The kinds that the user may not list."""


def summarize(obj: Obj) -> ResourceStatus:
    ready = condition_of(obj, "Ready") or {}
    reason, message = ready.get("reason", ""), ready.get("message", "")
    is_current = dig(obj, "status", "observedGeneration") == dig(obj, "metadata", "generation")
    state: State = "Ready" if is_ready(obj) else "Reconciling"
    if is_paused(obj):
        state = "Paused"
        if reason != "Paused":
            why = annotations_of(obj)[PAUSED]
            reason, message = "Pausing", f"{_UNSEEN} ({PAUSED}: {why})"
    elif not is_current or reason == "Paused":
        state, reason, message = "Deleting" if is_deleting(obj) else "Reconciling", "NotObserved", _UNSEEN
    elif dig(condition_of(obj, "Stalled"), "status") == "True":
        state = "Stalled"
    elif is_deleting(obj):
        state = "Deleting"
    warning = dig(condition_of(obj, "Warning"), "message", default="")
    return ResourceStatus(ref_of(obj), state, reason, message, warning, obj)


async def overview(client: Client, kinds: Sequence[ServedKind], namespace: str | None = None) -> Overview:
    """With no namespace, of all."""
    found = Overview()

    async def gather(kind: ServedKind) -> None:
        try:
            found.statuses.extend(map(summarize, await client.list(kind.api_kind, namespace)))
        except ApiError as refusal:
            if refusal.code != 403:
                raise
            found.unreadable.append(kind)

    await asyncio.gather(*map(gather, kinds))
    found.statuses.sort(key=lambda status: status.urgency)
    found.unreadable.sort()
    return found
