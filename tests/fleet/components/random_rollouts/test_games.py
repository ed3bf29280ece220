"""Every feature of a rollout at once, at random. ARGOSY_ROLLOUT_SEEDS=100-399 plays more games."""

import os
from functools import cache

import pytest

from tests.fleet.components.random_rollouts.game import Game
from tests.fleet.components.random_rollouts.sabotage import SABOTAGE

ASKED = os.environ.get("ARGOSY_ROLLOUT_SEEDS")
QUICK = (4, 7, 24, 55)
"""Between them they reach every situation. Should a change undo that, more are played until it holds."""
SPARE = range(60)

SITUATIONS = {
    # As the judge has seen them.
    *("an approval", "approvers agree", "approvers agree to a hotfix", "a plan that nothing woke"),
    *("a change within an hour of a clock change", "a first install in a closed window"),
    *("a hotfix in a closed window", "a rollback in a closed window", "a rollback after a failure"),
    *("a hotfix over two releases", "a hotfix is taken off", "a revision replaces a hotfix", "rollback --to"),
    *("a commit that follow has found", "a change that requires has allowed", "Crashed"),
    # Reasons of Ready.
    *("Soaking", "AwaitingApproval", "CheckUnknown", "Paused", "ReferenceNotFound"),
    # Entries of history.
    *("Check", "Approvers", "ActionRefused", "RolloutHalted", "RolloutRetried", "Removed", "HoldEnded"),
    *("ClusterDeferred", "DeferralEnded", "HotfixComplete", "HotfixHalted", "HotfixRetried"),
}


def seeds():
    first, _, last = (ASKED or "").partition("-")
    return range(int(first), int(last or first) + 1) if ASKED else QUICK


@cache
def reached_by(seed):
    game = Game(seed)
    try:
        game.play()
    finally:
        print(*game.log, sep="\n")
    return game.reached


@pytest.mark.parametrize("seed", seeds())
def test_no_rule_is_broken_and_the_rollout_ends(seed):
    assert "Ready" in reached_by(seed)


def test_the_games_reach_every_situation():
    missing = set(SITUATIONS)
    for seed in (*seeds(), *SPARE):
        if not (missing := missing - reached_by(seed)):
            break
    assert not missing


@pytest.mark.parametrize("name", SABOTAGE)
def test_the_judge_catches_a_broken_planner(monkeypatch, name):
    sabotage = SABOTAGE[name]
    sabotage.apply(monkeypatch)
    for seed in (sabotage.seed, *SPARE):
        try:
            Game(seed).play(sabotage.turns, sabotage.opening)
        except AssertionError as complaint:
            if sabotage.complaint in str(complaint):
                return
    pytest.fail(f'the judge never said "{sabotage.complaint}"')
