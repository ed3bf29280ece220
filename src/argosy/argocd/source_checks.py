"""What in a valid source the Argo CD that gets it cannot use."""

from collections.abc import Iterable, Iterator

from pydantic.alias_generators import to_snake

from argosy.argocd.cluster_secret import TYPE_LABEL
from argosy.argocd.numbers import check_rounding
from argosy.argocd.repository_secret import fields_of
from argosy.argocd.repository_urls import is_unparsable_registry, normalized
from argosy.argocd.sources import Source
from argosy.argocd.versions import Version
from argosy.argocd.workloads import CONTROLLER
from argosy.core.apikinds import SECRET
from argosy.core.findings import FieldPath, Finding, warning
from argosy.core.selectors import Selector
from argosy.core.world import World

FIRST_VERSIONS = {
    "helm.apiVersions": Version(2, 13),
    "helm.kubeVersion": Version(2, 13),
    "helm.namespace": Version(2, 13),
    "kustomize.apiVersions": Version(2, 13),
    "kustomize.kubeVersion": Version(2, 13),
    "helm.skipSchemaValidation": Version(2, 14),
    "helm.skipTests": Version(2, 14),
    "name": Version(2, 14),
    "kustomize.ignoreMissingComponents": Version(3, 0),
    "kustomize.labelIncludeTemplates": Version(3, 0),
    "tagPrefix": Version(3, 5),
}
"""The fields of a source that Argo CD 2.12 lacks."""

_ATTRIBUTES = {field: to_snake(field).rpartition(".")[::2] for field in FIRST_VERSIONS}


def source_findings(
    sources: Iterable[tuple[FieldPath, Source]], namespace: str, world: World
) -> Iterator[Finding]:
    """`namespace` is Argo CD's. Most sources read nothing here, and so are not planned again for it."""
    for path, source in sources:
        yield from check_rounding(source.values, (*path, "values"))
        for field, since in FIRST_VERSIONS.items():
            if (
                _is_set(source, field)
                and (version := controller_version(namespace, world))
                and version < since
            ):
                # Its status leaves the field out, and so never describes this source.
                problem = f"needs Argo CD {since.short}, so {version} ignores it"
                remedy = "upgrade Argo CD, or remove it, as the app never counts as synced with it"
                yield warning((*path, *field.split(".")), problem, remedy, "Incompatible")
        if _needs_a_repository(source) and not world.offline and not _is_registered(source, namespace, world):
            problem = "has a port after an IP address, which keeps Argo CD from seeing a registry in it"
            remedy = "use a host name, or add a Repository of this URL with type: helm"
            yield warning((*path, "repoURL"), problem, remedy, "Incompatible")


def _is_set(source: Source, field: str) -> bool:
    block, name = _ATTRIBUTES[field]
    holder = getattr(source, block) if block else source
    return bool(holder and getattr(holder, name))


def controller_version(namespace: str, world: World) -> Version | None:
    """The version of the controller that compares the apps, whoever installed it."""
    return Version.of_image(CONTROLLER.image_in(world.get(CONTROLLER.ref(namespace))) or "")


def _needs_a_repository(source: Source) -> bool:
    url = source.argocd_url if source.chart and source.repo_url else ""
    return "://" not in url and "${" not in url and is_unparsable_registry(url)


def _is_registered(source: Source, namespace: str, world: World) -> bool:
    secrets = world.list(SECRET, namespace, Selector.of({TYPE_LABEL: "repository"}))
    return normalized(source.argocd_url) in (normalized(fields_of(each).get("url", "")) for each in secrets)
