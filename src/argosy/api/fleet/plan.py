"""What files would give each cluster once their rollouts are complete, and how that differs from now."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from argosy.api.errors import Refused
from argosy.api.files import Checked, Paths, only_world
from argosy.api.fleet.following import as_resolved
from argosy.api.fleet.hotfix_forecast import Difference as Difference
from argosy.api.fleet.hotfix_forecast import HotfixForecast, hotfixes_in_files, hotfixes_on_hub, kept
from argosy.api.fleet.matrix import Setting, setting_of
from argosy.api.fleet.rivals import Rivals
from argosy.api.fleet.times import timing_on, wave_starts
from argosy.argocd.cluster_secret import CLUSTER_SECRETS
from argosy.core.apikinds import APPLICATION, APPLICATION_SET, SECRET
from argosy.core.findings import field_name
from argosy.core.marks import API_VERSION
from argosy.core.objects import ApiKind, Obj, Ref, dig, ref_of, timestamp
from argosy.core.plan import Plan
from argosy.core.snapshot import Snapshot
from argosy.core.world import World
from argosy.files.documents import Problem
from argosy.fleet.clusters.target import known_clusters
from argosy.fleet.components import placeholders
from argosy.fleet.components.application_set import application_metadata, application_spec
from argosy.fleet.components.hotfixes.state import Editions
from argosy.fleet.components.kinds import FLEET_COMPONENT
from argosy.fleet.components.model import FleetComponent, Wave
from argosy.fleet.components.origins import leaves, origins_of, particular_origins
from argosy.fleet.components.policy import in_force
from argosy.fleet.components.revisions import Layers
from argosy.fleet.components.rollout.state import ClusterState, State
from argosy.fleet.components.selection import parallel_limit, waves_of
from argosy.fleet.components.store import state_in
from argosy.fleet.windows.forecast import WaveStart
from argosy.kube.errors import ApiError
from argosy.offline.evaluation import Evaluation, evaluate
from argosy.platform.model import PLATFORM_REF

if TYPE_CHECKING:
    from argosy.kube.client import Client

Action = Literal["add", "change", "remove", "keep"]
# By name, so that files without teams load nothing of tenancy.
_XARGOAPP, *_TENANCY = (ApiKind(API_VERSION, kind) for kind in ("XArgoApp", "XNamespace", "Team"))


class ClusterForecast(msgspec.Struct, rename="camel", omit_defaults=True):
    cluster: str
    wave: str
    application: str
    version: str = ""
    overrides: list[str] = []
    settings: list[Setting] = []
    """Those that differ from the component's: set by an override, or filled in from the cluster."""
    spec: msgspec.Raw | None = None
    """The Application's, as JSON."""
    stalled: str = ""
    action: Action | None = None
    """Only against a live hub, like the differences."""
    differences: list[Difference] = []
    metadata: Obj = {}
    """The Application's labels and annotations, without Argosy's own."""
    hotfixes: list[HotfixForecast] = []


class WaveForecast(msgspec.Struct, frozen=True, rename="camel"):
    name: str
    clusters: int
    max_parallel: int
    soak: str
    approval: str
    earliest_start: str | None = None
    """Of its first cluster. None if it changes no cluster, or if no opening is in sight."""
    earliest_last_start: str | None = None
    """The same of its last cluster, which may have other windows."""
    waits_for: str = ""
    """The windows that decide the latter."""
    checks: list[str] = []


class Forecast(msgspec.Struct, rename="camel"):
    name: str
    namespace: str
    version: str
    settings: dict[str, Any]
    """The component's own, by field."""
    waves: list[WaveForecast]
    clusters: list[ClusterForecast]
    """In the order of the waves."""
    warnings: list[str]
    removals_need_approval: bool = False
    applied_at: str = ""
    """When the files are taken to be applied. The waves' times count from it."""


@dataclass(frozen=True)
class FleetPlan(Checked):
    """The FleetComponents of some files. Files with errors have no forecast worth asking for."""

    _evaluation: Evaluation
    _at: datetime | None = None

    def forecasts(self, *, specs: bool = True) -> list[Forecast]:
        """For the clusters that the files hold."""
        plans, world = self._evaluation.settling.plans, self._evaluation.settling.world
        return [
            _forecast(world.parsed(FleetComponent, obj), plans[ref], world, self._at, specs=specs)
            for ref, obj in _components_in(self._evaluation).items()
            if plans[ref].objects
        ]

    async def against(self, hub: "Client") -> list[Forecast]:
        """For the hub's clusters too, with what would change on each."""
        live: list[Obj] = []
        warnings: dict[str, list[str]] = defaultdict(list)
        components = _components_in(self._evaluation)
        if any(_app_of(obj) for obj in components.values()):
            live += await _readable(hub, *((kind, None) for kind in _TENANCY))
        for namespace in {ref.namespace for ref in components}:
            live += await hub.list(SECRET, namespace, CLUSTER_SECRETS)
            live += await hub.list(APPLICATION_SET, namespace)
            try:
                live += await hub.list(APPLICATION, namespace)
            except ApiError as refusal:
                if refusal.code != 403:
                    raise
                warnings[namespace].append(
                    "you may not list Applications, so another holder of a release goes unseen"
                )
            timing, unread = await timing_on(hub, namespace)
            # What `dependsOn`, `requires` and a check's host are judged by.
            live += timing + await _readable(
                hub, (FLEET_COMPONENT.api_kind, namespace), (PLATFORM_REF.api_kind, None)
            )
            warnings[namespace] += unread
        forecasts = forecasts_against(self._evaluation, live, self._at)
        for forecast in forecasts:
            forecast.warnings += warnings[forecast.namespace]
        return forecasts

    def problems_beside(self, forecasts: Iterable[Forecast]) -> list[Problem]:
        """Without those that the hub has settled, such as a RolloutPolicy that the files lack."""
        plans = self._evaluation.settling.plans
        offline = {str(each) for ref in _components_in(self._evaluation) for each in plans[ref].findings}
        settled = offline - {warning for forecast in forecasts for warning in forecast.warnings}
        return [problem for problem in self.problems if str(problem.finding) not in settled]


