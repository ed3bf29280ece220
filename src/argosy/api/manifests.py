"""What Argo CD would deploy for files, and what a change to them does, without a cluster."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from argosy.api.errors import NotFound
from argosy.api.files import Checked, worlds_in
from argosy.core.findings import did_you_mean
from argosy.core.objects import Obj, Ref
from argosy.files.documents import in_order
from argosy.files.loader import STDIN
from argosy.manifests import SourceError
from argosy.manifests.checkout import Checkout
from argosy.manifests.jobs import Capabilities
from argosy.manifests.renderer import Progress, Renderer
from argosy.offline.evaluation import evaluate
from argosy.preview.base_revision import compare_with
from argosy.preview.clusters import NO_CLUSTERS, labeller, with_clusters
from argosy.preview.destinations import Destinations
from argosy.preview.result import Comparison, Unrendered
from argosy.preview.targets import Hub, Pair, pairs_of, without_clusters
from argosy.preview.workloads import Workloads


@dataclass(frozen=True)
class Options:
    clusters: Sequence[str] = ()
    """Only these. By default, all."""
    kube_version: str | None = None
    """For clusters whose own is not known."""
    api_versions: Sequence[str] = ()
    """What they serve beside Kubernetes' own APIs."""
    repo_urls: Sequence[str] = ()
    """What the repository at hand is called, beside its remotes."""
    fallback: Callable[[str], Path] | None = None
    """Provides a Helm or Kustomize that is not on the PATH."""
    progress: Progress | None = None

    def select(self, pairs: list[Pair]) -> list[Pair]:
        known = {name for pair in pairs for name in _names(pair)}
        for name in self.clusters:
            if name not in known:
                remedy = did_you_mean(name, known, "give the files of the cluster and of what it runs")
                raise NotFound(f'nothing in these files is deployed to a cluster "{name}"; {remedy}')
        return [pair for pair in pairs if not self.clusters or _names(pair).intersection(self.clusters)]

    def workloads(self, paths: Sequence[str], live_hub: Capabilities | None = None) -> Workloads:
        usual = Capabilities()
        version = self.kube_version or (live_hub or usual).version
        assumed = Capabilities(version, tuple(sorted({*usual.apis, *self.api_versions})))
        renderer = Renderer(self.fallback, self.progress)
        with suppress(SourceError):  # Files that are in no repository have no local sources.
            renderer.checkout = Checkout(renderer.git, _folder_of(paths[0]), self.repo_urls)
        return Workloads(renderer, Destinations(assumed, live_hub), paths)


class Manifests(NamedTuple):
    """The objects of one Application."""

    owner: Ref
    cluster: str
    wave: str
    application: str
    objects: list[Obj]


@dataclass(frozen=True)
class Deployment(Checked):
    manifests: list[Manifests]
    unrendered: list[Unrendered]


def render_manifests(paths: Sequence[str], options: Options, *, namespace: str = "default") -> Deployment:
    evaluations = [(world.cluster, evaluate(world, namespace=namespace)) for world in worlds_in(paths)]
    problems = [problem for _, each in evaluations for problem in each.problems]
    if any(each.failed for _, each in evaluations):
        return Deployment(in_order(problems), [], [])
    hubs = [Hub(name, each.intake, each.settling, []) for name, each in evaluations]
    pairs, label = options.select([pair for hub in hubs for pair in pairs_of(hub)]), labeller(hubs)
    workloads = options.workloads(paths)
    rendered = {pair.target: objects for pair, objects in workloads.rendered(pairs)}
    errors, unrendered = workloads.failures(label)
    if not options.clusters:
        unrendered += [Unrendered(ref, [], NO_CLUSTERS) for hub in hubs for ref in without_clusters(hub)]
    manifests = [
        Manifests(target.owner, label(pair), target.wave, target.name, rendered[target])
        for pair in pairs
        if (target := pair.target) in rendered
    ]
    return Deployment(in_order([*problems, *errors]), manifests, unrendered)


def diff_with_base(
    paths: Sequence[str],
    revision: str,
    options: Options,
    *,
    manifests: bool = False,
    namespace: str = "default",
) -> Comparison:
    """A path may be one that only the revision has."""
    if STDIN in paths:
        raise NotFound("standard input has no other revision; give files of a git repository")
    workloads = options.workloads(paths)
    if not (checkout := workloads.renderer.checkout):
        raise NotFound(f"{paths[0]} is in no git repository that git can read, so it has no other revision")
    try:
        base = checkout.base(revision)
    except SourceError as failure:
        raise NotFound(f"{failure}; {failure.remedy}".removesuffix("; ")) from None
    _check_inside(paths, checkout.root, Path(base.root), revision)
    comparison, hubs = compare_with(paths, checkout.root, Path(base.root), namespace)
    return with_clusters(comparison, hubs, options.select, workloads if manifests else None, base)


def _names(pair: Pair) -> set[str]:
    cluster = pair.target.cluster
    return {cluster, f"{pair.hub.name}/{cluster}"}


def _folder_of(path: str) -> Path:
    place = Path.cwd() if path == STDIN else Path(path).absolute()
    return next(each for each in (place, *place.parents) if each.is_dir())


def _check_inside(paths: Sequence[str], root: Path, base: Path, revision: str) -> None:
    for path in paths:
        if not (real := Path(path).resolve()).is_relative_to(root):
            raise NotFound(f"{path} is outside the repository {root}; compare one repository at a time")
        earlier = base / real.relative_to(root)
        if not (real.exists() or earlier.exists()):
            raise NotFound(f'there is no file or folder "{path}", here or in {revision}')
