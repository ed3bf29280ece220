"""Counts plans and reads, so that a loop over all resources in each one's plan fails here.

`python -m bench kinds` measures the same samples in processor time, offline and with a real operator.
"""

from collections import Counter
from functools import cache

import msgspec
import pytest

from argosy.core.apikinds import APP_PROJECT, APPLICATION, APPLICATION_SET, CONFIG_MAP, NAMESPACE
from argosy.core.objects import ref_of
from argosy.core.snapshot import Snapshot
from argosy.core.world import Api, Mode
from argosy.kinds import CATALOG
from argosy.offline.settling import Settling
from argosy.offline.workbench import Workbench
from tests.support.samples import SAMPLES

TIMES = 4
KINDS = sorted({*SAMPLES, *(kind.api_kind.kind for kind in CATALOG.kinds)})
APIS = dict.fromkeys((APP_PROJECT, APPLICATION, APPLICATION_SET, CONFIG_MAP), Api("", True))


class CountingWorld(Workbench):
    """Bytes count too: one ConfigMap that all read may be as large as all together."""

    def __init__(self, base):
        super().__init__(base)
        self.counts = Counter()

    def get(self, ref):
        return self._counted([super().get(ref)])[0]

    def list(self, *arguments, **options):
        return self._counted(super().list(*arguments, **options))

    def lookup(self, *arguments, **options):
        return self._counted(super().lookup(*arguments, **options))

    def _counted(self, objects):
        self.counts.update({"objects read": len(objects), "bytes read": len(msgspec.json.encode(objects))})
        return objects


class CountingSettling(Settling):
    def _plan(self, planner):
        self.world.counts["plans"] += 1
        return super()._plan(planner)

    def cost_of(self, objects):
        self.world.counts.clear()
        self.settle({ref_of(obj): obj for obj in objects})
        return self.world.counts.copy()


@cache
def costs(kind, mode, times):
    """Of creating so many resources, and then of editing one."""
    sample = SAMPLES[kind]
    objects = [obj for number in range(times * sample.few) for obj in sample.make(number, 1)]
    kinds = CATALOG.kinds_in(Snapshot(sample.beside))
    apis = APIS | {
        api_kind: Api(each.plural, each.namespaced) for api_kind, each in CATALOG.kinds_in(Snapshot()).items()
    }
    world = CountingWorld(Snapshot(mode=mode, apis=apis))
    settling = CountingSettling(world, kinds, CATALOG.folds, thorough=True)
    settling.cost_of([NAMESPACE.new("argocd"), *sample.beside])
    creating = settling.cost_of(objects)
    findings = [finding for plan in settling.plans.values() for finding in plan.findings]
    assert [each for each in findings if each.blocks or "keeps changing" in each.problem] == []
    return creating, settling.cost_of(sample.make(0, 2)[:1])


every_kind = pytest.mark.parametrize("kind", KINDS)
both_modes = pytest.mark.parametrize("mode", [Mode.OFFLINE, Mode.PREVIEW], ids=lambda mode: mode.value)


@every_kind
@both_modes
def test_four_times_the_resources_take_no_more_than_five_times_the_plans_and_reads(kind, mode):
    few, many = (costs(kind, mode, times)[0] for times in (1, TIMES))

    assert few["plans"] >= SAMPLES[kind].few
    assert {what: many[what] / few[what] for what in few if many[what] > 1.2 * TIMES * few[what]} == {}


@every_kind
@both_modes
def test_one_edit_plans_no_more_among_many_than_among_few(kind, mode):
    few, many = (costs(kind, mode, times)[1] for times in (1, TIMES))

    assert 0 < many["plans"] <= few["plans"] * (TIMES if SAMPLES[kind].edit_concerns_all else 1)
    assert {what: many[what] / few[what] for what in few if many[what] > 1.2 * TIMES * few[what]} == {}
