"""Keeps the Applications of a hand-written ApplicationSet, and their workloads, from going with a component.

They have the set as their owner and, as a rule, the resources finalizer. So garbage collection deletes their
workloads when the set goes, and so may Argo CD as soon as the set no longer generates them.
"""

from collections.abc import Iterable, Iterator

from argosy.argocd.application_status import has_resources_finalizer
from argosy.argocd.cluster_secret import RegisteredCluster
from argosy.core.apikinds import APPLICATION
from argosy.core.findings import Blocked, Finding, conflict
from argosy.core.marks import is_owned_by
from argosy.core.objects import Obj, Ref, annotations_of, dig, ref_of
from argosy.core.plan import Edit
from argosy.core.text import some
from argosy.core.world import World
from argosy.fleet.components import store
from argosy.fleet.components.application_set import is_generated, owning_sets

ORPHANED_FROM = "argosy.dev/orphaned-from"
"""On an Application that a component's set owned before it was adopted: the component's name."""


def _sets_of_foreign(app: Obj) -> list[str]:
    names = [*owning_sets(app), annotations_of(app).get(ORPHANED_FROM)]
    return [name for name in names if name and not is_generated(app, name)]


class ForeignApplications:
    """Those that a component's ApplicationSet owns, or has owned, and that Argosy did not make."""

    def __init__(self, world: World, component: Ref, stored: Obj | None) -> None:
        self._component, self._stored = component, stored
        name, namespace = component.name, component.namespace
        self._apps = world.lookup(APPLICATION, namespace, _sets_of_foreign, name) if stored else []
        if self._apps and is_owned_by(stored, component):
            self._apps = self._not_taken_over(self._apps)
        self._owned = [app for app in self._apps if name in owning_sets(app)]

    def conflict(self) -> Finding | None:
        """Why the set must be left alone: it still generates them, or was put back so that it does."""
        if not (self._stored and self._owned) or self._is_adopted():
            return None
        names = some([ref_of(app).name for app in self._owned])
        problem = f"{ref_of(self._stored)} owns Applications that Argosy did not make ({names})"
        which = f"applicationset {self._component.name} -n {self._component.namespace}"
        remedy = (
            f"take it over with `argosy adopt --{which}`, or give the component another name. "
            f"Or run `kubectl delete {which} --cascade=orphan`; where the "
            "component deploys the same objects, then take the finalizers off those Applications, so that "
            "their workloads stay, and only then delete them"
        )
        return conflict("", problem, remedy)

    def edits(self) -> Iterator[Edit]:
        """Orphans them, and drops the old template's finalizers, which our own Applications would inherit."""
        name = self._component.name
        for app in self._owned:
            metadata = app["metadata"]
            others = [owner for owner in metadata["ownerReferences"] if owner.get("name") != name]
            change = {"ownerReferences": others or None, "annotations": {ORPHANED_FROM: name}}
            yield Edit(ref_of(app), {"metadata": change | {"resourceVersion": metadata["resourceVersion"]}})
        if self._stored and dig(self._stored, "spec", "template", "metadata", "finalizers"):
            yield Edit(ref_of(self._stored), {"spec": {"template": {"metadata": {"finalizers": None}}}})

    def servers(self, clusters: Iterable[RegisteredCluster]) -> set[str]:
        """Where they deploy. The component's Application there may hold the very same objects."""
        by_name = {cluster.name: cluster.server for cluster in clusters}
        destinations = (dig(app, "spec", "destination", default={}) for app in self._apps)
        return {(to.get("server") or by_name.get(to.get("name"), "")).rstrip("/") for to in destinations}

    def _not_taken_over(self, apps: list[Obj]) -> list[Obj]:
        """`argosy adopt` lists a set's Applications as ours, a moment before Argo CD writes them anew."""
        try:
            listed = {m.application for m in store.state_in(self._stored, self._component.name).deployed()}
        except Blocked:
            return apps
        return [app for app in apps if ref_of(app).name not in listed or has_resources_finalizer(app)]

    def _is_adopted(self) -> bool:
        try:
            state = store.state_in(self._stored, self._component.name)
        except Blocked:
            return False
        return is_owned_by(self._stored, self._component) and bool(state.rollout.revision)
