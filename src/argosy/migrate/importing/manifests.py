"""Reads an Argo CD from its Kubernetes objects, live or in files."""

import binascii
from collections import defaultdict
from collections.abc import Iterable

from argosy.argocd.cluster_secret import TYPE_LABEL
from argosy.argocd.settings_keys import ARGOCD_SECRET
from argosy.argocd.workloads import (
    COMPONENT_LABEL,
    CONFIG_MAPS,
    CONTROLLER,
    NOTIFICATIONS,
    NOTIFICATIONS_CM,
    NOTIFICATIONS_SECRET,
    PART_OF,
    REPO_SERVER,
    SERVER,
    WORKLOADS,
    Workload,
)
from argosy.core.marks import OWNER_LABEL
from argosy.core.objects import Obj, decode_data, dig, labels_of
from argosy.instances.model import RESERVED_KEYS
from argosy.migrate.importing import workloads
from argosy.migrate.importing.fields import Fields
from argosy.migrate.importing.harvest import Harvest, Registration
from argosy.migrate.importing.ingresses import read_http_route, read_ingress
from argosy.migrate.importing.metadata import read_object, take_marks, take_users
from argosy.migrate.importing.pods import SERVER_DEFAULTS, read_workload
from argosy.migrate.importing.routes import read_route
from argosy.migrate.importing.workloads import WorkloadDraft, as_text
from argosy.migrate.marks import held_keys

_SETTINGS = (*CONFIG_MAPS, NOTIFICATIONS_CM)
_REMADE = (
    *("ServiceAccount", "Service", "NetworkPolicy"),
    *("Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"),
)
_SERVICE_DEFAULTS = {
    "spec": {
        "allocateLoadBalancerNodePorts": True,
        "externalTrafficPolicy": "Cluster",
        "internalTrafficPolicy": "Cluster",
        "ipFamilyPolicy": "SingleStack",
        "sessionAffinity": "None",
    }
}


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
    named = obj["kind"] == "ConfigMap" and obj["metadata"]["name"] in _SETTINGS
    return named or obj["kind"] == "ArgoCD" or bool(dig(obj, "metadata", "labels", TYPE_LABEL))


def read_objects(harvest: Harvest, objects: Iterable[Obj]) -> list[Obj]:
    """Returns those that say nothing of Argo CD's settings or workloads."""
    rest, held, running = list[Obj](), list[Obj](), dict[Workload, Obj]()
    for obj in objects:
        kind, name = obj["kind"], obj["metadata"]["name"]
        if kind == "ConfigMap" and name in _SETTINGS:
            _read_config_map(harvest, obj)
        elif OWNER_LABEL in labels_of(obj):
            held.append(obj)
        elif kind == "Secret" and TYPE_LABEL in labels_of(obj):
            _read_registration(harvest, obj)
        elif name in (ARGOCD_SECRET, NOTIFICATIONS_SECRET) and (obj.get("data") or obj.get("stringData")):
            harvest.remark(name, "it stays as it is, and an ArgoCDInstance keeps its keys")
        elif workload := workload_of(obj):
            rest += filter(None, [running.get(workload)])
            running[workload] = obj
        else:
            rest.append(obj)
    for names in _by_kind(held):
        harvest.remark(names, "Argosy holds it already")
    return _read_install(harvest, running, rest) if running else rest


def _by_kind(objects: list[Obj]) -> list[str]:
    names = defaultdict(list)
    for obj in objects:
        names[obj["kind"]].append(obj["metadata"]["name"])
    return [f"{kind} {', '.join(each)}" for kind, each in names.items()]


def _read_config_map(harvest: Harvest, obj: Obj) -> None:
    name, held = obj["metadata"]["name"], held_keys(obj)
    config_map = read_object(harvest, obj, f"{name} ")
    if OWNER_LABEL in labels_of(obj):
        held |= dict.fromkeys(RESERVED_KEYS.get(name, ()), "the ArgoCDInstance")
    config_map.settle("data")
    config_map.explain("binaryData", "Argo CD does not read it")
    for key, value in dig(obj, "data", default={}).items():
        if key in held:
            harvest.remark(f"{name}/{key}", f"{held[key].replace('/', ' ')} sets it already")
        else:
            harvest.set(name, key, "" if value is None else value, f"{name}/{key}")


def _read_registration(harvest: Harvest, obj: Obj) -> None:
    name, source, secret_type = obj["metadata"]["name"], _label(obj), str(labels_of(obj)[TYPE_LABEL])
    try:
        data = {key: value.decode() for key, value in decode_data(obj).items()}
    except (binascii.Error, TypeError, ValueError):
        harvest.lose(source, "its data is not base64 of UTF-8 text")
        return
    data |= {key: as_text(value) for key, value in dig(obj, "stringData", default={}).items()}
    secret = read_object(harvest, obj, f"{source} ", {"type": "Opaque"})
    secret.settle("data", "stringData")
    refs = {key: {"name": name, "key": key} for key in data}
    metadata = take_marks(secret["metadata"]) if secret_type == "cluster" else {}
    harvest.registrations.append(Registration(secret_type, name, data, source, refs, metadata))


