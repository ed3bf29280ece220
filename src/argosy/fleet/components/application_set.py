"""Renders the ApplicationSet of a component.

Its list names every cluster with the variant and the facts that it has, so nothing that happens to a
cluster's Secret changes or deletes an Application before the rollout has decided so.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from argosy.argocd.application_status import RESOURCES_FINALIZER, has_resources_finalizer
from argosy.argocd.cluster_secret import LEAVING_LABEL
from argosy.core.apikinds import APPLICATION_SET
from argosy.core.marks import COMPONENT_LABEL as COMPONENT_LABEL
from argosy.core.merging import deep_merge
from argosy.core.names import label_value, unique_name
from argosy.core.objects import Obj, annotations_of, canonical_json, dig, is_deleting, json_for_yaml
from argosy.fleet.components import placeholders
from argosy.fleet.components.revisions import Variant
from argosy.fleet.components.rollout.state import ClusterState, State

# On each Application.
CLUSTER_LABEL = "argosy.dev/cluster"
ASSIGNMENT = "argosy.dev/assignment"
REFRESH_REQUESTED = "argosy.dev/refresh-requested"

DEPLOYED = {"key": "variant", "operator": "Exists"}
"""Selects the elements that become Applications."""

MAX_RELEASE_NAME = 53
"""Helm's limit. A release is named after its component or its Application."""

_ESCAPE = ' | toRawJson | trimPrefix "\\"" | trimSuffix "\\""'
# A brace before another would open an action, and so would one before an action of ours.
_OPENING_BRACE = re.compile(r"\{(?=\{|\$\{cluster\.)")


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
        metadata = self.variant.metadata | ({"finalizers": [RESOURCES_FINALIZER]} if self.purge else {})
        return {"spec": spec} | ({"metadata": metadata} if metadata else {})


def application_name(component: str, cluster: str) -> str:
    return unique_name(component, cluster, limit=MAX_RELEASE_NAME)


def applications_glob(component: str) -> str:
    """Matches all that `application_name` gives."""
    return f"{unique_name(component, limit=MAX_RELEASE_NAME).rpartition('-')[0]}-*"


def owning_sets(app: Obj) -> list[str]:
    owners = dig(app, "metadata", "ownerReferences", default=())
    return [owner.get("name") for owner in owners if owner.get("kind") == APPLICATION_SET.kind]


def is_generated(app: Obj, component: str) -> bool:
    """Whether the component's set made it from our template. Anyone can copy a label."""
    return ASSIGNMENT in annotations_of(app) and component in owning_sets(app)


def would_take_workloads(app: Obj, component: str) -> bool:
    """Whether one of ours has the resources finalizer although no removal was decided."""
    undecided = is_generated(app, component) and "-purge@" not in annotations_of(app)[ASSIGNMENT]
    return undecided and not is_deleting(app) and has_resources_finalizer(app)


def assignment_of(state: State, member: ClusterState) -> str:
    """Argo CD writes it onto the Application together with the spec, and so shows that it has."""
    return f"{_shape(state, member).name}@{member.since}"


def render(state: State, namespace: str, elements: list[Obj]) -> Obj:
    """`elements` has the parameters of each cluster: the fields of its state, and its `parameters`."""
    leaving = {"selector": {"matchExpressions": [{"key": LEAVING_LABEL, "operator": "Exists"}]}}
    # Only the cluster generator gives this parameter. So a cluster can leave while its component is paused.
    staying = {"key": "nameNormalized", "operator": "DoesNotExist"}
    merge = {"mergeKeys": ["server"], "generators": [list_generator(elements), {"clusters": leaving}]}
    return APPLICATION_SET.new(
        state.component,
        namespace,
        labels={COMPONENT_LABEL: state.component},
        spec={
            "goTemplate": True,
            "generators": [{"merge": merge, "selector": {"matchExpressions": [DEPLOYED, staying]}}],
            "template": _template(state.component, state.project),
            "templatePatch": _template_patch(
                frozenset(_shape(state, m) for m in state.deployed()),
                any(member.hotfix_facts for member in state.members.values()),
            ),
            # Argosy deletes Applications itself, once it knows what is to become of their workloads.
            "syncPolicy": {"applicationsSync": "create-update", "preserveResourcesOnDeletion": True},
            "preservedFields": {"annotations": [REFRESH_REQUESTED]},
        },
    )


