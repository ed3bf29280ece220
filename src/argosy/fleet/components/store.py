"""Reads and writes a rollout's state. Nothing else knows where or how it is kept.

It is kept on the component's ApplicationSet, so that one compare-and-swap both takes a step and records it:
the record in an annotation, each cluster's state in its element of the list, and the revisions, which could
outgrow an annotation, in a second generator that generates nothing.
"""

from typing import TypeVar

import msgspec

from argosy.core.findings import Blocked, conflict
from argosy.core.objects import Obj, annotations_of, canonical_json, dig, ref_of
from argosy.fleet.components import application_set
from argosy.fleet.components.revisions import RenderError
from argosy.fleet.components.rollout.state import FORMAT, ClusterState, RolloutRecord, State

STATE = "argosy.dev/rollout"

T = TypeVar("T")


def encode(state: State, namespace: str, project: str, stored: Obj | None) -> Obj:
    """The write is a compare-and-swap on `stored`, from which the state was read."""
    members = (member for _, member in sorted(state.members.items()))
    elements = [msgspec.to_builtins(member) | application_set.parameters(state, member) for member in members]
    obj = application_set.render(state, namespace, project, elements)
    archive = [{"revision": name, "content": content} for name, content in sorted(state.contents.items())]
    never = {"selector": {"matchExpressions": [application_set.DEPLOYED]}}
    obj["spec"]["generators"].append(application_set.list_generator(archive) | never)
    obj["metadata"]["annotations"] = {STATE: canonical_json(state.record)}
    if version := dig(stored, "metadata", "resourceVersion"):
        obj["metadata"]["resourceVersion"] = version
    return obj


def project_of(stored: Obj) -> str:
    return str(dig(stored, "spec", "template", "spec", "project", default="default"))


def state_in(stored: Obj | None, component: str) -> State:
    """A new state where there is none. One that cannot be read blocks: guessing could skip waves."""
    if stored is None or STATE not in annotations_of(stored):
        return State(component)
    try:
        record = msgspec.json.decode(annotations_of(stored)[STATE], type=RolloutRecord)
        if record.format != FORMAT:
            raise ValueError(f"it has format {record.format}, and this Argosy knows {FORMAT}")
        clusters, archive = stored["spec"]["generators"]
        members = _elements_of(clusters["merge"]["generators"][0], list[ClusterState])
        contents = {
            element["revision"]: element["content"] for element in _elements_of(archive, list[dict[str, str]])
        }
        state = State(component, record, {member.cluster: member for member in members}, contents)
        state.verify()
    except (ValueError, LookupError, TypeError, RecursionError, Blocked, RenderError) as damage:
        problem = f"the rollout's state on {ref_of(stored)} cannot be read ({damage})"
        remedy = "restore it, or delete it, which keeps the workloads and starts again at the first wave"
        raise Blocked(conflict("", problem, remedy, "StateUnreadable")) from None
    return state


def _elements_of(generator: Obj, shape: type[T]) -> T:
    return msgspec.json.decode(generator["list"]["elementsYaml"], type=shape)
