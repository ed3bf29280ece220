"""A Blueprint's spec, compiled, and which of its revisions instances follow."""

import graphlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from argosy.blueprints.limits import MAX_BLUEPRINT_BYTES, MAX_NESTING
from argosy.blueprints.model import Blueprint, BlueprintSpec, Entry
from argosy.blueprints.patch_rules import check_expression, check_merge, check_target
from argosy.blueprints.placement import check_metadata_keys
from argosy.blueprints.references import (
    RESOURCES,
    Needs,
    check_ids,
    check_references,
    check_secrecy,
    ids_read,
    in_order,
)
from argosy.blueprints.schemas import check_schema, normalised
from argosy.blueprints.templates import Compiler, ExpansionError, Expression, Mapped
from argosy.core.apikinds import CRD, NAMESPACE
from argosy.core.cel import paths_in
from argosy.core.findings import Blocked, FieldPath, Finding, error
from argosy.core.marks import GROUP
from argosy.core.objects import ApiKind, Obj, Ref, canonical_json, dig, digest
from argosy.core.world import Mode, World

VARIABLES = ("metadata", "spec")

_TAKEN_NAMES = {*VARIABLES, "self", "base64", "lists", "math", "optional", "strings", "namespace"}
STANDARD_STATUS = ("conditions", "inventory", "observedGeneration")
_HOLD_DATA = (NAMESPACE, CRD, ApiKind("v1", "PersistentVolumeClaim"), ApiKind("v1", "PersistentVolume"))


class Loop(NamedTuple):
    variable: str
    path: FieldPath
    collection: Any


@dataclass(frozen=True)
class Step:
    """One entry of `resources`."""

    path: FieldPath
    api_kind: ApiKind
    loops: tuple[Loop, ...]
    """Outermost first."""
    when: Expression | None
    template: Any
    ready_when: Expression | None
    retain: bool
    expressions: tuple[Expression, ...]
    id: str | None
    failed_when: Expression | None
    message: Any
    reads: tuple[str, ...]
    """The ids that its expressions name."""
    needs: Needs
    """Those, and the ids in `dependsOn`."""
    observed: frozenset[str]
    """Its loop variables, if they run over what siblings hold."""
    mark: str
    is_needed: bool = False
    """Whether another entry reads it or depends on it."""

    @property
    def watches_cluster(self) -> bool:
        """Whether it has to be judged by its live object, or by a sibling's."""
        return bool(self.ready_when or self.failed_when or self.needs or self.is_needed)


class StatusField(NamedTuple):
    name: str
    path: FieldPath
    template: Any
    reads: tuple[str, ...]
    expressions: tuple[Expression, ...]


class PatchStep(NamedTuple):
    """One entry of `patches`."""

    path: FieldPath
    kind: str
    name: str | None
    when: Expression | None
    merge: Any
    expressions: tuple[Expression, ...]

    def aims_at(self, ref: Ref) -> bool:
        return ref.api_kind.kind == self.kind and self.name in (None, ref.name)


@dataclass(frozen=True)
class Revision:
    id: str
    text: str = field(compare=False)
    spec: BlueprintSpec = field(compare=False)
    schema: Obj | None = field(compare=False)
    """What it declares: the schema of a defined kind's spec, or of `parameters`."""
    steps: tuple[Step, ...] = field(compare=False)
    """In the order in which they are made."""
    status: tuple[StatusField, ...] = field(compare=False)
    patches: tuple[PatchStep, ...] = field(compare=False)


def revision_of(spec: BlueprintSpec) -> Revision:
    """Raises `Blocked` with all that does not compile."""
    return _compiled(canonical_json(spec.dump()))


def stored_revision(blueprint: Obj | None) -> Revision | None:
    """The last one that the operator accepted."""
    text = stored_text(blueprint)
    return _compiled(text) if text else None


def stored_text(blueprint: Obj | None) -> str:
    return str(dig(blueprint, "status", "activeSpec") or dig(blueprint, "status", "activeSpecV2", default=""))


def active_revision(blueprint: Obj, world: World) -> Revision | None:
    """The one that instances follow. A preview assumes that an edit passes until the operator holds it."""
    try:
        if world.mode is not Mode.LIVE:
            written = revision_of(world.parsed(Blueprint, blueprint).spec)
            if world.offline or written.id != dig(blueprint, "status", "revision"):
                return written
    except Blocked:
        pass
    try:
        return stored_revision(blueprint)
    except Blocked:
        return None


def declared_schema(spec: BlueprintSpec) -> tuple[Obj | None, FieldPath]:
    if spec.defines:
        return spec.defines.spec_schema, ("spec", "defines", "schema")
    return spec.parameters, ("spec", "parameters")


