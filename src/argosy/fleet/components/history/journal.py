"""Notes in the outbox what a step has done, so that one write stores both."""

from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from argosy.core.objects import digest
from argosy.core.plan import Event
from argosy.core.status import bounded
from argosy.fleet.components.history import assignments
from argosy.fleet.components.history.deeds import TOLD_AS_DEEDS, approvers_of, deeds
from argosy.fleet.components.history.model import CHECK, MAX_MESSAGE, OUTCOME, Entry, Outcome
from argosy.fleet.components.history.outbox import Batch
from argosy.fleet.components.rollout.state import State
from argosy.fleet.components.rollout.step import Step

MOST_ALIKE = 10
"""Events of one reason in one step. The rest are counted."""


def note(step: Step, before: State) -> None:
    """What has been delivered leaves the outbox only with a write that is made anyway."""
    state, records = step.state, step.inputs.history
    revision, last = state.rollout.revision, before.rollout.revision
    starts = revision != last
    outlived = any(b.revision != revision and records.has_batch(b) for b in before.outbox.batches)
    state.outbox = replace(state.outbox, approvers=approvers_of(step), policy=step.spec.rollout_policy or "")
    if state == before and not outlived:
        return
    began = step.time if starts else before.outbox.began
    batches = [batch for batch in before.outbox.batches if not records.has_batch(batch)]
    if starts and last:
        ending = [_outcome(step, "Superseded")] if outcome_of(before) == "Progressing" else []
        batches += _batch(before, last, before.outbox.began, ending)
    batches += _batch(before, revision, began, _entries(step, before, starts=starts))
    state.outbox = replace(state.outbox, began=began, batches=tuple(_with_contents(batches, step, before)))


def outcome_of(state: State) -> Outcome:
    match phase := state.phase:
        case "Halted" | "Complete" | "Failed":
            return phase
        case "RollingBack" | "RolledBack":
            return "RolledBack"
        case _:
            return "Progressing"


def _entries(step: Step, before: State, *, starts: bool) -> Iterator[Entry]:
    state = step.state
    if not before.rollout.revision and step.inputs.history.all:
        message = "The ApplicationSet, and so the rollout's state, was lost; it starts at the first wave"
        yield Entry.of(time=step.time, event="StateLost", message=message)
    yield from deeds(step, before)
    yield from _checks(step, before)
    yield from _events(step.events, step.time)
    yield from assignments.changes(assignments.in_state(before), assignments.in_state(state), step.time)
    if (outcome := outcome_of(state)) != ("Progressing" if starts else outcome_of(before)):
        yield _outcome(step, outcome)


def _checks(step: Step, before: State) -> Iterator[Entry]:
    known = before.rollout.checks.results if before.rollout.revision == step.rollout.revision else ()
    own = [("", result) for result in step.rollout.checks.results if result not in known]
    for edition, result in own + step.hotfix_results:
        tally = ", ".join(f"{count} {verdict}" for verdict, count in sorted(result.clusters.items()))
        values = "; ".join(": ".join(filter(None, (each.cluster, each.value))) for each in result.values)
        subject = f"{result.name} in wave {result.wave}{edition and f', for hotfix {edition}'}"
        message, hotfixes = (
            bounded(f"{subject}: {tally} ({values})", MAX_MESSAGE),
            [edition] if edition else [],
        )
        told = {"wave": result.wave, "check": result.name, "result": result.result}
        yield Entry.of(time=step.time, event=CHECK, message=message, hotfixes=hotfixes, **told)


def _events(events: list[Event], time: str) -> Iterator[Entry]:
    counts = Counter[str]()
    for event in events:
        counts[event.reason] += 1
        if event.reason not in TOLD_AS_DEEDS and counts[event.reason] <= MOST_ALIKE:
            yield Entry.of(time=time, event=event.reason, message=bounded(event.message, MAX_MESSAGE))
    for reason, count in counts.items():
        if reason not in TOLD_AS_DEEDS and count > MOST_ALIKE:
            yield Entry.of(time=time, event=reason, message=f"And {count - MOST_ALIKE} more")


def _outcome(step: Step, outcome: Outcome) -> Entry:
    return Entry.of(time=step.time, event=OUTCOME, outcome=outcome)


def _batch(before: State, revision: str, began: str, entries: Iterable[Entry]) -> list[Batch]:
    dumped = tuple(entry.model_dump(by_alias=True, exclude_defaults=True) for entry in entries)
    # With the last id, two steps that note the same in one second still differ.
    earlier = [batch.id for batch in before.outbox.batches[-1:]]
    return (
        [Batch(digest([before.version, earlier, revision, dumped], 10), revision, began, dumped)]
        if dumped
        else []
    )


def _with_contents(batches: list[Batch], step: Step, before: State) -> Iterator[Batch]:
    """A revision that the state forgets leaves its content with its first batch, until it has a record."""
    forgotten = {name: text for name, text in before.contents.items() if name not in step.state.contents}
    for batch in batches:
        content = forgotten.pop(batch.revision, "")
        unrecorded = content and not step.inputs.history.of(batch.revision, batch.began)
        yield replace(batch, content=content) if unrecorded else batch
