"""What an edit of a Blueprint would do to the instances that are stored."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from argosy.blueprints import children, patches
from argosy.blueprints.checks import Hosts
from argosy.blueprints.defined import Instance
from argosy.blueprints.expansion import Expansion, expand, spec_of
from argosy.blueprints.extension import parameter_violations, selects
from argosy.blueprints.model import ENTRY
from argosy.blueprints.placement import UNKNOWN_NAME
from argosy.blueprints.revisions import Revision, declared_schema
from argosy.blueprints.values import UNKNOWN_FIELD, part_of, violations, with_defaults
from argosy.core.findings import Blocked, Finding, error, warning
from argosy.core.marks import AGGREGATE_TO_OPERATOR, RETAIN
from argosy.core.model import Resource
from argosy.core.objects import Obj, Ref, annotations_of, is_deleting
from argosy.core.selectors import EVERYTHING, Selector
from argosy.core.text import some
from argosy.core.world import World


@dataclass
class Impact:
    rejected: list[str] = field(default_factory=list)
    """Instances that the new schema would not pass, and why."""
    failing: list[str] = field(default_factory=list)
    """Instances that would keep their last good objects, and why."""
    removed: list[Ref] = field(default_factory=list)
    deferred: list[Ref] = field(default_factory=list)
    """Those of the removed that stay while an entry is pending, so that no diff shows them go."""

    def findings(self, revision: Revision) -> Iterator[Finding]:
        if self.rejected:
            problem = f"stored resources would not pass it: {some(self.rejected, 3)}"
            yield error(declared_schema(revision.spec)[1], problem, "change those first", "SchemaTooNarrow")
        if self.failing:
            problem = f"these keep their last good objects: {some(self.failing, 3)}"
            yield warning("spec.resources", problem, "", "ExpressionFailed")
        if self.deferred:
            problem = f"these are deleted once no entry is pending: {some(list(map(str, self.deferred)), 3)}"
            yield warning("spec.resources", problem, "", "RemovalDeferred")


def impact_of(name: str, before: Revision | None, after: Revision, hosts: Hosts, world: World) -> Impact:
    impact = Impact()
    narrower = before is None or (before.schema, before.spec.selector) != (after.schema, after.spec.selector)
    for instance in instances_of(after, hosts, world):
        selected = selects(after, instance)
        if selected and narrower and (wrong := _violations(before, after, instance)):
            impact.rejected.append(f"{instance.ref} ({wrong[0].field} {wrong[0].problem})")
            continue
        seen = children.Observer(instance.ref, world)
        try:
            expansion = expand(name, after, instance, world, seen, forecast=True) if selected else Expansion()
            if selected:
                patches.rendered(name, after, instance, world)
        except Blocked as failed:
            impact.failing.append(f"{instance.ref} ({failed.findings[0].problem})")
            continue
        removed = list(_removed(name, expansion, seen.live))
        impact.removed += removed
        impact.deferred += sorted(set(removed).intersection(expansion.kept))
    return impact


def _removed(name: str, expansion: Expansion, live: dict[Ref, Obj]) -> Iterator[Ref]:
    """Also what is only kept until a sibling is ready: nobody would be asked then."""
    wanted = [*expansion.made, *expansion.pending]
    refs = {each.child.ref for each in wanted}
    unnamed = {each.step.mark for each in wanted if each.child.ref.name.startswith(UNKNOWN_NAME)}
    for ref in children.made_by(name, live):
        if ref not in refs and annotations_of(live[ref]).get(ENTRY) not in unnamed and _would_go(live[ref]):
            yield ref


def instances_of(revision: Revision, hosts: Hosts, world: World) -> Iterator[Resource]:
    """Without those that are invalid or being deleted, which no edit reaches."""
    model = hosts[revision.spec.extends] if revision.spec.extends else Instance
    for obj in stored_instances(revision, world):
        with suppress(Blocked):
            if not is_deleting(obj):
                yield world.parsed(model, obj)


def stored_instances(revision: Revision, world: World, selector: Selector = EVERYTHING) -> list[Obj]:
    try:
        return world.list(revision.spec.target, selector=selector)
    except Blocked as refused:
        new = revision.spec.defines
        if new is None or refused.findings[0].reason != "Forbidden":
            raise
        # Instances are not children: the operator writes their status, and never makes or deletes one.
        rule = (
            f'{{apiGroups: ["{new.group}"], resources: [{new.resource}, {new.resource}/status], '
            "verbs: [get, list, watch, patch]}"
        )
        remedy = f'add {rule} to a ClusterRole labelled {AGGREGATE_TO_OPERATOR}: "true"'
        raise Blocked(replace(refused.findings[0], remedy=remedy)) from None


def _would_go(obj: Obj) -> bool:
    return RETAIN not in annotations_of(obj) and not is_deleting(obj)


def _violations(before: Revision | None, after: Revision, instance: Resource) -> list[Finding]:
    if after.spec.extends:
        return parameter_violations(after, instance)
    spec = spec_of(after, instance)
    wrong = violations(after.schema or {}, spec, ("spec",))
    return [finding for finding in wrong if not _is_old_default(finding, before, spec)]


def _is_old_default(finding: Finding, before: Revision | None, spec: Obj) -> bool:
    """The API server stores defaults. A field that holds nothing else can be dropped without loss."""
    if finding.problem != UNKNOWN_FIELD or before is None:
        return False
    schema, value = before.schema or {}, spec
    for step in finding.path[1:]:
        schema, value = part_of(schema, step) or {}, value[step]  # type: ignore[index]
    return "default" in schema and with_defaults(schema, schema["default"]) == value
