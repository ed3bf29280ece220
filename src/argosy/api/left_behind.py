"""The Namespaces that were once a team's, and that no XNamespace asks for any more."""

import asyncio

import msgspec

from argosy.api.feed import Feed
from argosy.argocd.cluster_secret import IN_CLUSTER_NAME
from argosy.argocd.tracking import tracking_app
from argosy.core.apikinds import APPLICATION, NAMESPACE
from argosy.core.marks import OWNER_LABEL
from argosy.core.objects import Obj, annotations_of, is_deleting, labels_of
from argosy.core.selectors import Requirement, Selector
from argosy.kube.client import Client
from argosy.tenancy.delivery.applications import STAGE, Stage, is_reserved_name
from argosy.tenancy.delivery.delivered import Found, summarize
from argosy.tenancy.model import TEAM

_UNOWNED = Selector((Requirement(TEAM, "Exists"), Requirement(OWNER_LABEL, "DoesNotExist")))


class LeftBehind(msgspec.Struct, frozen=True, order=True):
    team: str
    namespace: str
    cluster: str
    """The hub is in-cluster."""


async def read_left_behind(client: Client) -> list[LeftBehind]:
    """As far as the user may list Namespaces and Applications."""
    on_hub = Feed(client, NAMESPACE, lambda: None, selector=_UNOWNED)
    records = Feed(client, APPLICATION, lambda: None, selector=Selector.of({STAGE: Stage.LEFT_BEHIND.value}))
    await asyncio.gather(on_hub.read(), records.read())
    left = {
        LeftBehind(annotations_of(obj).get(TEAM, labels_of(obj)[TEAM]), ref.name, IN_CLUSTER_NAME)
        for ref, obj in on_hub.objects.items()
        if not is_deleting(obj) and not _was_delivered(obj)
    }
    for app in filter(None, map(summarize, records.objects.values())):
        if app.found is not Found.MISSING:
            left.add(LeftBehind(app.carrier.team, app.carrier.namespace, app.cluster))
    return sorted(left)


def _was_delivered(namespace: Obj) -> bool:
    """The hub may be one of a team's clusters. Argo CD then holds the Namespace, and the records tell."""
    return any(map(is_reserved_name, [tracking_app(namespace), *labels_of(namespace).values()]))
