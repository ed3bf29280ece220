"""Renders the Applications of some files, or those that a change can affect, before and after it."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from argosy.core.findings import error
from argosy.core.objects import Obj, Ref, dig
from argosy.core.text import some
from argosy.files.documents import Document, Problem
from argosy.manifests import SourceError, Unsupported, secrets
from argosy.manifests.deployed import placed, tracked
from argosy.manifests.jobs import Application, Job
from argosy.manifests.renderer import Renderer
from argosy.manifests.trees import Tree, normal
from argosy.manifests.variation import steady
from argosy.offline.rendering import HIDDEN
from argosy.preview.changes import Change
from argosy.preview.destinations import Destinations
from argosy.preview.object_changes import between
from argosy.preview.result import Unrendered
from argosy.preview.targets import Hub, Pair
from argosy.tenancy.repository.layout import PLATFORM, TEAMS

Jobs = list[Job] | SourceError
Outputs = dict[Job, list[Obj] | SourceError]
_UNKNOWN = Unsupported("a Blueprint fills it with values that only a cluster knows")


@dataclass
class _Case:
    """One Application, before and after. Where it does not exist, it has no jobs."""

    pair: Pair
    old: Application | None
    new: Application | None
    old_jobs: Jobs = field(default_factory=list)
    new_jobs: Jobs = field(default_factory=list)

    @property
    def jobs(self) -> list[Job]:
        return [job for jobs in (self.old_jobs, self.new_jobs) if isinstance(jobs, list) for job in jobs]

    @property
    def has_same_spec(self) -> bool:
        return bool(self.old and self.new and _inputs(self.old) == _inputs(self.new))


class _Failure(NamedTuple):
    pair: Pair
    error: SourceError
    is_new: bool


class Workloads:
    def __init__(self, renderer: Renderer, destinations: Destinations, paths: Sequence[str]) -> None:
        self.renderer, self.destinations = renderer, destinations
        self._paths = paths
        self._failures: list[_Failure] = []

    def rendered(self, pairs: list[Pair]) -> Iterator[tuple[Pair, list[Obj]]]:
        """As Argo CD would apply them, but for the values of Secrets."""
        yield from ((pair, pair.target.delivered) for pair in pairs if pair.target.delivered is not None)
        cases = self._cases(pairs)
        self._prepare(cases, None)
        outputs = self.renderer.run(job for case in cases for job in case.jobs)
        for case in cases:
            objects = _objects(case.new_jobs, outputs)
            if isinstance(objects, SourceError):
                self._failures.append(_Failure(case.pair, objects, True))
            elif app := case.new:
                marked = (tracked(key, obj, app) for key, obj in placed(objects, app).items())
                yield case.pair, [secrets.hidden(obj, obj["kind"], HIDDEN) for obj in marked]

    def changes(self, pairs: list[Pair], base: Tree | None) -> Iterator[tuple[Pair, list[Change]]]:
        """`base` holds the local sources as they were. Without it, a live Argo CD says at which commit."""
        cases = [case for case in self._cases(pairs) if self._may_differ(case)]
        self._prepare(cases, base)
        cases = [case for case in cases if not self._has_same_jobs(case)]
        outputs = self._steady_outputs(cases)
        known: dict[Hashable, list[Change]] = {}
        for case in cases:
            before, after = _objects(case.old_jobs, outputs), _objects(case.new_jobs, outputs)
            if isinstance(after, SourceError):
                is_new = (
                    self._is_touched(case, base)
                    if isinstance(after, Unsupported)
                    else str(after) != str(before)
                )
                self._failures.append(_Failure(case.pair, after, is_new))
            elif isinstance(before, SourceError):
                unknown = Unsupported(f"it cannot be rendered as it was before: {before}")
                self._failures.append(_Failure(case.pair, unknown, True))
            else:
                old, new, cascades = case.old, case.new, case.pair.target.cascades
                key = (*case.jobs, old and old.namespace, new and new.namespace, cascades)
                if key not in known:
                    was = placed(before, old) if old else {}
                    known[key] = list(between(was, placed(after, new) if new else None, cascades=cascades))
                yield case.pair, known[key]

    def failures(self, label: Callable[[Pair], str]) -> tuple[dict[Problem, bool], list[Unrendered]]:
        """The errors, with whether each is new, and what was not rendered. Each once for all its clusters."""
        alike: dict[Hashable, list[_Failure]] = defaultdict(list)
        for each in self._failures:
            document = _document_of(each.pair.hub, each.pair.target.owner)
            alike[each.pair.target.owner, document and document.file, str(each.error)].append(each)
        errors, unrendered = {}, []
        for failures in alike.values():
            (pair, cause, _), is_new = failures[0], any(each.is_new for each in failures)
            clusters, owner = [label(each.pair) for each in failures], pair.target.owner
            if isinstance(cause, Unsupported):
                unrendered.append(Unrendered(owner, clusters, str(cause), is_new))
                continue
            problem = f"cannot be rendered for {some(clusters)}: {cause}"
            path = ("spec", "sources" if "sources" in pair.target.spec else "source")
            finding, document = (
                error(path, problem, cause.remedy, "RenderFailed"),
                _document_of(pair.hub, owner),
            )
            errors[
                document.problem(finding, str(owner))
                if document
                else Problem(str(owner), 0, finding, str(owner))
            ] = is_new
        return errors, unrendered

    def _cases(self, pairs: list[Pair]) -> list[_Case]:
        application = self.destinations.application
        for hub in {pair.hub.name: pair.hub for pair in pairs}.values():
            self._recognise_root(hub)
        return [
            _Case(
                pair,
                application(pair.hub, pair.before, is_before=True) if pair.before else None,
                application(pair.hub, pair.after) if pair.after else None,
            )
            for pair in pairs
            if pair.target.delivered is None
        ]

    def _recognise_root(self, hub: Hub) -> None:
        """The platform's root syncs the folder of its own file, and so names the repository at hand."""
        checkout, folder = self.renderer.checkout, f"{PLATFORM}/{hub.name}"
        for document in hub.intake.documents.values() if checkout else ():
            source = dig(document.obj, "spec", "source")
            is_root = dig(source, "path") == folder and isinstance(dig(source, "repoURL"), str)
            if checkout and is_root and Path(document.file).resolve().parent == checkout.root / folder:
                checkout.is_also(source["repoURL"])

    def _may_differ(self, case: _Case) -> bool:
        """What is not at hand is not fetched for a spec that stays the same."""
        if not (case.has_same_spec and case.new):
            return True
        return any("plugin" in source or self.renderer.is_local(source) for source in case.new.sources)

    def _prepare(self, cases: list[_Case], base: Tree | None) -> None:
        working_tree = self.renderer.checkout.working_tree if self.renderer.checkout else None
        sides = [
            (app, tree)
            for c in cases
            if not _is_provisional(c.pair)
            for app, tree in ((c.old, base), (c.new, working_tree))
            if app
        ]
        prepared = iter(self.renderer.prepare(sides))
        for case in cases:
            case.old_jobs, case.new_jobs = (
                _UNKNOWN if app and _is_provisional(case.pair) else next(prepared) if app else []
                for app in (case.old, case.new)
            )

    def _has_same_jobs(self, case: _Case) -> bool:
        old, new = case.old, case.new
        if not (old and new and isinstance(case.old_jobs, list) and isinstance(case.new_jobs, list)):
            return False
        if old.namespace != new.namespace or len(case.old_jobs) != len(case.new_jobs):
            return False
        if case.old_jobs == case.new_jobs:
            return True
        return self._is_tenants_chart(new) and all(
            self._without_teams(was, new) == self._without_teams(job, new)
            for was, job in zip(case.old_jobs, case.new_jobs, strict=True)
        )

    def _is_tenants_chart(self, app: Application) -> bool:
        (source, *more), checkout = app.sources, self.renderer.checkout
        if more or not (checkout and self.renderer.is_local(source)):
            return False
        return {TEAMS, "Chart.yaml"}.issubset(checkout.working_tree.names(normal(source.get("path", ""))))

    def _without_teams(self, job: Job, app: Application) -> object:
        """The tenants chart only hands on teams' files, and those that were given are compared directly."""
        assert self.renderer.checkout
        chart = self.renderer.checkout.root / app.sources[0].get("path", "")
        given = tuple(f"{Path(path).resolve()}/" for path in self._paths)
        kept = {
            (folder, name): data
            for folder, files in job.files
            for name, data in files.contents.items()
            if not (name.startswith(f"{TEAMS}/") and f"{posixpath.join(chart, name)}/".startswith(given))
        }
        return job.steps, kept

    def _steady_outputs(self, cases: list[_Case]) -> Outputs:
        """The second renderings begin after all the first, so a time that differs there differs again."""
        first = _decoded(self.renderer.run(job for case in cases for job in case.jobs))
        differing = (c for c in cases if _objects(c.old_jobs, first) != _objects(c.new_jobs, first))
        varying = (job for case in differing for job in case.jobs if job.may_vary)
        for job, again in _decoded(self.renderer.run(varying, "Rendering again")).items():
            if isinstance(objects := first[job], list) and isinstance(again, list):
                first[job] = steady(objects, again)
        return first

    def _is_touched(self, case: _Case, base: Tree | None) -> bool:
        """Whether the spec or the folder of a source that was not rendered differs."""
        checkout = self.renderer.checkout
        if not (case.has_same_spec and case.old and checkout):
            return not case.has_same_spec
        for index, source in enumerate(case.old.sources):
            if self.renderer.is_local(source):
                with suppress(SourceError):
                    trees = (self.renderer.tree(case.old, index, base), checkout.working_tree)
                    if len({tree.files(normal(source.get("path", ""))).digest for tree in trees}) == 1:
                        continue
                return True
        return False


def _is_provisional(pair: Pair) -> bool:
    owned = pair.hub.settling.children.get(pair.target.carrier)
    return bool(owned and owned.child.provisional)


def _inputs(app: Application) -> object:
    return (
        app.name,
        app.sources,
        app.namespace,
        app.spec.get("project"),
        app.settings.get("kustomize.buildOptions"),
        app.discovering,
    )


def _objects(jobs: Jobs, outputs: Outputs) -> list[Obj] | SourceError:
    if isinstance(jobs, SourceError):
        return jobs
    objects: list[Obj] = []
    for job in jobs:
        if isinstance(output := outputs[job], SourceError):
            return output
        objects += output
    return objects


def _decoded(outputs: Outputs) -> Outputs:
    return {
        job: list(map(secrets.decoded, its)) if isinstance(its, list) else its for job, its in outputs.items()
    }


def _document_of(hub: Hub, owner: Ref) -> Document | None:
    documents = hub.intake.documents
    return next((documents[each] for each in hub.settling.lineage(owner) if each in documents), None)
