"""Lays files over a live cluster, plans all that they touch, and tells what would change."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from argosy.argocd.tracking import (
    DEFAULT_TRACKING_LABEL,
    TRACKING_ID_ANNOTATION,
)
from argosy.blueprints.values import with_defaults
from argosy.core import marks
from argosy.core.apikinds import CRD
from argosy.core.crd import schema_in
from argosy.core.findings import Blocked
from argosy.core.kind import Catalog, Kind
from argosy.core.merging import apply_merge
from argosy.core.objects import Obj, Ref, annotations_of, dig, labels_of, ref_of
from argosy.core.world import World
from argosy.files.documents import Loaded
from argosy.kinds import CATALOG
from argosy.kube.client import Client
from argosy.kube.errors import KubeError
from argosy.offline.evaluation import Evaluation, conclude, prepare
from argosy.offline.field_sets import fields_of, without
from argosy.offline.settling import Settling
from argosy.preview.changes import ACTIONS, Change, compared, deletion, removals, writes
from argosy.preview.cluster_world import ClusterWorld

_TOOLS_ANNOTATIONS = (TRACKING_ID_ANNOTATION, marks.LAST_APPLIED)


@dataclass(frozen=True)
class Comparison:
    evaluation: Evaluation
    changes: list[Change]
    """Deletions first."""


async def compare(
    client: Client, loaded: Loaded, namespace: str, *, prune: bool = False, catalog: Catalog = CATALOG
) -> Comparison:
    """With `prune`, resources that were applied together with these, and that no file holds, are deleted."""
    cluster = ClusterWorld(client, asyncio.get_running_loop())
    try:
        return await asyncio.to_thread(_compare, cluster, loaded, namespace, prune, catalog)
    except Blocked as forbidden:
        raise KubeError(f"the files {forbidden}") from None


def _compare(cluster: World, loaded: Loaded, namespace: str, prune: bool, catalog: Catalog) -> Comparison:
    intake, settling = prepare(loaded, cluster, namespace, catalog, thorough=True)
    resources = {
        ref: _applied(obj, settling.kinds[ref.api_kind], cluster) for ref, obj in intake.resources.items()
    }
    others = dict(_overlaid(intake.others, cluster))
    live = list(_live_resources(settling))
    gone = _left_out(live, resources, cluster) if prune else []

    settling.observe(ref for ref in map(ref_of, live) if ref not in resources)
    settling.settle({**others, **resources, **dict.fromkeys(gone)})

    changes = [*writes(settling), *removals(settling)]
    for ref, obj in resources.items():
        stored = cluster.get(ref)
        changes += compared(ref, None, stored and _as_written(stored), _as_written(obj))
    for ref in gone:
        changes += deletion(ref, None, settling)
    changes.sort(key=lambda change: ACTIONS.index(change.action))
    return Comparison(conclude(intake, settling), changes)


def _applied(written: Obj, kind: Kind[Any], cluster: World) -> Obj:
    """The resource as it would be stored: the file takes the place of whoever last wrote its spec."""
    crd = cluster.get(CRD.ref(kind.crd_name))
    obj: Obj = with_defaults(schema_in(crd), written) if crd else written
    live = cluster.get(ref_of(obj)) if obj["metadata"]["name"] else None
    if live is None:
        return obj
    replaced = fields_of(live, lambda record: "f:spec" in record.get("fieldsV1", {}))
    metadata = apply_merge(without(live, replaced)["metadata"], obj["metadata"])
    metadata["generation"] += obj.get("spec") != live.get("spec")
    applied = obj | {"metadata": metadata, "status": live.get("status", {})}
    return live if _as_written(applied) == _as_written(live) else applied


def _as_written(resource: Obj) -> Obj:
    """Without what the API server, Argo CD and kubectl add."""
    ref = ref_of(resource)
    labels = {key: text for key, text in labels_of(resource).items() if key != DEFAULT_TRACKING_LABEL}
    annotations = {
        key: text for key, text in annotations_of(resource).items() if key not in _TOOLS_ANNOTATIONS
    }
    spec = resource.get("spec")
    return ref.api_kind.new(ref.name, ref.namespace, labels=labels, annotations=annotations, spec=spec)


def _overlaid(others: dict[Ref, Obj], cluster: World) -> Iterator[tuple[Ref, Obj]]:
    """Other tools' objects are not compared, so those that the user may not read are passed over."""
    for ref, obj in others.items():
        with suppress(Blocked):
            yield ref, apply_merge(cluster.get(ref), obj)


def _live_resources(settling: Settling) -> Iterator[Obj]:
    for api_kind in settling.kinds:
        with suppress(Blocked):
            yield from settling.world.base.list(api_kind)


def _left_out(live: list[Obj], resources: Iterable[Ref], cluster: World) -> list[Ref]:
    given = set(resources)
    origins = {_origin(stored) for ref in given if (stored := cluster.get(ref))}
    candidates = (obj for obj in live if marks.OWNER_LABEL not in labels_of(obj) and _origin(obj) in origins)
    return [ref for ref in map(ref_of, candidates) if ref not in given]


def _origin(resource: Obj) -> str | tuple[str, str]:
    """The Argo CD Application that tracks it; for one applied by hand, its kind and namespace."""
    application = annotations_of(resource).get(TRACKING_ID_ANNOTATION, "").partition(":")[0]
    by_hand = (resource["kind"], dig(resource, "metadata", "namespace", default=""))
    return application or labels_of(resource).get(DEFAULT_TRACKING_LABEL) or by_hand
