"""Argosy's own kinds, and those of other APIs that it reads or writes."""

from argosy.core.objects import ApiKind

# The one table of Argosy's kinds, each with the package whose `kinds` module declares it.
OWN_KINDS = {
    "Platform": "platform",
    "ArgoCDInstance": "instances",
    "Repository": "settings",
    "RepositoryCredentials": "settings",
    "CustomHealthCheck": "settings",
    "ArgoCDConfig": "settings",
    "ConfigManagementPlugin": "settings",
    "Team": "tenancy",
    "XNamespace": "tenancy",
    "XArgoApp": "tenancy",
    "TargetCluster": "fleet.clusters",
    "ClusterDiscovery": "fleet.clusters",
    "FleetComponent": "fleet.components",
    "RolloutPolicy": "fleet.components",
    "ChangeWindow": "fleet.windows",
    "RolloutAction": "fleet.components",
    "Blueprint": "blueprints",
}

FLEET_COMPONENT = ApiKind("argosy.dev/v1", "FleetComponent")
FLEET_REVISION = ApiKind("argosy.dev/v1", "FleetRevision")
RECORDS = (FLEET_REVISION,)
"""Argosy's too, but only the operator writes them, and nothing reconciles them."""

CONFIG_MAP = ApiKind("v1", "ConfigMap")
EVENT = ApiKind("v1", "Event")
LIMIT_RANGE = ApiKind("v1", "LimitRange")
NAMESPACE = ApiKind("v1", "Namespace")
POD = ApiKind("v1", "Pod")
RESOURCE_QUOTA = ApiKind("v1", "ResourceQuota")
SECRET = ApiKind("v1", "Secret")
SERVICE = ApiKind("v1", "Service")
SERVICE_ACCOUNT = ApiKind("v1", "ServiceAccount")

DEPLOYMENT = ApiKind("apps/v1", "Deployment")
STATEFUL_SET = ApiKind("apps/v1", "StatefulSet")
AUTOSCALER = ApiKind("autoscaling/v2", "HorizontalPodAutoscaler")
DISRUPTION_BUDGET = ApiKind("policy/v1", "PodDisruptionBudget")
INGRESS = ApiKind("networking.k8s.io/v1", "Ingress")
NETWORK_POLICY = ApiKind("networking.k8s.io/v1", "NetworkPolicy")

CLUSTER_ROLE = ApiKind("rbac.authorization.k8s.io/v1", "ClusterRole")
CLUSTER_ROLE_BINDING = ApiKind("rbac.authorization.k8s.io/v1", "ClusterRoleBinding")
ROLE = ApiKind("rbac.authorization.k8s.io/v1", "Role")
ROLE_BINDING = ApiKind("rbac.authorization.k8s.io/v1", "RoleBinding")

CRD = ApiKind("apiextensions.k8s.io/v1", "CustomResourceDefinition")
LEASE = ApiKind("coordination.k8s.io/v1", "Lease")
ADMISSION_POLICY = ApiKind("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy")
ADMISSION_POLICY_BINDING = ApiKind("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding")
VALIDATING_WEBHOOKS = ApiKind("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration")

APPLICATION = ApiKind("argoproj.io/v1alpha1", "Application")
APPLICATION_SET = ApiKind("argoproj.io/v1alpha1", "ApplicationSet")
APP_PROJECT = ApiKind("argoproj.io/v1alpha1", "AppProject")

HTTP_ROUTE = ApiKind("gateway.networking.k8s.io/v1", "HTTPRoute")
OPENSHIFT_ROUTE = ApiKind("route.openshift.io/v1", "Route")
PROMETHEUS_RULE = ApiKind("monitoring.coreos.com/v1", "PrometheusRule")
SERVICE_MONITOR = ApiKind("monitoring.coreos.com/v1", "ServiceMonitor")