async def _readable(hub: "Client", *listings: tuple[ApiKind, str | None]) -> list[Obj]:
    """As far as each kind may be read in its namespace."""
    objects: list[Obj] = []
    for api_kind, scope in listings:
        try:
            objects += await hub.list(api_kind, scope)
        except ApiError as refusal:
            if refusal.code not in (403, 404):
                raise
    return objects


def plan_fleet(paths: Paths, *, namespace: str = "default", at: datetime | None = None) -> FleetPlan:
    """The waves' times are those if the files are applied `at` that time; by default, now."""
    evaluation = evaluate(only_world(paths), namespace=namespace, thorough=False)
    return FleetPlan(evaluation.problems, evaluation, at)


def _components_in(evaluation: Evaluation) -> dict[Ref, Obj]:
    """Those of the files, and those that their XArgoApps become."""
    settling, kind = evaluation.settling, FLEET_COMPONENT.api_kind
    written = {ref: obj for ref, obj in evaluation.intake.resources.items() if ref.api_kind == kind}
    children = ((ref, owned.child.obj) for ref, owned in settling.children.items() if ref.api_kind == kind)
    made = {ref: obj for ref, obj in children if _app_of(obj) and ref in settling.plans}
    return dict(sorted((written | made).items()))


def _app_of(component: Obj) -> Ref | None:
    name = dig(component, "spec", "tenant", "app")
    return _XARGOAPP.ref(name) if name else None


def _for_the_hub(component: Obj, evaluation: Evaluation, world: World) -> Obj:
    """An app's component names its clusters, so it is made anew from the hub's."""
    if not ((ref := _app_of(component)) and (app := world.get(ref))):
        return component
    plan = _with_objects(evaluation.settling.kinds[_XARGOAPP].plan(app, world))
    return next(child.obj for child in plan.objects if child.ref.api_kind == FLEET_COMPONENT.api_kind)


def _with_objects(plan: Plan) -> Plan:
    if not plan.objects:
        raise Refused(next(str(finding) for finding in plan.findings if finding.blocks))
    return plan


def forecasts_against(
    evaluation: Evaluation, live: Iterable[Obj], at: datetime | None = None
) -> list[Forecast]:
    """`live` are the hub's cluster Secrets, ApplicationSets, Applications and windows. The files win."""
    intake = evaluation.intake
    objects = {ref_of(obj): obj for obj in live}
    world = Snapshot((objects | intake.others | intake.resources).values())
    forecasts = []
    for obj in (_for_the_hub(each, evaluation, world) for each in _components_in(evaluation).values()):
        plan = _with_objects(FLEET_COMPONENT.plan(obj, world))
        component, stored = world.parsed(FleetComponent, obj), objects.get(plan.objects[0].ref)
        servers = {cluster.name: cluster.server for cluster in known_clusters(world, component.namespace)}
        apps = (app for ref, app in objects.items() if ref == APPLICATION.ref(ref.name, component.namespace))
        forecast = _compared(plan, component, stored, world, at)
        forecasts.append(_beside(Rivals(component.name, apps, servers), forecast))
    return forecasts


class _Particulars:
    """What the clusters with the same overrides have in common, worked out once for them all."""

    def __init__(self, state: State, overrides: Layers, hotfixes: Editions) -> None:
        revision, layers = state.patched(state.rollout.revision, overrides, hotfixes)
        self.overrides = [revision.override_name(index) for index in overrides]
        self._version = revision.variant(layers).version
        self._settings = [setting_of(revision, origin) for origin in particular_origins(revision, layers)]

    def version(self, facts: Mapping[str, str]) -> str:
        return str(placeholders.filled(self._version, facts))

    def settings(self, facts: Mapping[str, str]) -> list[Setting]:
        return [setting.filled(facts) for setting in self._settings]


