"""The Secrets by which Argo CD knows a repository, or the credentials for many."""

from collections.abc import Mapping
from typing import Literal

from argosy.argocd.cluster_secret import TYPE_LABEL
from argosy.argocd.repository_urls import normalized
from argosy.core.apikinds import SECRET
from argosy.core.objects import Obj, decode_data, encode_data

SecretType = Literal["repository", "repo-creds"]

CREDENTIAL_KEYS = (
    "username",
    "password",
    "bearerToken",
    "sshPrivateKey",
    "tlsClientCertData",
    "githubAppPrivateKey",
    "gcpServiceAccountKey",
    "useAzureWorkloadIdentity",
)
"""With any of these, a repository inherits no credentials."""


def repository_secret(name: str, namespace: str, secret_type: SecretType, fields: Mapping[str, str]) -> Obj:
    return SECRET.new(
        name, namespace, labels={TYPE_LABEL: secret_type}, type="Opaque", data=encode_data(fields)
    )


def fields_of(secret: Obj) -> dict[str, str]:
    return {key: value.decode(errors="replace") for key, value in decode_data(secret).items()}


def identity_of(fields: Mapping[str, str]) -> tuple[str, str]:
    """Of two Secrets of one type with the same, Argo CD takes either."""
    return normalized(fields.get("url", "")), fields.get("project", "")


def with_inherited(fields: Mapping[str, str], templates: list[dict[str, str]]) -> dict[str, str]:
    """A repository's fields with those of the `repo-creds` Secret that Argo CD would add."""
    url = normalized(fields["url"])
    fitting = [each for each in templates if each.get("url") and url.startswith(normalized(each["url"]))]
    if not fitting or any(fields.get(key) for key in CREDENTIAL_KEYS):
        return dict(fields)
    return {**max(fitting, key=lambda each: len(normalized(each["url"]))), **fields}
