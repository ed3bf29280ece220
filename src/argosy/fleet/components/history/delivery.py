"""Brings a component's FleetRevisions up to its stored state, and prunes them.

Only what is stored is delivered, so history never tells of a step that was not taken. What the outbox does
not explain, such as the steps of an earlier release, is entered as found.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from argosy.core.apikinds import FLEET_REVISION
from argosy.core.findings import Blocked
from argosy.core.objects import Obj, Ref, digest
from argosy.core.plan import Child, Plan
from argosy.core.world import Mode
from argosy.fleet.components.application_set import COMPONENT_LABEL
from argosy.fleet.components.history import assignments
from argosy.fleet.components.history.journal import outcome_of
from argosy.fleet.components.history.model import OUTCOME, Entry, FleetRevisionSpec, Outcome
from argosy.fleet.components.history.outbox import Batch
from argosy.fleet.components.history.records import Records, Summary
from argosy.fleet.components.model import FleetComponent
from argosy.fleet.components.revisions import RenderError, revision_of, serial_of
from argosy.fleet.components.rollout.state import State
from argosy.fleet.components.rollout.step import Step

DEFAULT_LIMIT = 10
MAX_ENTRIES = 500_000
"""Bytes of one record's entries."""
WRITES_AT_ONCE, WRITE_SECONDS = 2, 3
"""The next step waits for them, so they must end soon even if the API server does not answer."""

_IDS_KEPT = 20


def add_to(plan: Plan, component: FleetComponent, step: Step, stored: State) -> None:
    """After the ApplicationSet, so that nothing is written on the word of a state that is out of date."""
    records = step.inputs.history
    plan.keep += (record.ref for record in records.all)
    if stored.rollout.revision and step.inputs.world.mode is Mode.LIVE and not records.unlistable:
        delivery = _Delivery(records, stored, uid=component.metadata.uid, time=step.time)
        updates = islice(delivery.updates(), WRITES_AT_ONCE)
        # Retained, since an earlier release prunes the children that it does not know.
        plan.objects += (
            Child(obj, retain=True, independent=True, time_limit=WRITE_SECONDS) for obj in updates
        )
        in_use = stored.contents.keys() | step.state.contents.keys()
        plan.delete += delivery.surplus(in_use, component.spec.revision_history_limit or DEFAULT_LIMIT)
    plan.findings += records.findings


class _Delivery:
    def __init__(self, records: Records, stored: State, *, uid: str, time: str) -> None:
        """`uid` is the component's."""
        self._records, self._stored, self._uid, self._time = records, stored, uid, time
        self._batches: dict[tuple[str, str], list[Batch]] = defaultdict(list)
        for batch in stored.outbox.batches:
            self._batches[batch.revision, batch.began].append(batch)
        self._present = stored.rollout.revision, stored.outbox.began
        self._assignments = assignments.in_state(stored)

    def updates(self) -> Iterator[Obj]:
        for revision, began in self._rollouts():
            try:
                if obj := self._updated(revision, began):
                    yield obj
            except Blocked as trouble:
                self._records.note_trouble(trouble)

    def surplus(self, in_use: Iterable[str], limit: int) -> list[Ref]:
        records = self._records
        needed = (self._present, *self._batches, *((revision, "") for revision in in_use))
        kept = [records.of(revision, began) for revision, began in needed]
        originals = [record for record in records.all if records.original_of(record) is record]
        merged = [each for each in records.all if each.ref.name in records.original_of(each).delivered]
        return [record.ref for record in (*merged, *originals[:-limit]) if record not in kept]

    def _rollouts(self) -> Iterator[tuple[str, str]]:
        """Each once, by its revision and when it began: the present one, and all that may lack something."""
        stored, seen = self._stored, set[Ref | str]()
        for revision, began in (
            self._present,
            *self._batches,
            *((revision, "") for revision in stored.contents),
            *((each.revision, each.started_at) for each in self._records.all if self._is_loose(each)),
        ):
            record = self._records.of(revision, began)
            if (key := record.ref if record else revision) not in seen:
                seen.add(key)
                yield revision, began

    def _is_loose(self, record: Summary) -> bool:
        return record.outcome == "Progressing" or self._records.original_of(record) is not record

    def _updated(self, revision: str, began: str) -> Obj | None:
        """None if the record lacks nothing."""
        stored, records = self._stored, self._records
        record = records.of(revision, began)
        batches = self._batches.get((revision, began), [])
        is_present = (revision, began) == self._present
        twins = [each for each in records.all if each is not record and records.original_of(each) is record]
        if record and not self._lacks_something(record, batches, twins, is_present=is_present):
            return None
        ref = record.ref if record else self._name_for(revision, began)
        spec, version = records.read(ref) or (self._begun(revision, began, batches), "")
        for twin in twins:
            if twin.ref.name not in spec.delivered and (read := records.read(twin.ref)):
                spec = _with_twin(spec, read[0], twin.ref.name)
        # `follow` pins a revision under the name that it has.
        spec = spec.model_copy(update={"content": stored.contents.get(revision, spec.content)})
        spec = _trimmed(_with_batches(spec, batches))
        spec = _with_entries(spec, list(self._found(spec, is_present=is_present)))
        obj = FLEET_REVISION.new(
            ref.name,
            ref.namespace,
            labels={COMPONENT_LABEL: stored.component},
            spec=spec.model_dump(by_alias=True, exclude_defaults=True) | {"outcome": spec.outcome},
        )
        if version:
            obj["metadata"]["resourceVersion"] = version
        return obj

    def _lacks_something(
        self, record: Summary, batches: list[Batch], twins: list[Summary], *, is_present: bool
    ) -> bool:
        return (
            not record.delivered >= {*(batch.id for batch in batches), *(twin.ref.name for twin in twins)}
            or self._true_outcome(record, is_present=is_present) != record.outcome
            or ((content := self._stored.contents.get(record.revision)) and hash(content) != record.content)
            or (is_present and record.assignments != assignments.fingerprint(self._assignments))
        )

    def _name_for(self, revision: str, began: str) -> Ref:
        """A restored component has another UID, so what is made for it is never in the restore's way."""
        component = self._records.component
        name = f"{component.name}-{revision}-{digest([component.name, began, self._uid], 5)}"
        return FLEET_REVISION.ref(name, component.namespace)

    def _begun(self, revision: str, began: str, batches: list[Batch]) -> FleetRevisionSpec:
        component = self._stored.component
        content = self._stored.contents.get(revision) or max((b.content for b in batches), default="")
        version = ""
        with suppress(ValueError, Blocked, RenderError):
            version = revision_of(component, content).version[: assignments.MAX_VERSION]
        return FleetRevisionSpec.of(
            component=component,
            revision=revision,
            version=version,
            content=content,
            started_at=began or self._begun_by(revision, batches),
            found=not began,
        )

    def _begun_by(self, revision: str, batches: list[Batch]) -> str:
        times = [self._time, *(entry["time"] for batch in batches for entry in batch.entries)]
        if revision != self._stored.rollout.revision:
            times += [each.started_at for each in self._records.all if each.serial > serial_of(revision)]
            times += [began for (other, began) in self._batches if serial_of(other) > serial_of(revision)]
            times.append(self._stored.outbox.began)
        return str(min(filter(None, times)))

    def _found(self, spec: FleetRevisionSpec, *, is_present: bool) -> Iterator[Entry]:
        if is_present:
            told = assignments.after_entries(spec.entries)
            yield from assignments.changes(told, self._assignments, self._time, found=True)
        if (outcome := self._true_outcome(spec, is_present=is_present)) != spec.outcome:
            yield Entry.of(time=self._time, event=OUTCOME, outcome=outcome, found=True)

    def _true_outcome(self, record: Summary | FleetRevisionSpec, *, is_present: bool) -> Outcome:
        if is_present:
            return outcome_of(self._stored)
        if record.revision == self._stored.record.previous and not record.reached_fleet:
            return "Complete"
        return "Superseded" if record.outcome == "Progressing" else record.outcome


