"""The times in a forecast, from soaks and windows."""

from collections import Counter
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from argosy.argocd.settings_keys import CM
from argosy.argocd.workloads import CONTROLLER
from argosy.core.apikinds import APP_PROJECT, CONFIG_MAP
from argosy.core.objects import Obj, dig
from argosy.core.world import World
from argosy.fleet.clusters.target import known_clusters
from argosy.fleet.components.model import FleetComponent, RolloutPolicy
from argosy.fleet.components.policy import in_force
from argosy.fleet.components.rollout.state import ClusterState, State
from argosy.fleet.components.selection import waves_of
from argosy.fleet.windows.clocks import moment_of
from argosy.fleet.windows.component import ComponentWindows
from argosy.fleet.windows.forecast import WaveStart, earliest_starts
from argosy.fleet.windows.model import ChangeWindow
from argosy.fleet.windows.timetable import Timetables
from argosy.kube.errors import ApiError

if TYPE_CHECKING:
    from argosy.kube.client import Client


def moment_from(text: str) -> datetime:
    """Written like a ChangeWindow's dates, and in UTC unless it has an offset. Raises `ValueError`."""
    return moment_of(text, UTC)


async def timing_on(hub: "Client", namespace: str) -> tuple[list[Obj], list[str]]:
    """All that decides when a namespace's clusters may change, and warnings about what may not be read."""
    objects: list[Obj] = []
    warnings = []
    for api_kind, name in (
        (RolloutPolicy.api_kind(), None),
        (ChangeWindow.api_kind(), None),
        (APP_PROJECT, None),
        (CONFIG_MAP, CM),
        (CONTROLLER.api_kind, CONTROLLER.name),
    ):
        if name and not any(dig(obj, "spec", "syncWindows") for obj in objects):
            break
        try:
            found = (
                [await hub.get(api_kind.ref(name, namespace))]
                if name
                else await hub.list(api_kind, namespace)
            )
            objects += filter(None, found)
        except ApiError as refusal:
            if refusal.code == 403:
                warnings.append(
                    f"the times may be wrong without the right to read {name or 'each ' + api_kind.kind}"
                )
            elif refusal.code != 404:
                raise
    return objects, warnings


def wave_starts(
    component: FleetComponent, planned: State, live: State | None, world: World, start: datetime
) -> tuple[list[WaveStart], list[str]]:
    """By wave, and with warnings. Without a `live` state, every cluster counts as one that changes."""
    waves = waves_of(in_force(component.spec, planned))
    windows = ComponentWindows(world, component.namespace, component.metadata.labels, planned)
    clusters = {cluster.server: cluster for cluster in known_clusters(world, component.namespace)}
    timetables: dict[str, set[Timetables]] = {wave.name: set() for wave in waves}
    for member in planned.deployed():
        has = live.members.get(member.cluster) if live else None
        if not (live and has and has.revision and _given(live, has) == _given(planned, member)):
            timetables[member.wave].add((*windows.on(clusters[member.server]), *windows.of_sync(member)))
    sizes = Counter(member.wave for member in planned.deployed())
    return list(earliest_starts(waves, timetables, sizes, start)), list(map(str, windows.of_project.findings))


def _given(state: State, member: ClusterState) -> object:
    """What its revision gives it. A hotfix goes its own way."""
    return state.revision(member.revision).variant(member.overrides).id, member.facts, member.server
