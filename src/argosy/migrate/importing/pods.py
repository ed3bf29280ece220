"""What a Deployment or StatefulSet has beyond a standard install, as fields of an ArgoCDInstance."""

import re

from argosy.argocd.settings_keys import CM, PARAMS_CM
from argosy.argocd.workloads import DEX, REDIS, REPO_SERVER
from argosy.core.objects import Obj, annotations_of, dig, labels_of
from argosy.migrate.importing import workloads
from argosy.migrate.importing.harvest import Harvest
from argosy.migrate.importing.workloads import WorkloadDraft
from argosy.migrate.marks import users_entries

# What every install has, and so an ArgoCDInstance too.
_STANDARD_VARIABLES = re.compile(
    r"ARGOCD_(CONTROLLER_REPLICAS|API_SERVER_REPLICAS|\w+_NAME)|HELM_(CACHE|CONFIG|DATA)_HOME|KUBECACHEDIR"
    r"|NAMESPACE|REDIS_(SENTINEL_)?(USERNAME|PASSWORD)"
)
_STANDARD_FLAGS = re.compile(
    r"--(port=808[01]|metrics-port=(808[234]|9001)|(metrics-addr=:8080|probe-addr=:8081|webhook-addr=:7000)"
    r"|save=|appendonly=no|requirepass=\$\(REDIS_PASSWORD\)|namespace=.*)"
    r"|--requirepass \$\(REDIS_PASSWORD\)=None"
)
_STANDARD_MOUNTS = re.compile(
    r"/app/config/(ssh|tls|gpg/(source|keys)|(controller|server|reposerver|dex)/tls)|/home/argocd/params|/tls"
)
_SCRATCH = ("/tmp", "/home/argocd", "/helm-working-dir", "/home/argocd/cmp-server/plugins", "/shared")
_STANDARD_INIT_CONTAINERS = ("copyutil", "secret-init")
_DEFAULT_IMAGES = re.compile(r"(docker\.io/(library/)?)?redis:.*|ghcr\.io/dexidp/dex:.*")
_READ_ELSEWHERE = {
    *workloads.POD_FIELDS,
    *("containers", "initContainers", "volumes", "imagePullSecrets", "serviceAccount", "serviceAccountName"),
    *("securityContext", "automountServiceAccountToken"),
}
_POD_DEFAULTS = {
    "dnsPolicy": "ClusterFirst",
    "restartPolicy": "Always",
    "schedulerName": "default-scheduler",
    "terminationGracePeriodSeconds": 30,
}


def read_workload(harvest: Harvest, draft: WorkloadDraft, obj: Obj, argocd_image: str | None) -> None:
    workload, source = draft.workload, f"{obj['kind']} {obj['metadata']['name']}"
    pod = dig(obj, "spec", "template", "spec", default={})
    main, *sidecars = sorted(pod.get("containers") or [{}], key=lambda c: c.get("name") != workload.container)
    initial = [c for c in pod.get("initContainers") or () if c["name"] not in _STANDARD_INIT_CONTAINERS]
    if (replicas := dig(obj, "spec", "replicas", default=1)) != 1:
        draft.set("replicas", replicas, f"{source} replicas")
    image = main.get("image") or argocd_image
    if image != argocd_image and not (workload in (REDIS, DEX) and _DEFAULT_IMAGES.fullmatch(str(image))):
        draft.set("image", image, f"{source} image")
    draft.set("resources", main.get("resources") or None, f"{source} resources")
    _read_marks(draft, obj, source)
    _read_pod(harvest, draft, pod, source)
    _read_container(harvest, draft, main, source)
    draft.extend("initContainers", initial, f"{source} initContainers")
    draft.add_sidecars(sidecars, f"{source} containers")
    _read_volumes(draft, pod, main, [*initial, *sidecars], source)


