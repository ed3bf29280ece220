"""The ApplicationSet of a component: at once the rollout's memory and its effect.

Its list names every cluster with the variant and the facts that it has, so nothing that happens to a
cluster's Secret changes or deletes an Application before the rollout has decided so.
"""

from functools import lru_cache
from typing import NamedTuple, TypeVar

import msgspec

from argosy.argocd.application_status import RESOURCES_FINALIZER
from argosy.argocd.cluster_secret import LEAVING_LABEL
from argosy.core.apikinds import APPLICATION_SET
from argosy.core.findings import Blocked, conflict
from argosy.core.merging import deep_merge
from argosy.core.names import label_value, unique_name
from argosy.core.objects import Obj, annotations_of, canonical_json, dig, json_for_yaml, ref_of
from argosy.fleet.components import placeholders
from argosy.fleet.components.revisions import Unfit, Variant
from argosy.fleet.components.state import FORMAT, Header, Member, State
from argosy.fleet.components.template import template_of

STATE = "argosy.dev/rollout"

# On each Application.
COMPONENT_LABEL = "argosy.dev/component"
CLUSTER_LABEL = "argosy.dev/cluster"
ASSIGNMENT = "argosy.dev/assignment"
REFRESH_REQUESTED = "argosy.dev/refresh-requested"

MAX_RELEASE_NAME = 53
"""Helm's limit. A release is named after its component or its Application."""


T = TypeVar("T")


class _Shape(NamedTuple):
    """All that the template needs to know of a member, apart from its facts."""

    variant: Variant
    held: bool
    purge: bool

    @property
    def name(self) -> str:
        return self.variant.id + ("-held" if self.held else "") + ("-purge" if self.purge else "")

    def document(self) -> Obj:
        spec = self.variant.spec
        if self.held:
            spec = spec | {"syncPolicy": {k: v for k, v in spec["syncPolicy"].items() if k != "automated"}}
        # Until then no Application has the finalizer, so no accident can take workloads along.
        return {"spec": spec} | ({"metadata": {"finalizers": [RESOURCES_FINALIZER]}} if self.purge else {})


def application_name(component: str, cluster: str) -> str:
    return unique_name(component, cluster, limit=MAX_RELEASE_NAME)


def assignment_of(state: State, member: Member) -> str:
    """Argo CD writes it onto the Application together with the spec, and so shows that it has."""
    return f"{_shape(state, member).name}@{member.since}"


def application_set(state: State, namespace: str, project: str, stored: Obj | None) -> Obj:
    """The write is a compare-and-swap on `stored`, from which the state was read."""
    shapes, elements = set(), []
    for member in sorted(state.members.values(), key=lambda member: member.cluster):
        element = msgspec.to_builtins(member)
        if member.revision:
            shapes.add(shape := _shape(state, member))
            element |= {"variant": shape.name, "label": label_value(member.cluster)}
        elements.append(element)
    obj = APPLICATION_SET.new(
        state.component,
        namespace,
        labels={COMPONENT_LABEL: state.component},
        annotations={STATE: canonical_json(state.header)},
        spec={
            "goTemplate": True,
            "generators": _generators(elements, state.contents),
            "template": _template(state.component, project),
            "templatePatch": _template_patch(frozenset(shapes)),
            # Argosy deletes Applications itself, once it knows what is to become of their workloads.
            "syncPolicy": {"applicationsSync": "create-update", "preserveResourcesOnDeletion": True},
            "preservedFields": {"annotations": [REFRESH_REQUESTED]},
        },
    )
    if version := dig(stored, "metadata", "resourceVersion"):
        obj["metadata"]["resourceVersion"] = version
    return obj


def application_spec(state: State, member: Member, project: str) -> str:
    """As JSON, the spec that Argo CD makes of the ApplicationSet for this member."""
    return placeholders.fill(
        _spec_text(_shape(state, member), project), member.facts | {"server": member.server}
    )


@lru_cache(maxsize=256)
def _spec_text(shape: _Shape, project: str) -> str:
    own = {"project": project, "destination": {"server": "${cluster.server}"}}
    return canonical_json(deep_merge(shape.document()["spec"], own))


