"""Runs checks: on the simulated hub with a stand-in for servers and the engine, or one alone for real."""

import asyncio
from dataclasses import replace
from datetime import timedelta

from argosy.core.effects import Outcome, outcome_of
from argosy.core.objects import timestamp
from argosy.core.snapshot import Snapshot
from argosy.core.world import Mode
from argosy.fleet.components.inputs import Inputs
from argosy.fleet.components.wave_checks.measurements import Measurement, Measuring
from argosy.fleet.components.wave_checks.model import Check
from argosy.fleet.components.wave_checks.readings import read
from tests.fleet.components.simulation import COMPONENT
from tests.support.fleet import NAMESPACE, registered

URL = "http://127.0.0.1:1"


def http_check(name="smoke", path="/${cluster.name}", **fields):
    return {"name": name, "http": {"url": URL + path}, **fields}


class Monitoring:
    """`result` gets the path that an `http_check` asks for, by default a cluster's name."""

    def __init__(self, hub, result=lambda path: "Pass"):
        self.result = result
        self.runs = []
        """The time, path and result of each."""
        self._hub, self._memos, self._others = hub, {}, hub.outcome
        hub.outcome = self._outcome

    def restart(self):
        self._memos.clear()

    def _outcome(self, effect):
        if not isinstance(effect, Measuring):
            return self._others(effect)
        now = self._hub.now
        due, outcome = self._memos.get(effect, (now, None))
        if now >= due:
            path = effect.request.url.removeprefix(f"{URL}/")
            result = self.result(path)
            found = Measurement(result, f"a {result}", timestamp(now) if result == "Fail" else "")
            outcome = Outcome() if result == "Pending" else Outcome(found)
            self._memos[effect] = now + timedelta(seconds=effect.period), outcome
            self.runs.append((now, path, result))
        return outcome


class _Sending(Snapshot):
    def outcome(self, effect, *, wait=True):
        return asyncio.run(outcome_of(effect))


def reading_of(check, name="a", **annotations):
    """Really sends it, for a cluster of this name."""
    inputs = Inputs(
        _Sending([registered("a", annotations)], mode=Mode.LIVE), COMPONENT.ref("mesh", NAMESPACE)
    )
    [cluster] = inputs.clusters.values()
    [reading] = read(
        inputs, [Check.model_validate({"name": "x", **check})], [(replace(cluster, name=name), "")], ""
    )
    return reading