def _forecast(
    component: FleetComponent,
    plan: Plan,
    world: World,
    at: datetime | None,
    live: State | None = None,
    *,
    specs: bool = True,
) -> Forecast:
    state, at = state_in(plan.objects[0].obj, component.name), at or world.now
    starts, warnings = wave_starts(component, state, live, world, at)
    revision, waves = state.revision(state.rollout.revision), waves_of(in_force(component.spec, state))
    by_wave: dict[str, list[ClusterState]] = {wave.name: [] for wave in waves}
    for member in state.members.values():
        by_wave[member.wave].append(member)
    particulars = {
        key: _Particulars(state, *key) for key in {(m.overrides, m.hotfixes) for m in state.deployed()}
    }
    return Forecast(
        name=component.name,
        namespace=component.namespace,
        version=revision.version,
        settings={origin.field: origin.value for origin in origins_of(revision, ())},
        waves=[
            _wave(wave, len(by_wave[wave.name]), start) for wave, start in zip(waves, starts, strict=True)
        ],
        clusters=[
            _cluster(state, member, component.spec.project if specs else None, particulars)
            for members in by_wave.values()
            for member in members
        ],
        warnings=[*map(str, plan.findings), *warnings],
        applied_at=timestamp(at),
    )


def _wave(wave: Wave, size: int, start: WaveStart) -> WaveForecast:
    first, last = (timestamp(moment) if moment else None for moment in (start.first, start.last))
    at_a_time = min(size, parallel_limit(wave, size))
    approval = "Manual" if wave.is_manual else "Automatic"
    checks = [check.name for check in wave.checks or ()]
    return WaveForecast(
        wave.name, size, at_a_time, wave.soak or "", approval, first, last, start.reason, checks
    )


def _cluster(
    state: State,
    member: ClusterState,
    project: str | None,
    particulars: Mapping[tuple[Layers, Editions], _Particulars],
) -> ClusterForecast:
    if not member.revision:
        return ClusterForecast(member.cluster, member.wave, member.application, stalled=member.stalled)
    its = particulars[member.overrides, member.hotfixes]
    return ClusterForecast(
        cluster=member.cluster,
        wave=member.wave,
        application=member.application,
        version=its.version(member.all_facts),
        overrides=its.overrides,
        settings=its.settings(member.all_facts),
        spec=msgspec.Raw(application_spec(state, member, project)) if project else None,
        metadata=application_metadata(state, member),
        hotfixes=hotfixes_in_files(state, member) if member.hotfixes else [],
    )


def _compared(
    plan: Plan, component: FleetComponent, stored: Obj | None, world: World, at: datetime | None
) -> Forecast:
    live = state_in(stored, component.name)
    forecast = _forecast(component, plan, world, at, live)
    planned = state_in(plan.objects[0].obj, component.name)
    deployed = {member.cluster: member for member in live.deployed()}
    for cluster in forecast.clusters:
        member = deployed.pop(cluster.cluster, None)
        if member and stored and cluster.spec:
            cluster.hotfixes = list(hotfixes_on_hub(planned, live, cluster.cluster))
            staying = kept(planned, live, member)
            member.held, member.hotfixes = (
                False,
                tuple(each for each in member.hotfixes if each not in staying),
            )
            before = application_spec(live, member, live.project).encode()
            cluster.application = member.application
            cluster.differences = [
                *_differences(before, as_resolved(bytes(cluster.spec), component, live)),
                *_differences(*map(_as_field, (application_metadata(live, member), cluster.metadata))),
            ]
        if cluster.spec and not member:
            cluster.action = "add"
        else:
            cluster.action = "change" if cluster.differences else "keep"
    removed = [ClusterForecast(m.cluster, m.wave, m.application, action="remove") for m in deployed.values()]
    forecast.clusters = removed + forecast.clusters
    if (live.rollout.rolled_back or live.rollout.halted) and live.rolls_out(component.spec):
        fate = "was rolled back" if live.rollout.rolled_back else "has halted"
        forecast.warnings.append(
            f"the files hold revision {live.rollout.revision}, which {fate} and does not start again by "
            f"itself; change them, or run `argosy fleet retry {component.name}`"
        )
    forecast.removals_need_approval = len(removed) > component.spec.max_removals
    return forecast


def _beside(rivals: Rivals, forecast: Forecast) -> Forecast:
    for cluster in forecast.clusters if rivals else ():
        if not cluster.spec:
            continue
        spec = msgspec.json.decode(cluster.spec)
        if warning := rivals.warning(cluster.cluster, cluster.application, spec):
            forecast.warnings.append(warning)
        if cluster.action == "add":
            cluster.stalled = rivals.name_taken(cluster.application, spec)
    return forecast


def _as_field(metadata: Obj) -> bytes:
    return msgspec.json.encode({"metadata": metadata} if metadata else {})


def _differences(before: bytes, after: bytes) -> Iterator[Difference]:
    old, new = ({}, {}) if before == after else (_by_field(before), _by_field(after))
    for field in sorted(old.keys() | new.keys()):
        if old.get(field) != new.get(field):
            yield Difference(field, old.get(field), new.get(field))


def _by_field(text: bytes) -> dict[str, Any]:
    spec = msgspec.json.decode(text)
    sources = {"sources": dict(enumerate(spec["sources"]))} if "sources" in spec else {}
    return {field_name(path): value for path, value in leaves(spec | sources) if path}
