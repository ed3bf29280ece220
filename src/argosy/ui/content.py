"""From the objects of one context to the JSON that the page's script draws."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import msgspec

from argosy.api.fleet.matrix import components_of
from argosy.api.instances import instance_of
from argosy.api.overview import Overview, Reading
from argosy.api.status import STATES, ResourceStatus, statuses_of
from argosy.api.teams import application_of, teams_of
from argosy.core.apikinds import APPLICATION, APPLICATION_SET, CONFIG_MAP, RESOURCE_QUOTA
from argosy.core.objects import ApiKind, Obj, api_kind_of
from argosy.fleet.clusters.model import TargetCluster
from argosy.fleet.components.model import FleetComponent
from argosy.instances.model import ArgoCDInstance
from argosy.tenancy.model import XArgoApp, XNamespace
from argosy.ui.fleets import Column, fleets_of
from argosy.ui.links import Links
from argosy.ui.notes import notes_of


class Hub(Overview):
    """One context, whose content is worked out again only after a change."""

    _content: "tuple[int, Content] | None" = None

    def content(self) -> "Content":
        if self._content is None or self._content[0] != self.changes:
            earlier = self._content[1] if self._content else None
            self._content = (self.changes, Content(self.reading(), earlier))
        return self._content[1]


class Content:
    def __init__(self, reading: Reading, earlier: "Content | None" = None) -> None:
        self._reading = reading
        self._objects: dict[ApiKind, list[Obj]] = defaultdict(list)
        for obj in (*reading.resources, *reading.others):
            self._objects[api_kind_of(obj)].append(obj)
        self._links = Links(self._objects[ArgoCDInstance.api_kind()], self._objects[CONFIG_MAP])
        fleet = (self._objects[kind] for kind in (FleetComponent.api_kind(), APPLICATION_SET, APPLICATION))
        self._columns: dict[tuple[str, str], Column] = {}
        for key, component in components_of(*fleet).items():
            column = Column(component, self._may_read_apps_in(key[0]))
            before = earlier._columns.get(key) if earlier else None
            self._columns[key] = before if before and before == column else column

    @cached_property
    def document(self) -> Obj:
        reading = self._reading
        statuses = statuses_of(reading.resources)
        counts: dict[str, list[int]] = defaultdict(lambda: [0, 0])
        for status in statuses:
            counts[status.ref.api_kind.kind][0] += status.state == "Ready"
            counts[status.ref.api_kind.kind][1] += 1
        return {
            "context": reading.context,
            "failure": reading.failure,
            "limits": msgspec.to_builtins(list(reading.limits)),
            "counts": counts,
            "problems": [self._problem(s) for s in statuses if s.state != "Ready" or s.warning],
            "fleets": list(fleets_of(self._columns, self._objects[TargetCluster.api_kind()], self._links)),
            "instances": [self._instance(s) for s in statuses if s.ref.api_kind == ArgoCDInstance.api_kind()],
            "teams": self._teams(),
        }

    def detail(self, namespace: str, component: str, cluster: str) -> Obj | None:
        column = self._columns.get((namespace, component))
        return column.detail(cluster, self._links) if column and cluster in column.cells else None

    def details(self) -> Iterator[tuple[tuple[str, str, str], Obj]]:
        for key, column in self._columns.items():
            for cluster in column.cells:
                yield (*key, cluster), column.detail(cluster, self._links)

    def _may_read_apps_in(self, namespace: str) -> bool:
        return all(
            limit.namespace == namespace for limit in self._reading.limits if limit.kind == APPLICATION.kind
        )

    def _problem(self, status: ResourceStatus) -> Obj:
        application = application_of(status.obj)
        return {
            "kind": status.ref.api_kind.kind,
            "namespace": status.ref.namespace,
            "name": status.ref.name,
            "rank": STATES.index(status.state),
            "state": "Warning" if status.state == "Ready" else status.state,
            "reason": "" if status.state == "Ready" else status.reason,
            "notes": notes_of(status),
            "link": self._links.application(*application) if application else None,
        }

    def _instance(self, status: ResourceStatus) -> Obj:
        instance: Obj = msgspec.to_builtins(instance_of(status.obj))
        return instance | {"notes": notes_of(status), "link": self._links.home(status.ref.namespace)}

    def _teams(self) -> list[Obj]:
        sources = (XNamespace.api_kind(), XArgoApp.api_kind(), RESOURCE_QUOTA)
        teams: list[Obj] = msgspec.to_builtins(teams_of(*(self._objects[api_kind] for api_kind in sources)))
        for app in (app for team in teams for app in team["apps"]):
            application = app.pop("application")
            app["link"] = self._links.application(*application) if application else None
        return teams
