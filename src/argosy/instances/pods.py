"""A workload's Deployment or StatefulSet: its program, with what the user adds."""

from argosy.argocd.pod_security import RESTRICTED_CONTAINER, RESTRICTED_POD
from argosy.argocd.startup import STARTUP_DIGEST, startup_digest
from argosy.argocd.workloads import CONTROLLER, DEX, NOTIFICATIONS, REDIS, REPO_SERVER, Workload
from argosy.core.apikinds import DISRUPTION_BUDGET
from argosy.core.merging import deep_merge
from argosy.core.objects import Obj, dig, without_none
from argosy.instances.context import Context
from argosy.instances.credentials import Credentials
from argosy.instances.images import argocd_image, image_of
from argosy.instances.parts import Parts
from argosy.instances.programs import BINARIES, COPIES_OF_ARGOCD, program_of
from argosy.instances.scaling import AUTOSCALED, SCALABLE, is_left_to_autoscaler, wanted_replicas

SECRETS_DIGEST = "argosy.dev/startup-secrets"

# Their images name no user, or name one in words, which the kubelet cannot tell from root.
_USERS = {REDIS: 999, DEX: 1001}
_WITHOUT_API_ACCESS = (REDIS, REPO_SERVER)


def workload_object(context: Context, workload: Workload, credentials: Credentials) -> Obj:
    autoscaled = is_left_to_autoscaler(context, workload)
    spec = {
        "replicas": None if autoscaled else wanted_replicas(context.spec, workload),
        "selector": {"matchLabels": workload.selector},
        **(_stateful_fields(context) if workload is CONTROLLER else {}),
        # Two at once would each send every notification.
        "strategy": {"type": "Recreate"} if workload is NOTIFICATIONS else None,
        "template": _template(context, workload, credentials),
    }
    return workload.api_kind.new(
        workload.name,
        context.namespace,
        labels=workload.labels,
        annotations={AUTOSCALED: "true"} if autoscaled else None,
        spec=without_none(spec),
    )


def disruption_budgets(context: Context) -> list[Obj]:
    """For what has several Pods. A controller's shards do not stand in for each other."""
    return [
        DISRUPTION_BUDGET.new(
            workload.name,
            context.namespace,
            labels=workload.labels,
            spec={"maxUnavailable": 1, "selector": {"matchLabels": workload.selector}},
        )
        for workload in SCALABLE
        if context.spec.runs(workload) and (wanted_replicas(context.spec, workload) or 1) > 1
    ]


def _stateful_fields(context: Context) -> Obj:
    """In order, a Pod that never gets ready is never replaced, even once its spec is fixed.

    The policy cannot change, so an adopted StatefulSet keeps its own.
    """
    live = context.live(CONTROLLER.api_kind, CONTROLLER.name)
    policy = dig(live, "spec", "podManagementPolicy", default="Parallel")
    return {"serviceName": CONTROLLER.name, "podManagementPolicy": policy}


def _template(context: Context, workload: Workload, credentials: Credentials) -> Obj:
    given = context.spec.workload(workload)
    parts, fields = program_of(context, workload)
    annotations = {
        **given.pod_annotations,
        STARTUP_DIGEST: startup_digest(workload, context.live_settings),
        SECRETS_DIGEST: credentials.digest(parts.secret_keys()),
    }
    init_containers = _init_containers(context, workload, parts)
    _add_given(context, workload, parts)
    pod = {
        "serviceAccountName": workload.name,
        "securityContext": RESTRICTED_POD,
        "imagePullSecrets": [{"name": name} for name in context.spec.images.pull_secrets],
        "initContainers": init_containers,
        "containers": [_main_container(context, workload, parts) | fields],
        "volumes": list(parts.volumes.values()),
        "nodeSelector": {"kubernetes.io/os": "linux", **given.node_selector},
        "tolerations": given.tolerations,
        "affinity": given.affinity,
        "topologySpreadConstraints": _spread(context, workload),
        "priorityClassName": given.priority_class_name,
    }
    token = {"automountServiceAccountToken": False} if workload in _WITHOUT_API_ACCESS else {}
    metadata = {"labels": given.pod_labels | workload.labels, "annotations": annotations}
    return {"metadata": metadata, "spec": _filled(pod) | token}


def _add_given(context: Context, workload: Workload, parts: Parts) -> None:
    given = context.spec.workload(workload)
    parts.args += given.args
    for variable in given.env:
        # To the end, so that it can refer to the variables that the user put before it.
        parts.env.pop(variable.name, None)
        parts.env[variable.name] = variable.dump()
    parts.volumes |= {volume["name"]: volume for volume in given.volumes}
    parts.mounts |= {mount["mountPath"]: mount for mount in given.volume_mounts}


def _main_container(context: Context, workload: Workload, parts: Parts) -> Obj:
    container = _container(context, workload, workload.container, image_of(context, workload))
    if workload in _USERS and not context.on_openshift:  # OpenShift assigns one, and refuses any other.
        container["securityContext"] |= {"runAsUser": _USERS[workload]}
    return container | _filled(
        {
            "args": parts.args,
            "env": list(parts.env.values()),
            # A folder is mounted before what lies in it.
            "volumeMounts": [mount for _, mount in sorted(parts.mounts.items())],
        }
    )


def _init_containers(context: Context, workload: Workload, parts: Parts) -> list[Obj]:
    image = argocd_image(context) if workload in _USERS else image_of(context, workload)
    containers: dict[str, Obj] = {}
    if workload in COPIES_OF_ARGOCD:
        volume, folder, name = COPIES_OF_ARGOCD[workload]
        parts.volumes[volume] = {"name": volume, "emptyDir": {}}
        containers["copyutil"] = _container(context, workload, "copyutil", image) | {
            "command": ["/bin/cp", "-f", f"{BINARIES}/argocd", f"{folder}/{name}"],
            "volumeMounts": [{"name": volume, "mountPath": folder}],
        }
    defaults = {"image": image, "securityContext": RESTRICTED_CONTAINER}
    for given in context.spec.workload(workload).init_containers:
        containers[given["name"]] = deep_merge(containers.get(given["name"], defaults), given)
    return list(containers.values())


def _container(context: Context, workload: Workload, name: str, image: str) -> Obj:
    resources = context.spec.workload(workload).resources
    return _filled(
        {
            "name": name,
            "image": image,
            "imagePullPolicy": context.spec.images.pull_policy,
            "resources": resources and resources.dump(),
            "securityContext": RESTRICTED_CONTAINER | {"readOnlyRootFilesystem": True},
        }
    )


def _spread(context: Context, workload: Workload) -> list[Obj]:
    """A preference only, so that a cluster with few nodes still runs every Pod."""
    given = context.spec.workload(workload).topology_spread_constraints
    if given is not None or context.spec.profile != "ha":
        return given or []
    return [
        {
            "topologyKey": key,
            "maxSkew": 1,
            "whenUnsatisfiable": "ScheduleAnyway",
            "labelSelector": {"matchLabels": workload.selector},
        }
        for key in ("kubernetes.io/hostname", "topology.kubernetes.io/zone")
    ]


def _filled(fields: Obj) -> Obj:
    return {key: value for key, value in fields.items() if value}
