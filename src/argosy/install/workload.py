"""The operator's Deployment, and the Service through which the API server reaches its webhook."""

from argosy.core.apikinds import DEPLOYMENT, SERVICE
from argosy.core.marks import OPERATOR_NAME, WEBHOOK_SERVICE
from argosy.core.objects import Obj

POD_LABELS = {"app.kubernetes.io/name": OPERATOR_NAME}
WEBHOOK_PORT = 9443
WEBHOOK_SERVICE_PORT = 443
METRICS_PORT = 8080


def operator_workload(namespace: str, image: str) -> list[Obj]:
    port = {"name": "webhook", "port": WEBHOOK_SERVICE_PORT, "targetPort": "webhook"}
    spec = {
        "replicas": 2,
        "selector": {"matchLabels": POD_LABELS},
        "template": {"metadata": {"labels": POD_LABELS}, "spec": _pod(namespace, image)},
    }
    return [
        SERVICE.new(WEBHOOK_SERVICE, namespace, spec={"selector": POD_LABELS, "ports": [port]}),
        DEPLOYMENT.new(OPERATOR_NAME, namespace, spec=spec),
    ]


def _pod(namespace: str, image: str) -> Obj:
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
        "containers": [_container(namespace, image)],
        "volumes": [{"name": "tmp", "emptyDir": {}}],
    }


def _container(namespace: str, image: str) -> Obj:
    return {
        "name": "operator",
        "image": image,
        "command": ["argosy"],
        "args": [
            "operator",
            *("--namespace", namespace),
            *("--address", "0.0.0.0"),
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
