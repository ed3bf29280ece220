"""What a Deployment or StatefulSet has beyond a standard install, as fields of an ArgoCDInstance."""

import re

from argosy.argocd.pod_security import RESTRICTED_CONTAINER, RESTRICTED_POD
from argosy.argocd.settings_keys import CM, PARAMS_CM, find_setting
from argosy.argocd.versions import MINORS
from argosy.argocd.workloads import DEX, REDIS
from argosy.core.objects import Obj, dig
from argosy.instances.model import RESERVED_KEYS
from argosy.instances.wiring import LOCATING
from argosy.migrate.importing import workloads
from argosy.migrate.importing.fields import Fields
from argosy.migrate.importing.harvest import Harvest
from argosy.migrate.importing.metadata import settle_bookkeeping, take_marks
from argosy.migrate.importing.workloads import WorkloadDraft

SERVER_DEFAULTS: Obj = {
    "spec": {
        "replicas": 1,
        "progressDeadlineSeconds": 600,
        "persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Retain", "whenScaled": "Retain"},
        "template": {
            "spec": {
                "dnsPolicy": "ClusterFirst",
                "restartPolicy": "Always",
                "schedulerName": "default-scheduler",
                "terminationGracePeriodSeconds": 30,
            }
        },
    }
}
"""What the API server fills in."""

# What every install has, and so an ArgoCDInstance too.
_STANDARD_VARIABLES = re.compile(
    r"(ARGOCD_(CONTROLLER_REPLICAS|API_SERVER_REPLICAS|\w+_NAME)|NAMESPACE)=.*"
    r"|REDIS_(SENTINEL_)?(USERNAME|PASSWORD)=.*"
    r"|HELM_(CACHE|CONFIG|DATA)_HOME=/helm-working-dir|KUBECACHEDIR=/tmp/kubecache"
)
_STANDARD_PROGRAM = re.compile(r"(\S*/)?(argocd[-\w]*|tini|(uid_)?entrypoint\.sh|redis-server)|rundex|--")
_STANDARD_FLAGS = re.compile(
    r"--(port=808[01]|metrics-port=(808[234]|9001)|(metrics-addr=:8080|probe-addr=:8081|webhook-addr=:7000)"
    r"|save=|appendonly=no|requirepass=\$\(REDIS_PASSWORD\)|namespace=.*)"
    r"|--requirepass \$\(REDIS_PASSWORD\)=None"
)
_STANDARD_PORTS = (5556, 5557, 5558, 6379, 7000, 8080, 8081, 8082, 8083, 8084, 9001)
_STANDARD_MOUNTS = re.compile(
    r"/app/config/(ssh|tls|gpg/(source|keys)|(controller|server|reposerver|dex)/tls)|/home/argocd/params|/tls"
    r"|/tmp|/home/argocd|/helm-working-dir|/home/argocd/cmp-server/plugins|/shared"
)
_STANDARD_INIT_CONTAINERS = ("copyutil", "secret-init")
_DEFAULT_IMAGES = re.compile(r"(docker\.io/(library/)?)?redis:.*|ghcr\.io/dexidp/dex:.*")
_RESTRICTED = RESTRICTED_POD | RESTRICTED_CONTAINER | {"readOnlyRootFilesystem": True}
_OWN_WAY = "Argosy sets these in its own way; a patch can change that"


def is_patch(obj: Obj) -> bool:
    """Kubernetes takes no workload without a selector, or without an image for each container."""
    containers = dig(obj, "spec", "template", "spec", "containers") or [{}]
    return not (dig(obj, "spec", "selector") and all(each.get("image") for each in containers))


def read_workload(harvest: Harvest, draft: WorkloadDraft, obj: Fields, argocd_image: str | None) -> None:
    workload, spec, pod = draft.workload, obj["spec"], obj["spec.template.spec"]
    main, *sidecars = sorted(pod.items("containers"), key=lambda c: c.peek("name") != workload.container)
    initial = [c for c in pod.items("initContainers") if c.peek("name") not in _STANDARD_INIT_CONTAINERS]
    if spec.peek("replicas") != 1:
        draft.copy(spec, "replicas")
    image = main.take("image")
    if image != argocd_image and not (workload in (REDIS, DEX) and _DEFAULT_IMAGES.fullmatch(str(image))):
        draft.set("image", image, main.name("image"))
    draft.copy(main, "resources")
    _read_marks(draft, obj)
    _read_pod(harvest, draft, pod)
    _read_words(draft, main)
    _read_variables(harvest, draft, main)
    draft.extend("initContainers", [each.take() for each in initial], pod.name("initContainers"))
    draft.add_sidecars([each.take() for each in sidecars], pod.name("containers"))
    _read_volumes(draft, pod, main, [*initial, *sidecars])
    _name_what_is_replaced(harvest, obj, main)


def _read_marks(draft: WorkloadDraft, obj: Fields) -> None:
    template, selector = obj["spec.template.metadata"], obj.peek("spec.selector.matchLabels") or {}
    obj.settle("spec.selector", "spec.serviceName")
    settle_bookkeeping(template)
    marks = take_marks(template)
    labels = {key: text for key, text in marks.get("labels", {}).items() if key not in selector}
    draft.set("podLabels", labels or None, template.name("labels"))
    draft.set("podAnnotations", marks.get("annotations"), template.name("annotations"))
    if metadata := take_marks(obj["metadata"]):
        draft.patch(draft.workload.api_kind.kind, {"metadata": metadata}, obj.name("metadata"))


