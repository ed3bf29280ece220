"""The matrix, as the page's script takes it: small for all cells, and in full for one."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from argosy.core.objects import Obj, canonical_json, dig, labels_of, ref_of
from argosy.fleet.clusters.description import describing
from argosy.fleet.components.application_set import COMPONENT_LABEL
from argosy.fleet.components.rollout.state import State
from argosy.ui.links import Links
from argosy.ui.notes import notes_of
from argosy.api.fleet.matrix import Cell, Component, component_of, rollout_state, settings_of
from argosy.api.status import STATES, summarize

ColumnKey = tuple[str, str]

_UNSEEN = "You may not read its Application."


@dataclass
class Column:
    """One component. It is worked out again only when one of its objects has changed."""

    obj: Obj
    application_set: Obj | None
    apps: dict[str, Obj] | None
    """None if the user may not read them."""

    @cached_property
    def view(self) -> Component:
        return component_of(self.obj, self.application_set, self.apps or {})

    @cached_property
    def cells(self) -> dict[str, Cell]:
        return {cell.cluster: cell for cell in self.view.cells}

    @cached_property
    def rollout(self) -> State:
        return rollout_state(self.obj, self.application_set)

    @cached_property
    def summary(self) -> Obj:
        status, view = summarize(self.obj), self.view
        cells = {
            name: {"state": "Unknown" if self.apps is None else c.state, "version": c.version, "wave": c.wave}
            for name, c in self.cells.items()
        }
        return {
            "name": view.name,
            "state": status.state,
            "notes": notes_of(status),
            "phase": view.phase if self.application_set else dig(self.obj, "status", "phase"),
            "wave": view.wave,
            **{key: dig(self.obj, "status", key, default="") for key in ("version", "revision")},
            **{key: dig(self.obj, "status", key, default=0) for key in ("clusters", "healthy")},
            "waves": dig(self.obj, "status", "waves", default=[]),
            "cells": cells,
        }

    def detail(self, cluster: str, links: Links) -> Obj:
        cell = self.cells[cluster]
        return {
            "cause": _UNSEEN if self.apps is None else cell.cause,
            "application": cell.application,
            "pinnedBy": cell.pinned_by,
            "heldUntil": cell.held_until,
            "link": links.application(self.view.namespace, cell.application),
            "values": [
                {"field": s.field, "value": _shown(s.value), "override": s.set_by, "beaten": s.overridden}
                for s in settings_of(self.rollout, cluster)
            ],
        }


def _shown(value: object) -> str:
    """Text goes without quotes, unless it could then be taken for something else."""
    plain = isinstance(value, str) and value not in ("", "true", "false", "null") and not value.isdigit()
    return str(value) if plain else canonical_json(value)


def columns_of(
    components: Sequence[Obj],
    application_sets: Sequence[Obj],
    applications: Sequence[Obj],
    earlier: Mapping[ColumnKey, Column],
    may_read_apps_in: Callable[[str], bool],
) -> dict[ColumnKey, Column]:
    sets = {ref_of(obj)[1:]: obj for obj in application_sets}
    apps: dict[ColumnKey, dict[str, Obj]] = defaultdict(dict)
    for app in applications:
        metadata = app["metadata"]
        apps[metadata["namespace"], metadata["labels"][COMPONENT_LABEL]][metadata["name"]] = app
    columns = {}
    for obj in sorted(components, key=ref_of):
        key = ref_of(obj)[1:]
        column = Column(obj, sets.get(key), apps[key] if may_read_apps_in(key[0]) else None)
        columns[key] = earlier[key] if earlier.get(key) == column else column
    return columns


def fleets_of(columns: Mapping[ColumnKey, Column], clusters: Sequence[Obj], links: Links) -> Iterator[Obj]:
    """One for each namespace, as each has an Argo CD and clusters of its own."""
    for namespace in sorted({key[0] for key in columns} | {ref_of(obj).namespace for obj in clusters}):
        here = [column for key, column in columns.items() if key[0] == namespace]
        # A cluster that was registered by hand has no TargetCluster.
        rows = {name: {"name": name, "labels": {}} for column in here for name in column.cells}
        rows |= {ref_of(obj).name: _cluster(obj) for obj in clusters if ref_of(obj).namespace == namespace}
        yield {
            "namespace": namespace,
            "link": links.home(namespace),
            "clusters": [rows[name] for name in sorted(rows)],
            "components": sorted(
                (c.summary for c in here), key=lambda summary: STATES.index(summary["state"])
            ),
        }


def _cluster(obj: Obj) -> Obj:
    status = summarize(obj)
    return {
        "name": status.ref.name,
        "labels": describing(labels_of(obj)),
        "state": status.state,
        "reason": status.reason,
        "server": dig(obj, "status", "server"),
        "version": dig(obj, "status", "kubernetesVersion"),
    }
