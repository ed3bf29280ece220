"""Which clusters a component has, and the wave of each."""

from collections.abc import Iterable
from typing import NamedTuple

from argosy.argocd.cluster_secret import RegisteredCluster
from argosy.argocd.cluster_selector import Matcher
from argosy.fleet.components.model import FleetComponentSpec, Wave

ONLY_WAVE = "all"
LAST_WAVE = "(others)"


class Selected(NamedTuple):
    cluster: RegisteredCluster
    wave: str


def waves_of(spec: FleetComponentSpec) -> list[Wave]:
    """The component's waves, and a last one for the clusters that none of them may select."""
    waves = spec.rollout.waves if spec.rollout else []
    if any(Matcher(wave.clusters).selects_all for wave in waves):
        return waves
    return [*waves, Wave.of(name=ONLY_WAVE).model_copy(update={"name": LAST_WAVE if waves else ONLY_WAVE})]


def select(spec: FleetComponentSpec, clusters: Iterable[RegisteredCluster]) -> dict[str, Selected]:
    wanted = Matcher(spec.clusters)
    waves = [(wave.name, Matcher(wave.clusters)) for wave in waves_of(spec)]
    return {
        cluster.name: Selected(cluster, next(name for name, matches in waves if matches(cluster)))
        for cluster in clusters
        if wanted(cluster) and not cluster.leaving
    }


def parallel_limit(wave: Wave, size: int) -> int:
    return size if wave.max_parallel is None else max(1, count_of(wave.max_parallel, size))


def failure_limit(wave: Wave, size: int) -> int | None:
    return None if wave.max_failures is None else count_of(wave.max_failures, size)


def count_of(count_or_share: int | str, size: int) -> int:
    if isinstance(count_or_share, str):
        return size * int(count_or_share.removesuffix("%")) // 100
    return count_or_share
