"""A stand-in for the receivers of `notify`, on the simulated hub. No outcome is remembered."""

import json
from collections import defaultdict
from typing import get_args

from argosy.core.effects import Outcome
from argosy.fleet.components.notifications.model import EventName
from argosy.fleet.components.notifications.receivers import Post

URL = "http://127.0.0.1:1"
EVERYTHING = list(get_args(EventName))


def receiver(name="hook", **fields):
    return {"url": f"{URL}/{name}", **fields}


class Receivers:
    def __init__(self, hub):
        self.away = set()
        self.attempts = []
        self.taken = defaultdict(list)
        """By receiver."""
        self._others, hub.outcome = hub.outcome, self._outcome

    def events(self, name="hook"):
        return [message["event"] for message in self.taken[name]]

    def last(self, name="hook"):
        return self.taken[name][-1]

    def _outcome(self, effect):
        if not isinstance(effect, Post):
            return self._others(effect)
        self.attempts.append(name := effect.request.url.removeprefix(f"{URL}/"))
        if name in self.away:
            return Outcome(error="away")
        self.taken[name].append(json.loads(effect.payload))
        return Outcome(True)
