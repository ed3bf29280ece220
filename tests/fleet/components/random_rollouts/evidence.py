"""What the Applications and the monitoring have shown of each release and hotfix, and what that proves."""

from collections import defaultdict
from datetime import timedelta

from tests.fleet.components.random_rollouts.intent import RINGS


class Evidence:
    """The tables are by the number of a change, and then by cluster."""

    def __init__(self, world, intent):
        self._world, self._intent = world, intent
        self.given, self.synced, self.excused, self.failing = (defaultdict(set) for _ in range(4))
        self.healthy_since = defaultdict(dict)
        self.ailing_before = defaultdict(set)
        """Those that a hotfix found broken."""
        self.patched_last = set()
        self.suspect = set()
        """The changes that may be blamed for a failure."""
        self.deselected = defaultdict(set)
        """By cluster, the hotfixes that an edit took off it. That change is theirs to prove too."""
        self._unheard = set()
        """Not compared since a change or a hold. If they die, their health is from before it."""
        self._stuck, self._looked_at, self._last = defaultdict(float), world.now, {}

    def look(self, sights, held):
        """What a plan had before it."""
        world, intent = self._world, self._intent
        seconds, self._looked_at = (world.now - self._looked_at).total_seconds(), world.now
        for cluster, sight in sights.items():
            self._count_stuck(cluster, seconds)
            for number in sight.content.numbers:
                self.given[number].add(cluster)
                if sight.health:
                    self.synced[number].add(cluster)
                if sight.health == "Healthy":
                    self.healthy_since[number].setdefault(cluster, world.now)
                if self._fails(cluster, sight):
                    self.failing[number].add(cluster)
                    if number != sight.content.release or not self._is_a_hotfixs_doing(cluster, sight):
                        self.suspect.add(number)
            if cluster in self.deselected and (self._fails(cluster, sight) or self._is_unknown(cluster)):
                self.suspect |= self.deselected[cluster]
        aside = {cluster for cluster, sight in sights.items() if self._is_set_aside(cluster, sight)}
        # A cluster can be held or deferred before it has an Application.
        aside |= (intent.ever_held - sights.keys()) | (world.dead if intent.may_defer() else set())
        for number in intent.changes:
            self.excused[number] |= aside | (held & sights.keys())

    def remember(self, sights):
        """After each plan."""
        self._last = sights

    def objection_to(self, release, ring, sights):
        """Why the release may not begin in this wave now."""
        earlier = RINGS[: RINGS.index(ring)]
        doubts = [self._doubt(release, each, sights) for each in earlier]
        return next(filter(None, (*doubts, earlier and self._last_answer(release, earlier[-1]))), None)

    def _last_answer(self, release, ring):
        """An earlier pass does not make up for an unknown."""
        aside = self.excused[release.number] | self.failing[release.number] | self.patched_last
        for cluster in release.old_hands.intersection(self._intent.in_ring(ring)) - aside:
            unknown = self._is_unknown(cluster)
            if unknown and release.always(ring, "checks") and not self._intent.is_skipped(cluster, [release]):
                return f"no check has passed since an unknown on {cluster}"
        return None

    def _is_unknown(self, cluster):
        return any(result == "Unknown" for *_, result in self._world.check_runs[cluster][-1:])

    def skips_all(self, release, ring):
        old_hands = release.old_hands.intersection(self._intent.in_ring(ring))
        return all(self._intent.is_skipped(cluster, [release]) for cluster in old_hands)

    def _doubt(self, release, ring, sights):
        intent, number = self._intent, release.number
        all_ever = [cluster for cluster, its in intent.rings.items() if its == ring]
        doubts = {cluster: self._doubt_on(release, cluster) for cluster in all_ever}
        tolerated = release.least(ring, "maxFailures")
        took_part = (self.given[number] | self.given[None]).intersection(all_ever)
        if len(took_part) < release.least(ring, "minClusters"):
            return "too few clusters"
        failed = [cluster for cluster in all_ever if cluster in self.failing[number]]
        if all(doubts.values()) and not (self.skips_all(release, ring) or (failed and tolerated)):
            return f"{doubts[all_ever[0]]} on any of wave {ring}"
        for cluster in release.old_hands.intersection(intent.in_ring(ring)) - self.excused[number]:
            sight = sights.get(cluster)
            is_well = sight and (sight.content.release, sight.health) == (number, "Healthy")
            doubt = doubts[cluster] or (not (is_well or cluster in self.patched_last) and "not done")
            if not doubt or intent.is_skipped(cluster, [release]):
                continue
            if cluster not in failed or (tolerated := tolerated - 1) < 0:
                return f"{doubt} on {cluster}"
        return None

    def _doubt_on(self, release, cluster):
        ring, since = self._intent.rings[cluster], self.healthy_since[release.number].get(cluster)
        if since is None:
            return "not done"
        if self._world.now < (soaked := since + timedelta(seconds=release.soak(ring))):
            return "no soak"
        if release.always(ring, "checks") and not self.has_passed(release.number, cluster, soaked):
            return "no check has passed"
        return None

    def has_passed(self, number, cluster, since):
        runs = self._world.check_runs[cluster]
        return any(
            at >= since and number in content.numbers and result == "Pass" for at, content, result in runs
        )

    def was_unknown(self, number):
        runs = (run for runs in self._world.check_runs.values() for run in runs)
        return any(number in content.numbers and result == "Unknown" for _, content, result in runs)

    def _is_set_aside(self, cluster, sight):
        broken = any(cluster in self.failing[number] for number in sight.content.hotfixes.values())
        return sight.held or broken or sight.content.release is None

    def _fails(self, cluster, sight):
        runs = self._world.check_runs[cluster][-3:]
        by_check = any(content == sight.content and result == "Fail" for _, content, result in runs)
        rules = self._intent.rules[-1]
        timeout = rules["waves"][RINGS.index(self._intent.rings[cluster])].get("timeout", rules["timeout"])
        return (
            sight.health == "Degraded" or by_check or self._stuck[cluster] >= int(timeout.removesuffix("s"))
        )

    def _is_a_hotfixs_doing(self, cluster, sight):
        """Beyond doubt: the cluster was well until the hotfix came."""
        culprits = self._world.fault_in(sight.content, "Degraded")
        clear = culprits and not any(cluster in self.ailing_before[number] for number in culprits)
        return clear and sight.content.release not in culprits and cluster in self.patched_last

    def _count_stuck(self, cluster, seconds):
        """For how long it has not been known to be well, though nothing kept Argo CD from it."""
        world, last = self._world, self._last.get(cluster)
        stale = cluster in world.dead and cluster in self._unheard
        if last and (last.held or not last.health):
            self._unheard.add(cluster)
        elif not stale:
            self._unheard.discard(cluster)
        if last is None or (last.health == "Healthy" and not (last.asked_to_compare or stale)):
            self._stuck[cluster] = 0
        elif not last.held:
            moments = (world.now - timedelta(seconds=back) for back in range(int(min(seconds, 1500))))
            blocked = cluster in world.timetables.synced_in_turns and not last.health
            shut = sum(world.timetables.forbids_sync(cluster, each) for each in moments) if blocked else 0
            self._stuck[cluster] += seconds - max(0, shut - 2)
