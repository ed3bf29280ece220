"""The values that version 10.1 of the chart has when it is given none. Empty ones need no entry."""

from argosy.argocd.pod_security import RESTRICTED_CONTAINER, RESTRICTED_POD
from argosy.argocd.tracking import CHART_TRACKING_LABEL
from argosy.core.merging import deep_merge
from argosy.core.objects import Obj
from argosy.migrate.importing.workloads import ARGOCD_IMAGE

_OFF = {"enabled": False}
_CREATED = {"create": True}
_READ_ONLY = {"readOnlyRootFilesystem": True}
_CONFINED = RESTRICTED_POD | RESTRICTED_CONTAINER | _READ_ONLY
_REDIS_IMAGE = {"repository": "ecr-public.aws.com/docker/library/redis", "tag": "8.2.3-alpine"}
_EXPORTER = "ghcr.io/oliver006/redis_exporter"
_CERTIFICATE = _OFF | {
    "privateKey": {"algorithm": "RSA", "encoding": "PKCS1", "rotationPolicy": "Never", "size": 2048}
}
_AUTOSCALING = _OFF | {
    "minReplicas": 1,
    "maxReplicas": 5,
    **dict.fromkeys(("targetCPUUtilizationPercentage", "targetMemoryUtilizationPercentage"), 50),
}


def _probe(
    path: str = "",
    *,
    on: bool = False,
    delay: int = 10,
    period: int = 10,
    timeout: int = 1,
    failures: int = 3,
) -> Obj:
    times = {"initialDelaySeconds": delay, "periodSeconds": period, "timeoutSeconds": timeout}
    return times | {"enabled": on, "httpPath": path, "failureThreshold": failures, "successThreshold": 1}


def _probes(ready: str = "", live: str = "", *, on: bool = False) -> Obj:
    return {
        "readinessProbe": _probe(ready, on=on),
        "livenessProbe": _probe(live, on=on),
        "startupProbe": _probe(ready, failures=20),
    }


def _ingress(path: str) -> Obj:
    return _OFF | {"path": path, "pathType": "Prefix", "tls": False}


def _http_route(path: str) -> Obj:
    return _OFF | {"rules": [{"matches": [{"path": {"type": "PathPrefix", "value": path}}]}]}


def _workload(name: str, metrics_port: int | None, *more: Obj) -> Obj:
    service = {"type": "ClusterIP", "portName": "http-metrics", "servicePort": metrics_port}
    values: Obj = {
        "name": name,
        "automountServiceAccountToken": True,
        "containerPorts": {"metrics": metrics_port},
        "containerSecurityContext": _CONFINED,
        "dnsPolicy": "ClusterFirst",
        "hostNetwork": False,
        "terminationGracePeriodSeconds": 30,
        "metrics": _OFF
        | {"service": service, "serviceMonitor": _OFF | {"interval": "30s", "honorLabels": False}},
        "networkPolicy": {"create": False},
        "pdb": _OFF,
        "serviceAccount": _CREATED | {"name": f"argocd-{name}", "automountServiceAccountToken": True},
        "vpa": _OFF | {"updateMode": "Initial"},
    }
    for overlay in more:
        values = deep_merge(values, overlay)
    return values


_SERVING = _probes("/healthz", "/healthz?full=true", on=True)
_SCALED = {"replicas": 1, "autoscaling": _AUTOSCALING, "certificateSecret": _OFF, "clusterRoleRules": _OFF}
_REDIS_PROBES = dict.fromkeys(
    ("readinessProbe", "livenessProbe"), _probe(delay=30, period=15, timeout=15, failures=5)
)
_DEX_PROBES = _probes("/healthz/ready", "/healthz/live")

