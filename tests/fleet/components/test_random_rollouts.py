"""Random joins, leaves, failures, edits, orders and restarts. The judge sees only the Applications."""

import random
from contextlib import suppress
from datetime import timedelta

import pytest

from argosy.core.objects import dig, labels_of
from argosy.fleet.components.actions.rules import Refused
from argosy.fleet.components.application_set import CLUSTER_LABEL
from argosy.fleet.components.rollout import gates, waves
from tests.fleet.components.simulation import Hub, version_of
from tests.support.fleet import labelled, registered

RINGS = ("first", "second", "third")
TIMEOUT = timedelta(minutes=5)
SEEDS = range(25)


def report_of(app):
    return dig(app, "status", "sync", "revision"), dig(app, "status", "health", "status")


class Judge:
    def __init__(self, hub, rings, waves):
        self.hub, self.rings = hub, rings
        self.waves = {wave["name"]: wave for wave in waves}
        self.changing_since = {}

    def new_target(self, version):
        self.target, self.old_hands = version, set(self.rings)
        self.started, self.approved, self.healthy_since = set(), set(), {}

    def look(self):
        for cluster, app in self.hub.apps().items():
            if report_of(app) == (self.target, "Healthy"):
                self.healthy_since.setdefault(cluster, self.hub.now)
            if report_of(app) in ((version_of(app), "Healthy"), (version_of(app), "Degraded")):
                self.changing_since.pop(cluster, None)

    def see_change(self, app):
        cluster, now = labels_of(app)[CLUSTER_LABEL], self.hub.now
        ring = self.rings[cluster]
        if version_of(app) == self.target and ring not in self.started:
            self.started.add(ring)
            self.see_start(ring)
        self.changing_since[cluster] = now
        changing = [c for c, since in self.changing_since.items() if now - since < TIMEOUT]
        count = sum(self.rings.get(other) == ring for other in changing)
        assert count <= self.waves[ring]["maxParallel"], "maxParallel was passed"

    def see_start(self, ring):
        assert ring in self.approved or self.waves[ring]["approval"] != "Manual", "started early: no approval"
        apps = self.hub.apps()
        for cluster, its_ring in self.rings.items():
            if RINGS.index(its_ring) < RINGS.index(ring):
                assert report_of(apps.get(cluster)) == (self.target, "Healthy"), "started early: not done"
                soak = timedelta(seconds=int(self.waves[its_ring]["soak"].removesuffix("s")))
                if cluster in self.old_hands:
                    assert self.hub.now - self.healthy_since[cluster] >= soak, "started early: no soak"


class Game:
    def __init__(self, seed):
        self.dice = dice = random.Random(seed)
        self.hub, self.rings, self.joins, self.releases = Hub(), {}, 0, 0
        waves = [
            {
                "name": ring,
                "clusters": labelled(ring=ring),
                "maxParallel": dice.randint(1, 2),
                "soak": dice.choice(["0s", "60s"]),
                "approval": dice.choice(["Automatic", "Automatic", "Manual"]),
            }
            for ring in RINGS
        ]
        for ring in (*RINGS, *RINGS, "third"):
            self.join(ring)
        self.hub.apply(maxRemovals=100)
        self.hub.run()
        self.hub.edit(
            rollout={"waves": waves, "timeout": "5m", "onFailure": dice.choice(["Halt", "Rollback"])}
        )
        self.judge = Judge(self.hub, self.rings, waves)
        self.hub.on_assignment, self.hub.health = self.judge.see_change, self.health
        self.release()

    def join(self, ring=None):
        name, self.joins = f"c{self.joins}", self.joins + 1
        self.rings[name] = ring or self.dice.choice(RINGS)
        self.hub.put(registered(name, ring=self.rings[name]))

    def leave(self):
        """The first cluster of each wave stays, so that the judge can see each wave start."""
        if mobile := list(self.rings)[len(RINGS) :]:
            del self.rings[name := self.dice.choice(mobile)]
            self.hub.unregister(name)

    def release(self):
        self.releases += 1
        self.judge.new_target(f"1.0.{self.releases}")
        self.hub.release(self.judge.target)

    def approve(self):
        with suppress(Refused):
            confirmation = self.hub.order("approve")
            self.judge.approved |= {ring for ring in RINGS if f"wave {ring} " in confirmation}

    def retry(self):
        with suppress(Refused):
            self.hub.order("retry")

    def restart(self):
        """The operator is away for a while, and comes back to a component without status."""
        self.hub.tick(self.dice.randint(1, 100))
        self.hub.component().pop("status", None)

    def health(self, cluster, version):
        reported, was = report_of(self.hub.apps()[cluster])
        if (reported, was) == (version, "Healthy") and self.dice.random() < 0.99:
            return was
        return self.dice.choices(["Healthy", "Progressing", "Degraded", None], [60, 20, 4, 16])[0]

    def turn(self, action):
        action()
        self.hub.reconcile()
        self.hub.generate()
        for app in self.hub.apps().values():
            self.hub.compare(app)
        self.judge.look()
        self.hub.tick(self.dice.randint(1, 30))

    def play(self):
        odds = {self.join: 5, self.leave: 3, self.release: 3, self.approve: 15, self.retry: 10}
        odds |= {self.restart: 4, lambda: None: 60}
        self.turn(lambda: None)
        for action in self.dice.choices(list(odds), list(odds.values()), k=50):
            self.turn(action)

    def play_out(self):
        self.hub.health = lambda cluster, version: "Healthy"
        self.turn(lambda: None)
        for _ in range(100):
            if self.hub.ready()[0] == "Reconciled":
                break
            self.turn(lambda: (self.retry(), self.approve()))


@pytest.mark.parametrize("seed", SEEDS)
def test_no_wave_starts_early_max_parallel_holds_and_the_rollout_ends(seed):
    game = Game(seed)
    game.play()
    game.play_out()
    assert game.hub.versions() == dict.fromkeys(game.rings, game.judge.target)
    assert game.judge.started == set(RINGS)


@pytest.mark.parametrize(
    ("module", "function", "broken", "complaint"),
    [
        (
            waves,
            "parallel_limit",
            lambda wave, size: (wave.max_parallel or size) + 1,
            "maxParallel was passed",
        ),
        (waves, "_is_settled", lambda step, member: True, "started early: not done"),
        (gates, "BEFORE_WAVE", (), "started early: no approval"),
        (gates, "AFTER_WAVE", (), "started early: no soak"),
    ],
)
def test_the_judge_catches_a_broken_planner(monkeypatch, module, function, broken, complaint):
    monkeypatch.setattr(module, function, broken)
    with pytest.raises(AssertionError, match=complaint):
        for seed in SEEDS:
            Game(seed).play()