def parameters(state: State, member: ClusterState) -> Obj:
    """What the template needs beside the cluster's state."""
    if not member.revision:
        return {}
    return {"variant": _shape(state, member).name, "label": label_value(member.cluster)}


def application_spec(state: State, member: ClusterState, project: str) -> str:
    """As JSON, the spec that Argo CD makes of the ApplicationSet for this member."""
    return placeholders.fill(
        _spec_text(_shape(state, member), project), member.all_facts | {"server": member.server}
    )


def application_metadata(state: State, member: ClusterState) -> Obj:
    """The labels and annotations that the component asks for on this member's Application."""
    metadata: Obj = placeholders.filled(state.variant(member).metadata, member.all_facts)
    return metadata


@lru_cache(maxsize=256)
def _spec_text(shape: _Shape, project: str) -> str:
    own = {"project": project, "destination": {"server": "${cluster.server}"}}
    return canonical_json(deep_merge(shape.document()["spec"], own))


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


def _shape(state: State, member: ClusterState) -> _Shape:
    return _Shape(state.variant(member), member.held, member.purge)


@lru_cache(maxsize=64)
def _template_patch(shapes: frozenset[_Shape], hotfix_facts: bool) -> str:
    text = _go_template({shape.name: shape.document() for shape in shapes}) if shapes else "{}"
    # Users' text never holds two opening braces here.
    return text.replace("{{index .facts ", "{{index (or .hotfixFacts .facts) ") if hotfix_facts else text


def list_generator(elements: list[Obj]) -> Obj:
    """As text, one element a line. Argo CD compares `elements` with their last version byte by byte, through
    reflection, and stands still for long when hundreds have changed."""
    text = "[\n" + ",\n".join(map(json_for_yaml, elements)) + "\n]\n"
    return {"list": {"elements": [], "elementsYaml": text}}


def _template(component: str, project: str) -> Obj:
    return {
        "metadata": {
            "name": "{{.application}}",
            "labels": {COMPONENT_LABEL: component, CLUSTER_LABEL: "{{.label}}"},
            "annotations": {ASSIGNMENT: '{{.variant}}@{{default "" .since}}'},
        },
        "spec": {"project": project, "destination": {"server": "{{.server}}"}},
    }


def _go_template(documents: Mapping[str, Any]) -> str:
    """One template that gives the document whose key is the parameter `variant`, with `facts` filled in.

    What the documents share is written once, so that it grows with the overrides and not with the clusters.
    """
    values = list(documents.values())
    if all(value is values[0] for value in values):
        return _literal(canonical_json(values[0]))
    if all(isinstance(value, dict) for value in values) and set.intersection(*map(set, values)):
        return _map(documents)
    if all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        items = ({name: value[i] for name, value in documents.items()} for i in range(len(values[0])))
        return f"[{','.join(map(_go_template, items))}]"
    return _branches(documents)


def _map(documents: Mapping[str, Any]) -> str:
    by_key: dict[str, dict[str, Any]] = defaultdict(dict)
    for name, document in documents.items():
        for key, value in document.items():
            by_key[key][name] = value
    shared, optional = [], []
    for key, values in sorted(by_key.items()):
        entry = f"{_literal(canonical_json(key))}:{_go_template(values)}"
        if len(values) == len(documents):
            shared.append(entry)
        else:
            optional.append(f"{_action('if', values)},{entry}{{{{end}}}}")
    return f"{{{','.join(shared)}{''.join(optional)}}}"


def _branches(documents: Mapping[str, Any]) -> str:
    by_text: dict[str, list[str]] = defaultdict(list)
    for name, document in documents.items():
        by_text[canonical_json(document)].append(name)
    *rare, (commonest, _) = sorted(by_text.items(), key=lambda pair: (len(pair[1]), pair[0]))
    if not rare:
        return _literal(commonest)
    branches = (
        _action("else if" if i else "if", names) + _literal(text) for i, (text, names) in enumerate(rare)
    )
    return f"{''.join(branches)}{{{{else}}}}{_literal(commonest)}{{{{end}}}}"


def _action(keyword: str, variants: Iterable[str]) -> str:
    return f"{{{{{keyword} eq .variant {' '.join(map(canonical_json, sorted(variants)))}}}}}"


def _literal(json_text: str) -> str:
    pieces = placeholders.pieces_of(_OPENING_BRACE.sub('{{"{"}}', json_text))
    return "".join(
        piece if isinstance(piece, str) else f'{{{{index .facts "{piece.fact}"{_ESCAPE * piece.escapes}}}}}'
        for piece in pieces
    )
