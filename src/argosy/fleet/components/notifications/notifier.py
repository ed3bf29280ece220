"""Notes a step's news in the mailbag, and delivers what earlier steps have stored there.

Only the oldest stored message of a receiver is ever sent. So none tells of a step that was not taken, they
arrive in order, and a crash repeats at most that one.
"""

from collections.abc import Iterator
from copy import deepcopy

from msgspec.structs import replace

from argosy.core.findings import Blocked, Finding, warning
from argosy.core.objects import digest
from argosy.core.plan import Plan
from argosy.core.text import counted
from argosy.fleet.components import store
from argosy.fleet.components.model import FleetComponent
from argosy.fleet.components.notifications.mailbag import MAX_BYTES, Letter, Mailbag, Message, Moment
from argosy.fleet.components.notifications.messages import message_about, message_about_refusal
from argosy.fleet.components.notifications.model import BacklogStatus, Receiver
from argosy.fleet.components.notifications.moments import moments_in, take_news
from argosy.fleet.components.notifications.payload import payload_of
from argosy.fleet.components.notifications.receivers import Post, name_of, request_for
from argosy.fleet.components.rollout.state import State
from argosy.fleet.components.rollout.step import Step

_REFUSED = Moment("", "TooLarge")


def room_for_messages(step: Step) -> int:
    """Bytes of the ApplicationSet that are kept free, so that a receiver which is away halts nothing."""
    # JSON in an annotation is escaped once more.
    return 2 * MAX_BYTES if step.rules.notify else 0


class Notifier:
    """For one step. `before` is the state that is stored."""

    def __init__(self, component: FleetComponent, step: Step, before: State) -> None:
        self._component, self._step, self._before = component, step, before
        self._receivers = {receiver.key: receiver for receiver in step.rules.notify or ()}
        self._troubles: dict[str, Finding] = {}
        self._delivered = [key for key, receiver in self._receivers.items() if self._deliver(receiver)]

    def note(self) -> None:
        """Into the state, so that one write stores both a step and its news."""
        step = self._step
        if mailbag := self._mailbag_in(step.state):
            for moment in take_news(step, mailbag.told):
                self._put(mailbag, message_about(step, moment))

    def note_refusal(self, plan: Plan, refusal: Finding) -> None:
        """The step is not stored, so the mailbag is written with the state from before it."""
        state = self._before.copy()
        if state.rollout.revision and (mailbag := self._mailbag_in(state)):
            if _REFUSED not in mailbag.told:
                mailbag.told.append(_REFUSED)
                self._put(mailbag, message_about_refusal(self._step, refusal))
            plan.objects.append(store.write(state, self._component.namespace))
            self.add_to(plan, state)

    def add_to(self, plan: Plan, written: State) -> None:
        if not (mailbag := written.record.notifications):
            return
        backlogs = [self._backlog(key, mailbag).dump() for key in {**self._troubles, **mailbag.dropped}]
        status = {key: value for key, value in (plan.status or {}).items() if key != "notifications"}
        plan.status = status | ({"notifications": backlogs} if backlogs else {})
        plan.findings += self._findings(mailbag)
        name, meaning = "argosy_fleet_pending_notifications", "Messages that some receiver has yet to take."
        plan.gauges.append(self._step.inputs.gauge(name, meaning, len(mailbag.letters)))

    def _deliver(self, receiver: Receiver) -> bool:
        """Whether it has taken its oldest message. Its Secrets and host are judged before there is one."""
        world, mailbag = self._step.inputs.world, self._before.record.notifications or Mailbag()
        try:
            request = request_for(receiver, world, self._component.namespace)
        except Blocked as unfit:
            self._troubles[receiver.key] = unfit.findings[0]
            return False
        if not (messages := mailbag.waiting_for(receiver.key)):
            return False
        payload = payload_of(messages[0], self._component.ref, mailbag.dropped.get(receiver.key, 0))
        outcome = world.outcome(Post(request, payload), wait=False)
        if outcome.error:
            self._troubles[receiver.key] = warning("", outcome.error, "Argosy keeps trying", "")
        return bool(outcome.value)

    def _mailbag_in(self, state: State) -> Mailbag | None:
        """The stored one, less what is delivered. A new one knows all that was so before as told."""
        mailbag = None
        if self._receivers:
            stored = self._before.record.notifications
            mailbag = deepcopy(stored) if stored else Mailbag(moments_in(self._step, self._before))
            mailbag.keep_only(self._receivers)
            for key in self._delivered:
                mailbag.mark_delivered(key)
        state.record.notifications = mailbag
        return mailbag

    def _put(self, mailbag: Mailbag, message: Message) -> None:
        step, component = self._step, self._component
        if not (to := tuple(key for key, each in self._receivers.items() if message.event in each.events)):
            return
        message = replace(message, time=step.time)
        identity = [component.metadata.uid, self._before.version, message]
        mailbag.letters.append(Letter(replace(message, id=digest(identity, 20)), to))
        for lost in mailbag.make_room():
            step.event("NotificationDropped", f"Never delivered: {lost.summary} ({lost.time})", warning=True)

    def _backlog(self, key: str, mailbag: Mailbag) -> BacklogStatus:
        messages, trouble = mailbag.waiting_for(key), self._troubles.get(key)
        return BacklogStatus.of(
            receiver=name_of(self._receivers[key]),
            pending=len(messages),
            since=messages[0].time if messages else None,
            dropped=mailbag.dropped.get(key),
            problem=trouble and trouble.problem,
        )

    def _findings(self, mailbag: Mailbag) -> Iterator[Finding]:
        for index, (key, receiver) in enumerate(self._receivers.items()):
            in_policy = self._step.spec.rollout_policy
            field = "spec.rolloutPolicy" if in_policy else f"spec.rollout.notify[{index}]"
            if trouble := self._troubles.get(key):
                problem = f"no message reaches {name_of(receiver)}: {trouble.problem}"
                yield warning(field, problem, trouble.remedy, "NotificationFailed")
            if count := mailbag.dropped.get(key):
                problem = f"{name_of(receiver)} was away for so long that it lost {counted(count, 'message')}"
                remedy = f"see `argosy fleet history {self._component.name}`"
                yield warning(field, problem, remedy, "NotificationDropped")
