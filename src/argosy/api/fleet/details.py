"""One component beyond its cells: its windows, checks, approvals, hotfixes and history."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

from argosy.api.fleet.history import History, account_of, author_of
from argosy.api.fleet.matrix import ComponentObjects
from argosy.core.findings import Blocked
from argosy.core.objects import Obj, dig
from argosy.core.parsing import parse
from argosy.fleet.components.actions.quorum import Quorum
from argosy.fleet.components.history.model import Entry, FleetRevisionSpec
from argosy.fleet.components.model import FleetComponent, FleetComponentSpec
from argosy.fleet.components.policy import in_force
from argosy.fleet.components.rollout.state import State
from argosy.fleet.components.selection import waves_of
from argosy.fleet.components.wave_checks.model import Check

_MAX_ROUTINE = 20
"""Of a revision's entries that tell only of its progress, the last so many are shown."""


def details_of(component: ComponentObjects, records: Iterable[Obj]) -> Obj:
    obj, state = component.obj, component.state
    history, spec = History(obj, records), _spec_in_force(obj, state)
    return {
        "windows": _windows(state),
        "follow": dig(obj, "status", "follow"),
        "checks": list(_checks(obj, spec, state)),
        "approvals": list(_approvals(spec, state)),
        "hotfixes": dig(obj, "status", "hotfixes", default=[]),
        "backlogs": dig(obj, "status", "notifications", default=[]),
        "history": [_revision(record) for record in reversed(history.records)],
    }


def _spec_in_force(obj: Obj, state: State) -> FleetComponentSpec | None:
    with suppress(Blocked):  # The component's status says what is wrong.
        return in_force(parse(FleetComponent, obj).spec, state)
    return None


def _windows(state: State) -> list[Obj]:
    waiting = defaultdict(list)
    for member in state.members.values():
        if member.waits_for in state.record.windows:
            waiting[member.waits_for].append(member.cluster)
    return [{"reason": reason, "clusters": sorted(clusters)} for reason, clusters in waiting.items()]


def _checks(obj: Obj, spec: FleetComponentSpec | None, state: State) -> Iterator[Obj]:
    """Those that have not run too, so that no one takes them for passed."""
    results = {(each["wave"], each["name"]): each for each in dig(obj, "status", "checks", default=[])}
    written = {(w.name, c.name): c for w in (waves_of(spec) if spec else ()) for c in w.checks or ()}
    for wave, name in written | results:
        check = written.get((wave, name))
        result = results.get((wave, name), {"result": "NotRun", "clusters": {}, "values": []})
        values = [
            each | {"number": _number(check, each, state) if check else None} for each in result["values"]
        ]
        yield result | {"wave": wave, "name": name, "values": values} | _limits(check)


def _limits(check: Check | None) -> Obj:
    """A request has no number to judge, but may fail only so often in a row."""
    if check is None:
        return {"measure": "", "min": None, "max": None}
    if query := check.prometheus:
        return {"measure": "value", "min": query.min, "max": query.max}
    return {"measure": "failures", "min": None, "max": check.failures_in_a_row}


def _number(check: Check, found: Obj, state: State) -> float | None:
    if found["result"] not in ("Pass", "Fail"):
        return None
    if check.http:
        return 0 if found["result"] == "Pass" else _failures_in_a_row(check, found["cluster"], state)
    with suppress(ValueError):  # It begins with the number, unless there was no data.
        number = float(found["value"].partition(" ")[0])
        return number if math.isfinite(number) else None
    return None


def _failures_in_a_row(check: Check, cluster: str, state: State) -> int:
    """A check for the whole wave names no cluster."""
    members = [member for member in state.members.values() if cluster in ("", member.cluster)]
    if any(member.cluster in state.rollout.failures for member in members):
        return check.failures_in_a_row
    return max((m.streaks[check.name].failures for m in members if check.name in m.streaks), default=1)


def _approvals(spec: FleetComponentSpec | None, state: State) -> Iterator[Obj]:
    """For each manual wave of the present revision, and each wave of a hotfix that someone has approved."""
    if spec is None or not state.rollout.revision:
        return
    rollout = state.rollout
    for wave in (wave.name for wave in waves_of(spec) if wave.is_manual):
        approval = _approval(Quorum(spec, state), wave)
        approved = wave in rollout.orders.approve
        if approved or approval["users"] or (rollout.running and wave not in rollout.passed):
            yield approval | {"hotfix": "", "approved": approved}
    for hotfix in state.record.hotfixes:
        for wave in dict.fromkeys(vote.subject for vote in hotfix.votes):
            approval = _approval(Quorum(spec, state, hotfix.votes), wave)
            yield approval | {"hotfix": hotfix.name, "approved": not approval["lacking"]}


def _approval(quorum: Quorum, wave: str) -> Obj:
    users = sorted({vote.user for vote in quorum.votes("Approve", wave)})
    return {"wave": wave, "users": users, "lacking": quorum.shortfall("Approve", wave)}


def _revision(record: FleetRevisionSpec) -> Obj:
    routine = [index for index, entry in enumerate(record.entries) if entry.is_routine]
    left_out = set(routine[:-_MAX_ROUTINE])
    return {
        "revision": record.revision,
        "version": record.version,
        "outcome": record.outcome,
        "startedAt": record.started_at,
        "entries": [_entry(e) for index, e in enumerate(record.entries) if index not in left_out][::-1],
        "omitted": record.omitted + len(left_out),
    }


def _entry(entry: Entry) -> Obj:
    return {
        "time": entry.time,
        "found": entry.found,
        "event": entry.event,
        "state": entry.outcome or entry.result,
        "text": account_of(entry),
        "who": author_of(entry),
        "reason": entry.reason,
    }
