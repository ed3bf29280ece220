"""Random edits of two hotfixes among releases, rollbacks, holds and joins. Only a hotfix is ever bad."""

import random
from contextlib import suppress

import pytest

from argosy.core.objects import dig
from argosy.fleet.components.actions.rules import Refused
from tests.fleet.components.simulation import three_clusters, waves
from tests.fleet.components.test_hotfixes import fix, state, values_of
from tests.support.fleet import registered


class Game:
    def __init__(self, seed):
        self.dice, self.hotfixes, self.turns, self.may_lose = random.Random(seed), {}, 0, False
        rest = {"maxParallel": 1, "approval": "Manual"}
        self.hub = three_clusters(rollout=waves({"soak": "60s"}, rest, timeout="1h", onFailure="Rollback"))
        self.hub.health, self.patched = self.health, set()

    def tag(self, cluster):
        return dig(values_of(self.hub.apps()[cluster]), "image", "tag")

    def health(self, cluster, version):
        status = self.hub.apps()[cluster].get("status", {})
        is_news = dig(status, "sync", "comparedTo", "source") != self.hub.apps()[cluster]["spec"]["source"]
        if (is_news or status["health"]["status"] == "Progressing") and self.dice.random() < 0.4:
            return self.dice.choice(["Progressing", None])
        return "Degraded" if self.tag(cluster) == "bad" else "Healthy"

    def write(self, name, hotfix):
        self.hotfixes[name] = hotfix
        self.may_lose |= name == "cve" and hotfix is None
        self.hub.edit(hotfixes=[each for _, each in sorted(self.hotfixes.items()) if each])

    def order(self, *arguments, **options):
        self.may_lose |= (arguments, options) == (("rollback",), {"hotfix": "cve"})
        with suppress(Refused):
            self.hub.order(*arguments, by="one", **options)

    def turn(self):
        dice, hub, n = self.dice, self.hub, self.turns
        moves = [
            (4, lambda: self.write("cve", fix(dice.choice(["bad", f"v{n}", f"v{n}"])))),
            (2, lambda: self.write("log", {"name": "log", "values": {"level": f"{n} ${{cluster.name}}"}})),
            (1, lambda: self.write(dice.choice(["cve", "log"]), None)),
            (3, lambda: hub.release(f"1.0.{n + 1}")),
            (6, lambda: self.order(dice.choice(["approve", "approve", "retry", "rollback"]))),
            (2, lambda: self.order(dice.choice(["retry", "rollback"]), hotfix=dice.choice(["cve", "log"]))),
            (1, lambda: self.order("hold", dice.choice("abc"), 60)),
            (1, lambda: hub.put(registered(f"d{n}"))),
            (15, lambda: None),
        ]
        weights, actions = zip(*moves, strict=True)
        dice.choices(actions, weights)[0]()
        hub.reconcile()
        hub.generate()
        for app in hub.apps().values():
            hub.compare(app)
        hub.tick(dice.randint(1, 20))
        self.turns += 1

    def judge(self):
        tags = {cluster: self.tag(cluster) for cluster in self.hub.apps()}
        assert all(cluster == "a" for cluster, tag in tags.items() if tag == "bad"), "it got past the canary"
        assert not {"ClusterFailed", "RolloutHalted"} & self.hub.reasons().keys(), "the revision was blamed"
        patched = {cluster for cluster, tag in tags.items() if tag}
        assert self.may_lose or patched >= self.patched, "a cluster lost the patch"
        self.patched = patched


@pytest.mark.parametrize("seed", (*range(4), 16, 179))
def test_a_bad_hotfix_harms_only_the_canary_and_all_ends_as_the_spec_says(seed):
    game = Game(seed)
    for _ in range(50):
        game.turn()
        game.judge()
    hub = game.hub
    hub.health = lambda cluster, version: "Healthy"
    hub.edit(hotfixes=[fix("last")], source={"targetRevision": "2.0.0"})
    hub.run(200)
    game.order("approve")
    hub.run()
    assert (hub.ready()[0], set(hub.versions().values())) == ("Reconciled", {"2.0.0"})
    assert all(values_of(app) == fix("last")["values"] for app in hub.apps().values())
    assert not any(member.hotfix_trial or member.hotfix_failure for member in state(hub).members.values())
