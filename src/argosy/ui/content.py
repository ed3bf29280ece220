"""From the objects of one context to the JSON that the page's script draws."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec

from argosy.api.clusters.status import Cluster, cluster_of
from argosy.api.instances import instance_of
from argosy.api.overview import Overview, Reading
from argosy.api.status import STATES, ResourceStatus, statuses_of
from argosy.api.teams import Team, application_of, budget_of, component_of, destination_of, teams_of
from argosy.core.apikinds import (
    APPLICATION,
    APPLICATION_SET,
    CONFIG_MAP,
    FLEET_COMPONENT,
    FLEET_REVISION,
    RESOURCE_QUOTA,
)
from argosy.core.marks import API_VERSION
from argosy.core.objects import ApiKind, Obj, Ref, api_kind_of, dig, ref_of
from argosy.ui.commands import Commands
from argosy.ui.fleets import Column, fleets_of
from argosy.ui.links import Links
from argosy.ui.notes import notes_of

# The rollouts' own code takes a fifth of a second to import, and the first view does without it.
if TYPE_CHECKING:
    from argosy.api.fleet.matrix import ComponentObjects

_NAMESPACE, _APP, _TEAM = (ApiKind(API_VERSION, kind) for kind in ("XNamespace", "XArgoApp", "Team"))
_INSTANCE, _CLUSTER = (ApiKind(API_VERSION, kind) for kind in ("ArgoCDInstance", "TargetCluster"))
_HEAD_START_SECONDS = 1


class Hub:
    """One context, whose content is worked out again only after a change."""

    def __init__(self, overview: Overview, commands: Commands) -> None:
        self.overview, self.context, self._commands = overview, overview.context, commands
        self._content: tuple[int, Content] | None = None
        self._is_shown = asyncio.Event()

    @property
    def changes(self) -> int:
        return self.overview.changes

    def content(self) -> "Content":
        if self._content is None or self._content[0] != self.changes:
            earlier = self._content[1] if self._content else None
            self._content = (self.changes, Content(self.overview.reading(), earlier, self._commands))
        self._is_shown.set()
        return self._content[1]

    async def until_listed(self) -> None:
        self._is_shown.set()
        await self.overview.until_listed()

    async def keep_current(self) -> None:
        """A browser that comes at once gets its first view before the long lists take the processor."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._is_shown.wait(), _HEAD_START_SECONDS)
        await self.overview.keep_current()


