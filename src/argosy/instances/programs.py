"""What each of Argo CD's programs needs in order to run: arguments, variables, files, ports and probes."""

from collections.abc import Callable

from argosy.argocd.settings_keys import (
    GPG_KEYS_CM,
    KNOWN_HOSTS_CM,
    PARAMS_CM,
    TLS_CERTS_CM,
    settings_of,
    variables_of,
)
from argosy.argocd.versions import Version
from argosy.argocd.workloads import (
    APPLICATION_SET_CONTROLLER,
    CONTROLLER,
    DEX,
    DEX_TLS_SECRET,
    NOTIFICATIONS,
    REDIS,
    REDIS_PASSWORD_KEY,
    REDIS_SECRET,
    REPO_SERVER,
    REPO_SERVER_MTLS_SECRET,
    REPO_SERVER_TLS_SECRET,
    SERVER,
    Workload,
)
from argosy.core.apikinds import SECRET
from argosy.core.objects import Obj
from argosy.instances.context import Context
from argosy.instances.model import RESERVED_KEYS
from argosy.instances.parts import Parts, same_names
from argosy.instances.scaling import wanted_replicas
from argosy.instances.wiring import wire

BINARIES = "/usr/local/bin"
REDIS_TLS_PORT = 6380

COPIES_OF_ARGOCD = {
    REPO_SERVER: ("var-files", "/var/run/argocd", "argocd-cmp-server"),
    DEX: ("static-files", "/shared", "argocd-dex"),
}
"""The volume, folder and name under which other images are given Argo CD's program."""

_KEY_PAIR = same_names("tls.crt", "tls.key")
# A later key gets its variable only once it is set, which restarts the Pod anyway. So Argosy can learn a new
# minor without restarting those who already run it.
_LAST_MAPPED_IN_FULL = (3, 4, 9999)
_FIRST_WITH_MUTUAL_TLS = Version(3, 5)


def program_of(context: Context, workload: Workload) -> tuple[Parts, Obj]:
    """The parts of its main container, and that container's other fields."""
    parts = Parts()
    _map_settings(context, workload, parts)
    fields = _PROGRAMS[workload](context, parts)
    for endpoint in context.endpoints(workload):
        wire(parts, workload, endpoint)
    _mount_mutual_tls(context, workload, parts)
    return parts, fields


def _map_settings(context: Context, workload: Workload, parts: Parts) -> None:
    release = context.version.release
    variables = set(variables_of(workload.key, min(release, _LAST_MAPPED_IN_FULL)))
    for variable, config_map, key in variables_of(workload.key, release):
        if key in context.live_settings[config_map]:
            variables.add((variable, config_map, key))
    for variable, config_map, key in sorted(variables):
        if key not in RESERVED_KEYS[config_map]:
            parts.set_from(variable, configMapKeyRef={"name": config_map, "key": key, "optional": True})
    for key, setting in settings_of(PARAMS_CM).items():
        if workload.key in setting.mounted_by and setting.exists_in(release):
            source = {
                "name": PARAMS_CM,
                "optional": True,
                "items": [{"key": key, "path": "profiler.enabled"}],
            }
            parts.mount("/home/argocd/params", PARAMS_CM, configMap=source)


def _mount_mutual_tls(context: Context, workload: Workload, parts: Parts) -> None:
    """The repo server and its callers authenticate each other if they find these files when they start."""
    if workload in (REDIS, DEX) or context.version < _FIRST_WITH_MUTUAL_TLS:
        return
    if context.live(SECRET, REPO_SERVER_MTLS_SECRET) is not None:
        files = (
            ("client-ca.crt",) if workload is REPO_SERVER else ("client.crt", "client.key", "server-ca.crt")
        )
        name = REPO_SERVER_MTLS_SECRET
        parts.mount_secret("/app/config/reposerver/mtls", name, name, same_names(*files), optional=True)


def _controller(context: Context, parts: Parts) -> Obj:
    parts.args.append(f"{BINARIES}/argocd-application-controller")
    parts.set("ARGOCD_CONTROLLER_REPLICAS", str(wanted_replicas(context.spec, CONTROLLER) or 1))
    parts.set("KUBECACHEDIR", "/tmp/kubecache")
    parts.mount_scratch("/home/argocd", "argocd-home")
    parts.mount_scratch("/tmp", "argocd-application-controller-tmp")
    return {"workingDir": "/home/argocd", "ports": _ports(metrics=8082), "readinessProbe": _ready_http(8082)}


def _server(context: Context, parts: Parts) -> Obj:
    parts.args.append(f"{BINARIES}/argocd-server")
    if replicas := wanted_replicas(context.spec, SERVER):
        parts.set("ARGOCD_API_SERVER_REPLICAS", str(replicas))
    parts.mount_scratch("/home/argocd", "plugins-home")
    parts.mount_scratch("/tmp", "tmp")
    _mount_repository_trust(parts, gpg=False)
    return {"ports": _ports(server=8080, metrics=8083), **_health_probes(8080)}


