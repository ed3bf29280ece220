"""Repository and RepositoryCredentials."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from argosy.core.fields import DnsName, Line, SecretKeyRef
from argosy.core.model import Model, Resource
from argosy.settings.model.common import Count, ListItem, WebUrl

RepositoryType = Literal["git", "helm", "oci"]


def _checked_proxy(url: str) -> str:
    if "@" in url:
        raise ValueError("holds credentials; put the whole URL into a Secret, and use proxySecretRef")
    # Nothing but a host and a port: for SSH, Argo CD pastes them into a shell's command.
    if not re.fullmatch(r"(https?|socks5)://([-.\w]{1,253}|\[[0-9a-fA-F:]{2,39}\])(:[0-9]{1,5})?/?", url):
        raise ValueError("is not a proxy's address; write it like http://proxy:3128 or socks5://proxy:1080")
    return url


class BasicAuth(Model):
    """A user name with a password or an access token, over HTTP or HTTPS."""

    username: Line | None = None
    """The user name. Give this or usernameSecretRef."""
    username_secret_ref: SecretKeyRef | None = None
    """Where the user name is."""
    password_secret_ref: SecretKeyRef
    """Where the password or token is."""
    force: bool = False
    """Send them at once, for a server that would otherwise offer NTLM or Kerberos."""


class SshAuth(Model):
    """A private key. The host's own key belongs in an ArgoCDConfig's sshKnownHosts."""

    private_key_secret_ref: SecretKeyRef
    """Where the key is. It must have no passphrase."""


class BearerAuth(Model):
    """A bearer token, as Bitbucket Data Center wants it. Needs Argo CD 3.0."""

    token_secret_ref: SecretKeyRef
    """Where the token is."""


class GitHubAppAuth(Model):
    """A GitHub App."""

    app_id: int = Field(alias="appID", gt=0)
    """The app's number."""
    installation_id: int | None = Field(default=None, alias="installationID", gt=0)
    """The number of its installation. Argo CD 3.3 and later can find it by themselves."""
    private_key_secret_ref: SecretKeyRef
    """Where the app's private key is."""
    enterprise_base_url: WebUrl | None = Field(default=None, alias="enterpriseBaseURL")
    """The API of a GitHub Enterprise Server, such as https://github.example.com/api/v3."""


class GoogleCloudAuth(Model):
    """A Google Cloud service account."""

    service_account_key_secret_ref: SecretKeyRef
    """Where its JSON key is."""


class ClientCertificate(Model):
    """A TLS client certificate. For Git it only accompanies basic, bearer or githubApp."""

    cert_secret_ref: SecretKeyRef
    """Where the certificate is, as PEM."""
    key_secret_ref: SecretKeyRef
    """Where its private key is, as PEM."""


class Auth(Model):
    """One way to authenticate, which tls may accompany."""

    basic: BasicAuth | None = None
    """A user name with a password or an access token."""
    ssh: SshAuth | None = None
    """An SSH key, for a Git URL like git@host:path or ssh://git@host/path."""
    bearer: BearerAuth | None = None
    """A bearer token, for Git over HTTPS. Needs Argo CD 3.0."""
    github_app: GitHubAppAuth | None = None
    """A GitHub App, for Git over HTTPS."""
    google_cloud: GoogleCloudAuth | None = None
    """A Google Cloud service account, for Git over HTTPS."""
    azure_workload_identity: bool = False
    """Use the Azure identity of the repo server's Pod. Needs Argo CD 3.0."""
    tls: ClientCertificate | None = None
    """A TLS client certificate. For Git it only accompanies basic, bearer or githubApp."""

    @property
    def methods(self) -> list[str]:
        return [name for name, given in self.dump().items() if given and name != "tls"]


class Access(Model):
    type: RepositoryType = "git"
    """What is there: Git, Helm charts in a repository or an `oci://` registry, or OCI images that hold
    manifests (Argo CD 3.1). The type oci also serves the charts at its URL."""
    auth: Auth | None = None
    """How to authenticate."""
    enable_oci: bool = Field(default=False, alias="enableOCI")
    """With type helm: the charts are in an OCI registry. A URL that starts with `oci://` implies it."""
    plain_http: bool = Field(default=False, alias="plainHTTP")
    """Talk to an OCI registry without TLS. Needs Argo CD 3.1, and 3.5 for charts."""
    proxy: Annotated[str, AfterValidator(_checked_proxy)] | None = None
    """The HTTP or SOCKS5 proxy through which it is reached. For SSH, only SOCKS5 works."""
    proxy_secret_ref: SecretKeyRef | None = None
    """Where the proxy's URL is, if that holds credentials."""
    no_proxy: list[ListItem] = []
    """Hosts and domains that are reached without the proxy. Needs Argo CD 2.13."""


class RepositorySpec(Access):
    """Where the repository is, and how Argo CD gets in."""

    url: str
    """Its URL, as Applications write it, without credentials."""
    name: Line | None = None
    """Its name in Argo CD, by which a chart's dependencies can refer to it. For Helm, the default is the
    resource's name."""
    project: DnsName | None = None
    """The only AppProject that may use it."""
    insecure: bool = False
    """Do not verify the server's TLS certificate or SSH host key."""
    insecure_ignore_host_key: bool | None = None
    """Deprecated: use insecure."""
    enable_lfs: bool = Field(default=False, alias="enableLFS")
    """Fetch Git LFS files."""
    depth: Count | None = None
    """Clone only so many commits. Needs Argo CD 3.3."""
    probe: bool = True
    """Let the operator try the URL and the credentials, where the Platform allows the contact."""


class RepositoryCredentialsSpec(Access):
    """Which repositories the credentials are for."""

    url_prefix: str
    """How their URLs start, without credentials. End it with a slash. The longest prefix wins."""
    auth: Auth
    """How to authenticate."""


class Repository(Resource):
    """A Git, Helm or OCI repository for the Argo CD in this namespace."""

    spec: RepositorySpec
    """Where the repository is, and how Argo CD gets in."""


class RepositoryCredentials(Resource):
    """Credentials for all repositories under one URL that have none of their own."""

    spec: RepositoryCredentialsSpec
    """Which repositories the credentials are for."""
