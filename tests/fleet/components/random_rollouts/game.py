"""One seed's game: what people and the world do to a component, turn by turn."""

import random
import re
from collections import defaultdict
from datetime import timedelta

from argosy.core.marks import PAUSED
from argosy.core.objects import dig, ref_of, timestamp
from argosy.fleet.clusters.model import TargetCluster
from argosy.fleet.components import store
from argosy.fleet.components.actions.rules import Refused
from argosy.fleet.components.model import RolloutPolicy
from tests.fleet.components.monitoring import http_check
from tests.fleet.components.random_rollouts import audit
from tests.fleet.components.random_rollouts.intent import APPROVERS, RINGS, SRE, Intent
from tests.fleet.components.random_rollouts.judge import Judge
from tests.fleet.components.random_rollouts.timetables import OTHER_ZONES, Timetables
from tests.fleet.components.random_rollouts.world import PIN, Content, World
from tests.fleet.components.receivers import EVERYTHING, receiver
from tests.fleet.components.simulation import ACTION, chart
from tests.support.fleet import NAMESPACE, labelled, registered

TURNS = 100
POLICY = RolloutPolicy.api_kind().ref("standard", NAMESPACE)
ALWAYS = {"release": 3, "approve": 14, "retry": 5, "wait": 45}
THEMES = (
    {"join": 3, "leave": 2},
    {"write_hotfix": 5, "remove_hotfix": 2, "steer_hotfix": 7},
    {"roll_back": 2, "roll_back_to": 2, "waver": 2},
    {"skip": 2, "skip_soak": 1},
    {"hold": 3, "pause": 1},
    {"edit_policy": 2, "lose_policy": 1},
    {"restart": 3, "outage": 3},
    {"kill_cluster": 2, "sicken": 1, "blind_monitoring": 2},
    {"freeze": 1, "sleep": 5},
)
"""Moves and their odds. A game has about two in three of these, or few rollouts would get far."""