_CONTROLLER = {
    "replicas": 1,
    "clusterRoleRules": _OFF,
    "dynamicClusterDistribution": False,
    "heartbeatTime": 10,
    "metrics": {"applicationLabels": _OFF, "rules": _OFF},
    "readinessProbe": {"enabled": None},
    "revisionHistoryLimit": 5,
}
_SERVER = {
    **dict.fromkeys(("backendTLSPolicy", "listenerset"), _OFF),
    "certificate": _CERTIFICATE,
    "containerPorts": {"server": 8080},
    "extensions": _OFF
    | {
        "containerSecurityContext": _CONFINED | {"runAsUser": 1000},
        "image": {"repository": "quay.io/argoprojlabs/argocd-extension-installer", "tag": "v1.0.1"},
    },
    "grpcroute": _OFF | {"rules": [{"matches": [{"method": {"type": "Exact"}}]}]},
    "httproute": _http_route("/"),
    "ingress": _ingress("/")
    | {
        "controller": "generic",
        "aws": {"backendProtocolVersion": "GRPC", "serviceType": "NodePort"},
        "gke": {"managedCertificate": _CREATED},
    },
    "ingressGrpc": _ingress("/"),
    "route": _OFF | {"termination_type": "passthrough", "termination_policy": "None"},
    "service": {
        "type": "ClusterIP",
        "externalTrafficPolicy": "Cluster",
        "sessionAffinity": "None",
        "servicePortHttp": 80,
        "servicePortHttpName": "http",
        "nodePortHttp": 30080,
        "servicePortHttps": 443,
        "servicePortHttpsName": "https",
        "nodePortHttps": 30443,
    },
}
_REPO_SERVER = {
    "containerPorts": {"server": 8081},
    "copyutil": {"extraArgs": "--update=none"},
    "service": {"port": 8081, "portName": "tcp-repo-server"},
    "useEphemeralHelmWorkingDir": True,
}
_APPLICATION_SET = {
    "replicas": 1,
    "allowAnyNamespace": False,
    "certificate": _CERTIFICATE,
    "containerPorts": {"probe": 8081, "webhook": 7000},
    "httproute": _http_route("/api/webhook"),
    "ingress": _ingress("/api/webhook"),
    "listenerset": _OFF,
    "service": {"type": "ClusterIP", "port": 7000, "portName": "http-webhook"},
}
_NOTIFICATIONS = {
    "enabled": True,
    "cm": _CREATED,
    "deploymentStrategy": {"type": "Recreate"},
    "metrics": {"port": 9001},
    "secret": _CREATED | {"name": "argocd-notifications-secret"},
}
_DEX = {
    "enabled": True,
    "certificateSecret": _OFF,
    "containerPorts": {"http": 5556, "grpc": 5557},
    "containerSecurityContext": {"runAsUser": 1001},
    "image": {"repository": "ghcr.io/dexidp/dex", "tag": "v2.45.1"},
    **{name: probe | {"httpPort": "metrics", "httpScheme": "HTTP"} for name, probe in _DEX_PROBES.items()},
    "servicePortHttp": 5556,
    "servicePortHttpName": "http",
    "servicePortMetrics": 5558,
    "servicePortGrpc": 5557,
    "servicePortGrpcName": "grpc",
}
_REDIS = {
    "enabled": True,
    "containerPorts": {"redis": 6379},
    "exporter": _OFF
    | _REDIS_PROBES
    | {"containerSecurityContext": _CONFINED, "image": {"repository": _EXPORTER, "tag": "v1.86.0"}},
    "image": _REDIS_IMAGE,
    "metrics": {"service": {"clusterIP": "None"}},
    "securityContext": RESTRICTED_POD | {"runAsUser": 999},
    "serviceAccount": {"create": False, "automountServiceAccountToken": False},
    "servicePort": 6379,
}
_REDIS_HA = _OFF | {
    "auth": True,
    "containerSecurityContext": _READ_ONLY,
    "existingSecret": "argocd-redis",
    "exporter": _OFF | {"image": _EXPORTER, "tag": "v1.75.0"},
    "haproxy": {
        "enabled": True,
        "containerSecurityContext": _READ_ONLY,
        "hardAntiAffinity": True,
        "image": {"repository": "ecr-public.aws.com/docker/library/haproxy"},
        "labels": {"app.kubernetes.io/name": "argocd-redis-ha-haproxy"},
        "metrics": {"enabled": True},
    },
    "hardAntiAffinity": True,
    "image": _REDIS_IMAGE,
    "persistentVolume": _OFF,
    "redis": {"masterGroupName": "argocd", "config": {"save": '""'}},
    "topologySpreadConstraints": _OFF,
}
_COMMIT_SERVER = _OFF | {
    "automountServiceAccountToken": False,
    "livenessProbe": _probe("/healthz?full=true", on=True, delay=30, period=30, timeout=5),
    "metrics": {"service": {"portName": "metrics"}},
    "readinessProbe": {"initialDelaySeconds": 5},
    "service": {"port": 8086, "portName": "server"},
}
_CM = {
    "admin.enabled": True,
    "application.instanceLabelKey": CHART_TRACKING_LABEL,
    "timeout.hard.reconciliation": "0s",
    "timeout.reconciliation": "120s",
    "timeout.reconciliation.jitter": "60s",
    **dict.fromkeys(("application.sync.impersonation.enabled", "exec.enabled", "statusbadge.enabled"), False),
}

DEFAULTS: Obj = {
    "nameOverride": "argocd",
    "createAggregateRoles": False,
    "createClusterRoles": True,
    "openshift": _OFF,
    "crds": {
        "install": True,
        "keep": True,
        "annotations": {"argocd.argoproj.io/sync-options": "ServerSideApply=true"},
    },
    "global": {
        "addPrometheusAnnotations": False,
        "affinity": {"podAntiAffinity": "soft", "nodeAffinity": {"type": "hard"}},
        "domain": "argocd.example.com",
        "image": {"repository": ARGOCD_IMAGE, "imagePullPolicy": "IfNotPresent"},
        "logging": {"format": "text", "level": "info"},
        "networkPolicy": _CREATED | {"defaultDenyIngress": False},
        "nodeSelector": {"kubernetes.io/os": "linux"},
        "revisionHistoryLimit": 3,
    },
    "configs": {
        **dict.fromkeys(("params", "ssh", "tls"), _CREATED),
        "cm": _CREATED | _CM,
        "cmp": {"create": False},
        "rbac": _CREATED | {"scopes": "[groups]", "policy.matchMode": "glob"},
        "secret": {"createSecret": True},
    },
    "controller": _workload("application-controller", 8082, _SERVING, _CONTROLLER),
    "server": _workload("server", 8083, _SERVING, _SCALED, _SERVER),
    "repoServer": _workload("repo-server", 8084, _SERVING, _SCALED, _REPO_SERVER),
    "applicationSet": _workload("applicationset-controller", 8080, _probes(), _APPLICATION_SET),
    "notifications": _workload("notifications-controller", 9001, _probes(), _NOTIFICATIONS),
    "dex": _workload("dex-server", 5558, _DEX),
    "redis": _workload("redis", 9121, _REDIS_PROBES, _REDIS),
    "commitServer": _workload("commit-server", 8087, _SERVING, _COMMIT_SERVER),
    "redisSecretInit": _workload(
        "redis-secret-init", None, {"enabled": True, "serviceAccount": {"name": ""}}
    ),
    "redis-ha": _REDIS_HA,
    "externalRedis": {"port": 6379},
}
