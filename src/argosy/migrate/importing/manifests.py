"""Reads an Argo CD from its Kubernetes objects, live or in files."""

import binascii
import re
from collections.abc import Iterable

from argosy.argocd.cluster_secret import TYPE_LABEL
from argosy.argocd.settings_keys import ARGOCD_SECRET, CM, PARAMS_CM
from argosy.argocd.workloads import (
    CONFIG_MAPS,
    CONTROLLER,
    DEX,
    NOTIFICATIONS,
    NOTIFICATIONS_CM,
    PART_OF,
    REDIS,
    REPO_SERVER,
    SERVER,
    WORKLOADS,
    Workload,
)
from argosy.core.marks import OWNER_LABEL
from argosy.core.objects import Obj, annotations_of, decode_data, dig, labels_of
from argosy.instances.model import RESERVED_KEYS
from argosy.migrate.importing import workloads
from argosy.migrate.importing.harvest import Harvest, Registration
from argosy.migrate.importing.workloads import WorkloadDraft
from argosy.migrate.marks import held_keys, users_entries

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
_REMADE = ("ServiceAccount", "Service", "Role", "RoleBinding", "ClusterRole", "NetworkPolicy")
_DEFAULT_IMAGES = re.compile(r"(docker\.io/(library/)?)?redis:.*|ghcr\.io/dexidp/dex:.*")


def workload_of(obj: Obj) -> Workload | None:
    """Helm and argocd-operator put their release's name in front of the standard ones."""
    name, labels = obj["metadata"]["name"], labels_of(obj)
    if obj["kind"] not in ("Deployment", "StatefulSet"):
        return None
    by_length = sorted(WORKLOADS, key=lambda workload: -len(workload.name))
    is_part = PART_OF.items() <= labels.items() and not re.search("-(redis-ha|commit|grafana)-", name)
    return next(
        (w for w in by_length if name == w.name or (is_part and name.endswith(w.name[len("argocd") :]))),
        None,
    )


def is_argocds(obj: Obj) -> bool:
    """Whether it can only lie in the namespace of an Argo CD."""
    named = obj["kind"] == "ConfigMap" and obj["metadata"]["name"] in CONFIG_MAPS
    return named or obj["kind"] == "ArgoCD" or bool(dig(obj, "metadata", "labels", TYPE_LABEL))


def read_objects(harvest: Harvest, objects: Iterable[Obj]) -> list[Obj]:
    """Returns those that say nothing of Argo CD's settings or workloads."""
    rest, running = [], {}
    for obj in objects:
        kind, name = obj["kind"], obj["metadata"]["name"]
        if kind == "ConfigMap" and name in CONFIG_MAPS:
            _read_config_map(harvest, obj)
        elif OWNER_LABEL in labels_of(obj):
            continue
        elif kind == "Secret" and TYPE_LABEL in labels_of(obj):
            _read_registration(harvest, obj)
        elif name in (ARGOCD_SECRET, NOTIFICATIONS_CM) and (obj.get("data") or obj.get("stringData")):
            harvest.remark(name, "it stays as it is, and an ArgoCDInstance keeps its keys")
        elif workload := workload_of(obj):
            running[workload] = obj
        else:
            rest.append(obj)
    return _read_install(harvest, running, rest) if running else rest


def _read_config_map(harvest: Harvest, obj: Obj) -> None:
    name, held = obj["metadata"]["name"], held_keys(obj)
    if OWNER_LABEL in labels_of(obj):
        held |= dict.fromkeys(RESERVED_KEYS.get(name, ()), "the ArgoCDInstance")
    for key, value in dig(obj, "data", default={}).items():
        if key in held:
            harvest.remark(f"{name}/{key}", f"{held[key]} sets it already")
        else:
            harvest.set(name, key, "" if value is None else value, f"{name}/{key}")
    for key in dig(obj, "binaryData", default={}):
        harvest.lose(f"{name}/{key}", "Argo CD does not read binaryData")


def _read_registration(harvest: Harvest, secret: Obj) -> None:
    name, source = secret["metadata"]["name"], f"Secret {secret['metadata']['name']}"
    try:
        data = {key: value.decode() for key, value in decode_data(secret).items()}
    except (binascii.Error, TypeError, ValueError):
        harvest.lose(source, "its data is not base64 of UTF-8 text")
        return
    data |= {key: as_text(value) for key, value in dig(secret, "stringData", default={}).items()}
    refs = {key: {"name": name, "key": key} for key in data}
    metadata = {
        "labels": users_entries(labels_of(secret)),
        "annotations": users_entries(annotations_of(secret)),
    }
    harvest.registrations.append(
        Registration(labels_of(secret)[TYPE_LABEL], name, data, source, refs, metadata)
    )


def as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else "" if value is None else str(value)


def _read_install(harvest: Harvest, running: dict[Workload, Obj], others: list[Obj]) -> list[Obj]:
    instance = harvest.workloads("workloads")
    main = next((w for w in (CONTROLLER, SERVER, REPO_SERVER) if w in running), None)
    image = main.image_in(running[main]) if main else None
    if main and image:
        workloads.set_image(harvest, image, _label(running[main]))
    for workload in WORKLOADS:
        if (workload in running) == (workload is NOTIFICATIONS):
            instance.put(f"spec.{workload.key}.enabled", workload in running, f"no {workload.name}")
    for workload, obj in running.items():
        _read_workload(harvest, WorkloadDraft(harvest, workload, "workloads"), obj, image)
    if not any(obj["kind"] == "NetworkPolicy" for obj in others):
        instance.put("spec.networkPolicies.enabled", False, "no NetworkPolicy")
    return [obj for obj in others if not _read_companion(harvest, obj, running)]


