"""Plans resources, lays what they plan into the world, and plans its readers again until all is still."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from argosy.core import marks
from argosy.core.findings import Finding, conflict, error, waiting, warning
from argosy.core.kind import Fold, Kind
from argosy.core.merging import apply_merge
from argosy.core.objects import ApiKind, Obj, Ref, is_deleting, labels_of
from argosy.core.plan import Child, Edit, Patch, Plan
from argosy.core.stamping import fold_manager, patch_manager, with_owner
from argosy.offline.field_sets import applied_by, without
from argosy.offline.workbench import Workbench

MAX_DEPTH = 10
"""How many generations of resources one resource may lead to."""
MAX_MADE_RESOURCES = 100_000
_MAX_PLANS = 20
_BUGS = (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError)


class Owned(NamedTuple):
    owner: Ref
    child: Child


class Settling:
    def __init__(
        self, world: Workbench, kinds: Mapping[ApiKind, Kind[Any]], folds: Iterable[Fold], *, thorough: bool
    ) -> None:
        """Only when `thorough` is a resource planned again on account of its own children."""
        self.world = world
        self.kinds = kinds
        self.plans: dict[Ref, Plan] = {}
        self.children: dict[Ref, Owned] = {}
        self.patches: dict[Ref, dict[Ref, Patch]] = defaultdict(dict)
        """By target, and then by who planned it."""
        self.edits: dict[Ref, list[Edit]] = defaultdict(list)
        self._folds = {fold.ref("").api_kind: fold for fold in folds}
        self._thorough = thorough
        self._given: dict[Ref, Obj | None] = {}
        self._made_resources: set[Ref] = set()
        self._times_planned: Counter[Ref] = Counter()
        self._queue: deque[Ref] = deque()
        self._queued: set[Ref] = set()

    def observe(self, refs: Iterable[Ref]) -> None:
        """Learns what these resources read, so that they are planned if, and only if, that changes."""
        for planner in dict.fromkeys(each for ref in refs for each in (ref, *self._folds_of(ref))):
            self._plan(planner)

    def settle(self, objects: Mapping[Ref, Obj | None]) -> None:
        """None stands for an object that is deleted."""
        self._given |= objects
        position = {api_kind: index for index, api_kind in enumerate(self.kinds)}
        resources = (ref for ref in objects if ref.api_kind in position)
        self._enqueue(sorted(resources, key=lambda ref: (position[ref.api_kind], ref)))
        for ref in objects:
            self._lay(ref, None)
        while self._queue or self._enqueue_outdated():
            self._queued.remove(planner := self._queue.popleft())
            self._times_planned[planner] += 1
            if self._times_planned[planner] <= _MAX_PLANS:
                self._follow(planner, self._plan(planner))
            else:
                unsettled = warning("", "its plan keeps changing", "look for resources that undo each other")
                self.plans[planner].findings.append(unsettled)

    def lineage(self, ref: Ref) -> list[Ref]:
        """The resource, its owner, and so on up to one that nothing here made."""
        line = [ref]
        while (owned := self.children.get(line[-1])) and owned.owner not in line:
            line.append(owned.owner)
        return line

    def is_fold(self, planner: Ref) -> bool:
        return planner.api_kind in self._folds

    def _plan(self, planner: Ref) -> Plan:
        self.world.reader = planner
        try:
            if self.is_fold(planner):
                return self._folds[planner.api_kind].plan(planner.namespace, self.world)
            return self._plan_resource(planner, self.kinds[planner.api_kind])
        except _BUGS as bug:
            problem = f"Argosy failed to plan this ({type(bug).__name__})"
            return Plan(findings=[error("", problem, "report it, with these files", "InternalError")])

    def _plan_resource(self, ref: Ref, kind: Kind[Any]) -> Plan:
        obj = self.world.get(ref)
        if obj is None or is_deleting(obj):
            return Plan()
        self.world.previous = self.world.base.get(ref)
        plan = kind.plan(obj, self.world)
        if marks.is_paused(obj) and not self.world.offline:
            paused = waiting(
                "", "is paused, so nothing is written for it", "`argosy resume` ends that", "Paused"
            )
            return Plan(findings=[*plan.findings, paused])
        return plan

    def _follow(self, planner: Ref, plan: Plan) -> None:
        before, self.plans[planner] = self.plans.get(planner), plan
        touched = self._withdraw(planner, before, plan) if before else []
        for child in plan.objects:
            ref = child.ref
            if child.if_absent and self._is_taken(ref, planner):
                continue
            if refusal := self._refusal(ref, planner):
                plan.findings.append(refusal)
            else:
                self.children[ref] = Owned(planner, child)
                touched.append(ref)
        for patch in plan.patches:
            self.patches[patch.ref][planner] = patch
            touched.append(patch.ref)
        self.edits[planner] += (edit for edit in plan.edits if edit not in self.edits[planner])
        for ref in touched:
            self._lay(ref, planner)

    def _withdraw(self, planner: Ref, before: Plan, plan: Plan) -> list[Ref]:
        """Takes back what an earlier plan had and this one has not, as pruning would."""
        if self.is_fold(planner) or plan.blocked:
            return []
        wanted = {*(child.ref for child in plan.objects), *plan.keep}
        dropped = [
            child.ref
            for child in before.objects
            if child.ref not in wanted and self.children.get(child.ref) == (planner, child)
        ]
        for ref in dropped:
            del self.children[ref]
        # One that stays keeps its place, or two plugins would swap their containers without end.
        for ref in {patch.ref for patch in before.patches} - {patch.ref for patch in plan.patches}:
            self.patches[ref].pop(planner, None)
        return [*dropped, *(patch.ref for patch in before.patches)]

    def _is_taken(self, ref: Ref, planner: Ref) -> bool:
        owned = self.children.get(ref)
        return owned.owner != planner if owned else self._beneath(ref) is not None

    def _refusal(self, ref: Ref, planner: Ref) -> Finding | None:
        owned, existing = self.children.get(ref), self._beneath(ref)
        rival = owned.owner if owned and owned.owner != planner else None
        if rival:
            self.world.get(ref)
        # The holder comes first, so that the finding does not depend on which of the two is planned first.
        if existing and not marks.may_take(existing, planner):
            finding = marks.not_ours(existing)
            if ref in self._given and marks.OWNER_LABEL not in labels_of(existing):
                return replace(finding, problem=f"makes {ref}, which is in the files already")
            return finding
        if rival:
            return conflict("", f"{ref} is also made by {rival}", "rename or remove one of the two")
        return self._excess(ref, planner) if ref.api_kind in self.kinds else None

    def _excess(self, resource: Ref, planner: Ref) -> Finding | None:
        self._made_resources.add(resource)
        if len(self._made_resources) > MAX_MADE_RESOURCES:
            return error("", f"more than {MAX_MADE_RESOURCES:,} resources are made in all", "make fewer")
        if len(self.lineage(planner)) > MAX_DEPTH:
            return error("", f"resources make resources more than {MAX_DEPTH} levels deep", "end the cycle")
        return None

    def _beneath(self, ref: Ref) -> Obj | None:
        return self._given[ref] if ref in self._given else self.world.base.get(ref)

    def _lay(self, ref: Ref, writer: Ref | None) -> None:
        if ref.api_kind in self.kinds:
            obj = self._as_written(ref)
            is_due = writer is None or obj != self.world.peek(ref)
            readers = self.world.put(ref, obj)
        else:
            is_due, readers = False, self.world.put_lazily(ref, self._as_written)
        if readers:
            self._enqueue(sorted(readers if self._thorough else readers - {writer}))
        if is_due:
            self._enqueue((ref, *self._folds_of(ref)))

    def _as_written(self, ref: Ref) -> Obj | None:
        obj = self._beneath(ref)
        if (owned := self.children.get(ref)) and not owned.child.provisional:
            obj = _applied(obj, with_owner(owned.child, owned.owner), marks.FIELD_MANAGER)
        for planner, patch in self.patches.get(ref, {}).items():
            obj = obj and _applied(obj, patch.obj, self.manager_of(planner))
        return obj

    def manager_of(self, planner: Ref) -> str:
        """The field manager of its patches."""
        return fold_manager(planner.api_kind.kind) if self.is_fold(planner) else patch_manager(planner)

    def _folds_of(self, member: Ref) -> list[Ref]:
        folds = (fold for fold in self._folds.values() if member.api_kind in fold.members)
        return [fold.ref(member.namespace) for fold in folds]

    def _enqueue_outdated(self) -> bool:
        """Last of all, so that one more shared reading serves for any number of changes."""
        try:
            self._enqueue(sorted(self.world.outdated_readers()))
        except _BUGS:
            self._enqueue(sorted(self.plans))  # Those whom it concerns report it.
        return bool(self._queue)

    def _enqueue(self, planners: Iterable[Ref]) -> None:
        for planner in planners:
            if planner not in self._queued:
                self._queued.add(planner)
                self._queue.append(planner)


def _applied(stored: Obj | None, obj: Obj, manager: str) -> Obj:
    applied: Obj = obj if stored is None else apply_merge(without(stored, applied_by(stored, manager)), obj)
    return applied
