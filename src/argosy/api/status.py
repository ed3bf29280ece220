"""What is ready, what is not, and why."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

import msgspec

from argosy.api.discovery import kind_called, served_kinds
from argosy.api.feed import Feed
from argosy.core.conditions import PAUSE_FAILED, condition_of, is_ready, pause_failure
from argosy.core.marks import API_VERSION, PAUSED, is_paused
from argosy.core.objects import ApiKind, Obj, Ref, annotations_of, dig, is_deleting, ref_of
from argosy.kube.client import Client
from argosy.kube.errors import KubeError

if TYPE_CHECKING:
    from argosy.api.left_behind import LeftBehind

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

    @property
    def clusters(self) -> list[Obj]:
        """Of an XNamespace or XArgoApp on other clusters: how it stands on each."""
        is_teams = self.ref.api_kind in (ApiKind(API_VERSION, "XNamespace"), ApiKind(API_VERSION, "XArgoApp"))
        return list(dig(self.obj, "status", "clusters", default=())) if is_teams else []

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
            **({"clusters": self.clusters} if self.clusters else {}),
        }


class Limit(msgspec.Struct, frozen=True):
    """A kind that the user may read only in this namespace or, with none, nowhere."""

    kind: str
    namespace: str | None


class Statuses(NamedTuple):
    resources: list[ResourceStatus]
    """Problems first."""
    limits: list[Limit]
    left_behind: "list[LeftBehind]"
    """Only if all is asked for."""


async def read_status(
    client: Client, kind: str | None, name: str | None, namespace: str | None, *, all_namespaces: bool = False
) -> Statuses:
    """Without a namespace it reads all or, for someone who may not list all, the context's."""
    from argosy.api.left_behind import read_left_behind  # It needs the models, and the page does not.

    within = None if all_namespaces else namespace
    kinds = await served_kinds(client)
    kinds = [kind_called(kind, kinds)] if kind else [each for each in kinds if each.namespaced or not within]
    feeds = [Feed(client, each.api_kind, lambda: None, within, or_own=not all_namespaces) for each in kinds]
    await asyncio.gather(*(feed.read() for feed in feeds))
    if all(feed.refusal for feed in feeds):
        where = f"in {within}" if within else "in all namespaces; -n looks in one"
        raise KubeError(f"you may not list {', '.join(each.api_kind.kind for each in kinds)} {where}")
    named = (obj for feed in feeds for ref, obj in feed.objects.items() if name in (None, ref.name))
    return Statuses(
        statuses_of(named), limits_of(feeds), [] if kind or within else await read_left_behind(client)
    )


def statuses_of(resources: Iterable[Obj]) -> list[ResourceStatus]:
    """Problems first."""
    return sorted(map(summarize, resources), key=lambda each: each.urgency)


def limits_of(feeds: Iterable[Feed]) -> list[Limit]:
    limited = (feed for feed in feeds if feed.confined_to or (feed.refusal and feed.refusal.code == 403))
    return [Limit(feed.api_kind.kind, feed.confined_to) for feed in limited]


def summarize(obj: Obj) -> ResourceStatus:
    ready = condition_of(obj, "Ready") or {}
    reason, message = ready.get("reason", ""), ready.get("message", "")
    is_current = dig(obj, "status", "observedGeneration") == dig(obj, "metadata", "generation")
    state: State = "Ready" if is_ready(obj) else "Reconciling"
    if is_paused(obj) and (cause := pause_failure(obj)):
        state, reason, message = "Stalled", PAUSE_FAILED, cause
    elif is_paused(obj):
        state = "Paused"
        if reason != "Paused":
            why = annotations_of(obj)[PAUSED]
            reason, message = "Pausing", f"{_UNSEEN} ({PAUSED}: {why})"
    elif not is_current or condition_of(obj, "Paused"):
        state, reason, message = "Deleting" if is_deleting(obj) else "Reconciling", "NotObserved", _UNSEEN
    elif dig(condition_of(obj, "Stalled"), "status") == "True":
        state = "Stalled"
    elif is_deleting(obj):
        state = "Deleting"
    warning = dig(condition_of(obj, "Warning"), "message", default="")
    return ResourceStatus(ref_of(obj), state, reason, message, warning, obj)