def check_form(spec: BlueprintSpec) -> list[Finding]:
    """The warnings on its schema. Raises `Blocked` if that is wrong, or the spec is too large."""
    schema, path = declared_schema(spec)
    findings = list(_check_size(spec))
    if schema is not None and not findings:
        findings += check_schema(schema, path, served=spec.defines is not None)
    if any(finding.blocks for finding in findings):
        raise Blocked(*findings)
    return findings


def _check_size(spec: BlueprintSpec) -> Iterator[Finding]:
    level = [declared_schema(spec)[0], *([entry.template, entry.for_each] for entry in spec.resources)]
    level.append(spec.defines.status if spec.defines else None)
    level += (patch.merge for patch in spec.patches or ())
    for _ in range(MAX_NESTING + 1):
        lists = (part.values() if isinstance(part, dict) else part for part in level if part)
        level = [inner for items in lists for inner in items if isinstance(inner, dict | list)]
    if level:
        yield error("spec", f"nests deeper than {MAX_NESTING} levels", "flatten it", "LimitExceeded")
    elif len(canonical_json(spec.dump()).encode()) > MAX_BLUEPRINT_BYTES:
        yield error("spec", f"is larger than {MAX_BLUEPRINT_BYTES // 1024} KiB", "split it", "LimitExceeded")


@lru_cache(maxsize=256)
def _compiled(text: str) -> Revision:
    spec = BlueprintSpec.model_validate(msgspec.json.decode(text))
    check_form(spec)
    compiler = Compiler()
    compiler.unavailable[RESOURCES] = "give the entry that it reads an id"
    named = {entry.id: entry for entry in spec.resources if entry.id}
    # Without ids the name is free, as it has always been.
    outer = (*VARIABLES, RESOURCES) if named else VARIABLES
    steps = [
        _step(entry, ("spec", "resources", index), outer, compiler)
        for index, entry in enumerate(spec.resources)
    ]
    status = tuple(_status_fields((spec.defines and spec.defines.status) or {}, outer, compiler))
    compiler.findings += check_ids(spec.resources)
    for expression in compiler.expressions if named else ():
        compiler.findings += check_references(expression, named)
    order, cycles = in_order([step.id for step in steps], [step.needs for step in steps])
    compiler.findings += cycles
    compiler.unavailable[RESOURCES] = "a patch cannot read the entries; repeat the name that it needs"
    patches = tuple(_patches(spec, compiler))
    if compiler.findings:
        raise Blocked(*compiler.findings)
    schema, _ = declared_schema(spec)
    needed = {name for step in steps for name in step.needs}
    ordered = tuple(replace(steps[index], is_needed=steps[index].id in needed) for index in order)
    return Revision(
        digest(text, 10), text, spec, None if schema is None else normalised(schema), ordered, status, patches
    )


def _patches(spec: BlueprintSpec, compiler: Compiler) -> Iterator[PatchStep]:
    for index, patch in enumerate(spec.patches or ()):
        path, kind, name = ("spec", "patches", index), patch.target.kind, patch.target.name
        first = len(compiler.expressions)
        when = compiler.condition(patch.when, (*path, "when"), VARIABLES)
        merge = compiler.template(patch.merge, (*path, "merge"), VARIABLES)
        step = PatchStep(path, kind, name, when, merge, tuple(compiler.expressions[first:]))
        wrong = list(check_target(str(spec.extends), kind, name, (*path, "target")))
        wrong = wrong or list(check_merge(kind, patch.merge, (*path, "merge"), rendered=False))
        compiler.findings += wrong or (
            finding for each in step.expressions if each is not when for finding in check_expression(each)
        )
        yield step


def _status_fields(written: Obj, variables: tuple[str, ...], compiler: Compiler) -> Iterator[StatusField]:
    for name, value in sorted(written.items()):
        path, first = ("spec", "defines", "status", name), len(compiler.expressions)
        if name in STANDARD_STATUS:
            compiler.findings.append(error(path, "is part of the status that every kind has", "rename it"))
        elif not re.fullmatch(r"[A-Za-z][-\w]{0,62}", name, re.ASCII):
            compiler.findings.append(error(path, "cannot name a field", "choose a name like endpoint"))
        template = compiler.template(value, path, variables)
        expressions = tuple(compiler.expressions[first:])
        yield StatusField(name, path, template, tuple(ids_read(expressions)), expressions)


