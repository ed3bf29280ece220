"""When a wave opens, and when it passes."""

from datetime import timedelta

from argosy.core.fields import seconds_of
from argosy.core.objects import timestamp
from argosy.fleet.components.model import Wave
from argosy.fleet.components.moves import is_affected, is_passed_over
from argosy.fleet.components.selection import waves_of
from argosy.fleet.components.state import Member, after
from argosy.fleet.components.step import Step


def advance_waves(step: Step) -> None:
    course = step.course
    course.awaits_approval = False
    if course.halted or not course.running:
        course.soaking_since = ""
        return
    staying = [member for member in step.state.members.values() if not member.leaving_since]
    earlier: list[Member] = []
    for wave in waves_of(step.spec):
        own = [m for m in staying if m.wave == wave.name and m.cluster not in step.orders.skip]
        if wave.name not in course.passed:
            if not (_opens(step, wave, own, earlier) and _passes(step, wave, own, earlier)):
                return
            course.passed.append(wave.name)
            course.open_wave = course.soaking_since = ""
            step.state.header.settled[wave.name] = course.revision
        earlier += own
    course.complete = True
    step.state.header.settled = {}
    step.record("RolloutComplete", f"Revision {course.revision} has passed all waves")


def _opens(step: Step, wave: Wave, own: list[Member], earlier: list[Member]) -> bool:
    course = step.course
    if course.open_wave == wave.name:
        return True
    course.open_wave = course.soaking_since = ""
    if not all(_is_settled(step, member) for member in earlier):
        return False
    if affected := sum(member.on_trial or is_affected(step, member) for member in own):
        if wave.approval == "Manual" and wave.name not in step.orders.approve:
            course.awaits_approval = True
            return False
        step.record("WaveStarted", f"Wave {wave.name} gets {course.revision} on {affected} of its clusters")
        course.open_wave = wave.name
    return True


def _passes(step: Step, wave: Wave, own: list[Member], earlier: list[Member]) -> bool:
    members = step.state.members.values()
    # A list of clusters that is wrongly short or empty must not let a change through untried.
    listed = bool(members) and not any(member.leaving_since and not member.purge for member in members)
    witnesses = [member for member in own if member.on_trial and not member.held]
    if not (listed and all(_is_settled(step, member) for member in (*own, *earlier))):
        step.course.soaking_since = ""
        return False
    if not witnesses:
        step.course.soaking_since = ""
        untried = any(member.on_trial or is_affected(step, member) for member in own)
        later = any(member.wave not in (wave.name, *step.course.passed) for member in members)
        return not (untried and later)
    return wave.name in step.orders.skip_soak or _has_soaked(step, wave, witnesses)


def _is_settled(step: Step, member: Member) -> bool:
    if member.held:
        return True
    if member.on_trial and (member.step == "Updating" or member.troubled_since):
        return False
    return not is_affected(step, member) or is_passed_over(step, member)


def _has_soaked(step: Step, wave: Wave, witnesses: list[Member]) -> bool:
    if not wave.soak:
        return True
    course = step.course
    # Rounded up, so that no soak is short.
    course.soaking_since = course.soaking_since or timestamp(step.now + timedelta(microseconds=999_999))
    end = after(course.soaking_since, seconds_of(wave.soak))
    if not step.has_come(end):
        return False
    # A controller that has stopped leaves the last status in place for ever.
    stale = [m for m in witnesses if m.step == "Done" and not step.evidence(m).done(timestamp(end))]
    for member in stale:
        step.nudge(member, timestamp(end))
    return not stale
