"""Reads and writes a rollout's state. Nothing else knows where or how it is kept.

It is kept on the component's ApplicationSet, so that one compare-and-swap both takes a step and records it:
the record in an annotation, each cluster's state in its element of the list, and the revisions and hotfixes,
which could outgrow an annotation, in a second generator that generates nothing.
"""

from dataclasses import replace

import msgspec

from argosy.core.findings import Blocked, conflict
from argosy.core.objects import Obj, annotations_of, canonical_json, dig, json_for_yaml, ref_of, with_metadata
from argosy.core.plan import Child
from argosy.fleet.components import application_set
from argosy.fleet.components.history import outbox
from argosy.fleet.components.revisions import RenderError
from argosy.fleet.components.rollout.state import FORMAT, ClusterState, RolloutRecord, State

STATE = "argosy.dev/rollout"
OUTBOX = "argosy.dev/history-outbox"
MAX_SIZE = 1_000_000
"""Bytes of the ApplicationSet. Argo CD adds its status, and etcd takes 1.5 MiB."""

_MAX_ANNOTATIONS = 250_000

# Of this, the commonest reason to wait, only the name before it is stored.
_NOT_HEALTHY = " is not healthy here yet"


def write(state: State, namespace: str) -> Child:
    members = (member for _, member in sorted(state.members.items()))
    obj = application_set.render(state, namespace, [_element(state, member) for member in members])
    contents = sorted((state.contents | state.patches).items())
    archive = [{"revision": name, "content": content} for name, content in contents]
    never = {"selector": {"matchExpressions": [application_set.DEPLOYED]}}
    obj["spec"]["generators"].append(application_set.list_generator(archive) | never)
    annotations = obj["metadata"]["annotations"] = {STATE: canonical_json(state.record)}
    if state.outbox != outbox.Outbox():
        room = _MAX_ANNOTATIONS - len(annotations[STATE].encode())
        annotations[OUTBOX] = outbox.encode(state.outbox, sorted(state.members), room)
    if state.version:
        obj["metadata"]["resourceVersion"] = state.version
    return Child(obj)


def size_of(child: Child) -> int:
    """Without the outbox, which has a limit of its own: history must stop no rollout."""
    return len(
        canonical_json(with_metadata(child.obj, annotations={STATE: annotations_of(child.obj)[STATE]}))
    )


def largest_size(before: State, after: State, namespace: str) -> int:
    """Of the ApplicationSet, while the clusters go from one state to the other in any order."""

    def size(state: State, name: str) -> int:
        return len(canonical_json(json_for_yaml(_element(state, state.members[name]))))

    # The template then has the variants of both, and each cluster has the larger of its two elements.
    members = after.members | {f"{name}\n": member for name, member in before.members.items()}
    both = replace(after, members=members, contents=before.contents | after.contents)
    both.patches = before.patches | after.patches
    smaller = (min(size(before, name), size(after, name)) for name in before.members.keys() & after.members)
    return size_of(write(both, namespace)) - sum(smaller)


def _element(state: State, member: ClusterState) -> Obj:
    element: Obj = msgspec.to_builtins(member) | application_set.parameters(state, member)
    if member.waits_for in state.record.windows:
        element["window"] = state.record.windows.index(element.pop("waitsFor"))
    elif member.waits_for:
        element["waitsFor"] = member.waits_for.removesuffix(_NOT_HEALTHY)
    return element


def state_in(stored: Obj | None, component: str) -> State:
    """A new state where there is none. One that cannot be read blocks: guessing could skip waves."""
    state = State(component, version=dig(stored, "metadata", "resourceVersion", default=""))
    if stored is None or STATE not in annotations_of(stored):
        return state
    try:
        state.record = msgspec.json.decode(annotations_of(stored)[STATE], type=RolloutRecord)
        if state.record.format != FORMAT:
            raise ValueError(f"it has format {state.record.format}, and this Argosy knows {FORMAT}")
        state.project = dig(stored, "spec", "template", "spec", "project", default="default")
        merged, archive = stored["spec"]["generators"]
        clusters = merged["merge"]["generators"][0]
        for member in msgspec.json.decode(clusters["list"]["elementsYaml"], type=list[ClusterState]):
            state.members[member.cluster] = member
            if member.waits_for and " " not in member.waits_for:
                member.waits_for += _NOT_HEALTHY
            if member.window is not None:
                member.waits_for, member.window = state.record.windows[member.window], None
        for element in msgspec.json.decode(archive["list"]["elementsYaml"], type=list[dict[str, str]]):
            kept = state.patches if "@" in element["revision"] else state.contents
            kept[element["revision"]] = element["content"]
        state.outbox = outbox.decode(annotations_of(stored).get(OUTBOX, "{}"), sorted(state.members))
        state.verify()
    except (ValueError, LookupError, TypeError, RecursionError, Blocked, RenderError) as damage:
        problem = f"the rollout's state on {ref_of(stored)} cannot be read ({damage})"
        remedy = "restore it, or delete it, which keeps the workloads and starts again at the first wave"
        raise Blocked(conflict("", problem, remedy, "StateUnreadable")) from None
    return state
