"""Lays Blueprints' patches over what Argosy makes for a resource, and keeps them there through trouble."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from argosy.argocd.patching import UNPATCHED_DIGEST, Applied, patched
from argosy.blueprints import default_account
from argosy.blueprints.expansion import blamed_on, on_instance, scope_of
from argosy.blueprints.limits import MAX_PATCH_BYTES
from argosy.blueprints.patch_records import Records
from argosy.blueprints.patch_rules import (
    TARGETS,
    WORKLOADS,
    check_merge,
    check_reserved,
    check_roles,
    may_yield_maps,
)
from argosy.blueprints.revisions import PatchStep, Revision
from argosy.blueprints.templates import ExpansionError, Expression, Scope, holds, render
from argosy.core.apikinds import FLEET_COMPONENT
from argosy.core.findings import Blocked, Finding, waiting, warning
from argosy.core.marks import DIGEST
from argosy.core.model import Resource
from argosy.core.objects import Obj, Ref, annotations_of, canonical_json, dig, ref_of, with_metadata
from argosy.core.plan import Child, Edit, Plan
from argosy.core.stamping import stamped_child
from argosy.core.world import World
from argosy.platform.model import platform_of
from argosy.tenancy.model import XNamespace

_GONE = ("create it again, if only to delete it", "BlueprintGone")

Rendered = list[tuple[PatchStep, Obj]]


@dataclass(frozen=True)
class _PatchScope(Scope):
    """The fields that a patch sets are those that its author wrote."""

    def evaluate(self, expression: Expression) -> Any:
        value = super().evaluate(expression)
        items = value if isinstance(value, list) else [value]
        if any(isinstance(item, dict | list) for item in items) and not may_yield_maps(expression):
            raise expression.failure(self, "a map cannot be put here", "name each of its fields in the patch")
        return value


def rendered(name: str, revision: Revision, host: Resource, world: World) -> Rendered:
    """All or nothing: raises `Blocked`. What the API server would refuse could hold up a withdrawal."""
    if not revision.patches:
        return []
    root = scope_of(revision, host)
    with blamed_on(name):
        steps = [step for step in revision.patches if step.when is None or holds(step.when, root)]
        merges = [(step, render(step.merge, _PatchScope(root.variables, root.budget))) for step in steps]
        if len(canonical_json([merge for _, merge in merges]).encode()) > MAX_PATCH_BYTES:
            problem = f"yield more than {MAX_PATCH_BYTES // 1024} KiB"
            raise ExpansionError(("spec", "patches"), problem, "use less data", "LimitExceeded")
    if wrong := [finding for step, merge in merges for finding in _refusals(step, merge, host, world)]:
        raise Blocked(*(on_instance(name, finding) for finding in wrong))
    return merges


def reserved_values(step: PatchStep, world: World) -> Iterator[Finding]:
    for expression in step.expressions if step.kind == "Namespace" else ():
        yield from check_reserved(expression, platform_of(world).tenancy)


def _refusals(step: PatchStep, merge: Obj, host: Resource, world: World) -> list[Finding]:
    path = (*step.path, "merge")
    wrong = [*check_merge(step.kind, merge, path, rendered=True), *reserved_values(step, world)]
    if not wrong and step.kind == "AppProject" and (roles := dig(merge, "spec", "roles")):
        wrong += check_roles(roles, host.name, platform_of(world).tenancy, (*path, "spec", "roles"))
    return wrong


@dataclass
class Patching:
    """Only a Blueprint that is there, and has an answer, can take its patches away."""

    host: Resource
    world: World
    revisions: Mapping[str, Revision]
    """All for the host's kind, oldest first."""
    answers: Mapping[str, Rendered]
    """Of those that did not fail. One that does not select the host has answered with none."""
    live: Mapping[Ref, Obj]
    """The host's children."""

    def apply(self, plan: Plan) -> list[Finding]:
        """Raises `Blocked` if the plan must not be carried out."""
        self._require_answers(plan)
        bearers = [obj for obj in self.live.values() if self._stored.last_good(obj)]
        for index, child in enumerate(plan.objects):
            if patches := self._for(child.ref, self.live.get(child.ref)):
                plan.objects[index] = child = _with_patches(child, patches, self.host.ref)
                plan.edits = [each for edit in plan.edits for each in _sparing(edit, child)]
                bearers.append(child.obj)
        if plan.blocked:
            return []
        findings: list[Finding] = []
        if isinstance(self.host, XNamespace) and self.host.spec.clusters is None:
            bearers += self._patch_account(plan)
        elif isinstance(self.host, XNamespace):
            findings += self._on_clusters()
        elif any(child.ref.api_kind == FLEET_COMPONENT for child in plan.objects):
            findings += self._without_an_application()
        records = Records.of(bearers)
        plan.conditions += records.conditions()
        for name in sorted(records.blueprints - self.revisions.keys()):
            findings.append(warning("", f"Blueprint {name} is not in force, and its patches stay", *_GONE))
        return findings

    @cached_property
    def _stored(self) -> Records:
        return Records.stored_in(self.host.status)

    def _require_answers(self, plan: Plan) -> None:
        """Or a team could escape a rule, by starting out with a value that makes its Blueprint fail."""
        if self.world.offline or any(child.ref in self.live for child in plan.objects):
            return
        for name, revision in self.revisions.items():
            if name not in self.answers and revision.patches:
                problem = f"nothing is written without the patches of Blueprint {name}"
                raise Blocked(waiting("", problem, "", "PatchFailed"))

    def _for(self, ref: Ref, live: Obj | None) -> list[Applied]:
        last_good = self._stored.last_good(live)
        patches = [each for each in last_good if each.blueprint not in self.revisions]
        for name in self.revisions:
            if name in self.answers:
                patches += (Applied(name, merge) for step, merge in self.answers[name] if step.aims_at(ref))
            else:
                patches += (each for each in last_good if each.blueprint == name)
        return patches

    def _patch_account(self, plan: Plan) -> list[Obj]:
        """Gives it as it is planned."""
        account = default_account.of(self.host.ref)
        is_aimed_at = any(step.aims_at(account) for each in self.revisions.values() for step in each.patches)
        if not (is_aimed_at or default_account.is_held(self.host.status)):
            return []
        live = None if self.world.offline else self.world.get(account)
        default_account.patch(plan, self.host.ref, live, self._for(account, live), self.world)
        return [patch.obj for patch in plan.patches if patch.ref == account]

    def _without_an_application(self) -> Iterator[Finding]:
        """On other clusters, an app's Applications are its component's."""
        for name, answer in self.answers.items():
            if any(step.kind == "Application" for step, _ in answer):
                problem = f"Blueprint {name} patches an app's Application only on the hub"
                yield warning("", problem, "write those fields in the XArgoApp")

    def _on_clusters(self) -> Iterator[Finding]:
        for name, answer in self.answers.items():
            if any(step.aims_at(default_account.of(self.host.ref)) for step, _ in answer):
                problem = f"Blueprint {name} patches the default ServiceAccount only on the hub"
                yield warning("spec.clusters", problem, "name the pull secrets in the Pods")


