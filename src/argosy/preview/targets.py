"""The Applications that the planners lead to: one for each app, and for each cluster of a component."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from argosy.argocd.cluster_secret import IN_CLUSTER_NAME, is_in_cluster
from argosy.core.apikinds import APPLICATION, APPLICATION_SET
from argosy.core.findings import Blocked
from argosy.core.objects import ApiKind, Obj, Ref, annotations_of, dig, labels_of, ref_of
from argosy.core.world import Mode, World
from argosy.offline.intake import Intake
from argosy.offline.settling import Settling
from argosy.offline.workbench import Workbench
from argosy.preview.changes import Change
from argosy.tenancy.delivery.applications import CLUSTER, STAGE, Stage
from argosy.tenancy.model.travel import objects_in

if TYPE_CHECKING:
    from argosy.fleet.components.rollout.state import State

_COMPONENT, _APP = "FleetComponent", ApiKind("argosy.dev/v1", "XArgoApp")


class Hub(NamedTuple):
    """One cluster that runs Argosy, with the files laid over what it held before: `settling.world.base`."""

    name: str
    intake: Intake
    settling: Settling
    changes: list[Change]


@dataclass(frozen=True, eq=False)
class Target:
    owner: Ref
    """The resource that users know it by."""
    carrier: Ref
    """The Application or ApplicationSet on the hub."""
    cluster: str
    name: str
    spec: Obj
    metadata: Obj = field(default_factory=dict)
    wave: str = ""
    release: str = ""
    revisions: tuple[str, ...] = ()
    """The commits that a component has resolved its branches to."""
    delivered: list[Obj] | None = None
    """For a namespace on another cluster, the objects, which need no rendering."""
    cascades: bool = False
    """Whether its objects go when it does."""

    @cached_property
    def is_on_hub(self) -> bool:
        destination = self.spec.get("destination", {})
        return destination.get("name") == IN_CLUSTER_NAME or is_in_cluster(destination.get("server", ""))


class Pair(NamedTuple):
    hub: Hub
    before: Target | None
    after: Target | None

    @property
    def target(self) -> Target:
        either = self.after or self.before
        assert either
        return either


def is_carrier(ref: Ref, owner: Ref | None) -> bool:
    """Whether it is the way by which a resource reaches other clusters, and no thing of its own to users."""
    kinds = (ref.api_kind, owner and owner.api_kind.kind)
    return kinds in ((APPLICATION_SET, _COMPONENT), (APPLICATION, "XNamespace"))


def pairs_of(hub: Hub, only: set[Ref] | None = None) -> Iterator[Pair]:
    """In the order of the waves. `only` names the resources whose Applications are wanted."""
    world, planned = hub.settling.world, dict(_planned(hub, only))
    gone = {c.ref: c.owner for c in hub.changes if c.action in ("delete", "release") and c.owner}
    for ref, owner in (gone | {ref: owner for ref, (owner, _) in planned.items()}).items():
        if ref.api_kind in (APPLICATION, APPLICATION_SET) and (only is None or owner in only):
            stored = world.base.get(ref)
            is_rollout = is_carrier(ref, owner) and ref.api_kind == APPLICATION_SET and not world.offline
            follow = _state(stored).record.follow if stored and is_rollout else None
            followed = set(follow.results if follow else ())
            old = {each.cluster: each for each in _targets(stored, owner, world.base, hub)}
            new = {
                each.cluster: each
                for each in _targets(planned[ref][1] if ref in planned else None, owner, world, hub)
            }
            for cluster in new | old:
                before, after = old.get(cluster), new.get(cluster)
                if before and not after:
                    before = replace(before, cascades=_cascades(before, world))
                elif before and after and is_rollout:
                    before, after = _as_followed(before, after, followed), replace(after, name=before.name)
                yield Pair(hub, before, after)


def without_clusters(hub: Hub) -> Iterator[Ref]:
    """The components that would deploy somewhere, for all that these files tell."""
    for ref, (owner, child) in hub.settling.children.items():
        if ref.api_kind == APPLICATION_SET and is_carrier(ref, owner) and not _state(child.obj).members:
            yield _known_as(owner, hub.settling.world)


def _planned(hub: Hub, only: set[Ref] | None) -> Iterator[tuple[Ref, tuple[Ref, Obj]]]:
    """A live plan is one step of a rollout. Planned as files are, it shows where that ends."""
    settling, stepwise = hub.settling, dict[Ref, None]()
    for ref, (owner, child) in settling.children.items():
        if only is None or owner in only:
            # Not a namespace's: only the hub knows where it is adopted, and where it is someone else's.
            if ref.api_kind == APPLICATION_SET and is_carrier(ref, owner) and not settling.world.offline:
                stepwise[owner] = None
            yield ref, (owner, child.obj)
    outcome = Workbench(settling.world)
    outcome.mode = Mode.OFFLINE
    for owner in stepwise:
        for child in settling.kinds[owner.api_kind].plan(outcome.get(owner) or {}, outcome).objects:
            yield child.ref, (owner, child.obj)


def _targets(obj: Obj | None, owner: Ref, world: World, hub: Hub) -> Iterable[Target]:
    if obj is None:
        return ()
    ref, spec = ref_of(obj), obj.get("spec", {})
    if ref.api_kind == APPLICATION_SET:
        return _members(obj, owner, world) if is_carrier(ref, owner) else ()
    if is_carrier(ref, owner):
        objects = objects_in(obj)
        syncs = labels_of(obj).get(STAGE) in (Stage.NAMESPACE, Stage.ROLES)
        target = Target(owner, ref, annotations_of(obj).get(CLUSTER, ""), ref.name, spec, delivered=objects)
        return [replace(target, cascades=labels_of(obj)[STAGE] == Stage.ROLES)] if syncs else ()
    target, destination = (
        Target(owner, ref, hub.name or IN_CLUSTER_NAME, ref.name, spec),
        spec.get("destination", {}),
    )
    return [
        target
        if target.is_on_hub
        else replace(target, cluster=destination.get("name") or destination.get("server", ""))
    ]


def _state(application_set: Obj) -> "State":
    from argosy.fleet.components.store import state_in  # Only here: files without a fleet are quicker.

    return state_in(application_set, ref_of(application_set).name)


def _members(application_set: Obj, owner: Ref, world: World) -> list[Target]:
    from argosy.fleet.components.application_set import application_metadata, application_spec
    from argosy.fleet.components.model import FleetComponent
    from argosy.fleet.components.policy import in_force
    from argosy.fleet.components.selection import ONLY_WAVE, waves_of

    ref, state, known_as = ref_of(application_set), _state(application_set), _known_as(owner, world)
    order: dict[str, int] = {}
    with suppress(Blocked):
        if component := world.resource(FleetComponent, owner.name, owner.namespace):
            order = {wave.name: index for index, wave in enumerate(waves_of(in_force(component.spec, state)))}
    release = known_as.name if known_as != owner else ""
    targets = []
    for member in sorted(state.deployed(), key=lambda member: order.get(member.wave, len(order))):
        member.held = False  # That is a state of the rollout, and no part of what the files say.
        spec = msgspec.json.decode(application_spec(state, member, state.project))
        metadata = application_metadata(state, member)
        wave = "" if member.wave == ONLY_WAVE and len(order) < 2 else member.wave
        targets.append(
            Target(known_as, ref, member.cluster, member.application, spec, metadata, wave, release)
        )
    return targets


def _known_as(component: Ref, world: World) -> Ref:
    app = dig(world.get(component), "spec", "tenant", "app")
    return _APP.ref(app) if app else component


def _cascades(target: Target, world: Workbench) -> bool:
    """A team's workloads go only with the resource, the platform's also with a deselected cluster."""
    remaining = world.get(target.owner)
    policy = dig(remaining or world.base.get(target.owner), "spec", "deletionPolicy")
    return target.cascades or (
        policy == "Delete" and (not remaining or target.owner.api_kind.kind == _COMPONENT)
    )


def _as_followed(before: Target, after: Target, followed: set[str]) -> Target:
    """A component that follows a branch gives its Applications commits, which are no change of the files'."""
    from argosy.fleet.components.follow.references import reference_of
    from argosy.fleet.components.revisions import sources_in

    old, new = sources_in(before.spec), sources_in(after.spec)
    if not followed or len(old) != len(new):
        return before
    revisions = tuple(source.get("targetRevision", "HEAD") for source in old)
    for was, source in zip(old, new, strict=True):
        if reference_of(source).key in followed:
            was["targetRevision"] = source["targetRevision"]
    return replace(before, revisions=revisions)
