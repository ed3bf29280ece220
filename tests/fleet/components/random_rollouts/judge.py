"""The rules for each change of an Application, and for Ready. The judge never reads the rollout's state."""

from datetime import timedelta

from argosy.core.status import condition_of
from tests.fleet.components.random_rollouts.evidence import Evidence
from tests.fleet.components.random_rollouts.intent import RINGS
from tests.fleet.components.random_rollouts.world import Content

RELEASE = "release"
NOTHING = Content(None, {})


class Judge:
    def __init__(self, world, intent):
        self.world, self.intent, self.evidence = world, intent, Evidence(world, intent)
        self.reached = set()
        """The situations that it has seen."""
        self._objections = {}
        """By release and wave. None once the wave could have begun."""
        self._changing = {}
        """By cluster: for the release or for which hotfix, and since when."""
        self._moved_to = {}
        """By cluster. A failure of that release stands, although a pin has come and gone since."""
        self._unbound = set()
        """Those whose change has lost its place within maxParallel, and may go on beside others."""

    def before_plan(self):
        self._before, self._certs = self.world.sights(), self.world.sights("certs")

    def _weigh(self, after):
        """What the plan could know: the Applications before it, and the checks that ran for it."""
        held = {cluster for cluster, sight in after.items() if sight.held}
        self._unbound |= held & self._changing.keys()
        self.evidence.look(self._before, held)
        out = {sight.content.release for sight in (*self._before.values(), *after.values())} - {None, 0}
        for number in out | {release.number for release in self.intent.releases()[-3:]}:
            for ring in RINGS:
                if self._objections.get((number, ring), True):
                    release = self.intent.changes[number]
                    self._objections[number, ring] = self.evidence.objection_to(release, ring, self._before)
        self._end_changes()

    def after_plan(self, *, finished):
        after = self.world.sights()
        self._weigh(after)
        for cluster, sight in after.items():
            old = self._before[cluster].content if cluster in self._before else NOTHING
            if sight.content != old:
                self._see_change(cluster, old, sight)
        self.evidence.remember(after)
        if finished and condition_of(self.world.component(), "Ready")["status"] == "True":
            self._see_ready(after)
        if finished and not self.intent.paused:
            self._see_halts()

    def _see_halts(self):
        """Whatever has halted has failed somewhere, or has had an unknown for an answer."""
        status, evidence = self.world.status, self.evidence
        halted = [
            self.intent.editions(each["name"])
            for each in status.get("hotfixes", ())
            if each["phase"] == "Halted"
        ]
        if status["phase"] == "Halted" and not evidence.given[None]:
            halted.append([self.intent.changes[Content.of(status["version"], {}).release]])
        for changes in halted:
            assert any(
                each.number in evidence.suspect or evidence.was_unknown(each.number) for each in changes
            ), f"halted without a cause: {changes[-1].number}"

    def _see_change(self, cluster, old, sight):
        new, evidence = sight.content, self.evidence
        assert not sight.held, f"a held cluster was changed: {cluster}"
        assert not self.world.timetables.forbids_sync(cluster, self.world.now), f"sync window: {cluster}"
        gained = {name: n for name, n in new.hotfixes.items() if old.hotfixes.get(name) != n}
        lost = {name: n for name, n in old.hotfixes.items() if name not in new.hotfixes}
        moved = new.release not in (old.release, None)
        if moved:
            self._see_release(cluster, self.intent.changes[new.release])
        for number in gained.values():
            self._see_hotfix(cluster, self.intent.changes[number])
        for name, number in lost.items():
            self._see_loss(cluster, name, number, new)
        if old is NOTHING:
            self._see_start(cluster, RELEASE, new)
        elif moved and old.release is not None:
            self._see_move(cluster, old.release, new)
        elif (
            len(gained) == 1
            and not lost
            and self.intent.changes[max(gained.values())] in self.intent.hotfixes.values()
        ):
            self._see_start(cluster, next(iter(gained)), new)
        else:
            self._changing.pop(cluster, None)
        (evidence.patched_last.discard if moved and old.release is not None else evidence.patched_last.add)(
            cluster
        )

    def _see_move(self, cluster, old, new):
        intent, self._moved_to[cluster] = self.intent, new.release
        if new.release > old and not intent.changes[new.release].named:
            self._see_start(cluster, RELEASE, new)
            return
        later = [release for release in intent.releases() if release.number >= old]
        if not (intent.changes[new.release].named or any(release.ordered_back for release in later)):
            causes = (
                release.number in self.evidence.suspect or self.evidence.given[None] for release in later
            )
            assert any(causes), f"rolled back without a failure: {cluster}"
            self.reached.add("a rollback after a failure")
        if self.world.timetables.forbids_change(cluster, self.world.now):
            self.reached.add("a rollback in a closed window")
        self._take_place(cluster, RELEASE)

    def _see_release(self, cluster, release):
        ring = self.intent.rings[cluster]
        if not release.number:
            return
        if self.intent.follows:
            self.reached.add("a commit that follow has found")
        assert not release.lacks_policy, f"started without its policy: {release.number}"
        if objection := self._objections.get((release.number, ring), ring != RINGS[0] and "not done"):
            raise AssertionError(f"started early: {objection}, yet {cluster} got {release.number}")
        if release.always(ring, "approval") and not self.evidence.skips_all(release, ring):
            assert release.agreed("approve", ring, ring), f"no approval: {cluster} got {release.number}"
            self.reached.add("approvers agree" if release.always(ring, "approvers") else "an approval")

    def _see_hotfix(self, cluster, edition):
        intent, evidence, number = self.intent, self.evidence, edition.number
        ring, before = intent.rings[cluster], self._before.get(cluster)
        if (
            before is None
            or before.health != "Healthy"
            or any(cluster in evidence.failing[n] for n in before.content.numbers)
            or cluster in evidence.failing[self._moved_to.get(cluster, 0)]
        ):
            evidence.ailing_before[number].add(cluster)
        if cluster in edition.old_hands and edition.always(ring, "approvers") and before:
            assert edition.agreed("approve", ring, ring), f"hotfix without approvers: {cluster} got {number}"
            self.reached.add("approvers agree to a hotfix")
        for earlier in RINGS[: RINGS.index(ring)]:
            own = [
                c for c in intent.in_ring(earlier) if c in edition.old_hands and intent.selects(edition, c)
            ]
            if own and not any(intent.is_skipped(c, intent.releases()) for c in own):
                assert any(
                    self._has_tried(edition, c) for c, its in intent.rings.items() if its == earlier
                ), f"hotfix untried: {cluster} got {number} before wave {earlier}"
        if len({sight.content.release for sight in self._before.values()} - {None}) > 1:
            self.reached.add("a hotfix over two releases")

    def _has_tried(self, edition, cluster):
        evidence, number, ring = self.evidence, edition.number, self.intent.rings[cluster]
        if cluster in evidence.ailing_before[number]:
            return True
        if edition.least(ring, "maxFailures") and cluster in evidence.failing[number]:
            return True
        since = evidence.healthy_since[number].get(cluster)
        return since and (not edition.always(ring, "checks") or evidence.has_passed(number, cluster, since))

    def _see_loss(self, cluster, name, number, new):
        editions = [edition for edition in self.intent.editions(name) if edition.number >= number]
        if any(edition.ordered_back for edition in editions):
            self.reached.add("a hotfix is taken off")
        elif all(self.intent.selects(edition, cluster) for edition in editions):
            assert any(edition.removed for edition in editions), f"lost a hotfix: {cluster}, {name}"
            old = self._before[cluster].content.release
            assert old is None or old != new.release, f"lost a hotfix without a revision: {cluster}, {name}"
            self.reached.add("a revision replaces a hotfix")
        else:
            self.evidence.deselected[cluster].add(number)

    def _see_start(self, cluster, lane, new):
        """Of a change that is no way back."""
        world, intent = self.world, self.intent
        if world.timetables.forbids_change(cluster, world.now):
            joins = cluster not in self._before and world.now - intent.joined_at[cluster] < timedelta(days=1)
            urgent = lane != RELEASE and intent.hotfixes[lane].hotfix.get("ignoreWindows")
            assert joins or urgent, f"closed window: {cluster} got {new} at {world.now}"
            self.reached.add("a first install in a closed window" if joins else "a hotfix in a closed window")
        elif world.timetables.daily and abs(world.now - world.timetables.clock_change) < timedelta(hours=1):
            self.reached.add("a change within an hour of a clock change")
        if intent.required is not None:
            certs = self._certs.get(cluster)
            assert certs and certs.health == "Healthy", f"dependency is not healthy: {cluster}"
            assert lane != RELEASE or certs.content.release >= intent.required, (
                f"dependency is too old: {cluster}"
            )
            if intent.required:
                self.reached.add("a change that requires has allowed")
        self._take_place(cluster, lane)

    def _take_place(self, cluster, lane):
        intent, ring = self.intent, self.intent.rings[cluster]
        self._changing[cluster] = lane, self.world.now
        self._end_changes(only_unbind=True)
        others = [c for c, (its, _) in self._changing.items() if its == lane and intent.rings[c] == ring]
        limit = intent.newest.least(ring, "maxParallel")
        assert len(others) <= limit, f"maxParallel was passed: {others}"

    def _end_changes(self, *, only_unbind=False):
        world, intent = self.world, self.intent
        for cluster, (lane, since) in list(self._changing.items()):
            sight = self._before.get(cluster)
            away = cluster in world.dead or cluster not in intent.present or (sight and sight.held)
            if (
                away
                or cluster in world.timetables.synced_in_turns
                or intent.is_skipped(cluster, intent.releases())
            ):
                self._unbound.add(cluster)
            ended = not only_unbind and sight and sight.health in ("Healthy", "Degraded")
            if lane != RELEASE and sight and not only_unbind and sight.health:
                ended |= cluster in self.evidence.ailing_before[sight.content.hotfixes.get(lane)]
            if ended or cluster in self._unbound or world.now - since >= timedelta(seconds=120):
                del self._changing[cluster]
        if not only_unbind:
            self._unbound -= {cluster for cluster, sight in self._before.items() if sight.health == "Healthy"}

    def _see_ready(self, sights):
        world, intent = self.world, self.intent
        if intent.paused:
            return
        version = Content.of(world.status["version"], {}).release
        # Under `follow` a revision completes in one step, and the one that waits starts in the next.
        assert version == intent.newest.number or intent.follows, (
            f"Ready is untrue: the fleet has {version}, and not {intent.newest.number}"
        )
        for cluster in intent.present:
            sight = sights.get(cluster)
            deferred = cluster in world.dead and intent.may_defer()
            if (
                deferred
                or (cluster in intent.ever_held and (not sight or sight.held))
                or intent.is_skipped(cluster, [intent.changes[version]])
            ):
                continue
            wanted = {
                name: each.number for name, each in intent.hotfixes.items() if intent.selects(each, cluster)
            }
            assert sight and sight.health == "Healthy" and cluster not in world.dead, (
                f"Ready is untrue: {cluster} is {sight}"
            )
            assert sight.content.release in (version, None), f"Ready is untrue: {cluster} has {sight}"
            assert wanted.items() <= sight.content.hotfixes.items(), (
                f"Ready is untrue: {cluster} lacks {wanted}"
            )
        self.reached.add("Ready")
