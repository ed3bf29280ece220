"""What people tell a rollout. It is kept in annotations, which a sync from git leaves alone."""

from datetime import datetime, timedelta
from typing import Annotated, Any, NamedTuple, TypeVar

import msgspec

from argosy.core.findings import Blocked, did_you_mean, error
from argosy.core.objects import canonical_json, timestamp
from argosy.core.text import some
from argosy.fleet.components.model import FleetComponent
from argosy.fleet.components.rollout.state import Actions, State
from argosy.fleet.components.selection import waves_of

ORDERS = "argosy.dev/orders"
HOLDS = "argosy.dev/holds"
APPROVED_REMOVALS = "argosy.dev/approved-removals"

T = TypeVar("T")
Holds = dict[str, Annotated[datetime, msgspec.Meta(tz=True)]]
"""Until when each cluster is left alone. A hold outlasts revisions: it is bound to the clock."""


def actions_in(annotations: dict[str, str]) -> Actions:
    return _read(annotations, ORDERS, Actions)


def holds_in(annotations: dict[str, str], now: datetime) -> Holds:
    """The holds that have not run out."""
    return {cluster: until for cluster, until in _read(annotations, HOLDS, Holds).items() if until > now}


def _read(annotations: dict[str, str], key: str, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(annotations.get(key, "{}"), type=shape)
    except (msgspec.DecodeError, RecursionError) as invalid:
        remedy = "remove it, and steer the rollout with `argosy fleet`"
        raise Blocked(
            error(("metadata", "annotations", key), f"cannot be read ({invalid})", remedy)
        ) from None


class Refused(Exception):
    """The action makes no sense now. The text says why."""


class Action(NamedTuple):
    annotations: dict[str, str | None]
    confirmation: str


class ActionBuilder:
    """Turns what someone asks of a rollout, as it was last seen, into the annotations that say it."""

    def __init__(self, component: FleetComponent, state: State, now: datetime) -> None:
        self.component, self.state, self.now = component, state, now

    def approve(self, *, wave: str | None = None, removals: bool = False, skip_soak: bool = False) -> Action:
        """With nothing named, approves what waits, or else the next wave that will."""
        rollout = self.state.rollout
        leavers = self.state.removals_over(self.component.spec.max_removals)
        if leavers and not (wave or removals or skip_soak) and rollout.awaits_approval:
            raise Refused("both a wave and removals wait; say which with --wave or --removals")
        if removals or (leavers and not (wave or skip_soak)):
            if not leavers:
                raise Refused("no removal waits for approval")
            token = self.state.removals_token()
            return Action({APPROVED_REMOVALS: token}, f"Approved the removal from {some(leavers)}")
        return self._approve_wave(wave, skip_soak)

    def retry(self) -> Action:
        rollout, failed = self.state.rollout, any(member.step == "Failed" for member in self.state.deployed())
        if not (rollout.halted or rollout.rolled_back or failed):
            raise Refused("nothing has failed or was rolled back")
        # After a rollback it starts again at the first wave, and every approval is asked for again.
        afresh = {"approve": (), "skip_soak": ()} if rollout.rolled_back else {}
        retries = rollout.orders.retries + 1
        return self._action(f"Trying {rollout.revision} again", retries=retries, rollback=False, **afresh)

    def rollback(self) -> Action:
        previous = self.state.record.previous
        if not previous:
            raise Refused("no earlier revision has reached the whole fleet, so there is none to return to")
        version = self.state.revision(previous).version
        return self._action(f"Rolling back to {previous}, version {version}", rollback=True)

    def skip(self, cluster: str, *, undo: bool = False) -> Action:
        skipped = set(self._given.skip)
        if not (undo and cluster in skipped):
            self._require_member(cluster)
        skipped = skipped - {cluster} if undo else skipped | {cluster}
        verb = "waits for" if undo else "goes on without"
        revision = self.state.rollout.revision
        return self._action(f"Revision {revision} {verb} {cluster}", skip=tuple(sorted(skipped)))

    def hold(self, cluster: str, seconds: int) -> Action:
        """No time at all releases it."""
        held = holds_in(self.component.metadata.annotations, self.now)
        holds = {name: timestamp(until) for name, until in held.items()}
        if holds.pop(cluster, None) is None:
            self._require_member(cluster)
        if seconds:
            holds[cluster] = timestamp(self.now + timedelta(seconds=seconds))
        confirmation = f"Holding {cluster} until {holds[cluster]}" if seconds else f"Released {cluster}"
        return Action({HOLDS: canonical_json(holds) if holds else None}, confirmation)

    def _approve_wave(self, name: str | None, skip_soak: bool) -> Action:
        rollout, given = self.state.rollout, self._given
        ahead = [wave for wave in waves_of(self.component.spec) if wave.name not in rollout.passed]
        if rollout.halted or not (rollout.running and ahead):
            raise Refused(f"nothing waits for approval: the rollout is {self.state.phase}")
        manual = [wave.name for wave in ahead if wave.approval == "Manual" and wave.name != rollout.open_wave]
        if name and name not in manual:
            raise Refused(f'wave "{name}" needs no approval; {did_you_mean(name, manual, "see its status")}')
        approved = [name] if name else manual[:1]
        unsoaked = [ahead[0].name] if skip_soak and ahead[0].soak else []
        if not (approved or unsoaked):
            raise Refused(f"no wave ahead needs approval{', and this one has no soak' if skip_soak else ''}")
        deeds = [*(f"wave {n} is approved" for n in approved), *(f"wave {n} does not soak" for n in unsoaked)]
        return self._action(
            f"For revision {rollout.revision}, {' and '.join(deeds)}",
            approve=tuple(sorted({*given.approve, *approved})),
            skip_soak=tuple(sorted({*given.skip_soak, *unsoaked})),
        )

    def _require_member(self, cluster: str) -> None:
        if cluster not in self.state.members:
            see = f"see `argosy fleet status {self.component.name}`"
            remedy = did_you_mean(cluster, self.state.members, see)
            raise Refused(f'"{cluster}" is not one of its clusters; {remedy}')

    def _action(self, confirmation: str, **changes: Any) -> Action:
        return Action({ORDERS: canonical_json(msgspec.structs.replace(self._given, **changes))}, confirmation)

    @property
    def _given(self) -> Actions:
        return actions_in(self.component.metadata.annotations).for_revision(self.state.rollout.revision)
