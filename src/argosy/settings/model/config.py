"""ArgoCDConfig."""

from typing import Annotated

from pydantic import Field

from argosy.core.fields import DataKey, DnsName, Duration, Email, Line, SecretKeyRef, text_type
from argosy.core.model import Model, Resource
from argosy.settings.model.common import ListItem, PositiveCount, WebUrl, Word
from argosy.settings.model.interface import Extension, Links, Terminal, Ui
from argosy.settings.model.notifications import Notifications
from argosy.settings.model.parameters import Parameters
from argosy.settings.model.rbac import Rbac
from argosy.settings.model.resources import GlobalProject, Resources, Tracking
from argosy.settings.model.sign_in import Account, Admin, Dex, Oidc, Users

_gpg_id = text_type(
    r"[0-9A-F]{16}", 16, "is not a key ID; write the fingerprint's last 16 digits, in capitals"
)


class Reconciliation(Model):
    """How often applications are compared with their sources."""

    timeout: Duration | None = None
    """The time between two looks at a source; 0s for never."""
    jitter: Duration | None = None
    """Up to this much is added at random."""
    hard_timeout: Duration | None = None
    """The time between two looks that also render again; 0s for never."""


class Tool(Model):
    """A tool that renders manifests."""

    enabled: bool | None = None
    """Whether applications may use it."""


class KustomizeVersion(Model):
    """Another Kustomize, which an application can ask for."""

    path: Line | None = None
    """Its program in the repo server's container."""
    build_options: Line | None = None
    """Its options for `kustomize build`."""


class Kustomize(Tool):
    """Kustomize."""

    build_options: str | None = None
    """Options for `kustomize build`, such as --enable-helm."""
    versions: dict[DataKey, KustomizeVersion] = {}
    """Other versions, by name."""


class Helm(Tool):
    """Helm."""

    values_file_schemes: list[ListItem] | None = None
    """The URL schemes by which values files may be fetched."""


class Sync(Model):
    """Who a sync acts as."""

    impersonation: bool | None = None
    """Sync as the ServiceAccount that the project names. Needs Argo CD 2.13."""
    impersonation_enforced: bool | None = None
    """If false, an app whose project names no ServiceAccount syncs as the controller. Needs Argo CD 3.5."""
    require_override_for_revision: bool | None = None
    """Syncing to another revision than the application's needs the action override. Needs Argo CD 3.3."""


class Hydrator(Model):
    """The commits of the source hydrator."""

    commit_message_template: str | None = None
    """Their message, as a Go template. Needs Argo CD 3.2."""
    readme_template: str | None = None
    """The README.md in them, as a Go template. Needs Argo CD 3.5."""
    author_name: Line | None = None
    """Their author. Needs Argo CD 3.4."""
    author_email: Email | None = None
    """The author's address. Needs Argo CD 3.4."""


class Webhooks(Model):
    """The secrets with which Git hosts sign the pushes that they report."""

    github_secret_ref: SecretKeyRef | None = None
    """Where GitHub's is."""
    gitlab_secret_ref: SecretKeyRef | None = None
    """Where GitLab's is."""
    bitbucket_uuid_secret_ref: SecretKeyRef | None = Field(default=None, alias="bitbucketUUIDSecretRef")
    """Where the UUID of Bitbucket Cloud's webhook is."""
    bitbucket_server_secret_ref: SecretKeyRef | None = None
    """Where Bitbucket Data Center's is."""
    gogs_secret_ref: SecretKeyRef | None = None
    """Where that of Gogs is."""
    azure_dev_ops_username_secret_ref: SecretKeyRef | None = None
    """Where the user name of Azure DevOps is."""
    azure_dev_ops_password_secret_ref: SecretKeyRef | None = None
    """Where its password is."""
    max_payload_size_mb: PositiveCount | None = Field(default=None, alias="maxPayloadSizeMB")
    """The largest report that is read."""
    refresh_jitter: Duration | None = None
    """The longest random delay of the refreshes that one report causes. Needs Argo CD 3.5."""
    refresh_jitter_threshold: int | None = Field(default=None, ge=0)
    """Up to this many refreshes are not delayed. Needs Argo CD 3.5."""


class Extra(Model):
    """Keys that have no field. Each is checked for its name, its type and the version that has it."""

    cm: dict[DataKey, str] = {}
    """Keys of argocd-cm."""
    params: dict[DataKey, str] = {}
    """Keys of argocd-cmd-params-cm."""
    rbac: dict[DataKey, str] = {}
    """Keys of argocd-rbac-cm."""


class ArgoCDConfigSpec(Model):
    """The settings. What is left out is not written, so Argo CD's default or someone else's value holds."""

    url: WebUrl | None = None
    """Where users reach Argo CD. Single sign-on needs it."""
    additional_urls: list[WebUrl] | None = Field(default=None, alias="additionalURLs")
    """Where else they do. Needs Argo CD 2.13."""
    admin: Admin | None = None
    """The built-in account `admin`."""
    accounts: dict[Word, Account] = {}
    """Local accounts, by name. An entry `admin` adds capabilities to the built-in account."""
    users: Users | None = None
    """What holds for all users."""
    oidc: Oidc | None = None
    """Single sign-on through an OpenID Connect provider."""
    oidc_insecure_skip_verify: bool | None = None
    """Do not verify the TLS certificate of that provider, or of Dex."""
    dex: Dex | None = None
    """Single sign-on through Dex."""
    rbac: Rbac | None = None
    """Who may do what."""
    resources: Resources | None = None
    """How Kubernetes objects are watched, compared and acted on."""
    tracking: Tracking | None = None
    """How Argo CD marks what it deployed."""
    reconciliation: Reconciliation | None = None
    """How often applications are compared with their sources."""
    sync: Sync | None = None
    """Who a sync acts as."""
    in_cluster_enabled: bool | None = None
    """Whether applications may deploy to the cluster that Argo CD runs on."""
    global_projects: list[GlobalProject] | None = None
    """AppProjects whose rules other projects inherit."""
    kustomize: Kustomize | None = None
    """Kustomize's options and versions."""
    helm: Helm | None = None
    """Helm's options."""
    jsonnet: Tool | None = None
    """Whether Jsonnet is on."""
    hydrator: Hydrator | None = None
    """The commits of the source hydrator."""
    ui: Ui | None = None
    """Argo CD's page."""
    links: Links | None = None
    """Links to other systems."""
    exec: Terminal | None = None
    """A terminal into Pods."""
    extensions: list[Extension] | None = None
    """Services behind page extensions."""
    ssh_known_hosts: str | None = None
    """The keys of SSH servers, as `ssh-keyscan` prints them."""
    tls_certificates: dict[DnsName, str] = {}
    """The certificates or authorities to trust for a repository's host, as PEM, by host name."""
    gpg_keys: dict[Annotated[str, *_gpg_id], str] = {}
    """Public keys that sign commits, as `gpg --armor --export` prints them, by key ID."""
    webhooks: Webhooks | None = None
    """The secrets with which Git hosts sign the pushes that they report."""
    notifications: Notifications | None = None
    """Who is told what about applications."""
    parameters: Parameters | None = None
    """The common start-up parameters."""
    extra: Extra | None = None
    """Keys that have no field."""


class ArgoCDConfig(Resource):
    """Settings of the Argo CD in this namespace. Several may exist; two that differ on one key conflict."""

    spec: ArgoCDConfigSpec = Field(default={}, validate_default=True)
    """The settings."""
