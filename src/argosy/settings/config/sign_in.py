"""Mistakes in accounts and single sign-on."""

import re
from collections.abc import Iterator
from typing import Any

from argosy.core.findings import FieldPath, Finding, did_you_mean, error, warning
from argosy.settings.config.trust import certificate_findings
from argosy.settings.model.config import ArgoCDConfigSpec
from argosy.settings.model.sign_in import Account, Connector, Dex, Oidc

_CLIENT = ("clientID", "clientSecret")
_REQUIRED = {
    **dict.fromkeys(
        ("bitbucket-cloud", "gitea", "github", "gitlab", "google", "linkedin", "microsoft"), _CLIENT
    ),
    "atlassian-crowd": ("baseURL", *_CLIENT),
    "ldap": ("host", "userSearch"),
    "oauth": (*_CLIENT, "authorizationURL", "tokenURL", "userInfoURL"),
    "oidc": ("issuer", "clientID"),
    "openshift": ("issuer", *_CLIENT),
    "saml": ("ssoURL",),
}
_CREDENTIALS = ("clientsecret", "bindpw", "keystonepassword", "secret")
SET_BY_ARGOCD = ("issuer", "storage", "web", "grpc", "telemetry")


def sign_in_findings(spec: ArgoCDConfigSpec) -> Iterator[Finding]:
    if admin := spec.accounts.get("admin"):
        yield from _admin_findings(admin)
    if spec.users and spec.users.password_pattern and not _is_go_pattern(spec.users.password_pattern):
        problem = "is not a regular expression that Go reads, so no password could be set"
        yield error("spec.users.passwordPattern", problem, "check the brackets, and do without (?= and (?!")
    if (
        spec.users
        and spec.users.anonymous
        and spec.rbac
        and spec.rbac.default_role in ("admin", "role:admin")
    ):
        problem = "makes anyone an administrator, without signing in"
        yield error("spec.users.anonymous", problem, "give rbac.defaultRole less")
    if spec.oidc:
        yield from _oidc_findings(spec.oidc)
    if spec.dex:
        yield from _dex_findings(spec.dex)
    if spec.oidc and spec.dex:
        yield warning(
            "spec.dex", "is not used for signing in, since oidc takes precedence", "remove one of them"
        )


def _admin_findings(admin: Account) -> Iterator[Finding]:
    """Argo CD adds these capabilities to the built-in account's, and takes its password from another key."""
    if admin.password_hash_secret_ref:
        field, remedy = "spec.accounts.admin.passwordHashSecretRef", "use `argocd account update-password`"
        yield error(field, "is ignored for the built-in account", remedy)
    if admin.enabled is not None:
        yield warning("spec.accounts.admin.enabled", "overrides spec.admin.enabled", "use that instead")


def _is_go_pattern(pattern: str) -> bool:
    # Python takes 5 ms to compile a class that spans Unicode, and the syntax is the same without.
    narrow = re.sub(r"[^\x00-\x7e]|\\[uU][0-9a-fA-F]+", "~", pattern)
    try:
        re.compile(re.sub(r"\\[pP](\{\w+\}|\w)|\\z|\[:\w+:\]", "x", narrow))
    except (re.error, OverflowError, RecursionError):
        return False
    return not re.search(r"\(\?<?[=!]", pattern)


def _oidc_findings(oidc: Oidc) -> Iterator[Finding]:
    at = ("spec", "oidc")
    if not re.fullmatch(r"\$\S+|https?://[^\s/@]+(/\S*)?", oidc.issuer):
        yield error((*at, "issuer"), "is not a URL", "write it like https://login.example.com")
    elif "/.well-known/" in oidc.issuer:
        yield error(
            (*at, "issuer"), "is the provider's discovery page", "remove /.well-known/ and what follows"
        )
    if not (oidc.client_secret_ref or oidc.enable_pkce_authentication or oidc.azure):
        problem = "has no client secret, which most providers demand"
        yield warning(at, problem, "add clientSecretRef, or set enablePKCEAuthentication")
    if oidc.requested_scopes and "openid" not in oidc.requested_scopes:
        yield error((*at, "requestedScopes"), "lacks openid, so no one could sign in", "add it")
    if oidc.enable_user_info_groups and not oidc.user_info_path:
        yield error(
            (*at, "userInfoPath"), "is required with enableUserInfoGroups", "add it, such as /userinfo"
        )
    if oidc.root_ca and not oidc.root_ca.startswith("$"):
        yield from certificate_findings((*at, "rootCA"), oidc.root_ca)


def _dex_findings(dex: Dex) -> Iterator[Finding]:
    at = ("spec", "dex")
    for index, connector in enumerate(dex.connectors):
        if any(earlier.id == connector.id for earlier in dex.connectors[:index]):
            yield error((*at, "connectors", index, "id"), "is used twice", "give each connector its own")
        yield from _connector_findings(connector, (*at, "connectors", index))
    for index, client in enumerate(dex.static_clients or ()):
        yield from _plain_credentials(client, (*at, "staticClients", index), "write $name:key")
    for name in dex.settings:
        if name in (*SET_BY_ARGOCD, "connectors", "staticClients"):
            yield error((*at, "settings", name), "would be overwritten", "remove it")


def _connector_findings(connector: Connector, at: FieldPath) -> Iterator[Finding]:
    given = [*connector.config, *connector.secret_refs]
    for name in _REQUIRED.get(connector.type, ()):
        # Dex reads its settings in any letter case.
        if name.lower() not in map(str.lower, given):
            others = (each for each in given if each not in _REQUIRED[connector.type])
            hint = did_you_mean(name, others, "").replace("did you mean", "is it misspelt as")
            yield error((*at, "config", name), f"is required for {connector.type}", hint or "add it")
    for name in sorted(connector.config.keys() & connector.secret_refs.keys()):
        yield error((*at, "config", name), "is in secretRefs too", "remove one")
    yield from _plain_credentials(connector.config, (*at, "config"), "name it in secretRefs")


def _plain_credentials(fields: dict[str, Any], at: FieldPath, remedy: str) -> Iterator[Finding]:
    for name, value in fields.items():
        if name.lower() in _CREDENTIALS and value and not str(value).startswith("$"):
            problem = "is a credential, which all could read in a ConfigMap"
            yield error((*at, name), problem, f"put it into a Secret, and {remedy}")
