"""Which field of a Repository or RepositoryCredentials is which key of Argo CD's Secret."""

import base64
import re
from collections.abc import Iterator

from argosy.argocd.repository_urls import chart_registry_url
from argosy.core.fields import SecretKeyRef
from argosy.core.findings import Blocked, Finding, waiting, warning
from argosy.core.objects import dig
from argosy.core.world import World
from argosy.settings.model.repository import RepositoryCredentialsSpec
from argosy.settings.repositories.checks import Spec, is_chart_registry, url_of

PLAIN_FIELDS = {
    "type": "type",
    "name": "name",
    "project": "project",
    "insecure": "insecure",
    "insecureIgnoreHostKey": "insecureIgnoreHostKey",
    "enableLfs": "enableLFS",
    "enableOCI": "enableOCI",
    "insecureOCIForceHttp": "plainHTTP",
    "depth": "depth",
    "proxy": "proxy",
    "noProxy": "noProxy",
    "username": "auth.basic.username",
    "forceHttpBasicAuth": "auth.basic.force",
    "githubAppID": "auth.githubApp.appID",
    "githubAppInstallationID": "auth.githubApp.installationID",
    "githubAppEnterpriseBaseUrl": "auth.githubApp.enterpriseBaseURL",
    "useAzureWorkloadIdentity": "auth.azureWorkloadIdentity",
}
SECRET_FIELDS = {
    "proxy": "proxySecretRef",
    "username": "auth.basic.usernameSecretRef",
    "password": "auth.basic.passwordSecretRef",
    "bearerToken": "auth.bearer.tokenSecretRef",
    "sshPrivateKey": "auth.ssh.privateKeySecretRef",
    "githubAppPrivateKey": "auth.githubApp.privateKeySecretRef",
    "gcpServiceAccountKey": "auth.googleCloud.serviceAccountKeySecretRef",
    "tlsClientCertData": "auth.tls.certSecretRef",
    "tlsClientCertKey": "auth.tls.keySecretRef",
}
_PRIVATE_KEYS = ("sshPrivateKey", "githubAppPrivateKey", "tlsClientCertKey")


def plain_fields(spec: Spec) -> dict[str, str]:
    written, fields = spec.dump(), {"url": url_of(spec)[1]}
    for key, field in PLAIN_FIELDS.items():
        if value := dig(written, *field.split(".")):
            fields[key] = (
                "true" if value is True else ",".join(value) if isinstance(value, list) else str(value)
            )
    return for_charts(spec, fields) if is_chart_registry(spec) else fields


def for_charts(spec: Spec, fields: dict[str, str]) -> dict[str, str]:
    """A registry's fields in the form that Argo CD matches with the source of a chart."""
    url = chart_registry_url(fields["url"], is_prefix=isinstance(spec, RepositoryCredentialsSpec))
    return fields | {"type": "helm", "enableOCI": "true", "url": url}


def secret_fields(spec: Spec, namespace: str, world: World) -> dict[str, str]:
    """Blocks the plan until all are there."""
    written, fields, missing = spec.dump(), {}, list[Finding]()
    for key, field in SECRET_FIELDS.items():
        if ref := dig(written, *field.split(".")):
            try:
                fields[key] = _tidy(world.secret_text(namespace, SecretKeyRef.of(**ref), f"spec.{field}"))
            except Blocked as blocked:
                missing += blocked.findings
            if fields.get(key) == "":
                problem = f'key "{ref["key"]}" of Secret {ref["name"]} is empty'
                missing.append(waiting(f"spec.{field}", problem, "fill it"))
    if missing:
        raise Blocked(*missing)
    return fields


def _tidy(text: str) -> str:
    """`echo` adds a line break to a password. SSH reads no key that lacks one, or that has CRLF."""
    if "-----BEGIN " in text:
        return text.replace("\r\n", "\n").rstrip("\n") + "\n"
    return text.rstrip("\r\n")


def key_advice(fields: dict[str, str]) -> Iterator[Finding]:
    for key in (key for key in _PRIVATE_KEYS if key in fields):
        field = f"spec.{SECRET_FIELDS[key]}"
        if "PRIVATE KEY-----" not in fields[key]:
            yield warning(field, "is not a private key", "store the key itself as PEM, not its .pub file")
        elif _has_passphrase(fields[key]):
            yield warning(field, "has a passphrase, which Argo CD cannot enter", "store the key without one")


def _has_passphrase(pem: str) -> bool:
    start = re.search(r"BEGIN OPENSSH PRIVATE KEY-----\s+([A-Za-z0-9+/]{32})", pem)
    return not base64.b64decode(start[1])[19:].startswith(b"none") if start else "ENCRYPTED" in pem
