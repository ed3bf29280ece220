"""The plan of a ConfigManagementPlugin: a ConfigMap, and a patch on the repo server's Deployment."""

from collections.abc import Iterator
from contextlib import suppress

from argosy.argocd.pod_failures import pod_failure
from argosy.argocd.pod_security import on_openshift
from argosy.argocd.versions import DEFAULT_VERSION
from argosy.argocd.workloads import REPO_SERVER
from argosy.core.apikinds import CONFIG_MAP, DEPLOYMENT, POD
from argosy.core.findings import Blocked, Finding, conflict, failure, waiting
from argosy.core.objects import Obj, dig
from argosy.core.plan import Child, Patch, Plan, Progress
from argosy.core.selectors import Selector
from argosy.core.world import World
from argosy.settings.argocd import ArgoCd
from argosy.settings.compatibility import compatible_condition, settings_status, unmet
from argosy.settings.limits import MAX_SIDECARS
from argosy.settings.model.plugin import ConfigManagementPlugin
from argosy.settings.plugins.checks import plugin_needs
from argosy.settings.plugins.sidecar import (
    BINARY_DIR,
    SOCKET_DIR,
    part_name,
    plugin_files,
    pod_additions,
    socket_name,
    volume_at,
)

_STARTING = ("ContainerCreating", "PodInitializing")


def plan_plugin(plugin: ConfigManagementPlugin, world: World) -> Plan:
    argocd = ArgoCd(world, plugin.namespace)
    repo_server = argocd.workloads.get(REPO_SERVER) or (
        _standard_repo_server(argocd) if world.offline else None
    )
    plan = Plan(
        findings=[*unmet(plugin_needs(plugin), argocd.version), *_rivals(plugin, world), *_unfit(repo_server)]
    )
    plan.findings += _crowding(plugin, repo_server)
    plan.conditions.append(compatible_condition(plan.findings, argocd.version))
    if plan.blocked or repo_server is None:
        return plan
    has_route = dig(argocd.instance, "spec", "server", "route") is not None
    additions = pod_additions(
        plugin, repo_server, on_openshift=on_openshift(world, plugin.namespace, assumed=has_route)
    )
    name, data = part_name(plugin), plugin_files(plugin)
    plan.objects.append(Child(CONFIG_MAP.new(name, plugin.namespace, data=data)))
    patch = DEPLOYMENT.new(
        repo_server["metadata"]["name"], plugin.namespace, spec={"template": {"spec": additions}}
    )
    plan.patches.append(Patch(patch, force=True))
    plan.status = settings_status(argocd.version, [f"{name}/plugin.yaml"])
    plan.summary = f"Runs as {socket_name(plugin)}; applications that it rendered before need a hard refresh"
    if not world.offline and not _is_running(additions["containers"][-1], repo_server):
        cause = pod_failure(world, plugin.namespace, DEPLOYMENT.kind, repo_server["metadata"]["name"])
        message = "Waiting for the repo server's new Pods" + (f": {cause}" if cause else "")
        plan.progress = Progress("RollingOut", message)
        plan.findings += _start_failures(additions["containers"][-1], repo_server, world)
    return plan


def _standard_repo_server(argocd: ArgoCd) -> Obj:
    """What is assumed where the files show none."""
    container = {
        "name": REPO_SERVER.container,
        "image": f"quay.io/argoproj/argocd:{argocd.version or DEFAULT_VERSION}",
        "volumeMounts": [{"name": "plugins", "mountPath": SOCKET_DIR}],
    }
    copier = {"volumeMounts": [{"name": "var-files", "mountPath": BINARY_DIR}]}
    pod = {"containers": [container], "initContainers": [copier]}
    return DEPLOYMENT.new(REPO_SERVER.name, argocd.namespace, spec={"template": {"spec": pod}})


def _unfit(repo_server: Obj | None) -> Iterator[Finding]:
    if repo_server is None:
        remedy = "install Argo CD, or move this to the namespace whose repo server it uses"
        yield waiting("", "there is no repo server in this namespace", remedy, "ArgoCDNotFound")
        return
    pod = dig(repo_server, "spec", "template", "spec", default={})
    for containers, path in (("initContainers", BINARY_DIR), ("containers", SOCKET_DIR)):
        if volume_at(pod.get(containers) or [], path) is None:
            problem = f"none of the repo server's {containers} has a volume at {path}"
            yield waiting("", problem, "add it as in Argo CD's own manifests", "RepoServerUnfit")


def _rivals(plugin: ConfigManagementPlugin, world: World) -> Iterator[Finding]:
    for obj in world.lookup(plugin.api_kind(), plugin.namespace, _socket_names, socket_name(plugin)):
        with suppress(Blocked):
            other = world.parsed(ConfigManagementPlugin, obj)
            if other.name != plugin.name and other.seniority < plugin.seniority:
                problem = f"{other.ref} is called {socket_name(plugin)} too"
                yield conflict("spec.version", problem, "rename one")


def _socket_names(obj: Obj) -> list[str]:
    return ["-".join(filter(None, (obj["metadata"]["name"], dig(obj, "spec", "version"))))]


def _crowding(plugin: ConfigManagementPlugin, repo_server: Obj | None) -> Iterator[Finding]:
    containers = dig(repo_server, "spec", "template", "spec", "containers", default=[])
    if len(containers) > MAX_SIDECARS and all(each["name"] != part_name(plugin) for each in containers):
        problem = f"the repo server has {MAX_SIDECARS} sidecars already"
        yield conflict("", problem, "remove a plugin, or let one do the work of several", "TooLarge")


def _is_running(sidecar: Obj, deployment: Obj) -> bool:
    status, wanted = deployment.get("status") or {}, dig(deployment, "spec", "replicas", default=1)
    counts = {status.get(count, 0) for count in ("replicas", "updatedReplicas", "availableReplicas")}
    is_current = status.get("observedGeneration") == deployment["metadata"].get("generation")
    return is_current and counts == {wanted} and _has(deployment["spec"]["template"], sidecar)


def _has(pod: Obj, sidecar: Obj) -> bool:
    def mark(container: Obj) -> object:
        return container["name"], container["image"], dig(next(iter(container.get("env", [])), None), "value")

    return mark(sidecar) in map(mark, pod["spec"]["containers"])


def _start_failures(sidecar: Obj, deployment: Obj, world: World) -> Iterator[Finding]:
    selector = Selector.of(dig(deployment, "spec", "selector", "matchLabels", default={}))
    pods = [
        pod for pod in world.list(POD, deployment["metadata"]["namespace"], selector) if _has(pod, sidecar)
    ]
    reasons = {
        dig(container, "state", "waiting", "reason", default=_STARTING[0])
        for pod in pods
        for container in dig(pod, "status", "containerStatuses", default=[])
        if container["name"] == sidecar["name"]
    }
    for reason in sorted(reasons - set(_STARTING)):
        remedy = f"check the image and the volumes, and the log of container {sidecar['name']}"
        yield failure("", f"the sidecar does not start ({reason})", remedy, "SidecarFailing")