def project_of(stored: Obj) -> str:
    return str(dig(stored, "spec", "template", "spec", "project", default="default"))


def state_in(stored: Obj | None, component: str) -> State:
    """A new state where there is none. One that cannot be read blocks: guessing could skip waves."""
    if stored is None or STATE not in annotations_of(stored):
        return State(component)
    try:
        header = msgspec.json.decode(annotations_of(stored)[STATE], type=Header)
        if header.format != FORMAT:
            raise ValueError(f"it has format {header.format}, and this Argosy knows {FORMAT}")
        clusters, archive = stored["spec"]["generators"]
        members = _elements_of(clusters["merge"]["generators"][0], list[Member])
        contents = {
            element["revision"]: element["content"] for element in _elements_of(archive, list[dict[str, str]])
        }
        state = State(component, header, {member.cluster: member for member in members}, contents)
        state.verify()
    except (ValueError, LookupError, TypeError, RecursionError, Blocked, Unfit) as damage:
        problem = f"the rollout's state on {ref_of(stored)} cannot be read ({damage})"
        remedy = "restore it, or delete it, which keeps the workloads and starts again at the first wave"
        raise Blocked(conflict("", problem, remedy, "StateUnreadable")) from None
    return state


def generator_error(stored: Obj | None) -> str:
    """Why Argo CD could not write the Applications, if it says so."""
    conditions = dig(stored, "status", "conditions", default=())
    errors = (c for c in conditions if (c.get("type"), c.get("status")) == ("ErrorOccurred", "True"))
    return next((str(condition.get("message", "")) for condition in errors), "")


def trim(stored: Obj) -> Obj:
    """Argo CD lists every Application in the status, and rewrites that list all the time."""
    message = generator_error(stored)
    conditions = [{"type": "ErrorOccurred", "status": "True", "message": message}] if message else []
    return stored | {"status": {"conditions": conditions}}


def _shape(state: State, member: Member) -> _Shape:
    return _Shape(state.variant(member), member.held, member.purge)


@lru_cache(maxsize=64)
def _template_patch(shapes: frozenset[_Shape]) -> str:
    return template_of({shape.name: shape.document() for shape in shapes}) if shapes else "{}"


def _generators(elements: list[Obj], contents: dict[str, str]) -> list[Obj]:
    deployed = {"key": "variant", "operator": "Exists"}
    leaving = {"selector": {"matchExpressions": [{"key": LEAVING_LABEL, "operator": "Exists"}]}}
    # Only the cluster generator gives this parameter. So a cluster can leave while its component is paused.
    staying = {"key": "nameNormalized", "operator": "DoesNotExist"}
    merge = {"mergeKeys": ["server"], "generators": [_list_generator(elements), {"clusters": leaving}]}
    # The second generates nothing. It keeps the revisions, which could outgrow an annotation.
    archive = [{"revision": name, "content": content} for name, content in sorted(contents.items())]
    return [
        {"merge": merge, "selector": {"matchExpressions": [deployed, staying]}},
        {**_list_generator(archive), "selector": {"matchExpressions": [deployed]}},
    ]


def _list_generator(elements: list[Obj]) -> Obj:
    """As text, one element a line. Argo CD compares `elements` with their last version byte by byte, through
    reflection, and stands still for long when hundreds have changed."""
    text = "[\n" + ",\n".join(map(json_for_yaml, elements)) + "\n]\n"
    return {"list": {"elements": [], "elementsYaml": text}}


def _elements_of(generator: Obj, shape: type[T]) -> T:
    return msgspec.json.decode(generator["list"]["elementsYaml"], type=shape)


def _template(component: str, project: str) -> Obj:
    return {
        "metadata": {
            "name": "{{.application}}",
            "labels": {COMPONENT_LABEL: component, CLUSTER_LABEL: "{{.label}}"},
            "annotations": {ASSIGNMENT: '{{.variant}}@{{default "" .since}}'},
        },
        "spec": {"project": project, "destination": {"server": "{{.server}}"}},
    }
