"""Adds to a comparison what changes on each cluster. Clusters with the same change are told of once."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from argosy.core.apikinds import APPLICATION, APPLICATION_SET, NAMESPACE
from argosy.core.findings import warning
from argosy.core.objects import Obj, Ref, annotations_of, api_kind_of, canonical_json, dig, ref_of
from argosy.core.text import some
from argosy.files.documents import Problem, in_order
from argosy.manifests.deployed import Key, placed, ref_at
from argosy.manifests.jobs import Application
from argosy.preview.changes import Change
from argosy.preview.dangers import judged
from argosy.preview.object_changes import between, changed
from argosy.preview.result import Comparison, Group, Unrendered, Waves
from argosy.preview.targets import Hub, Pair, Target, is_carrier, pairs_of, without_clusters
from argosy.tenancy.model import ADOPTED

if TYPE_CHECKING:
    from argosy.manifests.trees import Tree
    from argosy.preview.workloads import Workloads

NO_CLUSTERS = "the files hold none of its clusters; add their TargetClusters, or compare with the live hub"
Select = Callable[[list[Pair]], list[Pair]]


def with_clusters(
    comparison: Comparison,
    hubs: Sequence[Hub],
    select: Select = list,
    workloads: "Workloads | None" = None,
    base: "Tree | None" = None,
) -> Comparison:
    """Without `workloads`, nothing is fetched or rendered."""
    label = labeller(hubs)
    pairs = select(
        [pair for hub in hubs for pair in pairs_of(hub, None if workloads else _changed_owners(hub))]
    )
    known: dict[str, list[Change]] = {}
    found = [(pair, _carried(pair, known)) for pair in pairs]
    if workloads:
        shown = {hub.name: _told(hub, comparison) for hub in hubs}
        for pair, changes in workloads.changes(pairs, base):
            # A root app deploys Argosy's own resources, whose changes are told already.
            told = shown[pair.hub.name] if pair.target.is_on_hub else ()
            found.append((pair, [change for change in changes if _identity(change.ref) not in told]))
        comparison = _with_failures(comparison, hubs, workloads, label)
    explained = {pair.target.carrier for pair, changes in found if changes}
    explained |= {each.ref for each in comparison.changes if not is_carrier(each.ref, each.owner)}
    carriers = {
        each.ref: each.ref in explained or each.owner in explained
        for each in comparison.changes
        if is_carrier(each.ref, each.owner)
    }
    changes = [judged(change) for change in comparison.changes]
    places: dict[Ref, list[tuple[str, str]]] = defaultdict(list)
    for pair in pairs:
        places[pair.target.owner].append((pair.target.wave, label(pair)))
    rollouts = {owner: _by_wave(dict.fromkeys(its)) for owner, its in places.items()}
    comparison = replace(comparison, changes=changes, carriers=carriers, rollouts=rollouts)
    return comparison.with_groups(_grouped(found, label))


def labeller(hubs: Sequence[Hub]) -> Callable[[Pair], str]:
    """Two hubs may each have a cluster of one name."""

    def label(pair: Pair) -> str:
        cluster = pair.target.cluster
        return f"{pair.hub.name}/{cluster}" if len(hubs) > 1 and cluster != pair.hub.name else cluster

    return label


def _grouped(found: Iterable[tuple[Pair, list[Change]]], label: Callable[[Pair], str]) -> list[Group]:
    places: dict[Hashable, dict[tuple[str, str], None]] = defaultdict(dict)
    examples: dict[Hashable, tuple[Ref, Change]] = {}
    texts: dict[int, str] = {}  # Clusters with equal inputs share their changes.
    for pair, changes in found:
        for change in changes:
            if id(change) not in texts:
                texts[id(change)] = canonical_json(
                    [change.action, change.ref, change.before, change.after, change.danger]
                )
            key = (pair.target.owner, texts[id(change)])
            places[key][pair.target.wave, label(pair)] = None
            examples.setdefault(key, (pair.target.owner, change))
    groups: dict[Hashable, Group] = {}
    for alike, (owner, change) in examples.items():
        if (where := (owner, frozenset(places[alike]))) not in groups:
            groups[where] = Group(owner, _by_wave(places[alike]), [])
        groups[where].changes.append(change)
    return list(groups.values())


def _by_wave(places: Iterable[tuple[str, str]]) -> Waves:
    waves: Waves = {}
    for wave, cluster in places:
        waves.setdefault(wave, []).append(cluster)
    return waves


def _changed_owners(hub: Hub) -> set[Ref]:
    """A rollout that is under way, or that waits, is no change of the files'."""
    changed = {each.ref for each in hub.changes}
    carried = ((ref, owned.owner) for ref, owned in hub.settling.children.items())
    owners = {owner for ref, owner in carried if owner in changed and is_carrier(ref, owner)}
    return owners | {each.owner for each in hub.changes if each.owner and is_carrier(each.ref, each.owner)}


