"""Reads an Argo CD from its Kubernetes objects, live or in files."""

import binascii
from collections.abc import Iterable

from argosy.argocd.cluster_secret import TYPE_LABEL
from argosy.argocd.settings_keys import ARGOCD_SECRET
from argosy.argocd.workloads import (
    COMPONENT_LABEL,
    CONFIG_MAPS,
    CONTROLLER,
    NOTIFICATIONS,
    NOTIFICATIONS_CM,
    PART_OF,
    REPO_SERVER,
    SERVER,
    WORKLOADS,
    Workload,
)
from argosy.core.marks import OWNER_LABEL
from argosy.core.objects import Obj, annotations_of, decode_data, dig, labels_of
from argosy.instances.model import RESERVED_KEYS
from argosy.migrate.importing import workloads
from argosy.migrate.importing.fields import Fields
from argosy.migrate.importing.harvest import Harvest, Registration
from argosy.migrate.importing.pods import read_workload
from argosy.migrate.importing.routes import read_route
from argosy.migrate.importing.workloads import WorkloadDraft
from argosy.migrate.marks import held_keys, users_entries

_REMADE = ("ServiceAccount", "Service", "Role", "RoleBinding", "ClusterRole", "NetworkPolicy")


def workload_of(obj: Obj) -> Workload | None:
    """Helm and argocd-operator put their release's name in front of the standard ones."""
    name, labels = obj["metadata"]["name"], labels_of(obj)
    if obj["kind"] not in ("Deployment", "StatefulSet"):
        return None
    is_part = PART_OF.items() <= labels.items()
    for workload in WORKLOADS:
        # Add-ons and redis-ha have names that end in -server too. argocd-operator says just "controller".
        fits = labels.get(COMPONENT_LABEL) in (workload.labels[COMPONENT_LABEL], "controller")
        if name == workload.name or (
            is_part and fits and name.endswith(workload.name.removeprefix("argocd"))
        ):
            return workload
    return None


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
            harvest.remark(f"{name}/{key}", f"{held[key].replace('/', ' ')} sets it already")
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
        Registration(str(labels_of(secret)[TYPE_LABEL]), name, data, source, refs, metadata)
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
        read_workload(harvest, WorkloadDraft(harvest, workload, "workloads"), obj, image)
    harvest.lose(
        "workloads", "their probes, update strategies and containers' security contexts become Argosy's"
    )
    if not any(obj["kind"] == "NetworkPolicy" for obj in others):
        instance.put("spec.networkPolicies.enabled", False, "no NetworkPolicy")
    return [obj for obj in others if not _read_companion(harvest, obj, running)]


def _label(obj: Obj) -> str:
    return f"{obj['kind']} {obj['metadata']['name']}"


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
        read_route(harvest, {"host": host, **marks}, Fields(spec, f"{source} spec."), source)
    elif obj["kind"] == "Ingress":
        secret = next(iter(spec.get("tls") or [{}])).get("secretName")
        fields = {"className": spec.get("ingressClassName"), "tlsSecretName": secret}
        fields |= {} if spec.get("tls") else {"tls": False}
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
