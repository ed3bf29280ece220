"""What becomes of a set's Applications when a component generates them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from argosy.argocd.application_status import REFRESH, state_of
from argosy.argocd.cluster_secret import IN_CLUSTER_NAME, IN_CLUSTER_SERVER, TYPE_LABEL
from argosy.core.apikinds import APPLICATION
from argosy.core.findings import field_name
from argosy.core.objects import Obj, annotations_of, canonical_json, dig, is_deleting, labels_of, ref_of
from argosy.fleet.components.application_set import application_metadata, application_spec
from argosy.fleet.components.origins import leaves
from argosy.fleet.components.revisions import sources_in
from argosy.fleet.components.rollout.state import ClusterState, State
from argosy.migrate.importing.applications import deploys_here, source_of
from argosy.migrate.importing.secrets import is_secret, replaced
from argosy.offline.rendering import HIDDEN
from argosy.preview.changes import Change, compared

_NOT_THE_TEMPLATES = ("argosy.dev/", REFRESH, "argocd.argoproj.io/hydrate", "notified.notifications.")
_MAX_STEP = 160
_HOOK_FINALIZERS = ("pre-delete-finalizer.argocd.argoproj.io", "post-delete-finalizer.argocd.argoproj.io")


@dataclass
class Comparison:
    changes: list[Change] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)
    """Whatever could touch a workload."""
    names: dict[str, str] = field(default_factory=dict)
    """Of the Applications, by cluster."""


class _Pairing(NamedTuple):
    members: list[tuple[ClusterState, list[Obj]]]
    """Each with the Applications that deploy to it."""
    strays: list[Obj]


def compare(apps: list[Obj], state: State) -> Comparison:
    """`state` is the component's at a completed revision."""
    result, (members, strays) = Comparison(), _paired(apps, state)
    for member, found in members:
        if member.stalled:
            result.obstacles.append(f"{member.cluster} would stall: {member.stalled}")
        elif len(found) != 1:
            result.obstacles.append(
                f"{member.cluster} has {len(found)} Applications of the set, and would get just one"
            )
        else:
            app, wanted = found[0], _generated(state, member, found[0])
            name = result.names[member.cluster] = ref_of(app).name
            reasons = (*_differences(app, wanted, _essence), *_occasions(app, wanted))
            result.obstacles += (f"{name}: {why}" for why in reasons)
            result.changes += compared(ref_of(wanted), None, _shown(app), _shown(wanted))
    result.obstacles += map(_not_selected, strays)
    return result


def reversals(apps: list[Obj], state: State) -> list[str]:
    """What a set that generates the same as `state` would do to a component's Applications."""
    members, strays = _paired(apps, state)
    texts: list[str] = []
    for member, found in members:
        if not found:
            texts.append(f"cluster {member.cluster} would get an Application")
        for app in found:
            if not member.stalled and ref_of(app).name != member.application:
                texts.append(f"{ref_of(app).name} would give way to {member.application}")
            changes = (
                [f"it may change, since {member.stalled}"]
                if member.stalled
                else _differences(app, _generated(state, member, app), _with_policy)
            )
            texts += (f"{ref_of(app).name}: {change}" for change in changes)
    return [*texts, *(f"{ref_of(app).name} would be deleted, and its workloads would stay" for app in strays)]


def _paired(apps: list[Obj], state: State) -> _Pairing:
    servers = {IN_CLUSTER_NAME: IN_CLUSTER_SERVER} | {name: m.server for name, m in state.members.items()}
    by_server = defaultdict(list)
    for app in apps:
        by_server[_server_of(app["spec"], servers)].append(app)
    members = [(member, by_server.pop(member.server, [])) for _, member in sorted(state.members.items())]
    return _Pairing(members, [app for found in by_server.values() for app in found])


def _not_selected(app: Obj) -> str:
    _, namespace, name = ref_of(app)
    if not deploys_here(app):
        return f"{name} deploys to a cluster that the component would not select"
    secret = f"{IN_CLUSTER_NAME} -n {namespace}"
    return (
        f"{name} deploys to Argo CD's own cluster, which the component would not select. If that has no "
        "cluster Secret, make one, which other sets and components may then select too: "
        f"`kubectl create secret generic {secret} --from-literal=name={IN_CLUSTER_NAME} "
        f"--from-literal=server={IN_CLUSTER_SERVER} && kubectl label secret {secret} {TYPE_LABEL}=cluster`"
    )


