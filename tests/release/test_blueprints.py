"""Both operators read what the other has stored of a Blueprint."""

import json

from argosy.blueprints.revisions import stored_revision
from argosy.core.objects import ref_of
from argosy.core.world import Mode
from tests.blueprints.builders import applied, card, extending, in_force, plan, team
from tests.release import stored
from tests.release.replay import Hub
from tests.release.source import python, released_source

PLAN = """
import json, sys
from argosy.core.objects import ref_of
from tests.release.replay import Hub
objects = json.load(sys.stdin)
plan = Hub(objects, "2026-01-01T00:00:00Z").plan(ref_of(objects[0]))
print(plan.blocked, *(ref.name for ref in plan.keep))
"""


def test_a_stored_blueprint_keeps_its_revision():
    hub = Hub(stored.load(), stored.facts()["now"])
    blueprints = [obj for obj in hub.objects.values() if obj["kind"] == "Blueprint"]

    for blueprint in blueprints:
        status = hub.plan(ref_of(blueprint)).status
        assert status.items() <= blueprint["status"].items()
        assert stored_revision(blueprint).id == status["revision"]
    assert blueprints


def test_the_release_plans_past_a_blueprint_that_it_cannot_read_and_keeps_its_objects():
    patch = {"target": {"kind": "Namespace"}, "merge": {"metadata": {"labels": {"a": "b"}}}}
    objects = [team(), *in_force(extending(card("card", "shop", id="card"), patches=[patch]))]
    objects += applied(team(), plan(*objects, mode=Mode.LIVE))

    with released_source():
        assert python("-c", PLAN, input=json.dumps(objects)).split() == ["False", "card"]
