"""From Applications to jobs, and from jobs to objects, on all cores."""

import os
import posixpath
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from argosy.argocd.sources import Directory, Helm, Kustomize
from argosy.core.findings import Blocked
from argosy.core.merging import merge_patch
from argosy.core.model import Model
from argosy.core.objects import Obj
from argosy.core.parsing import parse
from argosy.manifests import SourceError, directory, helm, kustomize, plugins
from argosy.manifests.cache import Cache
from argosy.manifests.charts import Charts
from argosy.manifests.checkout import Checkout
from argosy.manifests.documents import Documents, map_in
from argosy.manifests.git import Git
from argosy.manifests.jobs import Application, Job, Request
from argosy.manifests.programs import Programs
from argosy.manifests.trees import Tree

T = TypeVar("T")
R = TypeVar("R")
Progress = Callable[[str, int, int], None]
"""Is told what is being done, how much of it is done, and of how much."""
_OPTIONS: dict[str, type[Model]] = {"helm": Helm, "kustomize": Kustomize, "directory": Directory}
_TOOLS = (*_OPTIONS, "plugin")


class Renderer:
    def __init__(
        self, fallback: Callable[[str], Path] | None = None, progress: Progress | None = None
    ) -> None:
        self._programs, cache = Programs(fallback), Cache()
        self._charts, self._documents = Charts(self._programs, cache), Documents()
        self._progress = progress or (lambda *_: None)
        self.git = Git(self._programs, cache)
        self.checkout: Checkout | None = None

    def is_local(self, source: Obj) -> bool:
        """Whether a change to the working tree can change it."""
        checkout, revision = self.checkout, source.get("targetRevision", "")
        is_here = checkout and "chart" not in source and checkout.is_at(source.get("repoURL", ""))
        return bool(checkout and is_here and checkout.follows(revision))

    def prepare(self, apps: Iterable[tuple[Application, Tree | None]]) -> list[list[Job] | SourceError]:
        """Fetches what each needs. The tree, if any, is what its local sources are read from."""
        return self._each("Fetching", lambda pair: list(self._jobs(*pair)), list(apps))

    def run(self, jobs: Iterable[Job], label: str = "Rendering") -> dict[Job, list[Obj] | SourceError]:
        distinct = list(dict.fromkeys(jobs))
        return dict(zip(distinct, self._each(label, self._objects, distinct), strict=True))

    def stop(self) -> None:
        self._programs.stop()

    def _each(self, label: str, work: Callable[[T], R], items: list[T]) -> list[R | SourceError]:
        def attempt(item: T) -> R | SourceError:
            try:
                return work(item)
            except SourceError as failure:
                return failure

        results: list[R | SourceError] = []
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            try:
                self._progress(label, 0, len(items))
                for result in pool.map(attempt, items):
                    results.append(result)
                    self._progress(label, len(results), len(items))
            except BaseException:
                pool.shutdown(wait=False, cancel_futures=True)
                self.stop()
                raise
        return results

    def _jobs(self, app: Application, local: Tree | None) -> Iterator[Job]:
        def lender(name: str) -> Tree | None:
            lending = (index for index, source in enumerate(app.sources) if source.get("ref") == name)
            return next((self.tree(app, index, local) for index in lending), None)

        for index, source in enumerate(app.sources):
            plugins.refuse_named(source)
            if source.get("ref") and not (source.get("path") or source.get("chart")):
                continue
            tree = self.tree(app, index, local)
            if not tree.is_folder(folder := tree.real(source.get("path", ""))):
                where = f"{source['repoURL']} at {source.get('targetRevision') or 'HEAD'}"
                raise SourceError(f"{where} has no folder {source['path']}", "check the path, and commit it")
            yield self._job(_with_overrides(Request(app, source, tree, folder, lender)))

    def tree(self, app: Application, index: int, local: Tree | None) -> Tree:
        source = app.sources[index]
        url, written = source.get("repoURL", ""), source.get("targetRevision") or "HEAD"
        revision = app.revisions[index] if len(app.revisions) == len(app.sources) else written
        if source.get("chart") or url.startswith("oci://"):
            return self._charts.get(url, source.get("chart", ""), revision).tree
        if local and self.is_local(source):
            return local
        pinned = self.checkout.pinned(revision) if self.checkout and self.checkout.is_at(url) else None
        return pinned or self.git.remote(url, revision, source.get("tagPrefix", ""))

    def _job(self, request: Request) -> Job:
        plugins.refuse_named(request.source)
        tools = [tool for tool in _TOOLS if request.source.get(tool)]
        if len(tools) > 1:
            raise SourceError(f"the source has options for {' and '.join(tools)}", "keep those of one tool")
        if not tools:
            plugins.refuse_discovered(request)
        names = [] if tools else request.tree.names(request.folder)
        if tools == ["kustomize"] or any(name in kustomize.NAMES for name in names):
            return kustomize.job(request, self._charts)
        if tools == ["helm"] or "Chart.yaml" in names:
            return helm.job(request, self._charts)
        return directory.job(request)

    def _objects(self, job: Job) -> list[Obj]:
        if not job.program:
            return list(directory.objects_in(job.files[0][1], self._documents))
        with tempfile.TemporaryDirectory(prefix="argosy-") as name:
            scratch = Path(name).resolve()
            try:
                for folder, files in job.files:
                    files.write(scratch / "files" / folder)
            except OSError as failure:
                raise SourceError(f"the source cannot be copied: {failure.strerror}") from None
            for step in job.steps:
                found = [f"--helm-command={self._programs.path('helm')}"] if "--enable-helm" in step else []
                output = self._programs.render(
                    job.program, [*step, *found], scratch / "files" / job.folder, scratch
                )
        return self._documents.objects_in(output, f"the output of {job.program}")


def _with_overrides(request: Request) -> Request:
    """A file in the source's folder may change its options, but not where it is."""
    tree, source = request.tree, request.source
    for name in (".argocd-source.yaml", f".argocd-source-{request.app.name}.yaml"):
        if name in tree.names(request.folder) and tree.is_file(path := posixpath.join(request.folder, name)):
            patch = map_in(tree.read(path), path)
            source = merge_patch(source, {tool: patch[tool] for tool in _TOOLS if tool in patch})
            for tool, model in _OPTIONS.items():
                if source.get(tool):
                    try:
                        source[tool] = parse(model, source[tool]).dump()
                    except Blocked as invalid:
                        raise SourceError(f"{path}: {tool}: {invalid.findings[0]}") from None
    return request if source is request.source else replace(request, source=source)
