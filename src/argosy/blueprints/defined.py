"""Kinds that Blueprints define: their CRDs, and the planner that all of them share."""

from functools import cache, partial
from typing import Any

from argosy.blueprints import children
from argosy.blueprints.expansion import expand, scope_of, spec_of
from argosy.blueprints.model import (
    BLUEPRINT_LABEL,
    DEFINITION,
    Blueprint,
    DefinedKind,
    Definition,
    defined_kinds,
)
from argosy.blueprints.own_status import own_status
from argosy.blueprints.revisions import active_revision
from argosy.blueprints.values import violations, with_defaults
from argosy.core.apikinds import CLUSTER_ROLE
from argosy.core.crd import crd_from_schema, schema_in
from argosy.core.findings import Blocked, waiting
from argosy.core.kind import Column, Kind
from argosy.core.model import Resource
from argosy.core.objects import ApiKind, Obj, digest
from argosy.core.openapi import OPEN
from argosy.core.plan import Child, Plan
from argosy.core.world import Mode, World

_READ = ["get", "list", "watch"]
# Kubernetes gives `edit` all that `view` has.
_VERBS = {"admin": [*_READ, "create", "update", "patch", "delete", "deletecollection"], "view": _READ}


class Instance(Resource):
    """A resource of a defined kind. Its Blueprint holds the schema of the spec."""

    spec: Obj = {}


def kinds_defined_in(world: World) -> list[Kind[Any]]:
    return [_kind(defined) for defined in defined_kinds(world)]


def definition_objects(blueprint: str, definition: Definition, schema: Obj) -> list[Child]:
    """The CRD is retained, as deleting it deletes every instance. Teardown removes it once none is left."""
    may_be_empty = not violations(schema, with_defaults(schema, {}), ())
    root = {
        "description": schema.get("description", f"Defined by the Blueprint {blueprint}."),
        "properties": {"spec": schema | ({"default": {}} if may_be_empty else {})},
        "required": [] if may_be_empty else ["spec"],
    }
    crd = crd_from_schema(
        definition.api_kind,
        root,
        plural=definition.resource,
        namespaced=definition.namespaced,
        columns=[Column(each.name, each.json_path, each.type, each.wide) for each in definition.columns],
        short_names=definition.short_names,
    )
    fields = {name: {OPEN: True} for name in definition.status or ()}
    schema_in(crd)["properties"]["status"]["properties"] |= fields
    labels = {BLUEPRINT_LABEL: blueprint}
    crd["metadata"] |= {"labels": labels, "annotations": {DEFINITION: digest(crd)}}
    roles = (
        CLUSTER_ROLE.new(
            f"argosy:{role}:{definition.crd_name}",
            labels=labels | {f"rbac.authorization.k8s.io/aggregate-to-{role}": "true"},
            rules=[{"apiGroups": [definition.group], "resources": [definition.resource], "verbs": verbs}],
        )
        for role, verbs in _VERBS.items()
        if definition.namespaced
    )
    return [Child(crd, retain=True), *map(Child, roles)]


@cache
def _kind(defined: DefinedKind) -> Kind[Instance]:
    class Defined(Instance):
        @classmethod
        def api_kind(cls) -> ApiKind:
            return defined.api_kind

    return Kind(Defined, defined.plural, defined.namespaced, partial(_plan, defined.blueprint))


def _plan(name: str, instance: Instance, world: World) -> Plan:
    blueprint = world.get(Blueprint.api_kind().ref(name))
    revision = active_revision(blueprint, world) if blueprint else None
    if revision is None or revision.spec.target != instance.api_kind():
        state, remedy = ("is not in force", "see its status") if blueprint else ("is gone", "create it again")
        raise Blocked(waiting("", f"Blueprint {name} {state}, so nothing is changed", remedy))
    # The operator's instances have passed the API server.
    if world.mode is not Mode.LIVE and (
        wrong := violations(revision.schema or {}, spec_of(revision, instance), ("spec",))
    ):
        raise Blocked(*wrong)
    seen = children.Observer(instance.ref, world)
    expansion = expand(name, revision, instance, world, seen)
    unserved = children.unserved(name, expansion.made, world)
    plan = Plan(
        objects=[each.child for each in expansion.made if each.step.api_kind not in unserved],
        keep=expansion.kept,
        findings=list(unserved.values()),
        summary=f"Its objects ({len(expansion.made)}) are ready",
    )
    if world.mode is Mode.LIVE:
        failures, plan.progress = seen.report(expansion.made, expansion.pending)
        plan.findings += failures
        if revision.status:
            plan.status, warnings = own_status(name, revision, scope_of(revision, instance), expansion, seen)
            plan.findings += warnings
    return plan