def _generated(state: State, member: ClusterState, app: Obj) -> Obj:
    _, namespace, name = ref_of(app)
    spec = msgspec.json.decode(application_spec(state, member, state.project))
    return APPLICATION.new(name, namespace, **application_metadata(state, member), spec=spec)


def _server_of(spec: Obj, servers: Mapping[str, str]) -> str:
    to = spec.get("destination") or {}
    return str(to.get("server") or servers.get(to.get("name", ""), "")).rstrip("/")


def _differences(app: Obj, wanted: Obj, aspect: Callable[[Obj], Obj]) -> Iterator[str]:
    try:
        before, after = aspect(app), aspect(wanted)
    except ValueError as unreadable:
        yield f"helm.values {unreadable}"
        return
    old, new, shown_old, shown_new = map(_by_field, (before, after, _hiding(before), _hiding(after)))
    for key in sorted(old.keys() | new.keys()):
        if old.get(key) != new.get(key):
            step = f" from {shown_old.get(key, 'nothing')} to {shown_new.get(key, 'nothing')}"
            yield f"its {key} would change{step if len(step) <= _MAX_STEP else ''}"


def _by_field(fields: Obj) -> dict[str, str]:
    return {field_name(path): canonical_json(value) for path, value in leaves(fields)}


def _occasions(app: Obj, wanted: Obj) -> Iterator[str]:
    """A new spec, or a new policy, is an occasion for Argo CD to sync."""
    if is_deleting(app):
        yield "it is being deleted"
    if (after := _automation(wanted)) is None:
        return
    before, state = _automation(app) or set(), state_of(app)
    if not ("selfHeal" in before and after <= before and _options(app) == _options(wanted)):
        if state.sync != "Synced":
            yield f"it is {state.sync}, and Argo CD might sync it; sync it first"
        elif not state.current:
            yield "its spec has yet to be compared with the cluster; try again in a moment"
    for rule in _ignored(app):
        if rule not in _ignored(wanted):
            yield f"without its ignoreDifferences for {rule.get('kind')}, Argo CD might overwrite fields"


def is_automated(app: Obj) -> bool:
    return _automation(app) is not None


def _automation(app: Obj) -> set[str] | None:
    """What automatic sync does besides, if it is on. RollingSync switches it off, and leaves those."""
    automated = dig(app, "spec", "syncPolicy", "automated")
    if automated is None or automated.get("enabled") is False:
        return None
    return {switch for switch, on in automated.items() if on} - {"enabled"}


def _options(app: Obj) -> set[str]:
    return set(dig(app, "spec", "syncPolicy", "syncOptions", default=())) - {"CreateNamespace=false"}


def _ignored(app: Obj) -> list[Obj]:
    rules = dig(app, "spec", "ignoreDifferences", default=())
    return [{key: value for key, value in rule.items() if value} for rule in rules]


def _essence(app: Obj) -> Obj:
    """All that decides which objects it makes. Two spellings of one thing come out the same."""
    spec = app["spec"]
    sources = [_canonical(source, ref_of(app).name) for source in sources_in(spec)]
    return {
        "project": spec.get("project"),
        "destination": {"namespace": dig(spec, "destination", "namespace")},
        **({"source": sources[0]} if len(sources) == 1 else {"sources": dict(enumerate(sources))}),
    }


def _with_policy(app: Obj) -> Obj:
    switches = _automation(app)
    automated = dict.fromkeys(switches or (), True) | {"enabled": switches is not None}
    policy = {"automated": automated, "syncOptions": sorted(_options(app))}
    return _essence(app) | {"syncPolicy": policy, "ignoreDifferences": _ignored(app)}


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

    finalizers = [
        f for f in dig(app, "metadata", "finalizers", default=()) if not f.startswith(_HOOK_FINALIZERS)
    ]
    metadata = {
        "labels": own(labels_of(app)),
        "annotations": own(annotations_of(app)),
        "finalizers": finalizers,
    }
    return _hiding({"metadata": {k: v for k, v in metadata.items() if v}, "spec": app["spec"]})


def _hiding(fields: Obj) -> Obj:
    shown: Obj = replaced(fields, lambda name, value: HIDDEN if is_secret(str(name), value) else value)
    return shown