def _carried(pair: Pair, known: dict[str, list[Change]]) -> list[Change]:
    """What a carrier holds for one cluster: a namespace's objects, or a component's Application."""
    (_, before, after), target = pair, pair.target
    if target.delivered is not None:
        return _delivery_changes(_delivered(before), _delivered(after) if after else None, target.cascades)
    if target.carrier.api_kind != APPLICATION_SET:
        return []
    from argosy.fleet.model import applications_glob  # Only here: files without a fleet are quicker.

    # Each cluster's has another name.
    ref = APPLICATION.ref(applications_glob(target.carrier.name), target.carrier.namespace)
    old, new = (_application(each) if each else None for each in (before, after))
    if (key := canonical_json([ref, old, new])) not in known:
        known[key] = [*changed(ref, old, new)] if new else [Change("delete", ref)]
    return known[key]


def _delivery_changes(before: dict[Key, Obj], after: dict[Key, Obj] | None, cascades: bool) -> list[Change]:
    if after is None and cascades:
        # Argosy lifts the Namespace's `Delete=false` first, and all else goes with that.
        return [judged(Change("delete", ref_at(key, obj))) for key, obj in before.items()]
    adopted = {
        key: NAMESPACE.new(ref_of(obj).name)
        for key, obj in (after or {}).items()
        if api_kind_of(obj) == NAMESPACE and ADOPTED in annotations_of(obj)
    }
    return [*between(adopted | before, after, cascades=False)]


def _delivered(target: Target | None) -> dict[Key, Obj]:
    return placed(target.delivered or (), Application(target.name, target.spec)) if target else {}


def _application(target: Target) -> Obj:
    spec = target.spec | {"destination": {"namespace": dig(target.spec, "destination", "namespace")}}
    if "sources" in spec:
        spec["sources"] = {f"[{index}]": source for index, source in enumerate(spec["sources"])}
    return {"spec": spec} | ({"metadata": target.metadata} if target.metadata else {})


def _told(hub: Hub, comparison: Comparison) -> set[tuple[str, str, str]]:
    """The resources that have a change or an error. What is wrong in one may be a credential."""
    refused = {each.resource for each in comparison.errors}
    changed = (each.ref for each in hub.changes if not each.owner)
    return set(map(_identity, (*changed, *(ref for ref in hub.intake.resources if str(ref) in refused))))


def _identity(ref: Ref) -> tuple[str, str, str]:
    return ref.api_kind.group, ref.api_kind.kind, ref.name


def _with_failures(
    comparison: Comparison, hubs: Sequence[Hub], workloads: "Workloads", label: Callable[[Pair], str]
) -> Comparison:
    errors, unrendered = workloads.failures(label)
    problems = [*comparison.problems, *errors]
    for hub in hubs:
        if hub.settling.world.offline:
            touched = {each.ref for each in hub.changes}
            unrendered += [Unrendered(ref, [], NO_CLUSTERS, ref in touched) for ref in without_clusters(hub)]
        elif unknown := sorted(workloads.destinations.unknown):
            problem = f"the hub does not know the Kubernetes version of {some(unknown)}, so one was assumed"
            problems.append(Problem("clusters", 0, warning("", problem, "choose it with --kube-version")))
    existing = comparison.existing.union(problem for problem, is_new in errors.items() if not is_new)
    return replace(comparison, problems=in_order(problems), existing=existing, unrendered=unrendered)
