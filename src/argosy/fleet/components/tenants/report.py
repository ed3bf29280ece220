"""The part of the status that only a team's app has."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from argosy.core.objects import Obj, without_none
from argosy.core.status import bounded
from argosy.fleet.components.model import FleetComponentSpec
from argosy.fleet.components.revisions import Revision, content_of, revision_of, sources_in
from argosy.fleet.components.rollout.state import State

if TYPE_CHECKING:
    from argosy.fleet.components.status import ClusterStatus


def tenant_status(spec: FleetComponentSpec, state: State, statuses: Iterable["ClusterStatus"]) -> Obj:
    # The spec's own may not have started yet, and can before the XArgoApp reads this again.
    revisions = [*map(state.revision, state.used_revisions()), revision_of(state.component, content_of(spec))]
    return {
        "clusters": list(map(member_status, statuses)),
        "repositories": sorted({url for revision in revisions for url in repositories_of(revision)}),
    }


def repositories_of(revision: Revision) -> set[str]:
    """As an Application has them."""
    moved = (i for i in range(len(revision.content.overrides)) if _names_a_place(revision.change(i)))
    variants = (revision.variant(layers) for layers in ((), *((index,) for index in moved)))
    return {source["repoURL"] for variant in variants for source in sources_in(variant.spec)}


def _names_a_place(change: Obj) -> bool:
    sources = (change.get("source", {}), *change.get("sources", {}).values())
    return any(source.keys() & {"repoURL", "chart", "path"} for source in sources)


def member_status(status: "ClusterStatus") -> Obj:
    member, app = status.member, status.health.state
    row = {
        "name": member.cluster,
        "state": status.condition,
        "message": bounded(status.cause, 500) or None,
        "wave": member.wave,
    }
    if status.health.app:
        row["application"] = member.application
        # What Argo CD said of another spec is not repeated.
        row["sync"], row["health"] = (app.sync, app.health) if app.current else ("Unknown", "Unknown")
        row["revision"] = (app.current and ",".join(app.revisions)) or None
    return without_none(row)
