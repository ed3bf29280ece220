"""What the live Applications of a namespace say."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from argosy.argocd.application_status import AppState, last_sync_failed, lists_health, own_namespace, state_of
from argosy.core.apikinds import APPLICATION, NAMESPACE
from argosy.core.marks import OWNER_LABEL
from argosy.core.objects import Obj, Ref, annotations_of, api_kind_of, dig, is_deleting, labels_of, ref_of
from argosy.core.selectors import Selector
from argosy.core.world import World
from argosy.tenancy.delivery.applications import CLUSTER, STAGE, WITHDRAWING, XNAMESPACE_LABEL, Carrier, Stage
from argosy.tenancy.model import ADOPTED, TEAM
from argosy.tenancy.model.travel import objects_in


class Found(Enum):
    """What Argo CD found of the Namespace."""

    UNKNOWN = auto()
    MISSING = auto()
    SAME = auto()
    DIFFERENT = auto()
    MISSING_OR_DIFFERENT = auto()
    NOT_IN_THE_CHART = auto()


class Delivered(NamedTuple):
    """One Application. The operator makes this once for each version of it."""

    ref: Ref
    stage: Stage
    cluster: str
    server: str
    objects: list[Obj]
    carrier: Carrier
    """What would make it again as it is."""
    state: AppState
    found: Found
    sync_failed: bool
    obj: Obj
    """Without its status."""

    @property
    def released(self) -> bool:
        return OWNER_LABEL not in labels_of(self.obj)

    @property
    def deleting(self) -> bool:
        return is_deleting(self.obj)

    @property
    def synced(self) -> bool:
        state = self.state
        # A cluster that cannot be compared is Unknown, so an error beside Synced is about something else.
        return state.current and state.sync == "Synced" and not self.deleting

    @property
    def adopted(self) -> bool:
        return any(api_kind_of(obj) == NAMESPACE and ADOPTED in annotations_of(obj) for obj in self.objects)

    @property
    def withdrawing(self) -> frozenset[str]:
        """The RoleBindings that may still hold, on the cluster, a group that they have lost."""
        marked = filter(None, annotations_of(self.obj).get(WITHDRAWING, "").split(","))
        return frozenset(() if self.synced else marked)


def delivered_for(namespace: str, argocds: Iterable[str], world: World) -> dict[Ref, Delivered]:
    """Only the platform writes in Argo CD's namespace, so there the label is to be trusted."""
    if world.offline:
        return {}
    selector = Selector.of({XNAMESPACE_LABEL: namespace})
    found = (app for argocd in argocds for app in world.summaries(APPLICATION, argocd, selector, summarize))
    return {app.ref: app for app in found if app}


def summarize(app: Obj) -> Delivered | None:
    """None for one of another shape, which an open schema allows."""
    try:
        ref, spec, marks, state = ref_of(app), app["spec"], annotations_of(app), state_of(app)
        chart = {key: value for key, value in spec["source"].items() if key != "helm"}
        return Delivered(
            ref=ref,
            stage=Stage(labels_of(app)[STAGE]),
            cluster=marks[CLUSTER],
            server=spec["destination"]["server"],
            objects=[obj for obj in objects_in(app) if ref_of(obj)],
            carrier=Carrier(labels_of(app)[XNAMESPACE_LABEL], marks[TEAM], ref.namespace, chart),
            state=state,
            found=_found(app, state),
            sync_failed=last_sync_failed(app),
            obj={key: value for key, value in app.items() if key != "status"},
        )
    except (AttributeError, LookupError, TypeError, ValueError):
        return None


def _found(app: Obj, state: AppState) -> Found:
    """An unreachable cluster also shows the Namespace as Missing, but is neither Synced nor OutOfSync."""
    if not state.current or state.sync not in ("Synced", "OutOfSync"):
        return Found.UNKNOWN
    entry = own_namespace(app)
    if entry is None or entry.get("requiresPruning"):
        return Found.NOT_IN_THE_CHART
    if entry.get("status") != "OutOfSync":
        return Found.SAME if entry.get("status") == "Synced" else Found.UNKNOWN
    if not lists_health(app):
        return Found.MISSING_OR_DIFFERENT
    return Found.MISSING if dig(entry, "health", "status") == "Missing" else Found.DIFFERENT