class Game:
    def __init__(self, seed):
        self.dice = dice = random.Random(seed)
        self.timetables = Timetables(dice)
        self.world = world = World(seed, self.timetables)
        world.now = self.timetables.clock_change - timedelta(minutes=dice.randint(5, 75))
        self.limits = [self._limits() for _ in RINGS]
        self.intent = Intent(self._rules())
        self.odds = ALWAYS | {k: v for theme in THEMES if dice.random() < 0.65 for k, v in theme.items()}
        self.log, self.ran, self.verdicts, self._quiet = [], defaultdict(list), {}, None
        self.judge = Judge(world, self.intent)
        self.reached = self.judge.reached
        self._install()

    def play(self, turns=TURNS, opening="release"):
        self.world.rough = True
        for move in opening.split():
            self.turn(move)
        for move in self.dice.choices(list(self.odds), list(self.odds.values()), k=turns):
            self.turn(move)
        self._mend()
        self._finish()
        wanted = {name: edition.number for name, edition in self.intent.hotfixes.items()}
        if not self._all_have(wanted):
            # Skips, and hotfixes that have left the spec, end with the next revision.
            self.release(good=True)
            self._finish()
        assert self._all_have(wanted), "the fleet does not end as the spec says"
        self._rest()
        history = audit.history_of(self.world)
        audit.audit_stays(history, self.ran)
        audit.audit_actions(history, self.verdicts)
        audit.audit_messages(history, self.world.receivers.taken["hook"])
        self.reached |= {entry.event for record in history.records for entry in record.entries}
        return self

    def turn(self, move, seconds=None):
        world = self.world
        said = getattr(self, move)()
        self.judge.before_plan()
        given, sights = dict(world.objects), world.sights()
        finished = world.operate()
        stepped = bool(world.events) or sights != world.sights()
        self._note(move, said, finished)
        self.judge.after_plan(finished=finished)
        self._see_waking(given, stepped=stepped, finished=finished)
        if finished and not (self.intent.paused or self.intent.lacks_policy):
            del self.intent.rules[:-1]
        world.let_argocd_work()
        world.tick(seconds or self.dice.randint(1, 25))

    # The setting

    def _limits(self):
        limits = {"maxParallel": self.dice.randint(1, 2)}
        return limits | self._some(0.2, maxFailures=1) | self._some(0.3, timeout="120s")

    def _rules(self):
        dice, waves = self.dice, []
        for ring, limits in zip(RINGS, self.limits, strict=True):
            wave = {"name": ring, "clusters": labelled(ring=ring), **limits}
            wave |= self._some(0.5, soak="40s") | self._some(0.2, minClusters=2)
            wave |= self._some(0.5, checks=[http_check(interval="20s", failuresInARow=dice.randint(1, 2))])
            manual = {"approval": "Manual"}
            waves.append(wave | dice.choice([{}, {}, {}, manual, manual | {"approvers": APPROVERS}]))
        return {
            "waves": waves,
            "timeout": "240s",
            "onFailure": dice.choice(["Halt", "Rollback"]),
            "onUnreachable": dice.choice(["Fail", "Defer"]),
            "notify": [receiver(events=EVERYTHING)],
        }

    def _some(self, odds, **fields):
        return fields if self.dice.random() < odds else {}

    def _install(self):
        world, intent, dice = self.world, self.intent, self.dice
        for ring in (*RINGS, *RINGS[: dice.randint(1, 3)]):
            self.join(ring)
        spec = {"maxRemovals": dice.choice([1, 100]), "revisionHistoryLimit": 100}
        if dice.random() < 0.25:
            intent.required, self.certs = 0, 0
            world.apply("certs", source=chart(chart="certs"), maxRemovals=100)
            spec["requires"], self.odds = {"certs": ">=1.0.0"}, self.odds | {"require": 2, "upgrade_certs": 3}
        if dice.random() < 0.3:
            intent.follows = True
            spec |= {"follow": {}, "source": chart(targetRevision="1.0.x")}
        world.apply(**spec)
        world.run()
        self._note("install", "", finished=True)
        self._put_policy()
        world.edit(rolloutPolicy=POLICY.name)
        world.run(1)
        if "sleep" in self.odds:
            self.timetables.daily = True
        if dice.random() < 0.35:
            self.timetables.synced_in_turns = dice.sample(intent.present, 2)
        world.put(*self.timetables.objects())

    def _put_policy(self):
        self.world.put(POLICY.api_kind.new(POLICY.name, NAMESPACE, spec=self.intent.rules[-1]))

    # Moves

    def wait(self):
        pass

    def release(self, *, good=False):
        intent, world = self.intent, self.world
        intent.newest = self._new_change(good=good)
        world.tip = f"1.0.{intent.newest.number}"
        if not intent.follows:
            world.release(world.tip)
        return f"{world.tip} {world.faults.get(intent.newest.number, '')}"

    def _new_change(self, hotfix=None, *, good=False):
        change = self.intent.add(hotfix)
        if not good and self.dice.random() < 0.25:
            self.world.faults[change.number] = self.dice.choice(["Degraded", "Fail"])
        return change

    def write_hotfix(self):
        name, number = self.dice.choice(["cve", "cve", "cve", "log", "log", PIN]), len(self.intent.changes)
        hotfix = {"name": name, "values": {name: number}}
        if name == PIN:
            pinned = {"names": self.dice.sample(self.intent.present, 2)}
            hotfix = {"name": name, "targetRevision": f"9.0.{number}", "clusters": pinned}
        self.intent.hotfixes[name] = self._new_change(hotfix | self._some(0.4, ignoreWindows=True))
        # A cluster that waits for its first install has nothing to try it on.
        self.intent.hotfixes[name].old_hands &= self.world.apps().keys()
        self._put_hotfixes()
        return f"{self.intent.hotfixes[name].hotfix} {self.world.faults.get(number, '')}"

    def write_bad_hotfix(self):
        said = self.write_hotfix()
        self.world.faults[max(self.intent.changes)] = "Degraded"
        return said

    def remove_hotfix(self, name=None):
        if edition := self.intent.hotfixes.pop(name := name or self._any_hotfix(), None):
            edition.removed = True
            self._put_hotfixes()
        return name

    def _any_hotfix(self):
        return self.dice.choice([*self.intent.hotfixes] or ["cve"])

    def _put_hotfixes(self):
        self.world.edit(hotfixes=[edition.hotfix for edition in self.intent.hotfixes.values()])

    def steer_hotfix(self, verb=None, name=None):
        verb = verb or self.dice.choice(["approve", "approve", "approve", "retry", "rollback"])
        name = name or self._any_hotfix()
        user = self.dice.choice(SRE)
        if not (said := self._order(verb, hotfix=name, by=user)):
            return None
        edition = self.intent.editions(name)[-1]
        edition.ordered_back |= verb == "rollback"
        if verb == "approve":
            edition.approvals["approve", said.split()[-1]].add(user)
        return f"{said} ({user})"

    def _order(self, verb, *arguments, by, **options):
        try:
            return self.world.order(verb, *arguments, by=by, groups=["sre"] * (by in SRE), **options)
        except Refused:
            return ""

    def _steer(self, verb, *arguments, **options):
        """As anyone, by an action or an annotation."""
        user, release = self.dice.choice([*SRE, *SRE, "intern", None, None]), self._current()
        said = self._order(verb, *arguments, by=user, **options)
        for wave, deed in re.findall(r"wave (\w+) (is approved|does not soak)", said):
            release.approvals["approve" if deed == "is approved" else "skip-soak", wave].add(user)
        if said and verb == "skip" and not options["undo"]:
            release.approvals["skip", arguments[0]].add(user)
        release.ordered_back |= bool(said) and verb.startswith("rollback")
        return said and f"{said} ({user or 'annotation'})"

    def _current(self):
        """The release that the commands act on, and print."""
        state = self._state()
        return self.intent.changes[Content.of(state.revision(state.rollout.revision).version, {}).release]

    def _state(self):
        return store.state_in(self.world.application_set(), "mesh")

    def approve(self, **options):
        return self._steer("approve", **options) or self._steer("approve", removals=True)

    def skip_soak(self):
        return self._steer("approve", skip_soak=True)

    def retry(self):
        return self._steer("retry")

    def roll_back(self):
        return self._steer("rollback")

    def waver(self):
        """A retry that comes before the rollback is through."""
        self.turn("roll_back")
        return self.retry()

    def roll_back_to(self):
        record = self.dice.choice(audit.history_of(self.world).records)
        if said := self._steer("rollback_to", record):
            self.intent.changes[Content.of(record.version, {}).release].named = True
            self.reached.add("rollback --to")
        return said

    def skip(self):
        return self._steer("skip", self.dice.choice(self.intent.present), undo=self.dice.random() < 0.25)

    def hold(self):
        self.intent.ever_held.add(cluster := self.dice.choice(self.intent.present))
        return self._steer("hold", cluster, self.dice.choice([0, 60, 200]))

    def pause(self):
        """For two turns."""
        self._set_paused(paused=True)
        self.turn("wait")
        self.turn(self.dice.choice(list(ALWAYS)), self.dice.choice([10, 400]))
        self._set_paused(paused=False)

    def _set_paused(self, *, paused):
        self.intent.paused = paused
        self.world.annotate({PAUSED: "true" if paused else None})

    def join(self, ring=None):
        intent, timetables = self.intent, self.timetables
        name = f"c{len(intent.rings)}"
        intent.rings[name], intent.joined_at[name] = ring or self.dice.choice(RINGS), self.world.now
        intent.present.append(name)
        timetables.zones[name] = self.dice.choice([timetables.zone] * 4 + [*OTHER_ZONES])
        self.world.put(registered(name, {"timezone": timetables.zones[name]}, ring=intent.rings[name]))
        return f"{name} {intent.rings[name]}"

    def leave(self):
        """The first cluster of each wave stays."""
        if mobile := self.intent.present[len(RINGS) :]:
            self.intent.present.remove(name := self.dice.choice(mobile))
            self.world.unregister(name)
            return name
        return None

    def edit_policy(self):
        self.intent.set_rules(self._rules())
        self._put_policy()
        return self.intent.rules[-1]

    def lose_policy(self):
        if self.intent.lacks_policy:
            self.intent.set_rules(self.intent.rules[-1])
            self._put_policy()
            return "it is back"
        self.intent.lacks_policy = True
        del self.world.objects[POLICY]
        return "it is gone"

    def require(self):
        self.intent.required = self.certs + 1
        self.world.edit(requires={"certs": f">=1.0.{self.intent.required}"})

    def upgrade_certs(self):
        self.certs += 1
        self.world.release(f"1.0.{self.certs}", "certs")

    def restart(self):
        """The operator is away for a while, and comes back without effects, to a component without status."""
        self.world.tick(self.dice.randint(1, 100))
        self.world.lose_effects()
        self.world.component().pop("status", None)
        self._quiet = None

    def outage(self):
        self.world.outages ^= {self.dice.choice(["history", "repository", "hook"])}
        self.world.receivers.away = self.world.outages & {"hook"}
        self._quiet = None
        return self.world.outages

    def kill_cluster(self):
        for name in self._toggle(self.world.dead):
            reachable = name not in self.world.dead
            self.world.put(TargetCluster.api_kind().new(name, NAMESPACE, status={"reachable": reachable}))
        return self.world.dead

    def sicken(self):
        self._toggle(self.world.sick)
        return self.world.sick

    def blind_monitoring(self):
        self._toggle(self.world.unmonitored)
        return self.world.unmonitored

    def _toggle(self, clusters):
        """Mends the one that is afflicted, or else afflicts one."""
        names = [*clusters] or [self.dice.choice(self.intent.present)]
        clusters ^= {*names}
        return names

    def freeze(self):
        self.timetables.frozen_until = self.world.now + timedelta(seconds=self.dice.randint(30, 300))
        self.world.put(*self.timetables.objects())
        return self.timetables.frozen_until

    def sleep(self):
        """Until just before a window may open or close."""
        world = self.world
        world.now = max(
            world.now, self.timetables.next_edge(world.now) - timedelta(seconds=self.dice.choice([0, 1, 30]))
        )
        world.let_argocd_work()

    # The end

    def _mend(self):
        """Every gate that needs more than a command comes to allow the rollout."""
        world, intent, timetables = self.world, self.intent, self.timetables
        if world.dead:
            self.kill_cluster()
        if intent.lacks_policy:
            self.lose_policy()
        if intent.required and intent.required > self.certs:
            self.upgrade_certs()
        for ring in RINGS:
            if len(intent.in_ring(ring)) < 2:
                self.join(ring)
        world.rough, self._quiet = False, None
        for troubles in (world.sick, world.unmonitored, world.outages, world.receivers.away):
            troubles.clear()
        timetables.daily, timetables.frozen_until, timetables.synced_in_turns = False, None, []
        world.put(*timetables.objects())
        self.turn("wait")
        for name in ("cve", "log", PIN):
            editions = intent.editions(name)
            if name == PIN or any(edition.number in world.faults for edition in editions):
                self.steer_hotfix("rollback", name)
                self.turn("wait")
                self.remove_hotfix(name)
        if intent.newest.number in world.faults:
            self.release(good=True)

    def _finish(self):
        for _ in range(80):
            self.turn("do_as_told", 25)
            if (self.world.ready()[0], self._version()) == ("Reconciled", self.world.tip):
                return
        raise AssertionError(f"it never ends: {self.world.ready()}")

    def _version(self):
        return dig(self.world.component(), "status", "version")

    def do_as_told(self):
        """Runs the commands that the component's conditions name."""
        told = " ".join(
            each["message"] for each in dig(self.world.component(), "status", "conditions", default=())
        )
        said = []
        for verb, name in dict.fromkeys(
            re.findall(r"`argosy fleet (approve|retry) mesh(?: --hotfix (\w+))?", told)
        ):
            if name and verb == "retry" and self._runs_a_bad_release():
                # The hotfix is blamed for it, and keeps the next release away.
                said.append(self.steer_hotfix("rollback", name))
                if self.world.status["phase"] == "Complete":
                    said.append(self.release(good=True))
            elif name:
                said.append(self.steer_hotfix(verb, name))
            elif verb == "approve":
                said.append(self.approve(reviewed=True))
            elif self._current().number not in self.world.faults or self._state().rollout.ordered_back:
                said.append(self.retry())
        sole_remedy = r"; (?:run|take it off with) `argosy fleet rollback mesh --hotfix (\w+)`(?!, or)"
        for name in dict.fromkeys(re.findall(sole_remedy, told)):
            said.append(self.steer_hotfix("rollback", name))
        if "(minClusters)" in told:
            said += [self._steer("skip", name, undo=True) for name in self._state().rollout.orders.skip]
        if "ClusterUnhealthy" in self.world.ready():
            said.append(self.retry())
        return said

    def _runs_a_bad_release(self):
        return any(sight.content.release in self.world.faults for sight in self.world.sights().values())

    def _all_have(self, hotfixes):
        wanted = Content(self.intent.newest.number, hotfixes)
        return {c: sight.content for c, sight in self.world.sights().items()} == dict.fromkeys(
            self.intent.present, wanted
        )

    def _rest(self):
        world = self.world
        for _ in range(60):
            writes = world.writes + world.history_writes
            self.turn("wait", 60)
            if writes == world.writes + world.history_writes and not any(
                s.held for s in world.sights().values()
            ):
                break
        for _ in range(3):
            self.turn("wait", 3600)
        assert writes == world.writes + world.history_writes, "a settled component writes"

    # Records

    def _see_waking(self, given, *, stepped, finished):
        """The operator plans only when something that it read has changed, or when the last plan asked to."""
        world = self.world
        if self._quiet and finished:
            objects, heard, wake_at = self._quiet
            if (objects, heard) == (given, world.heard) and not (wake_at and wake_at <= world.now):
                assert not stepped, "a step was due, but no plan asked to be woken for it"
                self.reached.add("a plan that nothing woke")
        wakes = [plan.wake_at for plan in world.plans.values() if plan.wake_at]
        self._quiet = (
            (given, world.heard, min(wakes, default=None)) if finished and world.objects == given else None
        )

    def _note(self, move, said, finished):
        world, sights = self.world, self.world.sights()
        for cluster in sights.keys() | self.ran.keys():
            has = (sights[cluster].content, timestamp(world.now)) if cluster in sights else (None, "")
            if [has[0]] != [content for content, _ in self.ran[cluster][-1:]]:
                self.ran[cluster].append(has)
        self.verdicts |= {ref_of(each).name: dig(each, "status", "outcome") for each in world.all(ACTION)}
        ready = world.ready() if finished else ("Crashed", "")
        self.reached.add(ready[0])
        fleet = " ".join(
            f"{c}={s.content.release}{s.content.hotfixes or ''}:{(s.health or '-')[0]}"
            for c, s in sights.items()
        )
        events = "".join(f"\n    {event.reason}: {event.message}" for event in world.events)
        self.log.append(
            f"{timestamp(world.now)} {move} {said or ''}{events}\n    {fleet}\n    {': '.join(ready)}"
        )
        world.events.clear()
