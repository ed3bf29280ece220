"""Which instance a namespace has, and which version that runs."""

from argosy.argocd.settings_keys import CM
from argosy.argocd.versions import Version
from argosy.argocd.workloads import APPLICATION_SET_CONTROLLER, CONTROLLER, REPO_SERVER, SERVER
from argosy.core.apikinds import CONFIG_MAP
from argosy.core.marks import may_take
from argosy.core.objects import Obj, annotations_of, dig, is_deleting, ref_of, seniority
from argosy.core.world import World
from argosy.instances.model.inheritance import completed
from argosy.instances.model.instance import ArgoCDInstance
from argosy.platform.model import platform_of

VERSION_PIN = "argosy.dev/version"
"""On `argocd-cm`, because a restore from backup drops the instance's status."""


def holder_in(world: World, namespace: str) -> Obj | None:
    """The ArgoCDInstance, valid or not, that a namespace's Argo CD belongs to.

    That is the one that holds `argocd-cm`, else the oldest. None if someone else installed Argo CD there.
    """
    instances = sorted(world.list(ArgoCDInstance.api_kind(), namespace), key=seniority)
    config_map = world.get(CONFIG_MAP.ref(CM, namespace)) if instances else None
    if config_map is None:
        return min(instances, key=is_deleting, default=None)
    return next((instance for instance in instances if may_take(config_map, ref_of(instance))), None)


def instance_in(world: World, namespace: str) -> ArgoCDInstance | None:
    """With what it inherits. Blocks the reader if the holder, or the Platform, is invalid."""
    holder = holder_in(world, namespace)
    instance = None if holder is None else world.resource(ArgoCDInstance, ref_of(holder).name, namespace)
    return instance and completed(instance, world)


def version_of(instance: ArgoCDInstance, world: World) -> Version:
    """A channel and the Platform's default count only while nothing shows that another version ran here.

    To move an instance to its channel's version is for its planner alone.
    """
    if instance.spec.version:
        return Version.parse(instance.spec.version)
    if present := present_version(instance, world):
        return present
    rules = platform_of(world).instances
    return rules.version_on(instance.spec.channel or "") or Version.parse(rules.default_version)


def present_version(instance: ArgoCDInstance, world: World) -> Version | None:
    """The one that was last installed, by Argosy or by whoever was here before."""
    config_map = world.get(CONFIG_MAP.ref(CM, instance.namespace))
    for text in (annotations_of(config_map).get(VERSION_PIN), dig(instance.status, "version")):
        if version := Version.of_image(f":{text}"):
            return version
    for workload in (CONTROLLER, SERVER, REPO_SERVER, APPLICATION_SET_CONTROLLER):
        if version := Version.of_image(workload.image_in(world.get(workload.ref(instance.namespace))) or ""):
            return version
    return None
