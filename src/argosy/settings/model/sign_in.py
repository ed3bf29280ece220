"""The parts of an ArgoCDConfig that say who can sign in."""

from typing import Literal

from pydantic import Field

from argosy.core.fields import DataKey, Duration, Line, SecretKeyRef
from argosy.core.model import Model
from argosy.core.objects import Obj
from argosy.settings.model.common import ListItem

ConnectorType = Literal[
    "atlassian-crowd",
    "authproxy",
    "bitbucket-cloud",
    "gitea",
    "github",
    "gitlab",
    "google",
    "keystone",
    "ldap",
    "linkedin",
    "microsoft",
    "oauth",
    "oidc",
    "openshift",
    "saml",
]


class Admin(Model):
    """The built-in account `admin`."""

    enabled: bool | None = None
    """Whether it can sign in."""


class Account(Model):
    """A local account. It can do what rbac grants to its name."""

    capabilities: list[Literal["login", "apiKey"]] = Field(default=["login"], min_length=1)
    """Whether it signs in with a password, makes API tokens, or both."""
    enabled: bool | None = None
    """False locks it."""
    password_hash_secret_ref: SecretKeyRef | None = None
    """Where its password is, as `argocd account bcrypt` prints it. Without this, set the password with
    `argocd account update-password`."""


class Users(Model):
    """What holds for all users."""

    anonymous: bool | None = None
    """Let anyone in without signing in, with rbac.defaultRole."""
    session_duration: Duration | None = None
    """How long a sign-in lasts."""
    password_pattern: Line | None = None
    """A regular expression that local passwords must match."""


class RequestedClaim(Model):
    """What is asked of one claim."""

    essential: bool | None = None
    """The provider must give it."""
    value: str | None = None
    """The value that it must have."""
    values: list[str] | None = None
    """The values of which it must have one."""


class AzureOptions(Model):
    """For Microsoft Entra ID."""

    use_workload_identity: bool | None = None
    """Use the Azure identity of the server's Pod in place of a client secret. Needs Argo CD 3.0."""


class Oidc(Model):
    """Single sign-on through an OpenID Connect provider, without Dex."""

    name: Line
    """The provider's name on the sign-in button."""
    issuer: str
    """Its URL, without /.well-known/openid-configuration."""
    client_id: Line = Field(alias="clientID")
    """Argo CD's client ID there."""
    client_secret_ref: SecretKeyRef | None = None
    """Where the client secret is."""
    cli_client_id: Line | None = Field(default=None, alias="cliClientID")
    """Another client ID, for the `argocd` command."""
    requested_scopes: list[ListItem] | None = None
    """Default: openid, profile, email and groups."""
    requested_id_token_claims: dict[str, RequestedClaim] | None = Field(
        default=None, alias="requestedIDTokenClaims"
    )
    """Claims to ask for, by name."""
    allowed_audiences: list[Line] | None = None
    """The audiences whose tokens are accepted. Default: the client IDs."""
    skip_audience_check_when_token_has_no_audience: bool | None = None
    """Accept tokens that name no audience."""
    enable_pkce_authentication: bool | None = Field(default=None, alias="enablePKCEAuthentication")
    """Use PKCE, which needs no client secret."""
    enable_user_info_groups: bool | None = None
    """Ask the provider's UserInfo endpoint for groups."""
    user_info_path: Line | None = None
    """That endpoint's path."""
    user_info_cache_expiration: Duration | None = None
    """How long its answers are kept."""
    refresh_token_threshold: Duration | None = None
    """Renew a token that has less than this left."""
    domain_hint: Line | None = None
    """Tells the provider which directory to ask."""
    logout_url: Line | None = Field(default=None, alias="logoutURL")
    """Where a user goes on signing out. May hold {{token}} and {{logoutRedirectURL}}."""
    root_ca: str | None = Field(default=None, alias="rootCA")
    """The authority that signed the provider's certificate, as PEM."""
    azure: AzureOptions | None = None
    """For Microsoft Entra ID."""


class Connector(Model):
    """One source of identities."""

    type: ConnectorType
    """Its protocol or provider."""
    id: DataKey
    """A name that stays the same, since users' identities are tied to it."""
    name: Line
    """Its name on the sign-in button."""
    config: Obj = {}
    """Its settings, as Dex documents them. A value `$name:key` is read from a Secret by Argo CD."""
    secret_refs: dict[DataKey, SecretKeyRef] = {}
    """Settings whose values are in Secrets, such as clientSecret or bindPW."""


class Dex(Model):
    """Single sign-on through the Dex that comes with Argo CD."""

    connectors: list[Connector] = Field(min_length=1, max_length=50)
    """Its sources of identities."""
    static_clients: list[Obj] | None = None
    """Other programs that sign users in through it."""
    settings: Obj = {}
    """Further top-level settings of Dex, such as expiry or logger."""
