"""The FleetRevisions of a component, as a plan reads them. No trouble with them blocks the plan."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from argosy.core.apikinds import FLEET_REVISION
from argosy.core.findings import Blocked, Finding, warning
from argosy.core.objects import Obj, Ref, ref_of
from argosy.core.parsing import parse
from argosy.core.selectors import Selector
from argosy.core.world import World
from argosy.fleet.components.application_set import COMPONENT_LABEL
from argosy.fleet.components.history import assignments
from argosy.fleet.components.history.model import FleetRevision, FleetRevisionSpec, Outcome
from argosy.fleet.components.history.outbox import Batch
from argosy.fleet.components.revisions import serial_of


class Summary(NamedTuple):
    """Enough of a record to tell whether it lacks anything."""

    started_at: str
    serial: int
    ref: Ref
    component: str
    revision: str
    found: bool
    outcome: Outcome
    reached_fleet: bool
    delivered: frozenset[str]
    requests: frozenset[str]
    content: int
    assignments: int

    def is_of(self, revision: str, began: str) -> bool:
        """Without `began`, any rollout of the revision will do."""
        fits = self.started_at >= began if self.found else began in ("", self.started_at)
        return self.revision == revision and fits


def summarize(obj: Obj) -> Summary | Ref:
    """Only its name, if it cannot be read."""
    try:
        spec = parse(FleetRevision, obj).spec
    except Blocked:
        return ref_of(obj)
    return Summary(
        started_at=spec.started_at,
        serial=serial_of(spec.revision),
        ref=ref_of(obj),
        component=spec.component,
        revision=spec.revision,
        found=spec.found,
        outcome=spec.outcome,
        reached_fleet=spec.reached_fleet,
        delivered=frozenset(spec.delivered),
        requests=frozenset(entry.request for entry in spec.entries if entry.request),
        content=hash(spec.content),
        assignments=assignments.fingerprint(assignments.after_entries(spec.entries)),
    )


def selector_for(component: str) -> Selector:
    return Selector.of({COMPONENT_LABEL: component})


class Records:
    def __init__(self, world: World, component: Ref) -> None:
        self.component, self._world = component, world
        self.findings: list[Finding] = []
        self.unlistable = False

    @cached_property
    def all(self) -> list[Summary]:
        """The oldest first."""
        name, listed = self.component.name, []
        try:
            listed = self._world.summaries(
                FLEET_REVISION, self.component.namespace, selector_for(name), summarize
            )
        except Blocked as refusal:
            self.unlistable = True
            self.note_trouble(refusal)
        for ref in (each for each in listed if isinstance(each, Ref)):
            self.findings.append(warning("", f"{ref} cannot be read", "delete it", "HistoryDelayed"))
        return sorted(each for each in listed if isinstance(each, Summary) and each.component == name)

    @cached_property
    def _by_revision(self) -> dict[str, list[Summary]]:
        by_revision = defaultdict(list)
        for record in self.all:
            by_revision[record.revision].append(record)
        return by_revision

    @property
    def last_serial(self) -> int:
        return max((record.serial for record in self.all), default=0)

    def of(self, revision: str, began: str = "") -> Summary | None:
        """The record of the revision's last rollout, or of the one that began then."""
        fitting = [record for record in self._by_revision[revision] if record.is_of(revision, began)]
        return self.original_of(fitting[-1]) if fitting else None

    def original_of(self, record: Summary) -> Summary:
        """Of the records of one rollout, the one that stays. A restore can add a second."""
        namesakes = self._by_revision[record.revision]
        twins = (each for each in namesakes if record.is_of(each.revision, each.started_at))
        return min(twins, key=lambda each: (each.found, each.started_at))

    def has_batch(self, batch: Batch) -> bool:
        record = self.of(batch.revision, batch.began)
        return record is not None and batch.id in record.delivered

    def has_request(self, request: str) -> bool:
        """Whether history has the action that this RolloutAction asked for."""
        return any(request in record.requests for record in self.all)

    def read(self, ref: Ref) -> tuple[FleetRevisionSpec, str] | None:
        """With its resourceVersion. Raises `Blocked`."""
        obj = self._world.get(ref)
        return (parse(FleetRevision, obj).spec, obj["metadata"].get("resourceVersion", "")) if obj else None

    def spec_of(self, revision: str) -> FleetRevisionSpec | None:
        record = self.of(revision)
        return read[0] if record and (read := self.read(record.ref)) else None

    def note_trouble(self, trouble: Blocked) -> None:
        cause = trouble.findings[0]
        self.findings.append(warning("", f"history waits: {cause.problem}", cause.remedy, "HistoryDelayed"))
