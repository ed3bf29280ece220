"""What becomes of a set's Applications when a component generates them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec

from argosy.argocd.application_status import REFRESH, state_of
from argosy.argocd.cluster_secret import IN_CLUSTER_NAME, IN_CLUSTER_SERVER
from argosy.core.apikinds import APPLICATION
from argosy.core.findings import field_name
from argosy.core.objects import Obj, annotations_of, canonical_json, dig, is_deleting, labels_of, ref_of
from argosy.fleet.components.application_set import application_metadata, application_spec
from argosy.fleet.components.origins import leaves
from argosy.fleet.components.revisions import sources_in
from argosy.fleet.components.rollout.state import ClusterState, State
from argosy.migrate.importing.applications import source_of
from argosy.migrate.importing.secrets import is_secret, replaced
from argosy.offline.rendering import HIDDEN
from argosy.preview.changes import Change, compared

_NOT_THE_TEMPLATES = ("argosy.dev/", REFRESH, "argocd.argoproj.io/hydrate", "notified.notifications.")
_HOOK_FINALIZERS = ("pre-delete-finalizer.argocd.argoproj.io", "post-delete-finalizer.argocd.argoproj.io")


@dataclass
class Comparison:
    changes: list[Change] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)
    """Whatever could touch a workload."""
    names: dict[str, str] = field(default_factory=dict)
    """Of the Applications, by cluster."""


def compare(apps: list[Obj], state: State) -> Comparison:
    """`state` is the component's at a completed revision."""
    result = Comparison()
    servers = {IN_CLUSTER_NAME: IN_CLUSTER_SERVER} | {name: m.server for name, m in state.members.items()}
    by_server = defaultdict(list)
    for app in apps:
        by_server[_server_of(app["spec"], servers)].append(app)
    for name, member in sorted(state.members.items()):
        found = by_server.pop(member.server, [])
        if member.stalled:
            result.obstacles.append(f"{name} would stall: {member.stalled}")
        elif len(found) != 1:
            result.obstacles.append(
                f"{name} has {len(found)} Applications of the set, and would get just one"
            )
        else:
            result.names[name] = ref_of(found[0]).name
            wanted = _generated(state, member, found[0])
            result.obstacles += (f"{result.names[name]}: {why}" for why in _obstacles(found[0], wanted))
            result.changes += compared(ref_of(wanted), None, _shown(found[0]), _shown(wanted))
    for app in (app for found in by_server.values() for app in found):
        result.obstacles.append(
            f"{ref_of(app).name} deploys to a cluster that the component would not select"
        )
    return result


def _generated(state: State, member: ClusterState, app: Obj) -> Obj:
    _, namespace, name = ref_of(app)
    spec = msgspec.json.decode(application_spec(state, member, state.project))
    return APPLICATION.new(name, namespace, **application_metadata(state, member), spec=spec)


def _server_of(spec: Obj, servers: Mapping[str, str]) -> str:
    to = spec.get("destination") or {}
    return str(to.get("server") or servers.get(to.get("name", ""), "")).rstrip("/")


def _obstacles(app: Obj, wanted: Obj) -> Iterator[str]:
    try:
        before, after = _essence(app), _essence(wanted)
    except ValueError as unreadable:
        yield f"helm.values {unreadable}"
        return
    for key in sorted(before.keys() | after.keys()):
        if before.get(key) != after.get(key):
            yield f"its {key} would change"
    if is_deleting(app):
        yield "it is being deleted"
    # A new spec, or a new policy, is an occasion for Argo CD to sync.
    heals = dig(app, "spec", "syncPolicy", "automated", "selfHeal")
    stays_manual = "automated" not in wanted["spec"]["syncPolicy"]
    if not (heals or stays_manual) and (sync := state_of(app).sync) != "Synced":
        yield f"it is {sync}, and Argo CD might sync it; sync it first"


def _essence(app: Obj) -> dict[str, str]:
    """By field, all that decides which objects it makes. Two spellings of one thing come out the same."""
    spec = app["spec"]
    sources = [_canonical(source, ref_of(app).name) for source in sources_in(spec)]
    essence = {
        "project": spec.get("project"),
        "destination": {"namespace": dig(spec, "destination", "namespace")},
        **({"source": sources[0]} if len(sources) == 1 else {"sources": dict(enumerate(sources))}),
    }
    return {field_name(path): canonical_json(value) for path, value in leaves(essence)}


def _canonical(source: Obj, application: str) -> Obj:
    fields = source_of(source)
    for tool in ("helm", "kustomize", "directory"):
        if options := {key: value for key, value in fields.pop(tool, {}).items() if value}:
            fields[tool] = options
    usual = {"targetRevision": "HEAD"}
    if fields.keys() & {"chart", "helm", "values", "valueFiles"}:
        usual["releaseName"] = application
    if not fields.keys() & {"chart", "ref"}:
        usual["path"] = "."
    return usual | fields


def _shown(app: Obj) -> Obj:
    def own(entries: Mapping[str, str]) -> Obj:
        return {key: text for key, text in entries.items() if not key.startswith(_NOT_THE_TEMPLATES)}

    def hidden(name: str, value: Any) -> Any:
        return HIDDEN if is_secret(name, value) else value

    finalizers = [
        f for f in dig(app, "metadata", "finalizers", default=()) if not f.startswith(_HOOK_FINALIZERS)
    ]
    metadata = {
        "labels": own(labels_of(app)),
        "annotations": own(annotations_of(app)),
        "finalizers": finalizers,
    }
    shown: Obj = replaced({"metadata": {k: v for k, v in metadata.items() if v}, "spec": app["spec"]}, hidden)
    return shown
