"""A write that has to be repeated slows down, and nothing else does."""

from itertools import pairwise

import pytest

from argosy.core.apikinds import ROLE_BINDING
from argosy.engine.history import History, contested

REF = ROLE_BINDING.ref("argosy-edit", "shop")


class Fight:
    def __init__(self):
        self.now = 1000.0
        self.history = History(lambda: self.now)

    def reconcile(self, target=REF, intent="same", version=1, **options):
        """Whether the write went out."""
        self.history.begin(version, **options)
        record = self.history.of(target, intent)
        if held_back := self.history.holds_back(record):
            record.fight = target, contested(target, ["night-shift"])
        else:
            self.history.wrote(record)
        self.history.end()
        return not held_back

    def rage(self, seconds):
        times = []
        for _ in range(seconds * 8):
            self.now += 0.125
            times += [self.now] if self.reconcile() else []
        return times


def test_after_ten_repairs_each_waits_twice_as_long_up_to_half_a_minute():
    times = Fight().rage(130)

    assert [later - sooner for sooner, later in pairwise(times[9:])] == [
        1,
        2,
        4,
        8,
        16,
        30,
        30,
        30,
    ]


@pytest.mark.parametrize(
    "news",
    [
        {"target": ROLE_BINDING.ref("other", "shop")},
        {"intent": "withdrawn"},
        {"version": 2},
        {"may_wait": False},
    ],
)
def test_another_child_a_new_plan_a_new_spec_and_teardown_never_wait(news):
    fight = Fight()
    fight.rage(20)

    assert not fight.reconcile()
    assert fight.reconcile(**news)


def test_status_tells_of_the_fight_until_a_repair_has_lasted():
    fight = Fight()
    fight.rage(20)
    ((ref, finding, wait),) = fight.history.fights()
    assert (ref, finding.reason) == (REF, "Contested")
    assert "night-shift" in finding.problem

    fight.now += wait
    assert fight.reconcile()
    ((_, _, wait),) = fight.history.fights()
    fight.now += wait
    assert list(fight.history.fights()) == []


def test_a_quiet_minute_is_forgiven():
    fight = Fight()
    fight.rage(20)
    fight.now += 61

    assert len(fight.rage(1)) == 8