def _repo_server(context: Context, parts: Parts) -> Obj:
    parts.args.append(f"{BINARIES}/argocd-repo-server")
    for folder in ("CACHE", "CONFIG", "DATA"):
        parts.set(f"HELM_{folder}_HOME", "/helm-working-dir")
    parts.mount_scratch("/helm-working-dir", "helm-working-dir")
    parts.mount_scratch("/home/argocd/cmp-server/plugins", "plugins")
    parts.mount_scratch("/tmp", "tmp")
    _mount_repository_trust(parts, gpg=True)
    expose = context.spec.repo_server.expose
    chosen = expose.tls_secret_name if expose else None
    secret = chosen or REPO_SERVER_TLS_SECRET
    parts.mount_secret(
        "/app/config/reposerver/tls", REPO_SERVER_TLS_SECRET, secret, _KEY_PAIR, optional=not chosen
    )
    return {"ports": _ports(server=8081, metrics=8084), **_health_probes(8084)}


def _application_set_controller(context: Context, parts: Parts) -> Obj:
    parts.args.append(f"{BINARIES}/argocd-applicationset-controller")
    parts.set_from("NAMESPACE", fieldRef={"fieldPath": "metadata.namespace"})
    if (wanted_replicas(context.spec, APPLICATION_SET_CONTROLLER) or 1) > 1:
        parts.set("ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_LEADER_ELECTION", "true")
    parts.mount_scratch("/tmp", "tmp")
    _mount_repository_trust(parts, gpg=True)
    # Its health port answers no path.
    return {"ports": _ports(webhook=7000, metrics=8080), "readinessProbe": _ready_tcp(8080)}


def _notifications(context: Context, parts: Parts) -> Obj:
    parts.args.append(f"{BINARIES}/argocd-notifications")
    parts.mount("/app/config/tls", "tls-certs", configMap={"name": TLS_CERTS_CM})
    return {"workingDir": "/app", "ports": _ports(metrics=9001), "readinessProbe": _ready_tcp(9001)}


def _dex(context: Context, parts: Parts) -> Obj:
    volume, folder, name = COPIES_OF_ARGOCD[DEX]
    parts.mount_scratch(folder, volume)
    parts.mount_scratch("/tmp", "dexconfig")
    parts.mount_secret("/tls", DEX_TLS_SECRET, DEX_TLS_SECRET, _KEY_PAIR, optional=True)
    # No probe: it opens no port until it is configured.
    return {"command": [f"{folder}/{name}", "rundex"], "ports": _ports(http=5556, grpc=5557, metrics=5558)}


def _redis(context: Context, parts: Parts) -> Obj:
    parts.set_from("REDIS_PASSWORD", secretKeyRef={"name": REDIS_SECRET, "key": REDIS_PASSWORD_KEY})
    parts.args += ["--save", "", "--appendonly", "no", "--requirepass", "$(REDIS_PASSWORD)"]
    ports = _ports(redis=6379)
    expose = context.spec.redis.expose
    if expose and expose.tls_secret_name:
        parts.mount_secret("/tls", "tls", expose.tls_secret_name, _KEY_PAIR)
        parts.args += ["--tls-port", str(REDIS_TLS_PORT), "--tls-auth-clients", "no"]
        parts.args += ["--tls-cert-file", "/tls/tls.crt", "--tls-key-file", "/tls/tls.key"]
        ports += _ports(tls=REDIS_TLS_PORT)
    return {"ports": ports, "readinessProbe": _ready_tcp(6379)}


_PROGRAMS: dict[Workload, Callable[[Context, Parts], Obj]] = {
    CONTROLLER: _controller,
    SERVER: _server,
    REPO_SERVER: _repo_server,
    APPLICATION_SET_CONTROLLER: _application_set_controller,
    NOTIFICATIONS: _notifications,
    DEX: _dex,
    REDIS: _redis,
}


def _mount_repository_trust(parts: Parts, *, gpg: bool) -> None:
    parts.mount("/app/config/ssh", "ssh-known-hosts", configMap={"name": KNOWN_HOSTS_CM})
    parts.mount("/app/config/tls", "tls-certs", configMap={"name": TLS_CERTS_CM})
    if gpg:
        parts.mount("/app/config/gpg/source", "gpg-keys", configMap={"name": GPG_KEYS_CM})
        parts.mount_scratch("/app/config/gpg/keys", "gpg-keyring")


def _ports(**numbers: int) -> list[Obj]:
    return [{"name": name, "containerPort": number, "protocol": "TCP"} for name, number in numbers.items()]


def _ready_tcp(port: int) -> Obj:
    return {"tcpSocket": {"port": port}, "periodSeconds": 5, "timeoutSeconds": 5}


def _ready_http(port: int) -> Obj:
    return {"httpGet": {"path": "/healthz", "port": port}, "periodSeconds": 5, "timeoutSeconds": 5}


def _health_probes(port: int) -> Obj:
    check = {"path": "/healthz?full=true", "port": port}
    live = {"httpGet": check, "initialDelaySeconds": 30, "periodSeconds": 30, "timeoutSeconds": 5}
    return {"readinessProbe": _ready_http(port), "livenessProbe": live}
