"""What a planner wants to be true. The engine carries it out; `render` and `diff` print it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from argosy.core.findings import Finding
from argosy.core.objects import Obj, Ref, ref_of


@dataclass(frozen=True)
class Child:
    """An object that the resource owns: applied, put back when it drifts, pruned when no longer planned.

    A `metadata.resourceVersion` in it makes the write a compare-and-swap.
    """

    obj: Obj
    retain: bool = False
    """Pruning and teardown only release it. The mark is stored on the object, so it holds whatever
    happens to the spec; only `Plan.remove` deletes such a child."""
    if_absent: bool = False
    """Created when there is none, and then left to whoever changes it, or made it first."""
    independent: bool = False
    """Children are applied in order, and the first that fails stops the rest. This one fails alone. So does
    one that its kind calls `optional`, whose failure is also only a warning."""
    parting: bool = False
    """Teardown creates no child but one of these: with `retain`, a note that outlives the resource."""
    time_limit: float | None = None
    """Seconds after which its write is given up until the next try, so that what follows it goes on."""
    provisional: bool = False
    """It holds texts in place of values that only a cluster can know. It is shown, and never written."""
    ref: Ref = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "ref", ref_of(self.obj))


@dataclass(frozen=True)
class Patch:
    """Fields on an object that is someone else's, held under a field manager of their own.

    It never creates the object. A resource's patch is released when it is no longer planned; a fold,
    which has no inventory, releases one by planning it with nothing but a name.
    """

    obj: Obj
    force: bool = False
    """Take fields that another manager holds. Without it, those are a conflict."""
    wanted_by: Mapping[str, Sequence[Ref]] = field(default_factory=dict, compare=False)
    """In a fold: by path, such as `data.url`, the members that are told of drift and fights there."""
    independent: bool = False
    """Its failure does not hold up pruning."""

    @property
    def ref(self) -> Ref:
        return ref_of(self.obj)


@dataclass(frozen=True)
class Edit:
    """A JSON merge patch on an existing object, sent if it would change it, and not held afterwards.

    A `metadata.resourceVersion` in it makes it a compare-and-swap; give one when it replaces a list.
    """

    ref: Ref
    merge: Obj
    independent: bool = False
    """Its failure does not hold up pruning."""


@dataclass(frozen=True)
class Progress:
    """Why a resource with nothing wrong is not ready yet."""

    reason: str
    message: str


@dataclass(frozen=True)
class Condition:
    """A condition beside Ready, Reconciling, Stalled, Paused and Warning, which the engine derives."""

    type: str
    status: bool | None
    reason: str
    message: str = ""


@dataclass(frozen=True)
class Event:
    reason: str
    message: str
    warning: bool = False
    members: tuple[Ref, ...] = ()
    """In a fold: those whom it concerns, if that is known."""


@dataclass(frozen=True)
class Gauge:
    """A Prometheus sample that the operator serves until the resource's next plan."""

    name: str
    help: str
    labels: Mapping[str, str]
    value: float


@dataclass
class Plan:
    """Carried out in this order: objects, patches, edits, removals, deletions, pruning, status.

    With a finding that blocks, what the plan lists is still carried out, but nothing is pruned.
    """

    objects: list[Child] = field(default_factory=list)
    patches: list[Patch] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    remove: list[Ref] = field(default_factory=list)
    """Children to delete even if the plan is blocked or they are retained: a withdrawn right, or a
    deletion that the user asked for."""
    delete: list[Ref] = field(default_factory=list)
    """Objects to delete that are not children, such as the Applications of a cluster that leaves. They
    go only if every step before went through."""
    keep: list[Ref] = field(default_factory=list)
    """Children to leave as they are: neither applied nor pruned."""
    findings: list[Finding] = field(default_factory=list)
    progress: Progress | None = None
    summary: str = "Everything is applied"
    """The message of the Ready condition when all is well."""
    status: Obj | None = None
    """The kind's own status fields. None keeps those that are stored."""
    conditions: list[Condition] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    """Recorded with the plan's first write, which stores the step that they describe; so once."""
    gauges: list[Gauge] = field(default_factory=list)
    wake_at: datetime | None = None
    """Plan again then, although nothing that was read has changed."""

    @property
    def blocked(self) -> bool:
        return any(finding.blocks for finding in self.findings)
