"""The objects that one Blueprint yields for one instance. An entry is made, pending or left out."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from argosy.argocd.tracking import CHART_TRACKING_LABEL, INSTALLATION_ID_ANNOTATION, TRACKING_ID_ANNOTATION
from argosy.blueprints.children import Made, Observer, made_by
from argosy.blueprints.limits import MAX_OBJECTS
from argosy.blueprints.model import ENTRY
from argosy.blueprints.placement import UNKNOWN_NAME, placed, sketched
from argosy.blueprints.revisions import Loop, Revision, Step
from argosy.blueprints.siblings import Sibling, SiblingScope, State, foreseen, visible
from argosy.blueprints.templates import ExpansionError, Scope, render, truth_of, within_budget
from argosy.blueprints.values import with_defaults
from argosy.core.cel import ABSENT, Budget
from argosy.core.findings import Blocked, Finding, Severity, error
from argosy.core.marks import GROUP
from argosy.core.model import Resource
from argosy.core.objects import Obj, Ref, annotations_of, canonical_json, digest, with_metadata
from argosy.core.plan import Child
from argosy.core.world import Mode, World

# What tools write on an instance is not the user's to pass on: a copied tracking mark would make Argo CD
# take the child for one of its own.
_TRACKING_MARKS = (TRACKING_ID_ANNOTATION, INSTALLATION_ID_ANNOTATION, CHART_TRACKING_LABEL, f"app.{GROUP}/")
_TOOLS_KEYS = (f"{GROUP}/", "kubectl.kubernetes.io/", *_TRACKING_MARKS)
_DENIED_AT_ADMISSION = ("LimitExceeded", "OutsideNamespace")
_UNDECIDED = f"{GROUP}/undecided"
"""Shown, and never stored: the `when` or `forEach` that only a cluster can answer."""


@dataclass
class Expansion:
    made: list[Made] = field(default_factory=list)
    """In a forecast, also those that would be pending only because a sibling has yet to be made."""
    pending: list[Made] = field(default_factory=list)
    kept: list[Ref] = field(default_factory=list)
    """The live objects that may be a pending entry's."""


def spec_of(revision: Revision, instance: Resource) -> Obj:
    """What expressions see as `spec`: with every default, whether or not the API server stores it."""
    spec: Obj = instance.model_dump(mode="json", by_alias=True, exclude_none=True, include={"spec"})["spec"]
    if revision.spec.defines:
        return dict(with_defaults(revision.schema or {}, spec))
    return spec | {"parameters": with_defaults(revision.schema or {}, spec.get("parameters", {}))}


def scope_of(revision: Revision, instance: Resource) -> Scope:
    metadata = instance.metadata
    variables = {
        "metadata": {
            "name": metadata.name,
            "namespace": metadata.namespace,
            "labels": _users(metadata.labels),
            "annotations": _users(metadata.annotations),
        },
        "spec": spec_of(revision, instance),
    }
    if "\\u0000" in canonical_json(variables).replace("\\\\", ""):
        raise Blocked(
            error("spec", "holds a NUL character, at which CEL would cut the text off", "remove it")
        )
    return Scope(variables, Budget(variables))


def expand(
    name: str, revision: Revision, instance: Resource, world: World, seen: Observer, *, forecast: bool = False
) -> Expansion:
    """All or nothing: raises `Blocked` with the place in the Blueprint that failed.

    A `forecast` is not carried out. It goes by the siblings as they are stored, and shows what is to come.
    """
    expander = _Expander(name, instance.ref, world, seen, forecast or world.mode is not Mode.LIVE)
    scope = scope_of(revision, instance)
    step_cost = scope.budget.step  # An entry that reads siblings pays more.
    with blamed_on(name):
        for step in revision.steps:
            expander.add(step, scope)
            scope.budget.step = step_cost
    result = expander.result
    if result.pending:
        result.kept = _kept(name, revision, result, seen)
    return result


@contextmanager
def blamed_on(blueprint: str) -> Iterator[None]:
    try:
        yield
    except ExpansionError as failed:
        raise Blocked(on_instance(blueprint, failed.finding)) from None


def on_instance(blueprint: str, finding: Finding) -> Finding:
    """A failed expression may be the Blueprint's fault, so admission only warns of it."""
    severity = Severity.ERROR if finding.reason in _DENIED_AT_ADMISSION else Severity.CONFLICT
    problem = f"Blueprint {blueprint}, {finding.field}: {finding.problem}"
    return replace(finding, severity=severity, path=(), problem=problem)


