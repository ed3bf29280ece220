"""What an upgrade would mean for each Argo CD in some files, or in a cluster."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from argosy.api.files import Checked
from argosy.argocd.settings_keys import CM, PARAMS_CM, RBAC_CM
from argosy.argocd.versions import OLDEST, Version
from argosy.argocd.workloads import PART_OF
from argosy.core.apikinds import CONFIG_MAP, DEPLOYMENT, STATEFUL_SET
from argosy.core.objects import Obj, Ref, dig, ref_of
from argosy.core.selectors import Selector
from argosy.core.snapshot import Snapshot
from argosy.files.documents import Document, Problem
from argosy.files.loader import load
from argosy.instances.model import ArgoCDInstance
from argosy.kinds import CATALOG
from argosy.kube.client import Client
from argosy.offline.intake import Intake, api_kind_in
from argosy.settings.argocd import ArgoCd
from argosy.settings.kinds import KINDS
from argosy.settings.upgrade import changes

_KINDS = (ArgoCDInstance.api_kind(), *(kind.api_kind for kind in KINDS))
_CONFIG_MAPS = (CM, PARAMS_CM, RBAC_CM)


@dataclass(frozen=True)
class UpgradeReport(Checked):
    """A problem that has no place in a file has the line 0."""

    installs: list[tuple[str, Version | None]] = field(default_factory=list)
    """Each namespace, with its present version if that is known."""


def report_on_files(
    paths: Sequence[str], namespace: str, present: Version | None, target: Version
) -> UpgradeReport:
    loaded, intake = load(paths), Intake(namespace)
    kinds = {kind.api_kind: kind for kind in CATALOG.kinds}
    intake.take_others(intake.take_resources(loaded.documents, kinds), kinds)
    documents = dict(intake.documents)
    for document in loaded.documents:
        if api_kind_in(document) == CONFIG_MAP:
            name, within = (
                str(dig(document.obj, "metadata", key, default="")) for key in ("name", "namespace")
            )
            documents[CONFIG_MAP.ref(name, within or namespace)] = document
    report = report_on([*intake.resources.values(), *intake.others.values()], documents, present, target)
    report.problems[:0] = loaded.problems
    return report


async def read_installs(client: Client, namespace: str | None) -> list[Obj]:
    objects: list[Obj] = []
    for api_kind in _KINDS:
        if await client.api(api_kind):
            objects += await client.list(api_kind, namespace)
    for api_kind in (CONFIG_MAP, DEPLOYMENT, STATEFUL_SET):
        objects += await client.list(api_kind, namespace, Selector.of(PART_OF))
    # Argo CD reads these two even without the label.
    listed = set(map(ref_of, objects))
    for ref in (CONFIG_MAP.ref(name, each) for each in _namespaces(listed) for name in (PARAMS_CM, RBAC_CM)):
        if ref not in listed and (config_map := await client.get(ref)):
            objects.append(config_map)
    return objects


def _namespaces(refs: Iterable[Ref]) -> list[str]:
    def is_of_argocd(ref: Ref) -> bool:
        return ref.api_kind in _KINDS or (ref.api_kind == CONFIG_MAP and ref.name in _CONFIG_MAPS)

    return sorted({ref.namespace for ref in refs if is_of_argocd(ref)})


def report_on(
    objects: list[Obj], documents: Mapping[Ref, Document], present: Version | None, target: Version
) -> UpgradeReport:
    world, report = Snapshot(objects), UpgradeReport([])
    for namespace in _namespaces(map(ref_of, objects)):
        version = present or ArgoCd(world, namespace).version
        report.installs.append((namespace, version))
        for subject, finding in changes(world, namespace, version or OLDEST, target):
            if subject and subject in documents:
                report.problems.append(documents[subject].problem(finding, str(subject)))
            else:
                report.problems.append(Problem("", 0, finding, str(subject or f"Argo CD in {namespace}")))
    report.problems.sort(key=lambda problem: not problem.finding.fails_validation)
    return report
