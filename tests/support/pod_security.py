"""Pods on either side of each check of the restricted Pod Security Standard."""

from argosy.argocd.pod_security import RESTRICTED_CONTAINER, RESTRICTED_POD
from argosy.core.apikinds import POD
from argosy.core.merging import merge_patch

APPARMOR = "container.apparmor.security.beta.kubernetes.io/main"
SYSCTLS = """
    kernel.shm_rmid_forced kernel.shmmax kernel.msgmax net.core.somaxconn net/ipv4/tcp_syncookies
    net.ipv4.ip_forward net.ipv4.ip_local_port_range net.ipv4.ip_local_reserved_ports
    net.ipv4.ip_unprivileged_port_start net.ipv4.ping_group_range net.ipv4.tcp_fin_timeout
    net.ipv4.tcp_keepalive_intvl net.ipv4.tcp_keepalive_probes net.ipv4.tcp_keepalive_time
    net.ipv4.tcp_rmem net.ipv4.tcp_syncookies net.ipv4.tcp_wmem
"""
PROFILES = [
    {"type": "RuntimeDefault"},
    {"type": "Localhost", "localhostProfile": "a"},
    {"type": "Unconfined"},
]
SELINUX_TYPES = ("container_t", "container_init_t", "container_kvm_t", "container_engine_t", "spc_t")
SHARED_SETTINGS = [
    *({"runAsUser": user} for user in (0, 999)),
    *({"runAsNonRoot": value} for value in (True, False, None)),
    *({"seccompProfile": profile} for profile in (*PROFILES, None)),
    *({"appArmorProfile": profile} for profile in PROFILES),
    *({"seLinuxOptions": {"type": name}} for name in SELINUX_TYPES),
    *({"seLinuxOptions": {field: "a"}} for field in ("user", "role", "level")),
    {"runAsGroup": 0},
]
# A container that says all this itself hides whatever its Pod says.
OVERRIDING = RESTRICTED_POD | {
    "runAsUser": 999,
    "appArmorProfile": PROFILES[0],
    "seLinuxOptions": {"type": "container_t"},
}
CONTAINER_SETTINGS = [
    *({"allowPrivilegeEscalation": value} for value in (True, None)),
    *({"capabilities": {"drop": names}} for names in (["NET_RAW"], ["all"], ["ALL", "CHOWN"], None)),
    *({"capabilities": {"add": names}} for names in ([], ["NET_BIND_SERVICE"] * 2, ["CHOWN"])),
    {"privileged": False},
    {"procMount": "Default"},
]
VOLUMES = [
    {"emptyDir": {}},
    {"emptyDir": {}, "hostPath": None},
    {"configMap": {"name": "a"}},
    {"secret": {"secretName": "a"}},
    {"projected": {"sources": []}},
    {"downwardAPI": {}},
    {"csi": {"driver": "a"}},
    {"persistentVolumeClaim": {"claimName": "a"}},
    {"hostPath": {"path": "/a"}},
    {"nfs": {"server": "localhost", "path": "/a"}},
]


def pod(spec=None, container=None, annotations=None):
    main = merge_patch(
        {"name": "main", "image": "a", "securityContext": RESTRICTED_CONTAINER}, container or {}
    )
    whole = merge_patch({"securityContext": RESTRICTED_POD, "containers": [main]}, spec or {})
    return POD.new("trial", "restricted", annotations=annotations, spec=whole)


def pods():
    """All are valid, so that only Pod Security can refuse one."""
    for field in ("hostNetwork", "hostPID", "hostIPC"):
        yield from (pod({field: value}) for value in (True, False))
    for setting in SHARED_SETTINGS:
        yield pod({"securityContext": setting})
        yield pod({"securityContext": setting}, {"securityContext": OVERRIDING})
    for setting in (*SHARED_SETTINGS, *CONTAINER_SETTINGS):
        yield pod(container={"securityContext": setting})
        context = merge_patch(RESTRICTED_CONTAINER, setting)
        yield pod({"initContainers": [{"name": "first", "image": "a", "securityContext": context}]})
    yield pod({"hostUsers": False}, {"securityContext": {"procMount": "Unmasked"}})
    for name in SYSCTLS.split():
        yield pod({"securityContext": {"sysctls": [{"name": name, "value": "1"}]}})
    for profile in ("", "runtime/default", "localhost/a", "unconfined"):
        yield pod(annotations={APPARMOR: profile})
    yield from (pod({"volumes": [{"name": "a", **source}]}) for source in VOLUMES)
    yield from (pod(container={"ports": [{"containerPort": 80, "hostPort": port}]}) for port in (0, 80))
    for handler in (
        {a: {"port": 80, "host": h}} for a in ("httpGet", "tcpSocket") for h in ("", "127.0.0.1")
    ):
        yield from (pod(container={f"{kind}Probe": handler}) for kind in ("liveness", "readiness", "startup"))
        yield from (pod(container={"lifecycle": {hook: handler}}) for hook in ("postStart", "preStop"))
