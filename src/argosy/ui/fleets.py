"""The matrix, as the page's script takes it: small for all cells, and in full for one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec

from argosy.api.clusters.status import Cluster
from argosy.api.status import STATES, ResourceStatus, summarize
from argosy.core.objects import Obj, canonical_json, dig
from argosy.ui.commands import Commands
from argosy.ui.links import Links
from argosy.ui.notes import notes_of

if TYPE_CHECKING:
    from argosy.api.fleet.matrix import Cell, ComponentObjects

_UNSEEN = "You may not read its Application."
_LOADING = {"state": "Loading", "cause": "The Applications are being listed."}
_HIDDEN = {"state": "Unknown", "cause": "You may not read ApplicationSets, which say where it is deployed."}
_LOST = {
    "state": "Unknown",
    "cause": "Its ApplicationSet, which says where it is deployed, is missing or damaged.",
}


@dataclass
class Column:
    """One component. It is worked out again only when one of its objects has changed."""

    obj: Obj
    component: "ComponentObjects | None"
    """None until the Applications are listed."""
    commands: Commands
    may_read_apps: bool
    may_read_sets: bool

    @cached_property
    def status(self) -> ResourceStatus:
        return summarize(self.obj)

    @cached_property
    def cells(self) -> "dict[str, Cell]":
        return {cell.cluster: cell for cell in self.component.row.cells} if self.component else {}

    @cached_property
    def summary(self) -> Obj:
        """Until there are cells, all of it comes from the component's status."""
        told = self.obj.get("status", {})
        summary = {
            "name": self.status.ref.name,
            "state": self.status.state,
            "notes": notes_of(self.status),
            "commands": self.commands.for_resource(self.status),
            "phase": "Paused" if self.status.state == "Paused" else told.get("phase"),
            **{key: told.get(key, "") for key in ("wave", "version", "revision", "running", "nextOpening")},
            **{key: told.get(key, 0) for key in ("clusters", "healthy")},
            "waves": list(self._waves()),
            "failedOn": self._failed_on,
            "rolledBackFrom": "",
        }
        if not (self.component and self.cells):
            return summary | {"cells": self._cells_in_status(), "otherCells": self._other_cells()}
        row = self.component.row
        return summary | {
            "phase": row.phase,
            "healthy": row.healthy if self.may_read_apps else summary["healthy"],
            "rolledBackFrom": row.rolled_back_from,
            "cells": {name: self._brief(cell) for name, cell in self.cells.items()},
            "otherCells": None,
        }

    def detail(self, cluster: str, links: Links) -> Obj | None:
        if not (self.component and cluster in self.cells):
            return None
        cell = self.cells[cluster]
        commands = self.commands.for_cell(self.status, cell) if self.may_read_apps else []
        return {
            "cause": cell.cause if self.may_read_apps else _UNSEEN,
            "commands": commands,
            "application": cell.application,
            "pinnedBy": cell.pinned_by,
            "hotfixes": cell.hotfixes,
            "heldUntil": cell.held_until,
            "link": links.application(self.status.ref.namespace, cell.application),
            "values": [
                {"field": s.field, "value": _shown(s.value), "override": s.set_by, "beaten": s.overridden}
                for s in self.component.settings(cluster)
            ],
        }

    def _brief(self, cell: "Cell") -> Obj:
        """There are thousands, so what is as usual is left out."""
        brief: Obj = {"state": cell.state, "version": cell.version, "wave": cell.wave}
        if not self.may_read_apps:
            return brief | {"state": "Unknown"}
        if cell.last_known:
            brief["lastKnown"] = cell.last_known
        elif unusual := [word for word in (cell.sync, cell.health) if word not in ("", "Synced", "Healthy")]:
            brief["argo"] = list(dict.fromkeys(unusual))
        state = self.component and self.component.state
        if state and state.rollout.rolled_back and cell.cluster in state.rollout.failures:
            brief["undone"] = state.members[cell.cluster].revision != state.rollout.revision
        return brief

    def _cells_in_status(self) -> dict[str, Obj]:
        told = self.obj.get("status", {})
        cause = "The cluster does not answer."
        cells = {name: {"state": "Unreachable", "cause": cause} for name in told.get("unreachable", ())}
        problems = {
            p["cluster"]: {"state": p["state"], "cause": p["cause"]} for p in told.get("problems", ())
        }
        return {name: cell | {"version": "", "wave": ""} for name, cell in (problems | cells).items()}

    def _other_cells(self) -> Obj | None:
        """What stands for a cluster of which it is not known whether the component selects it."""
        if not dig(self.obj, "status", "clusters"):
            return None
        cell = (_LOST if self.may_read_sets else _HIDDEN) if self.component else _LOADING
        return cell | {"version": "", "wave": ""}

    @cached_property
    def _failed_on(self) -> list[str]:
        """The clusters whose failure has stopped the rollout."""
        told = self.obj.get("status", {})
        if told.get("phase") not in ("Halted", "RollingBack", "RolledBack", "Failed"):
            return []
        if self.component and self.cells:
            rollout = self.component.state.rollout
            return sorted(rollout.failures.keys() - set(rollout.orders.skip))
        return sorted(each["cluster"] for each in told.get("problems", ()) if each["state"] == "Failed")

    def _waves(self) -> Iterator[Obj]:
        told = self.obj.get("status", {})
        phase, waves = told.get("phase"), told.get("waves", [])
        failed = {self.cells[name].wave for name in self._failed_on if name in self.cells}
        front = next((wave["name"] for wave in waves if wave["clusters"] and not wave["passed"]), None)
        for wave in waves:
            if wave["name"] in failed or (wave["name"] == front and self._failed_on and not self.cells):
                state = "Failed"
            elif phase in ("RollingBack", "RolledBack"):
                state = phase if wave["passed"] or wave["name"] == front else "NotReached"
            elif wave["passed"]:
                state = "Passed"
            elif wave["name"] == told.get("wave"):
                state = "Paused" if self.status.state == "Paused" else phase
            else:
                state = "NotReached" if phase == "Halted" else "Waiting"
            yield wave | {"state": state}


def _shown(value: object) -> str:
    """Text goes without quotes, unless it could then be taken for something else."""
    plain = isinstance(value, str) and value not in ("", "true", "false", "null") and not value.isdigit()
    return str(value) if plain else canonical_json(value)


def fleets_of(
    columns: Mapping[tuple[str, str], Column], clusters: Mapping[str, Sequence[Cluster]], links: Links
) -> Iterator[Obj]:
    """One for each namespace, as each has an Argo CD and clusters of its own."""
    for namespace in sorted({key[0] for key in columns} | clusters.keys()):
        here = [column.summary for key, column in columns.items() if key[0] == namespace]
        # A cluster that was registered by hand has no TargetCluster.
        rows = {name: {"name": name, "labels": {}} for summary in here for name in summary["cells"]}
        rows |= {cluster.name: msgspec.to_builtins(cluster) for cluster in clusters.get(namespace, ())}
        yield {
            "namespace": namespace,
            "link": links.home(namespace),
            "clusters": [rows[name] for name in sorted(rows)],
            "components": sorted(here, key=lambda summary: STATES.index(summary["state"])),
        }
