"""TargetCluster, as users write it."""

from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, field_validator, model_validator

from argosy.argocd.cluster_secret import RegisteredCluster
from argosy.core.fields import (
    DataKey,
    DnsLabel,
    DnsName,
    Duration,
    Line,
    SecretKeyRef,
    seconds_of,
)
from argosy.core.model import Model, Resource
from argosy.fleet.clusters.addresses import check_proxy, check_server
from argosy.fleet.clusters.description import describing

# Annotations of a TargetCluster, read while it is deleted. Not in the spec, which may be invalid then.
DELETE_WORKLOADS = "argosy.dev/delete-workloads"
FORCE_DELETE = "argosy.dev/force-delete"

# Set by a ClusterDiscovery on the TargetClusters that it makes.
DISCOVERED_BY = "argosy.dev/discovered-by"
SOURCE_MISSING = "argosy.dev/source-missing"

MAX_NAME_LENGTH = 63
DEFAULT_KEY = "value"


def _without_password(url: str) -> str:
    if "@" in url:
        raise ValueError("holds a password; put that proxy in a bootstrap kubeconfig's proxy-url instead")
    return url


# No pattern in the CRD: the API server would repeat a URL with a password in its refusal.
ServerUrl = Annotated[str, AfterValidator(check_server)]
ProxyUrl = Annotated[str, AfterValidator(_without_password), AfterValidator(check_proxy)]


class KubeconfigRef(Model):
    """A kubeconfig in a Secret."""

    name: DnsName
    """The Secret's name."""
    key: DataKey = DEFAULT_KEY
    """The key in its data."""
    namespace: DnsLabel | None = None
    """The Secret's namespace. Another than the TargetCluster's own needs one of clusterScopedNamespaces."""


class BootstrapSettings(Model):
    """How Argo CD's own account on a cluster is made and kept."""

    context: Line | None = None
    """The kubeconfig's context. By default, its current or only one."""
    service_account_namespace: DnsLabel = "kube-system"
    """Where on the cluster the ServiceAccount is created."""
    token_lifetime: Duration = "30d"
    """How long a token is asked to last, from 10m to 365d. A cluster may grant less."""
    renew_after: Duration = "1d"
    """The age at which a token is replaced; at the latest, that is after a third of its life."""

    @field_validator("token_lifetime")
    @classmethod
    def _lifetime_is_grantable(cls, lifetime: str) -> str:
        if not seconds_of("10m") <= seconds_of(lifetime) <= seconds_of("365d"):
            raise ValueError("is out of range; use between 10m, Kubernetes' shortest, and 365d")
        return lifetime

    @field_validator("renew_after")
    @classmethod
    def _renewal_leaves_rest(cls, age: str) -> str:
        if seconds_of(age) < 10:
            raise ValueError(
                "is too short, as each renewal makes Argo CD reload the cluster; use 10s or more"
            )
        return age


class Bootstrap(BootstrapSettings):
    """Creates a ServiceAccount and role for Argo CD on the cluster, under a token that Argosy renews."""

    kubeconfig_secret_ref: KubeconfigRef
    """An administrator's kubeconfig, with its credentials embedded. It can be deleted once Ready."""
    service_account_name: DnsLabel | None = None
    """The ServiceAccount's name. By default, one that no other hub or TargetCluster would choose."""


class BearerAuth(Model):
    """A token that someone else issues and rotates."""

    token_secret_ref: SecretKeyRef
    """The token."""


class TlsAuth(Model):
    """A client certificate."""

    cert_secret_ref: SecretKeyRef
    """The certificate, as PEM."""
    key_secret_ref: SecretKeyRef
    """Its private key, as PEM."""


class AwsAuth(Model):
    """EKS, with the AWS identity of Argo CD's Pods."""

    cluster_name: Line
    """The cluster's name in EKS."""
    role_arn: Line | None = Field(default=None, alias="roleARN")
    """A role to assume."""
    profile: Line | None = None
    """An AWS profile in Argo CD's Pods."""


class GcpAuth(Model):
    """GKE, with the Google identity of Argo CD's Pods. Write `gcp: {}`."""


class AzureAuth(Model):
    """AKS, with the Azure identity of Argo CD's Pods."""

    login_method: Literal["workloadidentity", "msi"] = "workloadidentity"
    """Workload identity, or the node's managed identity."""
    client_id: Line | None = Field(default=None, alias="clientID")
    """The identity's client ID. By default, the one in the Pods' environment."""
    tenant_id: Line | None = Field(default=None, alias="tenantID")
    """Its tenant. By default, the one in the Pods' environment."""
    environment: Line = "AzurePublicCloud"
    """The Azure cloud."""


