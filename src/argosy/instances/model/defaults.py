"""Which of Argo CD's settings an instance suggests, and which it alone decides."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from argosy.argocd.settings_keys import CM, KNOWN_HOSTS_CM, PARAMS_CM
from argosy.argocd.versions import Version
from argosy.argocd.workloads import SERVER
from argosy.instances.model.instance import ArgoCDInstance

TRACKING_METHOD = "application.resourceTrackingMethod"
TRACKING_LABEL = "application.instanceLabelKey"
INSTALLATION_ID = "installationID"
TRACKING_KEYS = (TRACKING_METHOD, TRACKING_LABEL, INSTALLATION_ID)

RESERVED_KEYS = {
    CM: dict.fromkeys(TRACKING_KEYS, "spec.tracking"),
    PARAMS_CM: {
        "repo.server": "spec.locations.repoServer",
        "redis.server": "spec.locations.redis",
        "redis.db": "spec.locations.redis.database",
        "server.dex.server": "spec.locations.dex",
    },
}
"""By ConfigMap, the keys that have no effect on an instance, and its field that takes their place."""

# Made by controllers in great numbers, and never found in git. From 3.0 a standard install does not watch
# them; that comes from its manifests, not from the program.
_NOISY_KINDS = {
    ("", "discovery.k8s.io"): "Endpoints EndpointSlice",
    ("authentication.k8s.io",): "SelfSubjectReview TokenReview",
    ("authorization.k8s.io",): (
        "LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview"
    ),
    ("certificates.k8s.io",): "CertificateSigningRequest",
    ("cert-manager.io",): "CertificateRequest",
    ("cilium.io",): "CiliumEndpoint CiliumEndpointSlice CiliumIdentity",
    ("kyverno.io", "reports.kyverno.io", "wgpolicyk8s.io"): (
        "AdmissionReport BackgroundScanReport EphemeralReport PolicyReport UpdateRequest "
        "ClusterAdmissionReport ClusterBackgroundScanReport ClusterEphemeralReport ClusterPolicyReport"
    ),
}


def default_settings(
    instance: ArgoCDInstance, version: Version, live_params: Mapping[str, str] | None = None
) -> dict[str, dict[str, str]]:
    """By ConfigMap, the values that hold unless the user sets others."""
    config: dict[str, str] = {}
    params: dict[str, str] = {}
    if instance.spec.scope == "Namespaces":
        # Otherwise one kind that `admin` may not list fails every Application.
        config["resource.respectRBAC"] = "normal"
    if version >= Version(3, 0):
        exclusions = [{"apiGroups": groups, "kinds": kinds.split()} for groups, kinds in _NOISY_KINDS.items()]
        config["resource.exclusions"] = json.dumps(exclusions)
        config["resource.customizations.ignoreResourceUpdates.all"] = "jsonPointers: [/status]"
        # Without it, an Application's status does not say which of its resources is unhealthy.
        params["controller.resource.health.persist"] = "true"
    server = instance.spec.server
    ingresses = [given for given in (server.ingress, server.http_route, server.route) if given]
    if ingresses and instance.spec.runs(SERVER):
        if not (server.route and server.route.needs_tls_behind):
            params["server.insecure"] = "true"
        if ingresses[0].host:
            root_path = (live_params or {}).get("server.rootpath", "").strip("/")
            config["url"] = f"https://{ingresses[0].host}/{root_path}".rstrip("/")
    return {CM: config, PARAMS_CM: params, KNOWN_HOSTS_CM: {"ssh_known_hosts": _public_host_keys()}}


@cache
def _public_host_keys() -> str:
    """Those of GitHub, GitLab, Bitbucket and Azure DevOps, as in a standard install."""
    return files(__package__).joinpath("ssh_known_hosts").read_text()
