"""Whether, for every kind, ten times the resources cost at most twelve times the processor time.

With KINDS=Repository,Widget in the environment, it measures only those.
"""

import gc
import os
import time

from argosy.cli.startup import short_lived
from argosy.core.objects import dig, ref_of
from argosy.core.status import condition_of
from argosy.kinds import CATALOG
from argosy.offline.evaluation import evaluate_objects
from bench import load
from bench.results import Result
from tests.support.samples import SAMPLES

LIMIT = 12
OFFLINE_ROUNDS = 3
OFFLINE_FACTOR = 5
"""Files are quick, so there are more of them."""
EDITIONS = (2, 1, 2, 1)
_MOST = 2500
"""About as many as the settings of one Argo CD hold."""
_QUIET_SECONDS = 0.4
_PATIENCE_SECONDS = 1800


def measure(size):
    for kind in os.environ.get("KINDS", ",".join(SAMPLES)).split(","):
        sample = SAMPLES[kind]
        few = min(max(round(size * sample.share / 10), 1), _MOST // 10)
        count = min(OFFLINE_FACTOR * few, _MOST // 10)
        large, small = _offline(sample, count)
        yield _result(f"{kind}, {10 * count} beside {count}: offline", large, small)
        work = f"{kind}, {10 * few} beside {few}"
        with load.bare_sandbox(audit=False) as sandbox:
            live = _Live(sandbox, sample)
            creating_few, editing_few = live.create(range(few)), live.edit()
            creating = creating_few + live.create(range(few, 10 * few))
            yield _result(f"{work}: live", creating, creating_few)
            yield _result(f"{work}: one edit", live.edit(), editing_few)


def _result(work, many, few):
    return Result(work, many, few, "CPU s", f"at most {LIMIT}x", many <= LIMIT * few)


def _made(sample, numbers):
    """The resources, and what they need."""
    groups = [sample.make(number, 1) for number in numbers]
    resources = {ref_of(group[0]): group[0] for group in groups}
    needs = {ref_of(obj): obj for group in groups for obj in group[1:]}
    return list(resources.values()), list(needs.values())


def _offline(sample, count):
    """Ten times `count` once, and `count` ten times, so that both last as long and meet the same noise."""
    rounds = [
        (_validating(sample, 10 * count, 1), _validating(sample, count, 10), _validating(sample, 0, 10))
        for _ in range(OFFLINE_ROUNDS)
    ]
    large, small, fixed = map(min, zip(*rounds, strict=True))
    return large - fixed, small - fixed


def _validating(sample, count, times):
    resources, needs = _made(sample, range(count))
    gc.collect()
    with short_lived():  # As `validate` runs.
        started = time.process_time()
        for _ in range(times):
            assert not evaluate_objects([*sample.beside, *needs, *resources], catalog=CATALOG).failed
        seconds = time.process_time() - started
    gc.unfreeze()
    return seconds / times


class _Live:
    """Gives the operator's processor time, from the first request until it has nothing left to do."""

    def __init__(self, sandbox, sample):
        self._cluster, self._pid, self._sample = sandbox.hub, sandbox.operator.pid, sample
        self._apply(sample.beside)
        # What only the first resource costs, such as imports and watches, would flatter the ratio.
        self.create([10**6])

    def create(self, numbers):
        resources, needs = _made(self._sample, numbers)
        namespaces = [obj for obj in needs if obj["kind"] == "Namespace"]
        return self._apply(namespaces, [*(obj for obj in needs if obj["kind"] != "Namespace"), *resources])

    def edit(self):
        return sum(self._apply(self._sample.make(0, edition)[:1]) for edition in EDITIONS) / len(EDITIONS)

    def _apply(self, *batches):
        started, deadline = load.cpu_seconds(self._pid), time.monotonic() + _PATIENCE_SECONDS
        for batch in batches:
            load.apply_groups(self._cluster, ([obj] for obj in batch))
        kinds = {ref_of(obj).api_kind for obj in batches[-1] if obj["kind"] in SAMPLES}
        while time.monotonic() < deadline:
            before = load.cpu_seconds(self._pid)
            time.sleep(_QUIET_SECONDS)
            is_quiet = load.cpu_seconds(self._pid) - before < 0.015
            if is_quiet and all(_is_done(obj) for kind in kinds for obj in self._cluster.list(kind)):
                return load.cpu_seconds(self._pid) - started
        raise TimeoutError("the operator does not settle")


def _is_done(resource):
    """Not every kind gets Ready, since no Pod runs and no other cluster answers."""
    ready = condition_of(resource, "Ready")
    is_current = dig(ready, "observedGeneration") == resource["metadata"]["generation"]
    return is_current and ready["reason"] not in ("Applying", "Defining")
