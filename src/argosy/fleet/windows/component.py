"""The windows that apply to the clusters of one component."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property

from argosy.argocd.cluster_secret import RegisteredCluster
from argosy.core.selectors import EVERYTHING
from argosy.core.world import World
from argosy.fleet.components import placeholders
from argosy.fleet.components.revisions import RenderError, Variant
from argosy.fleet.components.rollout.state import ClusterState, State
from argosy.fleet.windows.change_windows import Window, window_of
from argosy.fleet.windows.model import ChangeWindow
from argosy.fleet.windows.sync_windows import SyncWindows, Target
from argosy.fleet.windows.timetable import Closure, Timetables, closure_of


class ComponentWindows:
    """Reads nothing until it is asked, so that a component at rest depends on no window."""

    def __init__(self, world: World, namespace: str, labels: Mapping[str, str], state: State) -> None:
        self._world, self._namespace, self._labels, self._state = world, namespace, labels, state
        self._closures: dict[Timetables, Closure | None] = {}

    def on(self, cluster: RegisteredCluster) -> Timetables:
        """The ChangeWindows."""
        return tuple(window.timetable(cluster) for window in self._change_windows if window.selects(cluster))

    def of_sync(self, member: ClusterState) -> Timetables:
        """The project's windows, as one, for the Application that the cluster has."""
        if not (self.of_project and member.revision):
            return ()
        return self._of_application(member, member.server, self._state.variant(member), member.all_facts)

    def ahead_of(self, member: ClusterState, cluster: RegisteredCluster) -> Timetables:
        """The same for the Application that it is to have, whose destination may be another."""
        if self.of_project:
            with suppress(RenderError):
                _, variant, facts = self._state.revision(self._state.target).place(cluster)
                return self._of_application(member, cluster.server, variant, facts)
        return self.of_sync(member)

    def closure(self, timetables: Timetables) -> Closure | None:
        """Now. Many clusters have the same timetables."""
        if timetables not in self._closures:
            self._closures[timetables] = closure_of(timetables, self._world.now)
        return self._closures[timetables]

    def closures(self) -> Iterator[Closure]:
        """All that `closure` has given."""
        return filter(None, self._closures.values())

    @cached_property
    def of_project(self) -> SyncWindows:
        return SyncWindows(self._world, self._namespace, self._state.project)

    @cached_property
    def _change_windows(self) -> list[Window]:
        windows = self._world.summaries(ChangeWindow.api_kind(), self._namespace, EVERYTHING, window_of)
        return [window for window in windows if window.applies_to(self._labels)]

    def _of_application(
        self, member: ClusterState, server: str, variant: Variant, facts: Mapping[str, str]
    ) -> Timetables:
        namespace = placeholders.filled(variant.spec["destination"]["namespace"], facts)
        return (self.of_project.timetable(Target(member.application, member.cluster, server, namespace)),)