@dataclass
class _Expander:
    blueprint: str
    owner: Ref
    world: World
    seen: Observer
    forecast: bool
    result: Expansion = field(default_factory=Expansion)
    siblings: dict[str, Sibling] = field(default_factory=dict)
    refs: set[Ref] = field(default_factory=set)

    def add(self, step: Step, root: Scope) -> None:
        scope = SiblingScope.of(root, {name: self.siblings[name] for name in step.reads}, step.observed)
        uses = self._uses(step, scope)
        is_decided = not any(use.gaps for use in uses)
        made = [self._made(step, use) for use in uses]
        states = {name: self.siblings[name].state for name in step.needs}
        awaited = [name for name, state in states.items() if state is not State.READY]
        gaps = [gap for use in uses for gap in use.gaps]
        is_held = State.UNREADY in states.values() if self.forecast else bool(awaited or gaps)
        if is_held:
            what = " and ".join(awaited) or f"a value for {gaps[0]}"
            self.result.pending += (replace(each, awaits=f"{_title(each)} waits for {what}") for each in made)
        else:
            self.result.made += made
        if step.id and step.is_needed:
            self.siblings[step.id] = self._as_sibling(step, made, is_held)._replace(is_decided=is_decided)

    def _uses(self, step: Step, scope: SiblingScope) -> list[SiblingScope]:
        """Counted before anything is rendered, so that too many are refused quickly."""
        room = MAX_OBJECTS - len(self.refs)
        uses = list(islice((use for use in _scopes(step.loops, scope) if _applies(step, use)), room + 1))
        if len(uses) > room:
            problem = f"yields more than {MAX_OBJECTS} objects"
            raise ExpansionError(step.path, problem, "split the resource", "LimitExceeded")
        return uses

    def _made(self, step: Step, scope: SiblingScope) -> Made:
        marks = {ENTRY: step.mark} if step.mark else {}
        marks |= (
            {_UNDECIDED: f"Whether it is made, or how often, is known in the cluster: {scope.gaps[0]}"}
            if scope.gaps
            else {}
        )
        obj = render(step.template, scope)
        with within_budget(step.path):
            scope.budget.charge(len(repr(obj)))
        if scope.gaps:
            obj = sketched(obj, digest([str(self.owner), self.blueprint, len(self.refs)], 6), self.owner)
        obj = placed(obj, (*step.path, "template"), self.blueprint, self.owner, self.world)
        if marks:
            obj = with_metadata(obj, annotations=annotations_of(obj) | marks)
        child = Child(obj, retain=step.retain, independent=True, provisional=bool(scope.gaps))
        if child.ref in self.refs:
            raise ExpansionError(step.path, f"yields {child.ref} twice", "make the names differ")
        self.refs.add(child.ref)
        return Made(self.owner, child, step, scope)

    def _as_sibling(self, step: Step, made: list[Made], is_held: bool) -> Sibling:
        objects = [each.child.obj for each in made]
        if made and is_held:
            state = State.UNREADY
        elif any(each.child.provisional or each.child.ref not in self.seen.live for each in made):
            state = State.UNMADE
        elif any(self.seen.unready(each, as_planned=not self.forecast) for each in made):
            state = State.UNREADY
        else:
            state, live = State.READY, [self.seen.live[each.child.ref] for each in made]
            objects = foreseen(live, objects) if self.forecast else live
        values = list(map(visible, objects))
        return Sibling(state, values if step.loops else next(iter(values), ABSENT))


def _title(made: Made) -> str:
    if not made.child.ref.name.startswith(UNKNOWN_NAME):
        return str(made.child.ref)
    return f"The {made.step.api_kind.kind} of {made.step.id or f'resources[{made.step.path[-1]}]'}"


def _kept(name: str, revision: Revision, result: Expansion, seen: Observer) -> list[Ref]:
    """A pending entry's names may not be known, so only an object that is surely another's may go."""
    kinds = {(each.step.api_kind.group, each.step.api_kind.kind) for each in result.pending}
    wanted = {each.child.ref for each in result.pending}
    others = {step.mark for step in revision.steps} - {each.step.mark for each in result.pending}
    made = {each.child.ref for each in result.made}
    return [
        ref
        for ref in made_by(name, seen.live)
        if (ref.api_kind.group, ref.api_kind.kind) in kinds and ref not in made
        if ref in wanted or annotations_of(seen.live[ref]).get(ENTRY) not in others
    ]


def _applies(step: Step, scope: SiblingScope) -> bool:
    if step.when is None:
        return True
    value = step.when.value(scope)
    return step.when in scope.gaps or truth_of(value, step.when, scope)


def _scopes(loops: tuple[Loop, ...], scope: SiblingScope) -> Iterator[SiblingScope]:
    """One use stands for all those of a list that is not known."""
    if not loops:
        yield scope
        return
    loop, known = loops[0], len(scope.gaps)
    collection = render(loop.collection, scope)
    if len(scope.gaps) > known:
        yield from _scopes(loops[1:], scope.not_knowing(loop.variable))
        return
    for item in _items(collection, loop, scope):
        with within_budget(loop.path):
            scope.budget.charge(scope.budget.step)
        yield from _scopes(loops[1:], scope.having(loop.variable, item))


def _items(collection: Any, loop: Loop, scope: Scope) -> list[Any]:
    if isinstance(collection, dict):
        return [{"key": key, "value": collection[key]} for key in sorted(collection)]
    if collection is ABSENT:
        return []
    if not isinstance(collection, list):
        raise loop.collection.failure(scope, "it is neither a list nor a map")
    return collection


def _users(entries: dict[str, str]) -> dict[str, str]:
    return {key: value for key, value in entries.items() if not key.startswith(_TOOLS_KEYS)}
