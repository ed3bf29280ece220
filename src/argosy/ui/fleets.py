"""The matrix, as the page's script takes it: small for all cells, and in full for one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import msgspec

from argosy.api.clusters.status import cluster_of
from argosy.api.fleet.matrix import Cell, ComponentObjects
from argosy.api.status import STATES, summarize
from argosy.core.objects import Obj, canonical_json, dig, ref_of
from argosy.ui.links import Links
from argosy.ui.notes import notes_of

_UNSEEN = "You may not read its Application."


@dataclass
class Column:
    """One component. It is worked out again only when one of its objects has changed."""

    component: ComponentObjects
    may_read_apps: bool

    @cached_property
    def cells(self) -> dict[str, Cell]:
        return {cell.cluster: cell for cell in self.component.row.cells}

    @cached_property
    def summary(self) -> Obj:
        obj, row = self.component.obj, self.component.row
        status = summarize(obj)
        cells = {
            name: {
                "state": c.state if self.may_read_apps else "Unknown",
                "version": c.version,
                "wave": c.wave,
            }
            for name, c in self.cells.items()
        }
        return {
            "name": row.name,
            "state": status.state,
            "notes": notes_of(status),
            "phase": row.phase if self.component.application_set else dig(obj, "status", "phase"),
            "wave": row.wave,
            **{key: dig(obj, "status", key, default="") for key in ("version", "revision")},
            **{key: dig(obj, "status", key, default=0) for key in ("clusters", "healthy")},
            "waves": dig(obj, "status", "waves", default=[]),
            "cells": cells,
        }

    def detail(self, cluster: str, links: Links) -> Obj:
        cell = self.cells[cluster]
        return {
            "cause": cell.cause if self.may_read_apps else _UNSEEN,
            "application": cell.application,
            "pinnedBy": cell.pinned_by,
            "hotfixes": cell.hotfixes,
            "heldUntil": cell.held_until,
            "link": links.application(self.component.row.namespace, cell.application),
            "values": [
                {"field": s.field, "value": _shown(s.value), "override": s.set_by, "beaten": s.overridden}
                for s in self.component.settings(cluster)
            ],
        }


def _shown(value: object) -> str:
    """Text goes without quotes, unless it could then be taken for something else."""
    plain = isinstance(value, str) and value not in ("", "true", "false", "null") and not value.isdigit()
    return str(value) if plain else canonical_json(value)


def fleets_of(
    columns: Mapping[tuple[str, str], Column], clusters: Sequence[Obj], links: Links
) -> Iterator[Obj]:
    """One for each namespace, as each has an Argo CD and clusters of its own."""
    for namespace in sorted({key[0] for key in columns} | {ref_of(obj).namespace for obj in clusters}):
        here = [column for key, column in columns.items() if key[0] == namespace]
        # A cluster that was registered by hand has no TargetCluster.
        rows = {name: {"name": name, "labels": {}} for column in here for name in column.cells}
        registered = (cluster_of(obj) for obj in clusters if ref_of(obj).namespace == namespace)
        rows |= {cluster.name: msgspec.to_builtins(cluster) for cluster in registered}
        yield {
            "namespace": namespace,
            "link": links.home(namespace),
            "clusters": [rows[name] for name in sorted(rows)],
            "components": sorted(
                (c.summary for c in here), key=lambda summary: STATES.index(summary["state"])
            ),
        }
