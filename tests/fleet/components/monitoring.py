"""A stand-in for the servers that checks ask, and for the engine's runs of them, on the simulated hub."""

from datetime import timedelta

from argosy.core.effects import Outcome
from argosy.core.objects import timestamp
from argosy.fleet.components.wave_checks.measurements import Measurement, Measuring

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
