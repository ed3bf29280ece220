"""What people have asked for. An order may count from the moment at which it is given."""

from collections import defaultdict
from dataclasses import dataclass, field

RINGS = ("first", "second", "third")
APPROVERS = {"groups": ["sre"], "count": 2}
SRE = ("sre-1", "sre-2", "sre-3")


@dataclass
class Change:
    """A release, or an edition of a hotfix."""

    number: int
    rules: list
    """Each `rollout` that may have been in force since it was made."""
    old_hands: set
    """The clusters that were there by then."""
    hotfix: dict | None = None
    approvals: dict = field(default_factory=lambda: defaultdict(set))
    """The users, by action and its wave or cluster. An annotation's is None."""
    ordered_back: bool = False
    removed: bool = False
    named: bool = False
    """A rollback has named it."""
    lacks_policy: bool = False

    def waves(self, ring):
        return [rules["waves"][RINGS.index(ring)] for rules in self.rules]

    def least(self, ring, key):
        return min(wave.get(key, 0) for wave in self.waves(ring))

    def always(self, ring, key):
        return all(wave.get(key) for wave in self.waves(ring))

    def soak(self, ring):
        soak = min(int(wave.get("soak", "0s").removesuffix("s")) for wave in self.waves(ring))
        return 0 if self.agreed("skip-soak", ring, ring) else soak

    def agreed(self, action, subject, ring):
        users = self.approvals[action, subject]
        return len(users & {*SRE}) >= APPROVERS["count"] if self.always(ring, "approvers") else bool(users)


class Intent:
    def __init__(self, rules):
        self.rings = {}
        """By cluster, also for those that have left."""
        self.present, self.joined_at, self.ever_held = [], {}, set()
        self.rules = [rules]
        """The last, and earlier ones for as long as the operator may not have read it."""
        self.changes = {0: Change(0, [rules], set())}
        self.newest = self.changes[0]
        self.hotfixes = {}
        """The editions in the spec, by name."""
        self.required = None
        """The lowest release of the component that this one depends on, if it does."""
        self.follows = self.paused = self.lacks_policy = False

    def add(self, hotfix=None):
        number = len(self.changes)
        change = self.changes[number] = Change(number, [*self.rules], {*self.present}, hotfix)
        change.lacks_policy = self.lacks_policy
        return change

    def set_rules(self, rules):
        self.rules.append(rules)
        self.lacks_policy = False
        for change in self.changes.values():
            change.rules.append(rules)
            change.lacks_policy = False

    def in_ring(self, ring):
        return [cluster for cluster in self.present if self.rings[cluster] == ring]

    def releases(self):
        return [change for change in self.changes.values() if not change.hotfix]

    def editions(self, name):
        return [change for change in self.changes.values() if change.hotfix and change.hotfix["name"] == name]

    def is_skipped(self, cluster, releases):
        return any(release.agreed("skip", cluster, self.rings[cluster]) for release in releases)

    def selects(self, edition, cluster):
        return cluster in edition.hotfix.get("clusters", {"names": [cluster]})["names"]

    def may_defer(self):
        return any(rules["onUnreachable"] == "Defer" for rules in self.rules)
