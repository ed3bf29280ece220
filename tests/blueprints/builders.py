"""Blueprints and instances for tests, and a small stand-in for the passes of the operator."""

from pathlib import Path

import yaml

from argosy.core.apikinds import CLUSTER_ROLE, CONFIG_MAP, CRD, DEPLOYMENT, NAMESPACE, SECRET
from argosy.core.merging import deep_merge
from argosy.core.objects import ApiKind, api_kind_of, ref_of
from argosy.core.openapi import OPEN
from argosy.core.snapshot import Snapshot
from argosy.core.stamping import stamped_child
from argosy.core.world import Api, Mode
from argosy.kinds import CATALOG

EXAMPLES = Path(__file__).parents[2] / "examples" / "blueprints"
BLUEPRINT = ApiKind("argosy.dev/v1", "Blueprint")
WIDGET = ApiKind("example.com/v1", "Widget")
ANYTHING = {"type": "object", OPEN: True}
APIS = {
    **{kind: Api("", True) for kind in (CONFIG_MAP, SECRET, DEPLOYMENT)},
    **{kind: Api("", False) for kind in (NAMESPACE, CLUSTER_ROLE, CRD)},
    **{kind.api_kind: Api(kind.plural, kind.namespaced) for kind in CATALOG.kinds},
}


def example(name):
    return list(yaml.safe_load_all((EXAMPLES / f"{name}.yaml").read_text()))


def card(name="card", namespace=None, *, data=None, **entry):
    """An entry that makes a ConfigMap."""
    return {"template": CONFIG_MAP.new(name, namespace, data=data or {}), **entry}


def defining(*resources, name="widget", kind="Widget", scope="Namespaced", schema=ANYTHING, **spec):
    defines = {"group": "example.com", "kind": kind, "scope": scope, "schema": schema}
    return BLUEPRINT.new(name, spec={"defines": defines, "resources": list(resources), **spec})


def extending(*resources, name="cards", kind="XNamespace", **spec):
    return BLUEPRINT.new(name, spec={"extends": kind, "resources": list(resources), **spec})


def team(name="shop", labels=None, **parameters):
    spec = {"owner": {"team": name, "email": "a@example.com"}, "parameters": parameters}
    obj = ApiKind("argosy.dev/v1", "XNamespace").new(name, labels=labels, spec=spec)
    return deep_merge(obj, {"metadata": {"uid": name}})


def widget(name="w", namespace="team", **spec):
    return WIDGET.new(name, namespace, spec=spec)


def plan(obj, *others, mode=Mode.OFFLINE, previous=None, apis=None):
    world = Snapshot([obj, *others], mode=mode, apis=APIS | (apis or {}))
    world.previous = previous
    return CATALOG.kinds_in(world)[api_kind_of(obj)].plan(obj, world)


def tear_down(blueprint, *others):
    world = Snapshot([blueprint, *others], mode=Mode.LIVE, apis=APIS)
    return CATALOG.kinds_in(world)[BLUEPRINT].teardown(blueprint, world)


def messages(result):
    return [str(finding) for finding in result.findings]


def names(result):
    return [child.ref.name for child in result.objects]


def applied(owner, result):
    """The children of a plan, as the engine would store them."""
    return [stamped_child(child, ref_of(owner)) for child in result.objects]


def in_force(blueprint, *others):
    """The Blueprint with the status that the operator gives it, followed by its established CRD."""
    made = applied(blueprint, plan(blueprint, *others, mode=Mode.LIVE))
    for obj in made:
        obj["status"] = {"conditions": [{"type": "Established", "status": "True"}]}
    result = plan(blueprint, *others, *made, mode=Mode.LIVE)
    return [blueprint | {"status": result.status}, *made]


def edited(stored, **spec):
    return stored | {"spec": stored["spec"] | spec}
