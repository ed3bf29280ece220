"""A cluster's timeout, which stands still while its project's sync window is closed."""

from datetime import datetime

from argosy.fleet.components.rollout.state import ClusterState, Timer, after
from argosy.fleet.components.rollout.step import Step


def has_run_out(step: Step, member: ClusterState, start: str) -> bool:
    timeout, timer = step.timeout_of(member), member.timer
    if timer is None or timer.since < start or (timer.since == start and not timer.stopped):
        timer, member.timer = Timer(start), None
    timetables = step.windows.of_sync(member)
    closure = step.windows.closure(timetables)
    if timetables:
        step.has_come(timetables[0].at(step.now).until)
    if timer.stopped and not closure:
        timer = member.timer = Timer(step.time, timer.spent)
    elif timetables and not timer.stopped and (closure or step.now >= _end(timer, timeout)):
        # By the timetable, since the window may have closed and opened again while no operator ran.
        spent = timetables[0].open_seconds(datetime.fromisoformat(timer.since), step.now)
        timer = member.timer = Timer(step.time, timer.spent + spent, stopped=closure is not None)
    return timer.spent >= timeout if timer.stopped else step.has_come(_end(timer, timeout))


def _end(timer: Timer, timeout: float) -> datetime:
    return after(timer.since, timeout - timer.spent)
