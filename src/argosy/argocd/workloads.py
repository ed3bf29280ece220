"""The names in a standard Argo CD install, which the `argocd` command and dashboards rely on."""

from typing import NamedTuple

from argosy.argocd.settings_keys import CM, GPG_KEYS_CM, KNOWN_HOSTS_CM, PARAMS_CM, RBAC_CM, TLS_CERTS_CM
from argosy.core.apikinds import DEPLOYMENT, STATEFUL_SET
from argosy.core.objects import ApiKind, Obj, Ref, dig

CONFIG_MAPS = (CM, PARAMS_CM, RBAC_CM, KNOWN_HOSTS_CM, TLS_CERTS_CM, GPG_KEYS_CM)
NOTIFICATIONS_CM = "argocd-notifications-cm"

REDIS_SECRET = "argocd-redis"
REDIS_PASSWORD_KEY = "auth"
NOTIFICATIONS_SECRET = "argocd-notifications-secret"
REPO_SERVER_TLS_SECRET = "argocd-repo-server-tls"
REPO_SERVER_MTLS_SECRET = "argocd-repo-server-mtls"
DEX_TLS_SECRET = "argocd-dex-server-tls"

NAME_LABEL = "app.kubernetes.io/name"
COMPONENT_LABEL = "app.kubernetes.io/component"
PART_OF = {"app.kubernetes.io/part-of": "argocd"}
"""Argo CD does not see a ConfigMap, or a Secret that a setting refers to, without this label."""
MANAGED_BY_LABEL = "argocd.argoproj.io/managed-by"


class Workload(NamedTuple):
    key: str
    """Its field in an ArgoCDInstance, and its name in the table of settings."""
    name: str
    """Of its Deployment or StatefulSet, and of its ServiceAccount."""
    container: str
    api_kind: ApiKind = DEPLOYMENT

    @property
    def selector(self) -> dict[str, str]:
        return {NAME_LABEL: self.name}

    @property
    def labels(self) -> dict[str, str]:
        return {**self.selector, COMPONENT_LABEL: self.name.removeprefix("argocd-"), **PART_OF}

    @property
    def network_policy(self) -> str:
        return f"{self.name}-network-policy"

    def ref(self, namespace: str) -> Ref:
        return self.api_kind.ref(self.name, namespace)

    def image_in(self, obj: Obj | None) -> str | None:
        """The image of its main container in a live Deployment or StatefulSet."""
        containers = dig(obj, "spec", "template", "spec", "containers", default=[])
        named = [container for container in containers if container.get("name") == self.container]
        return next((container.get("image") for container in named or containers), None)


CONTROLLER = Workload(
    "controller", "argocd-application-controller", "argocd-application-controller", STATEFUL_SET
)
SERVER = Workload("server", "argocd-server", "argocd-server")
REPO_SERVER = Workload("repoServer", "argocd-repo-server", "argocd-repo-server")
APPLICATION_SET_CONTROLLER = Workload(
    "applicationSet", "argocd-applicationset-controller", "argocd-applicationset-controller"
)
REDIS = Workload("redis", "argocd-redis", "redis")
DEX = Workload("dex", "argocd-dex-server", "dex")
NOTIFICATIONS = Workload(
    "notifications", "argocd-notifications-controller", "argocd-notifications-controller"
)

WORKLOADS = (REDIS, REPO_SERVER, DEX, CONTROLLER, SERVER, APPLICATION_SET_CONTROLLER, NOTIFICATIONS)
"""Each comes after those that it depends on."""
