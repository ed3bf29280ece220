"""The operator's Deployment, its disruption budget, and the Service of its webhook."""

from collections.abc import Mapping, Sequence

from argosy.core.apikinds import DEPLOYMENT, DISRUPTION_BUDGET, SERVICE
from argosy.core.marks import OPERATOR_NAME, WEBHOOK_SERVICE
from argosy.core.objects import Obj

POD_LABELS = {"app.kubernetes.io/name": OPERATOR_NAME}
WEBHOOK_PORT = 9443
WEBHOOK_SERVICE_PORT = 443
METRICS_PORT = 8080


def operator_workload(
    namespace: str, image: str, pull_secrets: Sequence[str], env: Mapping[str, str]
) -> list[Obj]:
    pulling = {"imagePullSecrets": [{"name": name} for name in pull_secrets]} if pull_secrets else {}
    port = {"name": "webhook", "port": WEBHOOK_SERVICE_PORT, "targetPort": "webhook"}
    spec = {
        "replicas": 2,
        "selector": {"matchLabels": POD_LABELS},
        "template": {"metadata": {"labels": POD_LABELS}, "spec": _pod(namespace, image, env) | pulling},
    }
    budget = {
        "maxUnavailable": 1,
        "unhealthyPodEvictionPolicy": "AlwaysAllow",
        "selector": {"matchLabels": POD_LABELS},
    }
    return [
        SERVICE.new(WEBHOOK_SERVICE, namespace, spec={"selector": POD_LABELS, "ports": [port]}),
        DEPLOYMENT.new(OPERATOR_NAME, namespace, spec=spec),
        DISRUPTION_BUDGET.new(OPERATOR_NAME, namespace, spec=budget),
    ]


def _pod(namespace: str, image: str, env: Mapping[str, str]) -> Obj:
    variables = {"env": [{"name": name, "value": value} for name, value in env.items()]} if env else {}
    spread = {
        "maxSkew": 1,
        "topologyKey": "kubernetes.io/hostname",
        "whenUnsatisfiable": "ScheduleAnyway",
        "labelSelector": {"matchLabels": POD_LABELS},
    }
    return {
        "serviceAccountName": OPERATOR_NAME,
        "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
        "topologySpreadConstraints": [spread],
        "containers": [_container(namespace, image) | variables],
        "volumes": [{"name": "tmp", "emptyDir": {}}],
    }


def _container(namespace: str, image: str) -> Obj:
    return {
        "name": "operator",
        "image": image,
        "args": [
            "operator",
            *("--namespace", namespace),
            *("--address", "0.0.0.0,::"),
            *("--webhook-port", str(WEBHOOK_PORT)),
            *("--webhook-service-port", str(WEBHOOK_SERVICE_PORT)),
            *("--metrics-port", str(METRICS_PORT)),
        ],
        "ports": [
            {"name": "webhook", "containerPort": WEBHOOK_PORT},
            {"name": "metrics", "containerPort": METRICS_PORT},
        ],
        "startupProbe": _probe("/healthz", periodSeconds=2, failureThreshold=60),
        "livenessProbe": _probe("/healthz", periodSeconds=20),
        "readinessProbe": _probe("/readyz", periodSeconds=5),
        # The API server goes on calling a replica for a moment after it has left the Service.
        "lifecycle": {"preStop": {"sleep": {"seconds": 3}}},
        "resources": {"requests": {"cpu": "100m", "memory": "192Mi"}},
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "capabilities": {"drop": ["ALL"]},
            "readOnlyRootFilesystem": True,
        },
        "volumeMounts": [{"name": "tmp", "mountPath": "/tmp"}],
    }


def _probe(path: str, **timing: int) -> Obj:
    return {"httpGet": {"path": path, "port": "metrics"}, "timeoutSeconds": 5, **timing}
