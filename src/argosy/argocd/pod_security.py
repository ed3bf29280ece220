"""The `restricted` Pod Security Standard of Kubernetes 1.34, applied to what users add to Argo CD's Pods.

The cluster's own admission has the last word on every Pod. This refuses early, and also where a policy
would have let the operator through but not the person who wrote the resource.
"""

import re
from collections.abc import Iterator
from typing import Any

from argosy.core.apikinds import NAMESPACE
from argosy.core.findings import Field, Finding, error, warning
from argosy.core.objects import ApiKind, Obj, annotations_of, dig, without_none
from argosy.core.world import World

RESTRICTED_POD: Obj = {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}
RESTRICTED_CONTAINER: Obj = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}

_SECURITY_CONTEXT_CONSTRAINTS = ApiKind("security.openshift.io/v1", "SecurityContextConstraints")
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
_APPARMOR_ANNOTATION = "container.apparmor.security.beta.kubernetes.io/"
_CONFINING_ANNOTATION = re.compile("|runtime/default|localhost/.*")
_SAFE_SYSCTLS = (
    "kernel.shm_rmid_forced",
    "net.ipv4.ip_local_port_range",
    "net.ipv4.ip_local_reserved_ports",
    "net.ipv4.ip_unprivileged_port_start",
    "net.ipv4.ping_group_range",
    "net.ipv4.tcp_fin_timeout",
    "net.ipv4.tcp_keepalive_intvl",
    "net.ipv4.tcp_keepalive_probes",
    "net.ipv4.tcp_keepalive_time",
    "net.ipv4.tcp_rmem",
    "net.ipv4.tcp_syncookies",
    "net.ipv4.tcp_wmem",
)
_HANDLERS = (
    ("livenessProbe",),
    ("readinessProbe",),
    ("startupProbe",),
    ("lifecycle", "postStart"),
    ("lifecycle", "preStop"),
)


def on_openshift(world: World, namespace: str, *, assumed: bool) -> bool:
    """Whether the cluster gives each Pod a user id, and refuses any other. Offline, what is `assumed`."""
    has_range = "openshift.io/sa.scc.uid-range" in annotations_of(world.get(NAMESPACE.ref(namespace)))
    return has_range or world.serves(_SECURITY_CONTEXT_CONSTRAINTS, assumed=assumed)


def shortfall(field: Field, fault: str, *, trusted: bool) -> Finding:
    problem = f"{fault}, against the restricted Pod Security Standard"
    if trusted:
        return warning(field, problem, "make sure that its namespace allows that", "PodSecurity")
    return error(field, problem, "remove that; only the platform's own instances may", "PodSecurity")


def violations(pod: Any, annotations: Any = None) -> Iterator[str]:
    """What the standard forbids in a Pod's spec and annotations. Users wrote parts, so any shape may come."""
    for field in ("hostNetwork", "hostPID", "hostIPC"):
        if dig(pod, field):
            yield f"uses {field}"
    for volume in entries(dig(pod, "volumes")):
        for source in sorted(without_none(volume).keys() - _VOLUME_FIELDS):
            yield f"has a {source} volume, {volume.get('name')}"
    for key, profile in annotations.items() if isinstance(annotations, dict) else ():
        if key.startswith(_APPARMOR_ANNOTATION) and not _CONFINING_ANNOTATION.fullmatch(str(profile)):
            yield f"has no AppArmor profile, by its annotation {key}"
    shared = dig(pod, "securityContext")
    for sysctl in entries(dig(shared, "sysctls")):
        if sysctl.get("name") not in _SAFE_SYSCTLS:
            yield f"sets the unsafe sysctl {sysctl.get('name')}"
    # What the Pod asks for counts even if every container asks for something else.
    yield from _found(_context_faults(shared))
    for container in containers_of(pod):
        for fault in _container_faults(container, shared):
            yield f"has a container, {container.get('name')}, that {fault}"


def containers_of(pod: Any) -> list[Obj]:
    return entries(dig(pod, "initContainers")) + entries(dig(pod, "containers"))


def entries(value: Any) -> list[Obj]:
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


def _context_faults(context: Any) -> dict[str, Any]:
    """Of the settings that a Pod's security context and a container's both have."""
    return {
        "is privileged": dig(context, "privileged") or dig(context, "windowsOptions", "hostProcess"),
        "may run as root": dig(context, "runAsNonRoot") not in (None, True) or dig(context, "runAsUser") == 0,
        "has no seccomp profile": dig(context, "seccompProfile", "type") not in (None, *_PROFILES),
        "has no AppArmor profile": dig(context, "appArmorProfile", "type") not in (None, *_PROFILES),
        "leaves its SELinux confinement": dig(context, "seLinuxOptions", "type") not in _SELINUX_TYPES
        or dig(context, "seLinuxOptions", "user")
        or dig(context, "seLinuxOptions", "role"),
    }


def _container_faults(container: Obj, shared: Any) -> list[str]:
    own = container.get("securityContext")

    def unset(*path: str) -> bool:
        return dig(own, *path) is None and dig(shared, *path) is None

    added, dropped = (dig(own, "capabilities", change, default=[]) for change in ("add", "drop"))
    handlers = [dig(container, *path) for path in _HANDLERS]
    faults = {
        "may escalate its privileges": dig(own, "allowPrivilegeEscalation") is not False,
        "may run as root": unset("runAsNonRoot"),
        "has no seccomp profile": unset("seccompProfile", "type"),
        "keeps capabilities": not (isinstance(dropped, list) and "ALL" in dropped),
        "adds capabilities": not isinstance(added, list) or any(name != "NET_BIND_SERVICE" for name in added),
        "unmasks /proc": dig(own, "procMount") not in (None, "Default"),
        "uses a port of the host": any(port.get("hostPort") for port in entries(container.get("ports"))),
        "names a host in a probe or hook": any(
            dig(handler, action, "host") for handler in handlers for action in ("httpGet", "tcpSocket")
        ),
    }
    return list(dict.fromkeys([*_found(_context_faults(own)), *_found(faults)]))


def _found(faults: dict[str, Any]) -> list[str]:
    return [fault for fault, found in faults.items() if found]
