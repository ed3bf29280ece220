"""What the repo server is told beside an Application: the cluster's version and APIs, and the settings."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from argosy.argocd.application_status import state_of
from argosy.argocd.cluster_secret import registered_clusters
from argosy.argocd.settings_keys import CM
from argosy.core.apikinds import APPLICATION, CONFIG_MAP
from argosy.core.findings import Blocked
from argosy.core.objects import ApiKind, Obj, dig, labels_of, ref_of
from argosy.core.world import World
from argosy.kube.errors import ApiError
from argosy.manifests.jobs import Application, Capabilities
from argosy.preview.targets import Hub, Target

if TYPE_CHECKING:
    from argosy.kube.client import Client

_TARGET_CLUSTER = ApiKind("argosy.dev/v1", "TargetCluster")
_PLUGIN = ApiKind("argosy.dev/v1", "ConfigManagementPlugin")
_VERSION_LABEL = "argocd.argoproj.io/kubernetes-version"


async def capabilities_of(client: "Client") -> Capabilities:
    async def served(version: str) -> list[tuple[str, Obj]]:
        with suppress(ApiError):  # An aggregated API may be down.
            found = await client.request("GET", "/api/v1" if version == "v1" else f"/apis/{version}")
            return [(version, each) for each in found["resources"] if {"list", "watch"} <= set(each["verbs"])]
        return []

    groups = (await client.request("GET", "/apis"))["groups"]
    versions = ["v1", *(each["groupVersion"] for group in groups for each in group["versions"])]
    kinds = [kind for found in await asyncio.gather(*map(served, versions)) for kind in found]
    return Capabilities(
        (await client.request("GET", "/version"))["gitVersion"],
        tuple(sorted({name for version, each in kinds for name in (version, f"{version}/{each['kind']}")})),
        frozenset(
            (version.rpartition("/")[0], each["kind"]) for version, each in kinds if not each["namespaced"]
        ),
    )


class Destinations:
    def __init__(self, assumed: Capabilities, live_hub: Capabilities | None = None) -> None:
        """`assumed` holds for a cluster as far as nothing is known of it."""
        self._assumed, self._live_hub = assumed, live_hub
        self._labelled: dict[tuple[str, str], dict[str, str]] = {}
        self._known: dict[tuple[str, str, str], Capabilities] = {}
        self._discovering: dict[tuple[str, str, bool], tuple[tuple[str, str | None], ...]] = {}
        self.unknown: set[str] = set()
        """The clusters whose version was assumed."""

    def application(self, hub: Hub, target: Target, *, is_before: bool = False) -> Application:
        world = hub.settling.world.base if is_before else hub.settling.world
        settings = dig(_get(world, CONFIG_MAP, CM, target), "data", default={})
        if "installationID" in settings and _is_id_made_up(hub, target):
            settings = settings | {"installationID": ""}
        revisions = target.revisions
        if is_before and not world.offline:
            state = state_of(_get(world, APPLICATION, target.name, target), target.spec)
            revisions = revisions or (tuple(state.revisions) if state.current else ())
        if (place := (hub.name, target.carrier.namespace, target.cluster)) not in self._known:
            self._known[place] = self._capabilities(hub, target)
        capabilities = self._known[place]
        if (side := (hub.name, target.carrier.namespace, is_before)) not in self._discovering:
            self._discovering[side] = tuple(_discovering_plugins(world, target.carrier.namespace))
        plugins = self._discovering[side]
        return Application(
            target.name, target.spec, capabilities, settings, target.release, revisions, plugins
        )

    def _capabilities(self, hub: Hub, target: Target) -> Capabilities:
        if self._live_hub and target.is_on_hub:
            return self._live_hub
        namespace, world = target.carrier.namespace, hub.settling.world
        document = hub.intake.documents.get(_TARGET_CLUSTER.ref(target.cluster, namespace))
        cluster = _get(world, _TARGET_CLUSTER, target.cluster, target)
        if (hub.name, namespace) not in self._labelled:
            labelled = self._labelled[hub.name, namespace] = {}
            with suppress(Blocked):
                labelled |= {
                    c.name: c.labels.get(_VERSION_LABEL, "") for c in registered_clusters(world, namespace)
                }
        version = (
            dig(cluster, "status", "kubernetesVersion")
            or dig(document and document.obj, "status", "kubernetesVersion")
            or labels_of(cluster).get(_VERSION_LABEL)
            or self._labelled[hub.name, namespace].get(target.cluster)
        )
        if not version:
            self.unknown.add(target.cluster)
        scoped = self._assumed.cluster_scoped
        if target.is_on_hub:
            kinds = hub.settling.kinds.items()
            scoped |= {(each.group, each.kind) for each, kind in kinds if not kind.namespaced}
        return Capabilities(str(version or self._assumed.version), self._assumed.apis, scoped)


def _discovering_plugins(world: World, namespace: str) -> Iterator[tuple[str, str | None]]:
    with suppress(Blocked):
        for plugin in world.list(_PLUGIN, namespace):
            if discover := dig(plugin, "spec", "discover"):
                glob = dig(discover, "fileName") or dig(discover, "find", "glob")
                yield ref_of(plugin).name, str(glob) if glob else None


def _is_id_made_up(hub: Hub, target: Target) -> bool:
    """An instance that is given no installation ID gets one that only its cluster knows."""
    owned = hub.settling.children.get(CONFIG_MAP.ref(CM, target.carrier.namespace))
    world = hub.settling.world
    return bool(
        world.offline and owned and not dig(world.get(owned.owner), "spec", "tracking", "installationID")
    )


def _get(world: World, api_kind: ApiKind, name: str, beside: Target) -> Obj | None:
    with suppress(Blocked):
        return world.get(api_kind.ref(name, beside.carrier.namespace))
    return None