def _read_install(harvest: Harvest, running: dict[Workload, Obj], others: list[Obj]) -> list[Obj]:
    instance = harvest.workloads("workloads")
    main = next((w for w in (CONTROLLER, SERVER, REPO_SERVER) if w in running), None)
    image = main.image_in(running[main]) if main else None
    if main and image:
        workloads.set_image(harvest, image, _label(running[main]))
    for workload in WORKLOADS:
        if (workload in running) == (workload is NOTIFICATIONS):
            instance.put(f"spec.{workload.key}.enabled", workload in running, f"no {workload.name}")
        if workload in (CONTROLLER, SERVER) and workload not in running:
            harvest.remark(f"no {workload.name}", "the input lacks it, so the instance runs none")
    for workload, obj in running.items():
        fields = read_object(harvest, obj, f"{_label(obj)} ", SERVER_DEFAULTS)
        read_workload(harvest, WorkloadDraft(harvest, workload, "workloads"), fields, image)
    if not any(obj["kind"] == "NetworkPolicy" for obj in others):
        instance.put("spec.networkPolicies.enabled", False, "no NetworkPolicy")
    rest, remade = list[Obj](), list[Obj]()
    for obj in others:
        if _binds_controller(harvest, obj, running):
            instance.put("spec.scope", "Cluster", _label(obj))
            remade.append(obj)
        elif not _read_companion(harvest, obj, running):
            is_remade = PART_OF.items() <= labels_of(obj).items() and obj["kind"] in _REMADE
            is_remade &= "redis-ha" not in obj["metadata"]["name"]
            (remade if is_remade else rest).append(obj)
    for names in _by_kind(remade):
        harvest.lose(names, "an instance makes its own, without any changes of yours")
    return rest


def _label(obj: Obj) -> str:
    return f"{obj['kind']} {obj['metadata']['name']}"


def _account_of(workload: Obj | None) -> str | None:
    account: str | None = dig(workload, "spec", "template", "spec", "serviceAccountName")
    return account


def _binds_controller(harvest: Harvest, obj: Obj, running: dict[Workload, Obj]) -> bool:
    controller = {"kind": "ServiceAccount", "name": _account_of(running.get(CONTROLLER))}
    subjects = obj.get("subjects") or () if obj["kind"] == "ClusterRoleBinding" else ()
    here = (each for each in subjects if each.get("namespace") == harvest.namespace)
    return any(controller.items() <= each.items() for each in here)


def _read_companion(harvest: Harvest, obj: Obj, running: dict[Workload, Obj]) -> bool:
    """Whether the object is one for which an instance has fields."""
    kind, name, prefix = obj["kind"], obj["metadata"]["name"], f"{_label(obj)} "
    accounts = {_account_of(each): workload for workload, each in running.items()}
    is_servers = name == dig(running.get(SERVER), "metadata", "name")
    if kind == "ServiceAccount" and name in accounts:
        account = read_object(harvest, obj, prefix, {"automountServiceAccountToken": True})
        account.settle("secrets")  # The cluster lists its tokens there.
        if marks := take_marks(account["metadata"]):
            WorkloadDraft(harvest, accounts[name], "").patch(kind, {"metadata": marks}, account.name())
    elif kind == "Service" and is_servers:
        _read_service(
            WorkloadDraft(harvest, SERVER, ""), read_object(harvest, obj, prefix, _SERVICE_DEFAULTS)
        )
    elif kind in ("Ingress", "Route", "HTTPRoute") and is_servers:
        _read_entrance(harvest, read_object(harvest, obj, prefix))
    else:
        return False
    return True


def _read_service(draft: WorkloadDraft, service: Fields) -> None:
    spec = service["spec"]
    workloads.read_service(draft, spec)
    draft.set("service.annotations", take_users(service["metadata"], "annotations") or None, service.name())
    if labels := take_users(service["metadata"], "labels"):
        draft.patch("Service", {"metadata": {"labels": labels}}, service.name("metadata.labels"))
    spec.settle("selector", "clusterIP", "clusterIPs", "ipFamilies", "healthCheckNodePort")
    for port in spec.items("ports"):
        if port.expect("port", 80, 443):
            port.settle("name", "protocol", "targetPort")


def _read_entrance(harvest: Harvest, obj: Fields) -> None:
    spec, marks, service = obj["spec"], take_marks(obj["metadata"]), obj.peek("metadata.name")
    if obj.peek("kind") == "Route":
        if spec.peek("to.name") == service:
            spec.settle("to", "port")
        read_route(harvest, {"host": spec.take("host"), **marks}, spec, obj.name())
    elif obj.peek("kind") == "Ingress":
        workloads.expose(harvest, "ingress", read_ingress(spec, service) | marks, obj.name())
    else:
        workloads.expose(harvest, "httpRoute", read_http_route(spec, service) | marks, obj.name())
