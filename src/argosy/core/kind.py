"""What the engine and the commands know of a kind: a model and a planner."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from argosy.core.findings import Blocked, Finding
from argosy.core.model import Model, Resource
from argosy.core.objects import ApiKind, Obj, Ref
from argosy.core.plan import Plan
from argosy.core.world import World

R = TypeVar("R", bound=Resource)

PLAN_SECONDS = 5
"""The processor time after which the operator ends a plan: short of what admission can wait."""


@dataclass(frozen=True)
class Column:
    """A column of `kubectl get`, before Ready, Status and Age, which every kind has."""

    name: str
    json_path: str
    type: Literal["string", "integer", "boolean", "date"] = "string"
    wide: bool = False


@dataclass(frozen=True)
class Kind(Generic[R]):
    model: type[R]
    plural: str
    namespaced: bool
    planner: Callable[[R, World], Plan]
    check: Callable[[R, World], Iterable[Finding]] | None = None
    """Runs before the planner, which is skipped if a finding blocks. What is wrong in the object itself
    belongs here, so that a missing reference cannot hide it from admission."""
    makes: tuple[ApiKind, ...] = ()
    """The kinds of its children, in the order in which they are made. They are searched by label, so
    that a child is found even if the operator died before it wrote the inventory."""
    reaches: Callable[[Ref, Ref, World], bool] | None = None
    """Given a resource and an object in another namespace than its own: whether it would make that one."""
    teardown: Callable[[Obj, World], Plan] | None = None
    """Carried out while the resource is being deleted, until it has no progress and no blocking finding.
    Then the children go, last made first. It gets the stored object, whose spec may be invalid."""
    while_paused: Callable[[Obj, World], Plan] | None = None
    """The only writes that are made for a paused resource."""
    while_blocked: Callable[[Obj, World], Plan] | None = None
    """Added to a plan that is blocked, however early: it revokes rights that have been withdrawn."""
    status: type[Model] | None = None
    """The kind's own status fields, for the CRD."""
    reads_status: bool = True
    """Whether a plan can depend on the resource's own status, so that writing it calls for another plan."""
    columns: tuple[Column, ...] = ()
    short_names: tuple[str, ...] = ()
    max_name_length: int = 253
    plan_seconds: float = PLAN_SECONDS
    optional: Callable[[Ref, Ref], bool] | None = None
    """Given a resource and a child: whether that lies where others rule. Trouble with it is only a warning,
    and holds up nothing, not even teardown."""
    tenant: Callable[[Ref], str] | None = None
    """With whom a resource takes its turns, if not with all others of its namespace."""
    ephemeral: bool = False
    """It is a request, not desired state. So it is left out of the category, and with it of backups, and
    needs no operator to be created or deleted: it has neither webhook nor finalizer."""
    inherit: Callable[[R, World], tuple[R, list[Finding]]] | None = None
    """Completes a resource with what it inherits. The check and the planner see only the result."""
    finish: Callable[[R, Plan, World], Plan] | None = None
    """Has the last word on a plan that is not blocked, after Blueprints have added to it."""

    @property
    def api_kind(self) -> ApiKind:
        return self.model.api_kind()

    @property
    def crd_name(self) -> str:
        return f"{self.plural}.{self.api_kind.group}"

    def trusts_label(self, owner: Ref, ref: Ref, world: World) -> bool:
        """Whether the owner's label is enough to make this object its child. If not, the inventory decides.

        Whoever can write in a namespace can put any label on an object there, by malice or by copying.
        """
        if ref.namespace in ("", owner.namespace):
            return True
        return self.reaches is not None and self.reaches(owner, ref, world)

    def plan(self, obj: Obj, world: World) -> Plan:
        """The one way from an object to its plan, for `validate`, `render`, admission and the operator."""
        findings: list[Finding] = []
        try:
            resource = world.parsed(self.model, obj)
            if self.inherit:
                resource, findings = self.inherit(resource, world)
            for finding in self.check(resource, world) if self.check else ():
                findings.append(finding)
            blocked = any(finding.blocks for finding in findings)
            plan = Plan() if blocked else self.planner(resource, world)
            if self.finish and not (blocked or plan.blocked):
                plan = self.finish(resource, plan, world)
        except Blocked as early:
            plan = Plan(findings=list(early.findings))
        plan.findings = [*findings, *plan.findings]
        if plan.blocked and (revoke := self.while_blocked) and not world.offline:
            revocation = planned(lambda: revoke(obj, world))
            plan.objects += revocation.objects
            plan.edits += revocation.edits
            plan.remove += revocation.remove
            plan.findings += (finding for finding in revocation.findings if not finding.blocks)
            plan.wake_at = plan.wake_at or revocation.wake_at
            plan.conditions = plan.conditions or revocation.conditions
            plan.status = revocation.status or plan.status
        return plan


@dataclass(frozen=True)
class Record:
    """A namespaced kind that only holds what a planner writes. It has no planner, finalizer or admission."""

    model: type[Resource]
    plural: str
    columns: tuple[Column, ...] = ()

    @property
    def api_kind(self) -> ApiKind:
        return self.model.api_kind()


@dataclass(frozen=True)
class Fold:
    """One planner per namespace, for objects that many resources share.

    It is planned for each namespace that holds one of its members. It owns nothing and has no status:
    its plan has patches and edits only, and members read the result to tell how they fare.
    """

    name: str
    members: tuple[ApiKind, ...]
    planner: Callable[[str, World], Plan]

    def ref(self, namespace: str) -> Ref:
        """Stands for it where a resource's reference would."""
        return ApiKind("", self.name).ref("", namespace)

    def plan(self, namespace: str, world: World) -> Plan:
        return planned(lambda: self.planner(namespace, world))


@dataclass(frozen=True)
class View:
    """A kind that planners read so widely that the operator caches all its objects.

    Of other kinds it holds only its own objects and those that a planner asked for.
    """

    api_kind: ApiKind
    trim: Callable[[Obj], Obj] | None = None
    """Drops what no planner reads. Readers are planned again only when what is left changes."""
    managed: tuple[tuple[str, ...], ...] = ()
    """The paths of fields whose records in `managedFields` are kept. All others are dropped."""


@dataclass(frozen=True)
class Catalog:
    kinds: tuple[Kind[Any], ...]
    folds: tuple[Fold, ...] = ()
    views: tuple[View, ...] = ()
    defined: Callable[[World], Sequence[Kind[Any]]] | None = None
    """The kinds that resources define. Read from the world like a plan, so it follows them."""
    records: tuple[Record, ...] = ()

    def kinds_in(self, world: World) -> dict[ApiKind, Kind[Any]]:
        defined = self.defined(world) if self.defined else ()
        return {kind.api_kind: kind for kind in (*defined, *self.kinds)}


def planned(planner: Callable[[], Plan]) -> Plan:
    """Runs a planner that may end early with `Blocked`."""
    try:
        return planner()
    except Blocked as early:
        return Plan(findings=list(early.findings))
