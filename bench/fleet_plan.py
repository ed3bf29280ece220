"""`argosy fleet plan` for a large fleet, beside itself for a tenth of the clusters."""

import sys
import tempfile
from pathlib import Path

from argosy.files.writer import to_yaml_stream
from argosy.fleet.clusters.model import TargetCluster
from bench.commands import timed
from bench.results import Result
from tests.support.fleet import NAMESPACE, large_component, large_fleet_labels

COMPONENTS = 20
_RUNS = 5


def measure(size):
    clusters = max(size // 2, 10)
    with tempfile.TemporaryDirectory() as directory:
        large, small = (_write_fleet(Path(directory), count) for count in (clusters, clusters // 10))
        for output in ("text", "json"):
            figure, baseline = (min(_seconds(path, output) for _ in range(_RUNS)) for path in (large, small))
            yield Result(
                f"fleet plan, {clusters} clusters x {COMPONENTS} components, as {output}",
                figure,
                baseline,
                "s",
                "under 3 s, and at most 10x a tenth of the clusters",
                figure < 3 and figure <= 10 * baseline,
            )


def _write_fleet(directory, count):
    labels = large_fleet_labels(count)
    clusters = [
        TargetCluster.api_kind().new(
            name,
            NAMESPACE,
            labels=its,
            spec={"bootstrap": {"kubeconfigSecretRef": {"name": name, "key": "value"}}},
        )
        for name, its in labels.items()
    ]
    components = [large_component(f"component-{number}", labels) for number in range(COMPONENTS)]
    path = directory / f"fleet-{count}.yaml"
    path.write_text(to_yaml_stream([*clusters, *components]))
    return path


def _seconds(path, output):
    return timed([sys.executable, "-m", "argosy", "fleet", "plan", path, "-o", output], path.parent).elapsed
