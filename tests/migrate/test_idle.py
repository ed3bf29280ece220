"""A field that Argo CD ignores is left out alone, with a note."""

import pytest
import yaml

from argosy.core.apikinds import SECRET
from tests.migrate.outcome import Outcome, settings

OIDC = {"name": "SSO", "issuer": "https://sso.example.com", "clientID": "cd", "clientSecret": "$sso:secret"}
CONNECTOR = {
    "type": "oidc",
    "id": "sso",
    "name": "SSO",
    "config": {"issuer": "https://a.example", "clientID": "a"},
}
DEX = {"connectors": [CONNECTOR]}
GIT = {"url": "https://git.example.com/shop/", "username": "deploy", "password": "a"}
HELM = {"type": "helm", "url": "https://charts.example.com"}
SSH = {"url": "git@git.example.com:shop.git", "sshPrivateKey": "a"}


def secret(secret_type, data):
    return SECRET.new(
        "old", "argocd", labels={"argocd.argoproj.io/secret-type": secret_type}, stringData=data
    )


def signing_in(key, config):
    result = Outcome([settings(url="https://cd.example.com", **{key: yaml.safe_dump(config)})])
    assert result.lost == {}
    return yaml.safe_load(result.data("argocd-cm")[key]), [note.key for note in result.imported.notes]


@pytest.mark.parametrize(
    ("key", "plain", "given", "named"),
    [
        ("dex.config", DEX, DEX | {"issuer": "https://cd.example.com/api/dex"}, "issuer"),
        ("dex.config", DEX, DEX | {"storage": {"type": "memory"}}, "storage"),
        ("dex.config", DEX, {"connectors": [CONNECTOR | {"configs": {}}]}, "connectors[SSO].configs"),
        ("oidc.config", OIDC, OIDC | {"requestedScope": ["groups"]}, "requestedScope"),
        ("oidc.config", OIDC, OIDC | {"enableUserInfoGroups": True}, "enableUserInfoGroups"),
    ],
)
def test_single_sign_on_survives_an_idle_field(key, plain, given, named):
    assert signing_in(key, given) == (signing_in(key, plain)[0], [f"argocd-cm/{key} {named}"])


def test_a_field_in_another_letter_case_counts_and_an_empty_one_does_not():
    respelt = {key.replace("ID", "Id").replace("Secret", "secret"): value for key, value in OIDC.items()}

    assert signing_in("oidc.config", respelt | {"logoutURL": ""}) == signing_in("oidc.config", OIDC)


@pytest.mark.parametrize(
    ("secret_type", "plain", "key", "text"),
    [
        ("repository", HELM, "enableLfs", "true"),
        ("repository", HELM, "sshPrivateKey", "a"),
        ("repository", HELM, "insecureOCIForceHttp", "true"),
        ("repository", HELM, "username", "deploy"),
        ("repository", GIT, "enableOCI", "true"),
        ("repository", GIT, "noProxy", "example.com"),
        ("repository", GIT, "sshPrivateKey", "a"),
        ("repository", GIT, "githubAppID", "1"),
        ("repository", SSH, "forceHttpBasicAuth", "true"),
        ("repository", SSH, "tlsClientCertData", "a"),
        ("repo-creds", GIT, "project", "shop"),
        ("repo-creds", GIT, "insecure", "true"),
    ],
)
def test_a_repository_survives_an_idle_key(secret_type, plain, key, text):
    result = Outcome([secret(secret_type, plain | {key: text})])

    assert result.secrets(secret_type) == Outcome([secret(secret_type, plain)]).secrets(secret_type) != {}
    assert [(note.key, note.lost) for note in result.imported.notes] == [(f"Secret old {key}", False)]


def test_a_registry_without_a_type_holds_charts():
    result = Outcome([secret("repository", {"url": "registry.example.com/charts", "enableOCI": "true"})])

    assert result.secrets("repository")["registry.example.com/charts"]["type"] == "helm"


def test_the_secret_that_makes_the_hub_part_of_the_fleet_is_to_be_kept():
    hub = secret(
        "cluster", {"name": "in-cluster", "server": "https://kubernetes.default.svc", "config": "{}"}
    )

    result = Outcome([hub, settings(url="https://cd.example.com")])

    assert list(result.lost) == ["Secret old"]
    assert "Keep it as a Secret" in result.lost["Secret old"]