def _label(obj: Obj) -> str:
    return f"{obj['kind']} {obj['metadata']['name']}"


def _read_workload(harvest: Harvest, draft: WorkloadDraft, obj: Obj, argocd_image: str | None) -> None:
    workload, source = draft.workload, _label(obj)
    template, pod = dig(obj, "spec", "template", default={}), dig(obj, "spec", "template", "spec", default={})
    containers = sorted(
        pod.get("containers") or [{}], key=lambda each: each.get("name") != workload.container
    )
    main, *sidecars = containers
    if (replicas := dig(obj, "spec", "replicas", default=1)) != 1:
        draft.set("replicas", replicas, f"{source} replicas")
    image = main.get("image") or ""
    if (
        image
        and image != argocd_image
        and not (workload in (REDIS, DEX) and _DEFAULT_IMAGES.fullmatch(image))
    ):
        draft.set("image", image, f"{source} image")
    selector = dig(obj, "spec", "selector", "matchLabels", default={})
    labels = {key: text for key, text in users_entries(labels_of(template)).items() if key not in selector}
    given = {field: pod.get(field) for field in workloads.POD_FIELDS}
    given |= {"resources": main.get("resources"), "podLabels": labels}
    for field, value in (given | {"podAnnotations": users_entries(annotations_of(template))}).items():
        draft.set(field, value or None, f"{source} {field}")
    if secrets := [entry["name"] for entry in pod.get("imagePullSecrets") or ()]:
        harvest.workloads(source).put("spec.images.pullSecrets", secrets, f"{source} imagePullSecrets")
    for field in filter(pod.get, workloads.PATCHED_POD_FIELDS):
        draft.patch_pod({field: pod[field]}, f"{source} {field}")
    _read_container(harvest, draft, main, source)
    initial = [
        each for each in pod.get("initContainers") or () if each["name"] not in _STANDARD_INIT_CONTAINERS
    ]
    draft.extend("initContainers", initial, f"{source} initContainers")
    draft.add_sidecars(sidecars, f"{source} containers")
    _read_volumes(draft, pod, main, [*initial, *sidecars], source)
    if (account := pod.get("serviceAccountName", "default")) not in (workload.name, "default"):
        harvest.lose(
            f"{source} serviceAccountName", f"it runs as {workload.name}, without {account}'s rights"
        )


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


def _read_companion(harvest: Harvest, obj: Obj, running: dict[Workload, Obj]) -> bool:
    """Whether the object is one that an instance makes too."""
    kind, name, source = obj["kind"], obj["metadata"]["name"], _label(obj)
    accounts = {dig(each, "spec", "template", "spec", "serviceAccountName"): w for w, each in running.items()}
    server = dig(running.get(SERVER), "metadata", "name")
    annotations = users_entries(annotations_of(obj))
    if kind == "ClusterRoleBinding":
        subjects = (each for each in obj.get("subjects") or () if each.get("kind") == "ServiceAccount")
        here = (each["name"] for each in subjects if each.get("namespace") == harvest.namespace)
        if CONTROLLER in map(accounts.get, here):
            harvest.workloads(source).put("spec.scope", "Cluster", source)
    elif kind == "ServiceAccount" and name in accounts and annotations:
        draft = WorkloadDraft(harvest, accounts[name], source)
        draft.patch(kind, {"metadata": {"annotations": annotations}}, source)
    elif kind == "Service" and name == server:
        _read_service(WorkloadDraft(harvest, SERVER, source), obj, source)
    elif kind in ("Ingress", "Route", "HTTPRoute") and name == server:
        _read_entrance(harvest, obj, source)
    else:
        return PART_OF.items() <= labels_of(obj).items() and kind in _REMADE
    return True


def _read_service(draft: WorkloadDraft, service: Obj, source: str) -> None:
    spec = service.get("spec") or {}
    if spec.get("type", "ClusterIP") != "ClusterIP":
        draft.set("service.type", spec["type"], source)
    draft.set("service.annotations", users_entries(annotations_of(service)) or None, source)
    if fields := {field: spec[field] for field in workloads.SERVICE_FIELDS if spec.get(field)}:
        draft.patch("Service", {"spec": fields}, source)


def _read_entrance(harvest: Harvest, obj: Obj, source: str) -> None:
    spec = obj.get("spec") or {}
    marks = {"labels": users_entries(labels_of(obj)), "annotations": users_entries(annotations_of(obj))}
    hosts = [rule.get("host") for rule in spec.get("rules") or ()] if obj["kind"] == "Ingress" else []
    host, *more = hosts or spec.get("hostnames") or [spec.get("host")]
    if obj["kind"] == "Route":
        workloads.expose_by_route(harvest, {"host": host, **marks}, dig(spec, "tls", "termination"), source)
    elif obj["kind"] == "Ingress":
        secret = next(iter(spec.get("tls") or [{}])).get("secretName")
        fields = {"className": spec.get("ingressClassName"), "tlsSecretName": secret}
        workloads.expose(harvest, "ingress", {"host": host, **fields, **marks}, source)
    else:
        workloads.expose(
            harvest, "httpRoute", {"host": host, **gateways(spec.get("parentRefs")), **marks}, source
        )
    if more:
        harvest.lose(f"{source} hosts {', '.join(map(str, more))}", "an instance has one; add a patch")


def gateways(parents: list[Obj] | None) -> Obj:
    kept = ("name", "namespace", "sectionName")
    return {"parentRefs": [{key: parent[key] for key in kept if key in parent} for parent in parents or ()]}