def _read_marks(draft: WorkloadDraft, obj: Obj, source: str) -> None:
    template, selector = dig(obj, "spec", "template"), dig(obj, "spec", "selector", "matchLabels", default={})
    labels = {key: text for key, text in users_entries(labels_of(template)).items() if key not in selector}
    draft.set("podLabels", labels or None, f"{source} podLabels")
    draft.set("podAnnotations", users_entries(annotations_of(template)) or None, f"{source} podAnnotations")
    own = {"labels": users_entries(labels_of(obj)), "annotations": users_entries(annotations_of(obj))}
    if metadata := {block: entries for block, entries in own.items() if entries}:
        draft.patch(draft.workload.api_kind.kind, {"metadata": metadata}, f"{source} metadata")


def _read_pod(harvest: Harvest, draft: WorkloadDraft, pod: Obj, source: str) -> None:
    for field in workloads.POD_FIELDS:
        draft.set(field, pod.get(field) or None, f"{source} {field}")
    if secrets := [entry["name"] for entry in pod.get("imagePullSecrets") or ()]:
        harvest.workloads(source).put("spec.images.pullSecrets", secrets, f"{source} imagePullSecrets")
    rest = {key: pod[key] for key in pod.keys() - _READ_ELSEWHERE if pod[key] != _POD_DEFAULTS.get(key)}
    identity = dig(pod, "securityContext", default={})
    rest["securityContext"] = {key: identity[key] for key in identity if "group" in key.lower()}
    # An instance's repo server has no token, but a plugin may sign in with it.
    has_token = pod.get("automountServiceAccountToken") is not False
    rest["automountServiceAccountToken"] = draft.workload is REPO_SERVER and has_token
    for field in sorted(filter(rest.get, rest)):
        draft.patch_pod({field: rest[field]}, f"{source} {field}")
    if (account := pod.get("serviceAccountName", "default")) not in (draft.workload.name, "default"):
        why = f"it runs as {draft.workload.name}, without {account}'s rights"
        harvest.lose(f"{source} serviceAccountName", why)


def _read_container(harvest: Harvest, draft: WorkloadDraft, container: Obj, source: str) -> None:
    words = [*(container.get("command") or ()), *(container.get("args") or ())]
    flags = workloads.flags_in(words)
    own = (written for flag, value, written in flags if not _STANDARD_FLAGS.fullmatch(f"{flag}={value}"))
    draft.add_arguments(
        [word for written in own if written[0][:1] == "-" for word in written], f"{source} args"
    )
    for variable in container.get("env") or ():
        from_settings = dig(variable, "valueFrom", "configMapKeyRef", "name") in (CM, PARAMS_CM)
        remote_redis = harvest.workloads(source).get("spec.redis.enabled") is False
        for_redis = remote_redis and variable["name"].startswith("REDIS_")
        if not from_settings and (for_redis or not _STANDARD_VARIABLES.fullmatch(variable["name"])):
            draft.extend("env", [variable], f"{source} env")
    for field in ("envFrom", "lifecycle"):
        draft.patch_container(field, container.get(field), f"{source} {field}")


def _read_volumes(draft: WorkloadDraft, pod: Obj, main: Obj, added: list[Obj], source: str) -> None:
    volumes = {volume["name"]: volume for volume in pod.get("volumes") or ()}

    def is_standard(mount: Obj) -> bool:
        if mount["mountPath"] in _SCRATCH:
            return bool(dig(volumes, mount["name"], "emptyDir") == {})
        return bool(_STANDARD_MOUNTS.fullmatch(mount["mountPath"]))

    mounts = [mount for mount in main.get("volumeMounts") or () if not is_standard(mount)]
    theirs = [mount for container in added for mount in container.get("volumeMounts") or ()]
    # A standard volume that an added container shares may have another name in an instance.
    shared = {mount["name"] for mount in theirs}
    mounts += [
        each for each in main.get("volumeMounts") or () if each["name"] in shared and each not in mounts
    ]
    used = {mount["name"] for mount in (*mounts, *theirs)}
    draft.extend("volumeMounts", mounts, f"{source} volumeMounts")
    draft.extend("volumes", [volume for name, volume in volumes.items() if name in used], f"{source} volumes")
