"""The Argo CD that a settings resource configures, whoever installed it."""

from dataclasses import dataclass
from functools import cached_property

from argosy.argocd.settings_keys import CM, PARAMS_CM
from argosy.argocd.versions import Version
from argosy.argocd.workloads import COMPONENT_LABEL, DEX, PART_OF, REDIS, WORKLOADS, Workload
from argosy.core.apikinds import CONFIG_MAP, DEPLOYMENT, STATEFUL_SET
from argosy.core.findings import Blocked, Finding, waiting
from argosy.core.objects import Obj, dig, labels_of
from argosy.core.selectors import Selector
from argosy.core.world import World
from argosy.instances.model import default_settings, holder_in, instance_in, version_of


@dataclass
class ArgoCd:
    """Each fact is read when it is first needed, so that a plan depends on no more than it uses.

    Most are told by argocd-cm. They are shared readings, or an edit of that would plan every setting again.
    """

    world: World
    namespace: str

    @cached_property
    def instance(self) -> Obj | None:
        """The ArgoCDInstance, valid or not. None if someone else installed this Argo CD."""
        return holder_in(self.world, self.namespace)

    @cached_property
    def has_instance(self) -> bool:
        return self.world.shared(holder_in, self.namespace, bool)

    @cached_property
    def workloads(self) -> dict[Workload, Obj]:
        """Found by label, since a Helm release puts its own name into theirs."""
        by_component = {
            labels_of(obj).get(COMPONENT_LABEL): obj
            for api_kind in (DEPLOYMENT, STATEFUL_SET)
            for obj in self.world.list(api_kind, self.namespace, Selector.of(PART_OF))
        }
        found = ((workload, by_component.get(workload.labels[COMPONENT_LABEL])) for workload in WORKLOADS)
        return {workload: obj for workload, obj in found if obj}

    @cached_property
    def version(self) -> Version | None:
        return self.world.shared(_version_in, self.namespace, lambda version: version)

    @cached_property
    def defaults(self) -> dict[str, dict[str, str]]:
        """By ConfigMap, what the instance sets unless a resource does. Blocks if the instance is invalid."""
        return self.world.shared(_defaults_in, self.namespace, lambda defaults: defaults)

    def runs(self, workload: Workload) -> bool:
        """Whether the instance is to run it. Blocks if the instance is invalid."""
        return self.world.shared(_running_in, self.namespace, lambda running: workload in running)

    def absence(self) -> list[Finding]:
        if self.world.offline or self.world.shared(_has_config_map, self.namespace, bool):
            return []
        problem = f"there is no Argo CD in {self.namespace} yet, as it has no ConfigMap {CM}"
        return [waiting("", problem, "install one, or move this to its namespace", "ArgoCDNotFound")]


def _version_in(world: World, namespace: str) -> Version | None:
    argocd = ArgoCd(world, namespace)
    try:
        if argocd.instance and (instance := instance_in(world, namespace)):
            return version_of(instance, world)
    except Blocked:
        pass  # What still runs is told by its image.
    ours = [(workload, obj) for workload, obj in argocd.workloads.items() if workload not in (REDIS, DEX)]
    images = [workload.image_in(obj) or "" for workload, obj in ours]
    labels = [f":{labels_of(obj).get('app.kubernetes.io/version')}" for _, obj in ours]
    return next(filter(None, map(Version.of_image, images + labels)), None)


def _defaults_in(world: World, namespace: str) -> dict[str, dict[str, str]]:
    instance = instance_in(world, namespace)
    if instance is None:
        return {}
    params = dig(world.get(CONFIG_MAP.ref(PARAMS_CM, namespace)), "data", default={})
    return default_settings(instance, version_of(instance, world), params)


def _running_in(world: World, namespace: str) -> list[Workload]:
    instance = instance_in(world, namespace)
    return list(instance.spec.running) if instance else []


def _has_config_map(world: World, namespace: str) -> bool:
    return world.get(CONFIG_MAP.ref(CM, namespace)) is not None