def keeping_patches(planner: Callable[[Obj, World], Plan] | None) -> Callable[[Obj, World], Plan]:
    """For the planners of a resource that is refused, paused or deleted, which evaluate no Blueprint."""

    def plan_with_patches(obj: Obj, world: World) -> Plan:
        plan, stored = planner(obj, world) if planner else Plan(), Records.stored_in(obj.get("status"))
        for index, child in enumerate(plan.objects):
            is_target = child.ref.api_kind.kind in TARGETS[obj["kind"]]
            if is_target and (last_good := stored.last_good(world.get(child.ref))):
                plan.objects[index] = _with_patches(child, last_good, ref_of(obj))
        plan.conditions += stored.conditions()
        return plan

    return plan_with_patches


def _with_patches(child: Child, patches: list[Applied], owner: Ref) -> Child:
    obj = patched(child.obj, patches)
    if child.ref.api_kind.kind in WORKLOADS:
        before = annotations_of(stamped_child(child, owner))[DIGEST]
        obj = with_metadata(obj, annotations=annotations_of(obj) | {UNPATCHED_DIGEST: before})
    return replace(child, obj=obj)


def _sparing(edit: Edit, child: Child) -> list[Edit]:
    """A planner removes fields that it does not know from some objects. It does not know the patches'."""

    def spared(merge: Obj, obj: Any) -> Obj:
        left: Obj = {}
        for key, value in merge.items():
            if isinstance(value, dict) and value:
                left |= {key: inner} if (inner := spared(value, dig(obj, key))) else {}
            elif value is not None or dig(obj, key) is None:
                left[key] = value
        return left

    if edit.ref != child.ref:
        return [edit]
    return [Edit(edit.ref, merge)] if (merge := spared(edit.merge, child.obj)) else []
