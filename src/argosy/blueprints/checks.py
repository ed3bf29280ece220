"""What can be wrong with a Blueprint, before any instance is looked at."""

import graphlib
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache

import msgspec
from pydantic import ValidationError

from argosy.blueprints.limits import MAX_CHAIN
from argosy.blueprints.model import Blueprint, BlueprintSpec, Definition
from argosy.blueprints.patches import reserved_values
from argosy.blueprints.placement import is_namespaced
from argosy.blueprints.references import RESOURCES
from argosy.blueprints.revisions import (
    STANDARD_STATUS,
    Revision,
    active_revision,
    check_form,
    revision_of,
    stored_revision,
    stored_text,
)
from argosy.blueprints.typecheck import Checker
from argosy.core.apikinds import CRD
from argosy.core.findings import Blocked, Finding, conflict, did_you_mean, error, warning
from argosy.core.marks import is_owned_by, may_take
from argosy.core.model import Resource
from argosy.core.objects import Obj, canonical_json, ref_of
from argosy.core.openapi import OPEN, schema_of
from argosy.core.world import World

Hosts = Mapping[str, type[Resource]]
"""The models of the kinds that can be extended."""

_TEXT = {"type": "string"}
_TEXTS = {"type": "object", "additionalProperties": _TEXT}
_METADATA = {
    "type": "object",
    "properties": {"name": _TEXT, "namespace": _TEXT, "labels": _TEXTS, "annotations": _TEXTS},
}


def check(hosts: Hosts, blueprint: Blueprint, stored: Obj | None, world: World) -> Iterator[Finding]:
    spec = blueprint.spec
    yield from check_form(spec)
    revision = revision_of(spec)
    yield from _check_fields(revision, hosts)
    yield from _check_reach(revision, world)
    for patch in revision.patches:
        yield from reserved_values(patch, world)
    if before := stored_revision(stored):
        yield from _check_identity(before.spec, spec)
    if spec.defines:
        yield from _check_columns(spec.defines)
        yield from _check_claim(blueprint, spec.defines, world)
    yield from _check_chains(blueprint.name, revision, world)


def _check_fields(revision: Revision, hosts: Hosts) -> Iterator[Finding]:
    schema = revision.schema or {"type": "object", OPEN: True}
    if revision.spec.extends:
        host = _spec_schema(hosts[revision.spec.extends])
        schema = host | {"properties": host["properties"] | {"parameters": schema}}
    checker = Checker({"metadata": _METADATA, "spec": schema})
    outer = checker.types | {RESOURCES: checker.types["self"]}
    for expression in (
        *(each for field in revision.status for each in field.expressions),
        *(each for patch in revision.patches for each in patch.expressions),
    ):
        yield from checker.check(expression, outer)
    for step in revision.steps:
        types = outer | dict.fromkeys((loop.variable for loop in step.loops), checker.types["self"])
        for loop in step.loops:
            types[loop.variable] = checker.item_of(loop.collection, types)
        for expression in step.expressions:
            yield from checker.check(expression, types)


@cache
def _spec_schema(model: type[Resource]) -> Obj:
    schema: Obj = schema_of(model)["properties"]["spec"]
    return schema


def _check_columns(definition: Definition) -> Iterator[Finding]:
    known = [*(definition.status or ()), *STANDARD_STATUS]
    for index, column in enumerate(definition.columns):
        if (named := re.match(r"\.status\.([-\w]+)", column.json_path)) and named[1] not in known:
            remedy = did_you_mean(named[1], known, "add it to defines.status")
            path = ("spec", "defines", "columns", index, "jsonPath")
            yield warning(path, f'stays empty, as the status has no field "{named[1]}"', remedy)


def _check_reach(revision: Revision, world: World) -> Iterator[Finding]:
    spec = revision.spec
    if spec.defines.namespaced if spec.defines else is_namespaced(spec.target, world):
        for step in revision.steps:
            if is_namespaced(step.api_kind, world) is False:
                problem = f"is cluster-scoped, but each {spec.target.kind} reaches only its own namespace"
                remedy = "make it from a kind with scope Cluster"
                yield error((*step.path, "template", "kind"), problem, remedy, "OutsideNamespace")