def _step(entry: Entry, path: FieldPath, outer: tuple[str, ...], compiler: Compiler) -> Step:
    first, has_ids = len(compiler.expressions), RESOURCES in outer
    variables = (*outer, *sorted(entry.for_each.keys() - set(outer)))
    compiler.findings += _check_template(entry.template, (*path, "template"))
    api_kind = ApiKind(str(entry.template.get("apiVersion")), str(entry.template.get("kind")))
    loops = _loops(entry, (*path, "forEach"), outer, compiler)
    observed = frozenset(entry.for_each if has_ids and ids_read(compiler.expressions[first:]) else ())
    when = compiler.condition(entry.when, (*path, "when"), variables)
    template = compiler.template(entry.template, (*path, "template"), variables)
    ready_when = compiler.condition(entry.ready_when, (*path, "readyWhen"), (*variables, "self"))
    first_told = len(compiler.expressions)
    failed_when = compiler.condition(entry.failed_when, (*path, "failedWhen"), (*variables, "self"))
    message = compiler.template(entry.message, (*path, "message"), (*variables, "self"))
    for expression in compiler.expressions[first_told:]:
        compiler.findings += check_secrecy(expression, entry, ["self"])
    reads = ids_read(compiler.expressions[first:]) if has_ids else {}
    depends_on = {name: (*path, "dependsOn", number) for number, name in enumerate(entry.depends_on or ())}
    naming = [dig(entry.template, "metadata", key) for key in ("namespace", "name")]
    return Step(
        path=path,
        api_kind=api_kind,
        loops=loops,
        when=when,
        template=template,
        ready_when=ready_when,
        retain=entry.deletion_policy == "Retain" or (not entry.deletion_policy and api_kind in _HOLD_DATA),
        expressions=tuple(compiler.expressions[first:]),
        id=entry.id,
        failed_when=failed_when,
        message=message,
        reads=tuple(reads),
        needs=reads | depends_on,
        observed=observed,
        mark=digest([api_kind.kind, *naming], 8) if has_ids else "",
    )


def _check_template(template: Obj, path: FieldPath) -> Iterator[Finding]:
    """The kind is literal, so that cycles and missing rights are known before any instance exists."""
    group = str(template.get("apiVersion")).rpartition("/")[0]
    # A CRD's kind may start with a small letter, as the Postgres operator's `postgresql` does.
    is_custom = "." in group and not group.endswith((".k8s.io", GROUP))
    for key, pattern, example in (
        ("apiVersion", r"([a-z0-9][-a-z0-9.]*/)?v[0-9a-z]+", "apps/v1"),
        ("kind", r"[A-Za-z][-A-Za-z0-9]*" if is_custom else r"[A-Z][A-Za-z0-9]*", "ConfigMap"),
    ):
        if key not in template:
            yield error((*path, key), "is required", "add it")
        elif not (isinstance(template[key], str) and re.fullmatch(pattern, template[key])):
            yield error((*path, key), "must be a literal name", f"write it like {example}; choose with when")
    metadata = template.get("metadata")
    if not isinstance(metadata, str) and not dig(metadata, "name"):
        yield error((*path, "metadata", "name"), "is required", "add it")
    elif isinstance(metadata, dict):
        literal = (key for key, value in metadata.items() if "${" not in key and value is not None)
        try:
            check_metadata_keys(literal, (*path, "metadata"))
        except ExpansionError as wrong:
            yield wrong.finding


def _loops(entry: Entry, path: FieldPath, outer: tuple[str, ...], compiler: Compiler) -> tuple[Loop, ...]:
    """The API server does not keep the order of keys, so a loop goes inside those whose variables it uses."""
    loops, uses = {}, {}
    for name, written in sorted(entry.for_each.items()):
        place, first, known = (*path, name), len(compiler.expressions), len(compiler.findings)
        others = sorted(entry.for_each.keys() - {name})
        loops[name] = Loop(name, place, compiler.template(written, place, (*outer, *others)))
        named = {steps[0] for each in compiler.expressions[first:] for steps in paths_in(each.source)}
        uses[name] = [other for other in others if other in named]
        if name in _TAKEN_NAMES or not re.fullmatch(r"[a-z][A-Za-z0-9_]*", name):
            compiler.findings.append(error(place, "cannot name a variable", "choose a name like item"))
        elif len(compiler.findings) == known and not isinstance(
            loops[name].collection, Expression | Mapped | list
        ):
            compiler.findings.append(error(place, "is not a list or a map", 'write "${spec.items}"'))
    try:
        return tuple(loops[name] for name in graphlib.TopologicalSorter(uses).static_order())
    except graphlib.CycleError as cycle:
        problem = f"its variables use each other: {' -> '.join(cycle.args[1])}"
        compiler.findings.append(error(path, problem, "let one stand alone", "Cycle"))
        return ()