def _read_pod(harvest: Harvest, draft: WorkloadDraft, pod: Fields) -> None:
    draft.copy(pod, *workloads.POD_FIELDS)
    workloads.add_pull_secrets(harvest, pod)
    for account in ("serviceAccount", "serviceAccountName"):
        pod.expect(account, draft.workload.name, "default")
        pod.explain(account, f"it runs as {draft.workload.name}, without that account's rights")
    context = pod.entries("securityContext")
    identity = {key: each.take() for key, each in context.items() if "group" in key.lower()}
    if identity:
        draft.patch_pod({"securityContext": identity}, pod.name("securityContext"))
    read_elsewhere = {*workloads.POD_FIELDS, "containers", "initContainers", "volumes", "imagePullSecrets"}
    for field, value in sorted(pod.entries().items()):
        is_identity = field.startswith(("serviceAccount", "automount", "securityContext"))
        if not (is_identity or field in read_elsewhere or value.peek() in (value.default(), None, [], {})):
            draft.patch_pod({field: value.take()}, value.name())
    has_token = pod.take("automountServiceAccountToken", bool) is not False
    draft.keep_token(has_token, pod.name("automountServiceAccountToken"))


def _read_words(draft: WorkloadDraft, container: Fields) -> None:
    words = [str(word.peek()) for field in ("command", "args") for word in container.items(field)]
    start = next((n for n, word in enumerate(words) if not _STANDARD_PROGRAM.fullmatch(word)), len(words))
    if words[start:] and not words[start].startswith("-"):
        for field in ("command", "args"):
            container.explain(field, "an instance starts the program itself; give its flags in args")
        return
    container.take("command", list)
    container.take("args", list)
    flags = workloads.flags_in(words[start:])
    own = (written for flag, value, written in flags if not _STANDARD_FLAGS.fullmatch(f"{flag}={value}"))
    draft.add_arguments([word for written in own for word in written], container.name("args"))


def _read_variables(harvest: Harvest, draft: WorkloadDraft, container: Fields) -> None:
    has_remote_redis = harvest.workloads("").get("spec.redis.enabled") is False
    for variable in container.maps("env"):
        for_redis = has_remote_redis and variable["name"].startswith("REDIS_")
        is_standard = _STANDARD_VARIABLES.fullmatch(f"{variable['name']}={variable.get('value')}")
        if not _passes_a_setting(variable) and (for_redis or not is_standard):
            draft.extend("env", [variable], container.name("env"))
    for field in ("envFrom", "lifecycle"):
        draft.patch_container(field, container.take(field), container.name(field))


def _passes_a_setting(variable: Obj) -> bool:
    """As an instance does: a key of Argo CD, under a name that Argo CD reads."""
    config_map, key = (str(dig(variable, "valueFrom", "configMapKeyRef", field)) for field in ("name", "key"))
    if config_map not in (CM, PARAMS_CM):
        return False
    if key in RESERVED_KEYS[config_map]:
        return variable["name"] in LOCATING
    setting = find_setting(config_map, key)
    return setting is not None and any(variable["name"] in setting.env_in(v.release).values() for v in MINORS)


def _read_volumes(draft: WorkloadDraft, pod: Fields, main: Fields, added: list[Fields]) -> None:
    volumes = {volume.peek("name"): volume for volume in pod.items("volumes")}
    # A standard volume that an added container shares may have another name in an instance.
    shared = {mount.peek("name") for container in added for mount in container.items("volumeMounts")}
    mounts = [
        mount
        for mount in main.maps("volumeMounts")
        if mount["name"] in shared
        or not (_STANDARD_MOUNTS.fullmatch(mount["mountPath"]) and _is_standard(volumes.get(mount["name"])))
    ]
    used = shared | {mount["name"] for mount in mounts}
    draft.extend("volumeMounts", mounts, main.name("volumeMounts"))
    draft.extend(
        "volumes", [each.take() for name, each in volumes.items() if name in used], pod.name("volumes")
    )
    pod.explain("volumes", "no container that is carried over mounts it", lost=False)
    for volume in filter(_is_standard, volumes.values()):
        volume.settle()


def _is_standard(volume: Fields | None) -> bool:
    if volume is None:
        return False
    source = volume.peek("configMap.name") or volume.peek("secret.secretName")
    return volume.peek("emptyDir") == {} or bool(re.fullmatch(r"argocd-[-\w]+-(cm|tls)", str(source)))


def _name_what_is_replaced(harvest: Harvest, obj: Fields, main: Fields) -> None:
    """In one note, as every install has these."""
    spec, pod = obj["spec"], obj["spec.template.spec"]
    main.settle("name")
    main.expect("imagePullPolicy", "IfNotPresent")
    main.expect("terminationMessagePath", "/dev/termination-log")
    main.expect("terminationMessagePolicy", "File")
    main.expect("workingDir", "/home/argocd", "/app")
    for port in main.items("ports"):
        if port.expect("containerPort", *_STANDARD_PORTS):
            port.settle("name", "protocol")
    replaced = {
        **{
            key: spec[key]
            for key in ("strategy", "updateStrategy", "podManagementPolicy", "revisionHistoryLimit")
        },
        **{key: main[key] for key in ("imagePullPolicy", "livenessProbe", "readinessProbe", "startupProbe")},
        "securityContext": main["securityContext"],
        "Pod's securityContext": pod["securityContext"],
    }
    for context in (main["securityContext"], pod["securityContext"]):
        for key, usual in _RESTRICTED.items():
            context.expect(key, usual)
    for container in pod.items("initContainers"):
        replaced[f"init container {container.peek('name')}"] = container
    if differing := {name: part for name, part in replaced.items() if part.unread()}:
        harvest.lose(f"{obj.name()} {', '.join(differing)}", _OWN_WAY)
    for part in differing.values():
        part.settle()
