"""Lays files over a live cluster, plans all that they touch, and tells what would change."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from argosy.blueprints.values import with_defaults
from argosy.core import marks
from argosy.core.apikinds import CRD, NAMESPACE
from argosy.core.crd import schema_in
from argosy.core.findings import Blocked, Severity, warning
from argosy.core.kind import Catalog, Kind
from argosy.core.merging import apply_merge
from argosy.core.objects import Obj, Ref, annotations_of, labels_of, ref_of
from argosy.core.world import World
from argosy.files.documents import Loaded, Problem
from argosy.kinds import CATALOG
from argosy.kube.client import Client
from argosy.kube.errors import KubeError
from argosy.offline.evaluation import conclude, prepare, report_plans
from argosy.offline.field_sets import fields_of, without
from argosy.offline.intake import Intake
from argosy.offline.settling import Settling
from argosy.offline.workbench import Workbench
from argosy.preview.changes import ACTIONS, compared, deletion, removals, writes
from argosy.preview.cluster_world import NO_RIGHT, ClusterWorld
from argosy.preview.clusters import with_clusters
from argosy.preview.moves import moves
from argosy.preview.offboarding import offboarding_problems
from argosy.preview.result import Comparison
from argosy.preview.stranding import stranding_problems
from argosy.preview.targets import Hub
from argosy.preview.tracking import Tracking


async def compare(
    client: Client,
    loaded: Loaded,
    namespace: str,
    *,
    prune: bool = False,
    catalog: Catalog = CATALOG,
    then: Callable[[Comparison, list[Hub]], Comparison] = with_clusters,
) -> Comparison:
    """With `prune`, resources that were applied together with these, and that no file holds, are deleted.

    `then` adds the changes on clusters. It may read from the hub, too.
    """
    cluster = ClusterWorld(client, asyncio.get_running_loop())
    try:
        return await asyncio.to_thread(lambda: then(*_compare(cluster, loaded, namespace, prune, catalog)))
    except Blocked as forbidden:
        raise KubeError(f"the files {forbidden}") from None


def _compare(
    cluster: World, loaded: Loaded, namespace: str, prune: bool, catalog: Catalog
) -> tuple[Comparison, list[Hub]]:
    intake, settling = prepare(loaded, cluster, namespace, catalog, thorough=True)
    tracking = Tracking(cluster)
    resources = {
        ref: _applied(obj, settling.kinds[ref.api_kind], cluster, tracking)
        for ref, obj in intake.resources.items()
    }
    others = dict(_overlaid(intake.others, cluster))
    live = list(_live_resources(settling))
    # A resource that could not be read would be taken for one that was removed.
    misread = {problem.resource for problem in intake.problems if problem.finding.fails_validation}
    gone = _left_out(live, resources, cluster, tracking) if prune and not misread else []

    settling.observe(ref for ref in map(ref_of, live) if ref not in resources)
    settling.settle({**others, **resources, **dict.fromkeys(gone)})
    problems = conclude(intake, settling).problems
    problems += _missing_namespaces(intake, settling)
    problems += stranding_problems(settling)
    problems += offboarding_problems(gone, cluster, settling.world)

    changes = [*writes(settling), *removals(settling)]
    for ref, obj in resources.items():
        # Admission would deny it, and what is wrong in it may be a credential.
        is_denied = any(finding.severity is Severity.ERROR for finding in settling.plans[ref].findings)
        if not (is_denied or str(ref) in misread):
            stored = cluster.get(ref)
            changes += compared(
                ref, None, stored and _as_written(stored, tracking), _as_written(obj, tracking)
            )
    for ref in gone:
        changes += deletion(ref, None, settling)
    changes.sort(key=lambda change: ACTIONS.index(change.action))
    comparison = Comparison(
        changes,
        problems,
        _problems_before(intake, settling, catalog).intersection(problems),
        list(moves(settling)),
    )
    return comparison, [Hub(loaded.cluster, intake, settling, changes)]


def _missing_namespaces(intake: Intake, settling: Settling) -> Iterator[Problem]:
    """The API server would refuse such a resource, and a root app gives up on it after five tries."""
    for ref, document in intake.documents.items():
        with suppress(Blocked):  # The user may not read the Namespace.
            if ref.namespace and settling.world.get(NAMESPACE.ref(ref.namespace)) is None:
                problem = f"there is no namespace {ref.namespace}, and these files make none"
                remedy = "correct the name, or merge its XNamespace no later than this"
                yield document.problem(
                    warning("metadata.namespace", problem, remedy, "NamespaceNotFound"), str(ref)
                )


def _problems_before(intake: Intake, after: Settling, catalog: Catalog) -> frozenset[Problem]:
    """Plans the resources that have findings once more, as the cluster holds them now."""
    cluster = after.world.base
    troubled = (ref for ref, plan in after.plans.items() if plan.findings and not after.is_fold(ref))
    before = Settling(Workbench(cluster), catalog.kinds_in(cluster), catalog.folds, thorough=True)
    before.settle(
        {each: obj for ref in troubled for each in after.lineage(ref) if (obj := cluster.get(each))}
    )
    report_plans(reported := replace(intake, problems=[]), before)
    return frozenset(each for each in reported.problems if NO_RIGHT not in each.finding.problem)


def _applied(written: Obj, kind: Kind[Any], cluster: World, tracking: Tracking) -> Obj:
    """The resource as it would be stored: the file takes the place of whoever last wrote its spec."""
    crd = cluster.get(CRD.ref(kind.crd_name))
    obj: Obj = with_defaults(schema_in(crd), written) if crd else written
    live = cluster.get(ref_of(obj)) if obj["metadata"]["name"] else None
    if live is None:
        return obj
    replaced = fields_of(live, lambda record: "f:spec" in record.get("fieldsV1", {}))
    metadata = apply_merge(without(live, replaced)["metadata"], obj["metadata"])
    metadata = apply_merge(metadata, tracking.marks_of(live))
    metadata["generation"] += obj.get("spec") != live.get("spec")
    applied = obj | {"metadata": metadata, "status": live.get("status", {})}
    return live if _as_written(applied, tracking) == _as_written(live, tracking) else applied


def _as_written(resource: Obj, tracking: Tracking) -> Obj:
    """Without what the API server and deployment tools add."""
    ref = ref_of(resource)
    labels, annotations = (
        {key: text for key, text in entries.items() if not tracking.is_mark(key)}
        for entries in (labels_of(resource), annotations_of(resource))
    )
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


def _left_out(live: list[Obj], resources: Iterable[Ref], cluster: World, tracking: Tracking) -> list[Ref]:
    given = set(resources)
    origins = {tracking.origin(stored) for ref in given if (stored := cluster.get(ref))}
    unowned = (obj for obj in live if marks.OWNER_LABEL not in labels_of(obj))
    return [ref_of(obj) for obj in unowned if tracking.origin(obj) in origins and ref_of(obj) not in given]
