"""Applications on a hub that are in the way of what a component would deploy."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from argosy.core.objects import Obj, dig, ref_of
from argosy.fleet.components.application_set import is_generated, owning_sets
from argosy.fleet.components.naming import may_take, taken_by
from argosy.fleet.components.revisions import sources_in

Release = tuple[str, str, str]
"""A server, a namespace, and what is deployed there."""


class Rivals:
    """The Applications of one namespace that are not this component's."""

    def __init__(self, component: str, apps: Iterable[Obj], servers: Mapping[str, str]) -> None:
        """`servers` are the registered clusters', by name."""
        self._component, self._servers = component, servers
        self._by_name = {ref_of(app).name: app for app in apps if not is_generated(app, component)}
        self._by_release: dict[Release, list[str]] = defaultdict(list)
        for name, app in sorted(self._by_name.items()):
            with suppress(AttributeError, TypeError):  # Under an open schema it can have any shape.
                for release in self._releases(name, app.get("spec") or {}):
                    self._by_release[release].append(name)

    def __bool__(self) -> bool:
        return bool(self._by_name)

    def name_taken(self, name: str, spec: Obj) -> str:
        app = self._by_name.get(name)
        free = app is None or may_take(app, self._component, spec["destination"]["server"])
        return "" if app is None or free else taken_by(app)

    def warning(self, cluster: str, name: str, spec: Obj) -> str:
        """Two Applications of one release undo each other's syncs, and prune each other's objects."""
        for release in self._releases(name, spec):
            for other in self._by_release.get(release, ()):
                if other == name and not self.name_taken(name, spec):
                    continue
                _, namespace, what = release
                sets = owning_sets(self._by_name[other])
                remedy = "delete it first, without its resources finalizer"
                if sets:
                    remedy = f"take its set over with `argosy adopt --applicationset {sets[0]}`"
                return f"on {cluster}, Application {other} already holds {what} in {namespace}; {remedy}"
        return ""

    def _releases(self, name: str, spec: Obj) -> Iterator[Release]:
        to = spec.get("destination") or {}
        server = (to.get("server") or self._servers.get(to.get("name", ""), "")).rstrip("/")
        for source in sources_in(spec):
            place = (server, to.get("namespace", ""))
            if "chart" in source or "helm" in source:
                yield *place, f"the release {dig(source, 'helm', 'releaseName') or name}"
            # Under another release's name, the same chart still makes the same objects, or their twins.
            if chart := source.get("chart"):
                yield *place, f"the chart {chart}"
            elif path := source.get("path"):
                yield *place, f"the folder {path} of {source.get('repoURL', '').removesuffix('.git')}"