def _check_identity(before: BlueprintSpec, after: BlueprintSpec) -> Iterator[Finding]:
    def identity(spec: BlueprintSpec) -> str:
        new = spec.defines
        return f"{' '.join(new.api_kind)} ({new.resource}, {new.scope})" if new else str(spec.extends)

    if identity(before) != identity(after):
        problem = f"cannot change from {identity(before)} to {identity(after)}"
        yield error("spec.defines" if after.defines else "spec.extends", problem, "write a second Blueprint")


def _check_claim(blueprint: Blueprint, definition: Definition, world: World) -> Iterator[Finding]:
    crd = world.get(CRD.ref(definition.crd_name))
    if is_owned_by(crd, blueprint.ref):
        return
    if (crd and not may_take(crd, blueprint.ref)) or (
        not crd and not world.offline and world.api(definition.api_kind)
    ):
        problem = f"{definition.kind} of {definition.group} exists, and is not this Blueprint's"
        yield conflict("spec.defines", problem, "choose another group or kind")
        return
    rivals = {
        ref_of(other).name: other
        for name in _names_of(definition)
        for other in world.lookup(Blueprint.api_kind(), None, _defined_names, name)
    }
    for name, other in sorted(rivals.items()):
        with suppress(Blocked):
            if name != blueprint.name and world.parsed(Blueprint, other).seniority < blueprint.seniority:
                yield conflict("spec.defines", f"Blueprint {name} defines it too", "choose another kind")


def _names_of(definition: Definition) -> list[str]:
    return [definition.crd_name, _node(*definition.api_kind)]


def _defined_names(blueprint: Obj) -> list[str]:
    return _names_of(Definition.model_validate(blueprint["spec"]["defines"]))


def _check_chains(name: str, revision: Revision, world: World) -> Iterator[Finding]:
    """Against the other Blueprints as they are in force, so that the one that closes a cycle is refused."""
    makers: dict[str, set[str]] = defaultdict(set)
    for each in (revision, *_linked(name, revision, world, upward=True), *_linked(name, revision, world)):
        for step in each.steps:
            makers[_node(*step.api_kind)].add(_node(*each.spec.target))
    target = _node(*revision.spec.target)
    try:
        order = list(
            graphlib.TopologicalSorter({k: sorted(v) for k, v in sorted(makers.items())}).static_order()
        )
    except graphlib.CycleError as cycle:
        if target in cycle.args[1]:
            problem = f"closes a cycle: {_chain(cycle.args[1])}"
            yield error("spec.resources", problem, "no kind may lead back to itself", "Cycle")
        return
    chains: dict[str, list[str]] = {}
    for node in order:
        chains[node] = [*max((chains[maker] for maker in sorted(makers[node])), key=len, default=[]), node]
    longest = max((chain for chain in chains.values() if target in chain[:-1]), key=len, default=[])
    if len(longest) - 1 > MAX_CHAIN:
        problem = f"is part of a chain of more than {MAX_CHAIN} Blueprints: {_chain(longest)}"
        yield error("spec.resources", problem, "merge some of them", "LimitExceeded")


def _linked(name: str, start: Revision, world: World, *, upward: bool = False) -> list[Revision]:
    """The Blueprints for the kinds that it makes, and so on; or `upward`, those that make its own kind."""
    found, seen = [start], set[str]()
    for revision in found:
        kinds = [revision.spec.target] if upward else [step.api_kind for step in revision.steps]
        for node in sorted({_node(*kind) for kind in kinds} - seen):
            seen.add(node)
            others = world.lookup(
                Blueprint.api_kind(), None, _links, f"{'makes' if upward else 'for'} {node}"
            )
            found += filter(
                None, (active_revision(each, world) for each in others if ref_of(each).name != name)
            )
    return found[1:]


def _links(blueprint: Obj) -> Iterator[str]:
    """Of what is written and of what is in force, as either may count."""
    for text in (canonical_json(blueprint.get("spec")), stored_text(blueprint)):
        with suppress(ValidationError):
            spec = BlueprintSpec.model_validate(msgspec.json.decode(text or "{}"))
            yield f"for {_node(*spec.target)}"
            for template in (entry.template for entry in spec.resources):
                yield f"makes {_node(str(template.get('apiVersion')), str(template.get('kind')))}"


def _node(api_version: str, kind: str) -> str:
    return f"{kind} {api_version.rpartition('/')[0]}"


def _chain(nodes: list[str]) -> str:
    return " makes ".join(node.split()[0] for node in nodes)
