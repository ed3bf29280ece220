"""Keeps the app's name for its Helm releases, where Argo CD would take each cluster's Application's.

Naming the release makes Argo CD use Helm, whatever the folder holds. So for a folder without any tool's
options, `probe` asks Argo CD what it finds there. The component's spec then remembers the answer.
"""

from collections.abc import Iterator, Mapping

from argosy.core.merging import deep_merge
from argosy.core.objects import Obj
from argosy.fleet.model import FleetComponent
from argosy.tenancy.model import XArgoApp

Folder = tuple[str, str]
"""A repository and a path in it."""

_TOOLS = {"helm", "kustomize", "directory", "plugin"}


def known_folders(component: FleetComponent | None) -> dict[Folder, bool]:
    """Whether each is a chart."""
    sources = _listed(component.spec.argocd_sources()) if component else ()
    return {folder_of(source): "helm" in source for source in sources if "path" in source}


def unknown_sources(app: XArgoApp, known: Mapping[Folder, bool]) -> list[Obj]:
    """As an Application has them."""
    sources = _listed(app.spec.argocd_sources())
    return [each for each in sources if _is_bare(each) and folder_of(each) not in known]


def with_release_names(deployed: Obj, app: XArgoApp, known: Mapping[Folder, bool]) -> Obj:
    """`deployed` is the team's part of the component's spec."""
    overrides = deployed.get("overrides", [])
    sources = zip(app.spec.sources_by_path().items(), _listed(app.spec.argocd_sources()), strict=True)
    for (path, written), source in sources:
        if written.release_name:
            continue
        naming: Obj = {"releaseName": app.name}
        for key in reversed(path):
            naming = {key: naming}
        if source.keys() & {"chart", "helm"} or (_is_bare(source) and known.get(folder_of(source))):
            deployed = deep_merge(deployed, naming)
        else:
            charts = set(_overrides_with_a_chart(app, path))
            overrides = [deep_merge(naming, o) if i in charts else o for i, o in enumerate(overrides)]
    return deployed | ({"overrides": overrides} if overrides else {})


def _overrides_with_a_chart(app: XArgoApp, path: tuple[str, ...]) -> Iterator[int]:
    for index, override in enumerate(app.spec.overrides or ()):
        change = override.source if app.spec.source else (override.sources or {}).get(path[-1])
        if override.values or (
            change and (change.chart or change.values or change.value_files or change.helm)
        ):
            yield index


def _is_bare(source: Obj) -> bool:
    return "path" in source and not source.keys() & _TOOLS


def folder_of(source: Obj) -> Folder:
    return source["repoURL"], source.get("path", "")


def _listed(sources: Obj) -> list[Obj]:
    return sources.get("sources") or [sources["source"]]