class ExecAuth(Model):
    """A credential plugin in Argo CD's image. Argo CD runs it; Argosy never does."""

    command: Line
    """The program."""
    args: list[str] = Field(default=[], max_length=100)
    """Its arguments."""
    env: dict[str, str] = {}
    """Its environment. Whoever can read this resource can read these values."""
    api_version: Literal["client.authentication.k8s.io/v1beta1", "client.authentication.k8s.io/v1"] = (
        "client.authentication.k8s.io/v1beta1"
    )
    """The version of the ExecCredential that it prints."""


class Auth(Model):
    """How Argo CD signs in: exactly one of these."""

    bearer: BearerAuth | None = None
    """With a token."""
    tls: TlsAuth | None = None
    """With a client certificate."""
    aws: AwsAuth | None = None
    """To EKS."""
    gcp: GcpAuth | None = None
    """To GKE."""
    azure: AzureAuth | None = None
    """To AKS."""
    exec: ExecAuth | None = None
    """With a credential plugin."""

    @model_validator(mode="after")
    def _has_one_method(self) -> Self:
        methods = [name for name, method in self if method is not None]
        if len(methods) != 1:
            found = " and ".join(methods) or "no method"
            raise ValueError(f"has {found}; give exactly one of bearer, tls, aws, gcp, azure and exec")
        return self


class Registration(Model):
    """What Argo CD may do with a cluster."""

    namespaces: list[DnsLabel] = Field(default=[], max_length=200)
    """The only namespaces that Argo CD manages there. By default, it manages the whole cluster."""
    project: DnsName | None = None
    """The AppProject that the cluster is scoped to."""


class TargetClusterSpec(Registration):
    """Either `bootstrap`, or `server` and `auth`."""

    model_config = ConfigDict(
        json_schema_extra={
            "x-kubernetes-validations": [
                {"rule": "has(self.bootstrap) != has(self.auth)", "message": "give either bootstrap or auth"},
                {"rule": "has(self.server) || !has(self.auth)", "message": "auth needs server"},
            ]
        }
    )

    bootstrap: Bootstrap | None = None
    """Lets Argosy make Argo CD's account on the cluster."""
    auth: Auth | None = None
    """Instead of `bootstrap`: credentials that are registered as given."""
    server: ServerUrl | None = None
    """The API server's URL. With `bootstrap`, this and the next four replace what the kubeconfig says."""
    ca_secret_ref: SecretKeyRef | None = None
    """The authority that signed the server's certificate, as PEM. By default, the public ones."""
    tls_server_name: DnsName | None = None
    """The name to expect in the server's certificate, if it is not the URL's host."""
    insecure: bool | None = None
    """Accept any certificate."""
    proxy_url: ProxyUrl | None = Field(default=None, alias="proxyURL")
    """An HTTP or SOCKS5 proxy on the way to the server. It needs Argo CD 2.14 or later."""
    cluster_resources: bool = False
    """With `namespaces` and `auth`: manage cluster-scoped objects too."""
    shard: int | None = Field(default=None, ge=0)
    """The controller replica that serves this cluster. By default, Argo CD chooses."""

    @model_validator(mode="after")
    def _has_one_way_in(self) -> Self:
        if (self.bootstrap is None) == (self.auth is None):
            found = "both bootstrap and auth" if self.auth else "neither bootstrap nor auth"
            raise ValueError(f"has {found}; give one of them")
        if self.auth and not self.server:
            raise ValueError("has auth but no server; add the API server's URL")
        return self


class TargetCluster(Resource):
    """A cluster that Argo CD deploys to. Its labels and annotations describe it to selectors."""

    spec: TargetClusterSpec
    """Where the cluster is, and how to get in."""

    @cached_property
    def foreseen(self) -> RegisteredCluster:
        """As Argo CD will know it, as far as a file can tell. Every component asks."""
        return RegisteredCluster(
            name=self.name,
            server=self.spec.server or self.status.get("server") or f"https://{self.name}.invalid",
            labels=describing(self.metadata.labels),
            annotations=describing(self.metadata.annotations),
            secret_name=f"cluster-{self.name}",
        )


class TargetClusterStatus(Model):
    """What is known of the cluster."""

    server: str | None = None
    """The URL under which Argo CD knows it."""
    reachable: bool | None = None
    """Whether it answered the operator's last probe. Absent if the operator may not contact it."""
    kubernetes_version: str | None = None
    """The version that it last reported."""
    service_account: str | None = None
    """Argo CD's account there, as namespace/name, if Argosy made it."""
    token_expires_at: str | None = None
    """When the token or client certificate stops working, if it says."""
    token_renews_at: str | None = None
    """When Argosy will replace the token."""
