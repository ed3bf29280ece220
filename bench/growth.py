"""Whether ten times the teams take more than ten times the time and memory."""

import time

from bench import load
from bench.results import Result


def measure(size):
    large, small = _cost(size), _cost(size // 10)
    for (work, unit), figure in large.items():
        baseline = small[work, unit]
        yield Result(
            f"{work}, {size} teams beside {size // 10}",
            figure,
            baseline,
            unit,
            "at most 10x",
            figure <= 10 * baseline,
        )


def _cost(size):
    with load.bare_sandbox(audit=False) as sandbox:
        pid = sandbox.operator.pid
        cpu, started = load.cpu_seconds(pid), time.monotonic()
        load.apply_groups(sandbox.hub, map(load.team, range(size)))
        return {
            ("Time", "s"): load.until_settled(sandbox.operator, 2 * size) - started,
            ("The operator's CPU", "s"): load.cpu_seconds(pid) - cpu,
            ("The operator's memory", "MiB"): load.resident_mib(pid),
        }
