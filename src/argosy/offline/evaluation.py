"""From files to their problems, and to the objects that the operator would write for them.

evaluation = evaluate(load(["tenants/"]))          # or evaluate_objects([...])
evaluation.problems, evaluation.failed, evaluation.settling.plans, objects_of(evaluation.settling)
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from argosy.areas import catalog_for
from argosy.argocd.workloads import NOTIFICATIONS_CM
from argosy.core.apikinds import CONFIG_MAP
from argosy.core.findings import Blocked, Finding
from argosy.core.kind import Catalog
from argosy.core.marks import API_VERSION
from argosy.core.objects import ApiKind, Obj, Ref, dig, with_metadata
from argosy.core.snapshot import Snapshot
from argosy.core.world import Api, World
from argosy.files.documents import Document, Loaded, Place, Problem, in_order
from argosy.offline.intake import Intake, api_kind_in
from argosy.offline.on_clusters import go_to_clusters
from argosy.offline.settling import Settling
from argosy.offline.workbench import Workbench

DEFAULT_NAMESPACE = "default"
_TEAM = ApiKind(API_VERSION, "Team")
_PLATFORM = str(ApiKind(API_VERSION, "Platform").ref("default"))
_NAMESPACE_FIELD = ("metadata", "namespace")


@dataclass(frozen=True)
class Evaluation:
    intake: Intake
    settling: Settling
    problems: list[Problem]

    @property
    def failed(self) -> bool:
        return any(problem.finding.fails_validation for problem in self.problems)


def evaluate(
    loaded: Loaded,
    *,
    namespace: str = DEFAULT_NAMESPACE,
    catalog: Catalog | None = None,
    thorough: bool = True,
    now: datetime | None = None,
) -> Evaluation:
    """Treats the documents as one cluster's. `thorough=False` is quicker, and enough to find problems."""
    written = {api_kind_in(document).kind for document in loaded.documents}
    catalog = catalog or catalog_for(
        written | ({"FleetComponent"} if go_to_clusters(loaded.documents) else set())
    )
    intake, settling = prepare(loaded, Snapshot(now=now), namespace, catalog, thorough=thorough)
    settling.settle(intake.others | intake.resources)
    return conclude(intake, settling)


def evaluate_objects(
    objects: Iterable[Obj], *, catalog: Catalog | None = None, now: datetime | None = None
) -> Evaluation:
    documents = [Document(obj, "<objects>", Place(number)) for number, obj in enumerate(objects, 1)]
    return evaluate(Loaded(documents), catalog=catalog, now=now)


def prepare(
    loaded: Loaded, base: World, namespace: str, catalog: Catalog, *, thorough: bool
) -> tuple[Intake, Settling]:
    """Reads the built-in kinds first, because their resources define the others."""
    intake = Intake(namespace, problems=list(loaded.problems))
    kinds = {kind.api_kind: kind for kind in catalog.kinds}
    rest = intake.take_resources(loaded.documents, kinds)
    if catalog.defined:
        defining = Workbench(base)
        for ref, obj in intake.resources.items():
            defining.put(ref, obj)
        kinds |= catalog.kinds_in(defining)
    intake.take_others(intake.take_resources(rest, kinds), kinds)

    world = Workbench(base)
    if world.offline:
        world.apis = {api_kind: Api(kind.plural, kind.namespaced) for api_kind, kind in kinds.items()}
    return intake, Settling(world, kinds, catalog.folds, thorough=thorough)


def conclude(intake: Intake, settling: Settling) -> Evaluation:
    for ref in intake.documents:
        for finding in _namespace_findings(ref, intake, settling):
            _report(finding, [ref], intake)
    report_plans(intake, settling)
    _report_notifications(intake, settling.world)
    if _TEAM in settling.kinds and _has_teams(settling):
        from argosy.offline.team_files import file_problems  # Most files have no Team.

        intake.problems += file_problems(intake, settling)
    return Evaluation(intake, settling, in_order(_without_echoes(intake.problems)))


def _without_echoes(problems: list[Problem]) -> list[Problem]:
    """Nearly every resource reads the Platform. Their complaints about it would bury its own error."""
    if any(each.resource == _PLATFORM and each.line and each.finding.fails_validation for each in problems):
        return [each for each in problems if each.finding.reason != "PlatformInvalid"]
    return problems


def _report_notifications(intake: Intake, world: World) -> None:
    """The one object of another tool's kind that is checked: one fault in it silences all notifications."""
    for ref, document in intake.other_documents.items():
        if (ref.api_kind, ref.name) == (CONFIG_MAP, NOTIFICATIONS_CM):
            from argosy.settings.notifications.handwritten import file_findings

            for finding in file_findings(intake.others[ref], world):
                intake.problems.append(document.problem(finding, str(ref)))


def _has_teams(settling: Settling) -> bool:
    with suppress(Blocked):  # The plans have said why they cannot be read.
        return bool(settling.world.list(_TEAM))
    return False


def report_plans(intake: Intake, settling: Settling) -> None:
    for ref, plan in settling.plans.items():
        if settling.is_fold(ref):
            _report_fold(ref, plan.findings, intake)
        else:
            for finding in plan.findings:
                _report(finding, settling.lineage(ref), intake)


def _report(finding: Finding, lineage: list[Ref], intake: Intake) -> None:
    """A finding of a resource that another one made is shown at the file that led to it."""
    ref = lineage[0]
    root = next((each for each in lineage if each in intake.documents), None)
    if (ref, finding.path) in intake.refused:
        return
    if root == ref:
        intake.report(intake.documents[ref], finding, ref)
    elif root is not None:
        about = f"in {ref}, which it makes: {replace(finding, remedy='')}"
        intake.report(intake.documents[root], replace(finding, path=(), problem=about), root)
    else:
        intake.problems.append(Problem(str(ref), 0, finding, str(ref)))


def _report_fold(fold: Ref, findings: list[Finding], intake: Intake) -> None:
    """Its members tell how they fare, so only a failure of the fold itself is news."""
    for finding in findings:
        if finding.reason == "InternalError":
            intake.problems.append(Problem(f"{fold.api_kind.kind} of {fold.namespace}", 0, finding))


def _namespace_findings(ref: Ref, intake: Intake, settling: Settling) -> Iterator[Finding]:
    """The API server drops the namespace of a cluster-scoped object; its kind may still object to it."""
    if not ref.namespace and (written := dig(intake.documents[ref].obj, *_NAMESPACE_FIELD)):
        obj = with_metadata(intake.resources[ref], namespace=written)
        findings = settling.kinds[ref.api_kind].plan(obj, settling.world).findings
        yield from (finding for finding in findings if finding.path == _NAMESPACE_FIELD)
