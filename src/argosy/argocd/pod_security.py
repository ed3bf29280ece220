"""The `restricted` Pod Security Standard, applied to what users add to Argo CD's Pods.

The cluster's own admission has the last word on every Pod. This refuses early, and also where a policy
would have let the operator through but not the person who wrote the resource.
"""

from collections.abc import Iterator
from typing import Any

from argosy.core.findings import Field, Finding, error, warning
from argosy.core.objects import Obj, dig

RESTRICTED_POD: Obj = {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}
RESTRICTED_CONTAINER: Obj = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}

_VOLUME_FIELDS = {
    "name",
    "configMap",
    "csi",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "image",
    "persistentVolumeClaim",
    "projected",
    "secret",
}
_PROFILES = ("RuntimeDefault", "Localhost")
_SELINUX_TYPES = (None, "", "container_t", "container_init_t", "container_kvm_t", "container_engine_t")


def shortfall(field: Field, fault: str, *, trusted: bool) -> Finding:
    problem = f"{fault}, against the restricted Pod Security Standard"
    if trusted:
        return warning(field, problem, "make sure that its namespace allows that", "PodSecurity")
    return error(field, problem, "remove that; only the platform's own instances may", "PodSecurity")


def violations(pod: Any) -> Iterator[str]:
    """What in a Pod's spec the standard forbids. The spec may have any shape: users wrote parts of it."""
    for field in ("hostNetwork", "hostPID", "hostIPC"):
        if dig(pod, field):
            yield f"uses {field}"
    for volume in entries(dig(pod, "volumes")):
        for source in sorted(volume.keys() - _VOLUME_FIELDS):
            yield f"has a {source} volume, {volume.get('name')}"
    shared = dig(pod, "securityContext")
    for container in containers_of(pod):
        for fault in _container_faults(container, shared):
            yield f"has a container, {container.get('name')}, that {fault}"


def containers_of(pod: Any) -> list[Obj]:
    return entries(dig(pod, "initContainers")) + entries(dig(pod, "containers"))


def entries(value: Any) -> list[Obj]:
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


def _container_faults(container: Obj, shared: Any) -> Iterator[str]:
    def setting(*path: str) -> Any:
        return dig(container, "securityContext", *path, default=dig(shared, *path))

    dropped = setting("capabilities", "drop")
    faults = {
        "is privileged": setting("privileged") or setting("windowsOptions", "hostProcess"),
        "may escalate its privileges": setting("allowPrivilegeEscalation") is not False,
        "may run as root": setting("runAsNonRoot") is not True or setting("runAsUser") == 0,
        "keeps capabilities": not (isinstance(dropped, list) and "ALL" in dropped),
        "adds capabilities": setting("capabilities", "add") not in (None, [], ["NET_BIND_SERVICE"]),
        "has no seccomp profile": setting("seccompProfile", "type") not in _PROFILES,
        "has no AppArmor profile": setting("appArmorProfile", "type") not in (None, *_PROFILES),
        "leaves its SELinux confinement": setting("seLinuxOptions", "type") not in _SELINUX_TYPES
        or setting("seLinuxOptions", "user")
        or setting("seLinuxOptions", "role"),
        "unmasks /proc": setting("procMount") not in (None, "Default"),
        "uses a port of the host": any(port.get("hostPort") for port in entries(container.get("ports"))),
    }
    return (fault for fault, found in faults.items() if found)