def _with_batches(spec: FleetRevisionSpec, batches: Sequence[Batch]) -> FleetRevisionSpec:
    new = [batch for batch in batches if batch.id not in spec.delivered]
    ids = [batch.id for batch in batches]
    earlier = [each for each in spec.delivered if each not in ids][-_IDS_KEPT:]
    spec = _with_entries(spec, [Entry.model_validate(entry) for batch in new for entry in batch.entries])
    omitted = spec.omitted + sum(batch.omitted for batch in new)
    return spec.model_copy(update={"delivered": [*earlier, *ids], "omitted": omitted})


def _with_twin(spec: FleetRevisionSpec, twin: FleetRevisionSpec, name: str) -> FleetRevisionSpec:
    """The record that stays may be the one that was made anew during the restore."""
    delivered = list(dict.fromkeys([*spec.delivered, *twin.delivered, name]))
    first, second = (twin, spec) if _lacks_beginning(spec, twin) else (spec, twin)
    known = {entry.model_dump_json() for entry in first.entries}
    new = [e for e in second.entries if not (e.found and e.outcome) and e.model_dump_json() not in known]
    emptied = first.model_copy(update={"entries": [], "delivered": delivered})
    return _with_entries(emptied, sorted([*first.entries, *new], key=lambda entry: entry.time))


def _lacks_beginning(spec: FleetRevisionSpec, twin: FleetRevisionSpec) -> bool:
    if (spec.found, spec.started_at) != (twin.found, twin.started_at) or not twin.entries:
        return False
    opening, *rest = twin.entries
    return all(entry.time > opening.time or entry in rest for entry in spec.entries[:1])


def _with_entries(spec: FleetRevisionSpec, new: list[Entry]) -> FleetRevisionSpec:
    update: Obj = {"entries": [*spec.entries, *new]}
    for entry in new:
        if entry.outcome:
            ended = entry.outcome != "Progressing" and not entry.found
            update |= {"outcome": entry.outcome, "ended_at": entry.time if ended else ""}
        if entry.outcome == "Complete":
            update["reached_fleet"] = True
    return spec.model_copy(update=update)


def _trimmed(spec: FleetRevisionSpec) -> FleetRevisionSpec:
    """Routine entries go first, and of those the oldest."""
    sizes = [len(entry.model_dump_json(exclude_defaults=True).encode()) for entry in spec.entries]
    excess, dropped = sum(sizes) - MAX_ENTRIES, set()
    for index in sorted(range(len(sizes)), key=lambda index: not spec.entries[index].is_routine):
        if excess <= 0:
            break
        dropped.add(index)
        excess -= sizes[index]
    entries = [entry for index, entry in enumerate(spec.entries) if index not in dropped]
    return spec.model_copy(update={"entries": entries, "omitted": spec.omitted + len(dropped)})
