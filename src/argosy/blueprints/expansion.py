"""The objects that one Blueprint yields for one instance."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from argosy.argocd.tracking import CHART_TRACKING_LABEL, INSTALLATION_ID_ANNOTATION, TRACKING_ID_ANNOTATION
from argosy.blueprints.limits import MAX_OBJECTS
from argosy.blueprints.placement import placed
from argosy.blueprints.revisions import Loop, Revision, Step
from argosy.blueprints.templates import ExpansionError, Scope, holds, render, within_budget
from argosy.blueprints.values import with_defaults
from argosy.core.cel import ABSENT, Budget
from argosy.core.findings import Blocked, Finding, Severity, error
from argosy.core.marks import GROUP
from argosy.core.model import Resource
from argosy.core.objects import Obj, Ref, canonical_json
from argosy.core.plan import Child
from argosy.core.world import World

# What tools write on an instance is not the user's to pass on: a copied tracking mark would make Argo CD
# take the child for one of its own.
_TRACKING_MARKS = (TRACKING_ID_ANNOTATION, INSTALLATION_ID_ANNOTATION, CHART_TRACKING_LABEL, f"app.{GROUP}/")
_TOOLS_KEYS = (f"{GROUP}/", "kubectl.kubernetes.io/", *_TRACKING_MARKS)
_DENIED_AT_ADMISSION = ("LimitExceeded", "OutsideNamespace")


@dataclass(frozen=True)
class Made:
    owner: Ref
    child: Child
    step: Step
    scope: Scope


def spec_of(revision: Revision, instance: Resource) -> Obj:
    """What expressions see as `spec`: with every default, whether or not the API server stores it."""
    spec: Obj = instance.model_dump(mode="json", by_alias=True, exclude_none=True, include={"spec"})["spec"]
    if revision.spec.defines:
        return dict(with_defaults(revision.schema or {}, spec))
    return spec | {"parameters": with_defaults(revision.schema or {}, spec.get("parameters", {}))}


def expand(name: str, revision: Revision, instance: Resource, world: World) -> list[Made]:
    """All or nothing: raises `Blocked` with the place in the Blueprint that failed."""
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
    made: dict[Ref, Made] = {}
    try:
        for step, scope in _uses(revision, Scope(variables, Budget(variables))):
            obj = render(step.template, scope)
            with within_budget(step.path):
                scope.budget.charge(len(repr(obj)))
            obj = placed(obj, (*step.path, "template"), name, instance.ref, world)
            child = Child(obj, retain=step.retain, independent=True)
            if child.ref in made:
                raise ExpansionError(step.path, f"yields {child.ref} twice", "make the names differ")
            made[child.ref] = Made(instance.ref, child, step, scope)
    except ExpansionError as failed:
        raise Blocked(_on_instance(name, failed.finding)) from None
    return list(made.values())


def _uses(revision: Revision, scope: Scope) -> list[tuple[Step, Scope]]:
    """Counted before anything is rendered, so that too many are refused quickly."""
    uses = (
        (step, inner)
        for step in revision.steps
        for inner in _scopes(step.loops, scope)
        if step.when is None or holds(step.when, inner)
    )
    first = list(islice(uses, MAX_OBJECTS + 1))
    if len(first) > MAX_OBJECTS:
        problem = f"yields more than {MAX_OBJECTS} objects"
        raise ExpansionError(first[-1][0].path, problem, "split the resource", "LimitExceeded")
    return first


def _scopes(loops: tuple[Loop, ...], scope: Scope) -> Iterator[Scope]:
    if not loops:
        yield scope
        return
    for item in _items(loops[0], scope):
        with within_budget(loops[0].path):
            scope.budget.charge(scope.budget.step)
        yield from _scopes(loops[1:], scope.having(loops[0].variable, item))


def _items(loop: Loop, scope: Scope) -> list[Any]:
    collection = render(loop.collection, scope)
    if isinstance(collection, dict):
        return [{"key": key, "value": collection[key]} for key in sorted(collection)]
    if collection is ABSENT:
        return []
    if not isinstance(collection, list):
        raise loop.collection.failure(scope, "it is neither a list nor a map")
    return collection


def _users(entries: dict[str, str]) -> dict[str, str]:
    return {key: value for key, value in entries.items() if not key.startswith(_TOOLS_KEYS)}


def _on_instance(blueprint: str, finding: Finding) -> Finding:
    """A failed expression may be the Blueprint's fault, so admission only warns of it."""
    severity = Severity.ERROR if finding.reason in _DENIED_AT_ADMISSION else Severity.CONFLICT
    problem = f"Blueprint {blueprint}, {finding.field}: {finding.problem}"
    return replace(finding, severity=severity, path=(), problem=problem)
