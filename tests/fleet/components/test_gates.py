"""A gate is a function in a list. Its reason is what status and the views show."""

from datetime import timedelta

import pytest

from argosy.fleet.components.rollout import gates
from argosy.fleet.components.rollout.step import Fail, Pass, Wait
from tests.fleet.components.simulation import START, Hub, three_clusters, waves
from tests.support.fleet import registered

OLD, NEW = "1.0.0", "1.1.0"
OPENING = START + timedelta(hours=9)


def closed_until_nine(step, *subject):
    return Wait("closed until nine", OPENING) if step.now < OPENING else Pass()


@pytest.mark.parametrize(
    ("point", "canary"), [("BEFORE_WAVE", OLD), ("BEFORE_CLUSTER", OLD), ("AFTER_WAVE", NEW)]
)
def test_a_new_gate_waits_with_its_reason_and_is_asked_again_in_time(monkeypatch, point, canary):
    hub = three_clusters(rollout=waves())
    monkeypatch.setattr(gates, point, (*getattr(gates, point), closed_until_nine))
    hub.release(NEW)
    hub.run(9 * 3600 - 1)
    (shown,) = hub.matrix().components
    assert hub.versions() == {"a": canary, "b": OLD, "c": OLD}
    assert "closed until nine" in shown.message
    assert (shown.cells[0].cause == "closed until nine") == (point == "BEFORE_CLUSTER")

    hub.run(1)

    assert hub.ready()[0] == "Reconciled"


def test_a_gate_that_fails_a_wave_stalls_the_component(monkeypatch):
    hub = three_clusters(rollout=waves())
    monkeypatch.setattr(gates, "AFTER_WAVE", (lambda step, wave, changed: Fail("too few clusters"),))
    hub.release(NEW)
    hub.run(3600)
    assert (hub.ready(), hub.versions()["b"]) == (("GateFailed", "too few clusters"), OLD)


def test_a_dependency_is_stored_by_its_name_alone():
    hub = Hub(registered("a"))
    hub.apply(dependsOn=["certs"])
    hub.run()
    assert '"waitsFor":"certs"' in str(hub.application_set())
    assert hub.matrix().components[0].cells[0].cause == "certs is not healthy here yet"
