"""All that one team has, for the platform team and for the team itself, which may list none of it."""

import asyncio
from collections.abc import Iterable
from typing import NamedTuple

from argosy.api.discovery import ServedKind, served_kinds
from argosy.api.feed import Feed
from argosy.api.left_behind import LeftBehind, read_left_behind
from argosy.api.status import ResourceStatus, statuses_of
from argosy.argocd.cluster_secret import IN_CLUSTER_NAME
from argosy.core.findings import did_you_mean
from argosy.core.marks import APP_LABEL, OWNED_BY
from argosy.core.objects import ApiKind, Obj, Ref, annotations_of, dig, labels_of, ref_of
from argosy.kube.client import Client
from argosy.kube.errors import ApiError, KubeError
from argosy.tenancy.model import TEAM, Team, XArgoApp, XNamespace
from argosy.tenancy.on_clusters.steering import rests_with_its_team

_TEAM, _XNAMESPACE, _XARGOAPP = Team.api_kind(), XNamespace.api_kind(), XArgoApp.api_kind()


class TeamReport(NamedTuple):
    name: str
    team: Obj | None
    """Its Team. A team need not have one."""
    resources: list[ResourceStatus]
    """Problems first."""
    left_behind: list[LeftBehind]
    unread: list[str]
    """The kinds that the user may not list in all of its namespaces."""

    def dump(self) -> Obj:
        return {
            "name": self.name,
            "exists": self.team is not None,
            "suspended": dig(self.team, "spec", "suspended", default=False),
            "budget": dig(self.team, "spec", "budget"),
            "used": dig(self.team, "status", "used", default=[]),
            "grants": dig(self.team, "status", "grants", default=[]),
        }


async def read_team(client: Client, name: str) -> TeamReport:
    reader = _Reader(client, await served_kinds(client))
    _, everyones = await asyncio.gather(reader.list_all(), read_left_behind(client))
    left_behind = [each for each in everyones if each.team == name]
    team = next((obj for obj in await reader.named(_TEAM, [name]) if ref_of(obj).name == name), None)
    candidates = await reader.named(_XNAMESPACE, dig(team, "status", "namespaces", default=()))
    namespaces = {ref_of(obj).name: obj for obj in candidates if _owner(obj) == name}
    if not (team or namespaces or left_behind):
        raise _no_such_team(name, reader, candidates)
    apps = {
        ref_of(app).name: app
        for app in await reader.named(_XARGOAPP, dig(team, "status", "apps", default=()))
        if _destination(app) in namespaces or (team and labels_of(app).get(TEAM) == name)
    }
    on_hub = {each for each, obj in namespaces.items() if dig(obj, "spec", "clusters") is None}
    on_hub |= {each.namespace for each in left_behind if each.cluster == IN_CLUSTER_NAME}
    await reader.list_in(on_hub)

    own = {ref_of(obj): obj for obj in filter(None, (team, *namespaces.values(), *apps.values()))}
    makers = {annotations_of(obj).get(OWNED_BY) for obj in own.values()}
    for ref, obj in reader.objects.items():
        if labels_of(obj).get(APP_LABEL) in apps and rests_with_its_team(obj):
            continue  # Its app says so. Listed as Paused, it would keep a suspension from ever looking done.
        if ref.namespace in on_hub or str(ref) in makers or labels_of(obj).get(APP_LABEL) in apps:
            own[ref] = obj
    return TeamReport(name, team, statuses_of(own.values()), left_behind, sorted(reader.unread))


class _Reader:
    def __init__(self, client: Client, kinds: list[ServedKind]) -> None:
        self.objects: dict[Ref, Obj] = {}
        self.refused: set[ApiKind] = set()
        self.unread: set[str] = set()
        self._client, self._kinds = client, kinds

    async def list_all(self) -> None:
        self.refused = await self._list((kind.api_kind, None) for kind in self._kinds)

    async def list_in(self, namespaces: set[str]) -> None:
        kinds = [kind.api_kind for kind in self._kinds if kind.namespaced and kind.api_kind in self.refused]
        refused = await self._list((kind, namespace) for kind in kinds for namespace in namespaces)
        self.unread = {kind.kind for kind in refused}

    async def named(self, api_kind: ApiKind, names: Iterable[str]) -> list[Obj]:
        """All of the kind or, for someone who may not list it, those of these names."""
        if api_kind not in self.refused:
            return [obj for ref, obj in self.objects.items() if ref.api_kind == api_kind]
        return list(filter(None, await asyncio.gather(*(self._get(api_kind.ref(name)) for name in names))))

    async def _list(self, scopes: Iterable[tuple[ApiKind, str | None]]) -> set[ApiKind]:
        feeds = [Feed(self._client, api_kind, lambda: None, namespace) for api_kind, namespace in scopes]
        await asyncio.gather(*(feed.read() for feed in feeds))
        for feed in feeds:
            self.objects |= feed.objects
        return {feed.api_kind for feed in feeds if feed.refusal}

    async def _get(self, ref: Ref) -> Obj | None:
        try:
            return await self._client.get(ref)
        except ApiError as refusal:
            if refusal.code != 403:
                raise
            return None


def _no_such_team(name: str, reader: _Reader, namespaces: list[Obj]) -> KubeError:
    if _XNAMESPACE in reader.refused:
        return KubeError(f'you may read neither the Team "{name}" nor all XNamespaces; its roles say who may')
    known = {*map(_owner, namespaces), *(ref.name for ref in reader.objects if ref.api_kind == _TEAM)}
    remedy = did_you_mean(name, known, "`kubectl get teams,xnamespaces` shows those that exist")
    return KubeError(f'there is no team "{name}"; {remedy}')


def _owner(namespace: Obj) -> str:
    return str(dig(namespace, "spec", "owner", "team"))


def _destination(app: Obj) -> str:
    return str(dig(app, "spec", "destination", "namespace") or ref_of(app).name)
