"""The APIs of a Kubernetes cluster of which nothing else is known. A test holds them to a real API server."""

DEFAULT_VERSION = "1.34.0"

# Those that can be listed and watched, as Argo CD tells only these to Helm. A star marks cluster scope.
_KINDS = {
    "v1": "ConfigMap Endpoints Event LimitRange *Namespace *Node *PersistentVolume PersistentVolumeClaim Pod "
    "PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount",
    "admissionregistration.k8s.io/v1": "*MutatingWebhookConfiguration *ValidatingAdmissionPolicy "
    "*ValidatingAdmissionPolicyBinding *ValidatingWebhookConfiguration",
    "apiextensions.k8s.io/v1": "*CustomResourceDefinition",
    "apiregistration.k8s.io/v1": "*APIService",
    "apps/v1": "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
    "autoscaling/v1": "HorizontalPodAutoscaler",
    "autoscaling/v2": "HorizontalPodAutoscaler",
    "batch/v1": "CronJob Job",
    "certificates.k8s.io/v1": "*CertificateSigningRequest",
    "coordination.k8s.io/v1": "Lease",
    "discovery.k8s.io/v1": "EndpointSlice",
    "events.k8s.io/v1": "Event",
    "flowcontrol.apiserver.k8s.io/v1": "*FlowSchema *PriorityLevelConfiguration",
    "networking.k8s.io/v1": "*IPAddress Ingress *IngressClass NetworkPolicy *ServiceCIDR",
    "node.k8s.io/v1": "*RuntimeClass",
    "policy/v1": "PodDisruptionBudget",
    "rbac.authorization.k8s.io/v1": "*ClusterRole *ClusterRoleBinding Role RoleBinding",
    "resource.k8s.io/v1": "*DeviceClass ResourceClaim ResourceClaimTemplate *ResourceSlice",
    "scheduling.k8s.io/v1": "*PriorityClass",
    "storage.k8s.io/v1": "*CSIDriver *CSINode CSIStorageCapacity *StorageClass *VolumeAttachment "
    "*VolumeAttributesClass",
}
_ALL = [(version, kind) for version, kinds in _KINDS.items() for kind in kinds.split()]

BUILT_IN = tuple(sorted([*_KINDS, *(f"{version}/{kind.lstrip('*')}" for version, kind in _ALL)]))
CLUSTER_SCOPED = frozenset((version.rpartition("/")[0], kind[1:]) for version, kind in _ALL if kind[0] == "*")
"""By group and kind."""