class Content:
    def __init__(
        self, reading: Reading, earlier: "Content | None" = None, commands: Commands | None = None
    ) -> None:
        self._reading, self._commands = reading, commands or Commands(reading.context)
        self._objects: dict[ApiKind, list[Obj]] = defaultdict(list)
        for obj in (*reading.resources, *reading.others):
            self._objects[api_kind_of(obj)].append(obj)
        self._links = Links(self._objects[_INSTANCE], self._objects[CONFIG_MAP])
        self._clusters: dict[str, list[Cluster]] = defaultdict(list)
        for obj in self._objects[_CLUSTER]:
            self._clusters[ref_of(obj).namespace].append(cluster_of(obj))
        self._columns: dict[tuple[str, str], Column] = {}
        for key, column in self._new_columns():
            before = earlier._columns.get(key) if earlier else None
            self._columns[key] = before if before and before == column else column

    @cached_property
    def document(self) -> Obj:
        reading, statuses = self._reading, self._statuses.values()
        counts: dict[str, list[int]] = defaultdict(lambda: [0, 0])
        for status in statuses:
            counts[status.ref.api_kind.kind][0] += status.state == "Ready"
            counts[status.ref.api_kind.kind][1] += 1
        sources = (self._objects[api_kind] for api_kind in (_NAMESPACE, _APP, RESOURCE_QUOTA))
        return {
            "context": reading.context,
            "failure": reading.failure,
            "heardAt": reading.heard_at,
            "unattendedSince": reading.unattended_since,
            "operatorCommands": self._commands.for_operator(),
            "namespace": reading.namespace,
            "limits": msgspec.to_builtins(list(reading.limits)),
            "pending": [api_kind.kind for api_kind in reading.pending],
            "counts": counts,
            "problems": [self._problem(s) for s in statuses if s.state != "Ready" or s.warning],
            "fleets": list(fleets_of(self._columns, self._clusters, self._links)),
            "instances": [self._instance(s) for s in statuses if s.ref.api_kind == _INSTANCE],
            "teams": [self._team(team) for team in teams_of(*sources)],
            "budgets": [self._budget(s) for s in statuses if s.ref.api_kind == _TEAM],
        }

    def panel(self, namespace: str, component: str) -> Obj | None:
        from argosy.api.fleet.details import details_of

        column = self._columns.get((namespace, component))
        if column is None or column.component is None:
            return None
        return details_of(column.component, self._records[namespace, component])

    def panels(self) -> Iterator[tuple[tuple[str, str], Obj]]:
        return ((key, panel) for key in self._columns if (panel := self.panel(*key)))

    def detail(self, namespace: str, component: str, cluster: str) -> Obj | None:
        column = self._columns.get((namespace, component))
        return column.detail(cluster, self._links) if column else None

    def details(self) -> Iterator[tuple[tuple[str, str, str], Obj]]:
        cells = ((*key, cluster) for key, column in self._columns.items() for cluster in column.cells)
        return ((cell, detail) for cell in cells if (detail := self.detail(*cell)))

    def _new_columns(self) -> Iterator[tuple[tuple[str, str], Column]]:
        is_listed = {APPLICATION, APPLICATION_SET}.isdisjoint(self._reading.pending)
        components = self._components() if is_listed else {}
        for obj in sorted(self._objects[FLEET_COMPONENT], key=ref_of):
            _, namespace, name = ref_of(obj)
            rights = (self._may_read(api_kind, namespace) for api_kind in (APPLICATION, APPLICATION_SET))
            yield (namespace, name), Column(obj, components.get((namespace, name)), self._commands, *rights)

    def _components(self) -> "dict[tuple[str, str], ComponentObjects]":
        from argosy.api.fleet.matrix import components_of

        away = {ns: frozenset(c.name for c in all_ if c.away_since) for ns, all_ in self._clusters.items()}
        fleet = (self._objects[kind] for kind in (FLEET_COMPONENT, APPLICATION_SET, APPLICATION))
        components = components_of(*fleet).items()
        return {key: replace(each, away=away.get(key[0], frozenset())) for key, each in components}

    def _may_read(self, api_kind: ApiKind, namespace: str) -> bool:
        limits = self._reading.limits
        return all(limit.namespace == namespace for limit in limits if limit.kind == api_kind.kind)

    @cached_property
    def _statuses(self) -> dict[Ref, ResourceStatus]:
        """Problems first."""
        return {status.ref: status for status in statuses_of(self._reading.resources)}

    @cached_property
    def _records(self) -> dict[tuple[str, str], list[Obj]]:
        records = defaultdict(list)
        for obj in self._objects[FLEET_REVISION]:
            records[ref_of(obj).namespace, dig(obj, "spec", "component")].append(obj)
        return records

    def _problem(self, status: ResourceStatus) -> Obj:
        application = application_of(status.obj)
        return {
            "kind": status.ref.api_kind.kind,
            "namespace": status.ref.namespace,
            "name": status.ref.name,
            "rank": STATES.index(status.state),
            "state": "Warning" if status.state == "Ready" else status.state,
            "owner": self._owner_of(status.obj),
            "link": self._links.application(*application) if application else None,
            **self._advice(status.ref),
        }

    def _advice(self, ref: Ref) -> Obj:
        """What is wrong with a resource, and what to run."""
        if (status := self._statuses.get(ref)) is None:
            return {"reason": "", "notes": [], "commands": []}
        # An app on other clusters is steered through its component.
        component = self._component_of(status.obj) if status.state not in ("Ready", "Paused") else None
        steering = self._commands.for_resource(component) if component else []
        return {
            "reason": "" if status.state == "Ready" else status.reason,
            "notes": notes_of(status),
            "commands": steering or self._commands.for_resource(status),
        }

    def _component_of(self, resource: Obj) -> ResourceStatus | None:
        held = component_of(resource) if api_kind_of(resource) == _APP else None
        return self._statuses.get(FLEET_COMPONENT.ref(held[1], held[0])) if held else None

    def _owner_of(self, obj: Obj) -> dict[str, str]:
        """That of the team's namespace which it is, lies in, or deploys to."""
        ref = ref_of(obj)
        if ref.api_kind == _TEAM:
            return self._with_email({"team": ref.name})
        app = dig(obj, "spec", "tenant", "app") if ref.api_kind == FLEET_COMPONENT else None
        if app and (status := self._statuses.get(_APP.ref(app))):
            return self._owner_of(status.obj)
        names = [destination_of(obj), ref.name] if ref.api_kind == _APP else [ref.namespace]
        names += [ref.name] if ref.api_kind == _NAMESPACE else []
        found = (self._statuses.get(_NAMESPACE.ref(name)) for name in names)
        return self._with_email(
            next((dig(each.obj, "spec", "owner", default={}) for each in found if each), {})
        )

    def _with_email(self, owner: dict[str, str]) -> dict[str, str]:
        """An owner that names none has its Team's."""
        team = self._statuses.get(_TEAM.ref(owner.get("team", "")))
        email = dig(team.obj, "spec", "email") if team else None
        return {"email": email} | owner if email else owner

    def _budget(self, status: ResourceStatus) -> Obj:
        budget: Obj = msgspec.to_builtins(budget_of(status.obj))
        return budget | self._advice(status.ref)

    def _instance(self, status: ResourceStatus) -> Obj:
        instance: Obj = msgspec.to_builtins(instance_of(status.obj))
        return instance | self._advice(status.ref) | {"link": self._links.home(status.ref.namespace)}

    def _team(self, team: Team) -> Obj:
        shown: Obj = msgspec.to_builtins(team)
        for app in shown["apps"]:
            application = app.pop("application")
            app["link"] = self._links.application(*application) if application else None
            app |= self._advice(_APP.ref(app["name"]))
        return shown | {"owner": self._with_email(team.owner)} | self._advice(_NAMESPACE.ref(team.name))
