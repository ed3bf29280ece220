"""From Argo CD's repository Secrets, and its legacy lists, to Repositories and RepositoryCredentials."""

import re
from typing import Any

import msgspec

from argosy.argocd.repository_secret import identity_of
from argosy.argocd.settings_keys import CM
from argosy.core.merging import deep_merge
from argosy.core.names import unique_name
from argosy.core.objects import Obj
from argosy.migrate.importing.clusters import cluster_draft
from argosy.migrate.importing.drafts import Draft
from argosy.migrate.importing.harvest import Harvest, Registration, slug
from argosy.migrate.importing.idle_keys import idle_keys
from argosy.migrate.importing.secrets import is_secret
from argosy.migrate.importing.workloads import as_text
from argosy.settings.repositories.fields import PLAIN_FIELDS, SECRET_FIELDS
from argosy.settings.yaml_text import read_yaml

LEGACY_LISTS = {
    "repositories": "repository",
    "helm.repositories": "repository",
    "repository.credentials": "repo-creds",
}
_KINDS = {"repository": ("Repository", "url"), "repo-creds": ("RepositoryCredentials", "urlPrefix")}
_LEGACY_KEYS = {"enableOci": "enableOCI", "cert": "tlsClientCertData", "key": "tlsClientCertKey"}
_DEFAULT_USER = "x-access-token"
"""What Argo CD sends to Git with a password that has no user name."""
_NUMBERS = ("depth", "githubAppID", "githubAppInstallationID")
_TEXTS = ("type", "name", "project", "proxy", "username", "githubAppEnterpriseBaseUrl")


def convert_registrations(harvest: Harvest) -> None:
    """Secrets come first: for one URL, Argo CD prefers them to the legacy lists."""
    holders: dict[tuple[str, ...], str] = {}
    for registration in (*harvest.registrations, *_take_legacy_lists(harvest)):
        identity = (registration.type, *identity_of(registration.data))
        if registration.type == "cluster":
            harvest.others += filter(None, [cluster_draft(harvest, registration)])
        elif registration.type not in _KINDS:
            harvest.lose(registration.source, f"no kind stands for the type {registration.type}")
        elif holders.setdefault(identity, registration.source) != registration.source:
            harvest.lose(registration.source, f"{holders[identity]} is for the same URL")
        else:
            harvest.others.append(_draft(harvest, registration))


def _take_legacy_lists(harvest: Harvest) -> list[Registration]:
    registrations = []
    for key, secret_type in LEGACY_LISTS.items():
        text, source = harvest.settings[CM].pop(key, ("", ""))
        try:
            entries = msgspec.convert(read_yaml(text) or [], list[Obj])
        except ValueError:
            harvest.lose(source, "it is not a YAML list of maps")
            continue
        for index, entry in enumerate(entries):
            fields = {name.removesuffix("Secret"): value for name, value in entry.items()}
            fields = {_LEGACY_KEYS.get(name, name): value for name, value in fields.items()}
            refs = {name: value for name, value in fields.items() if isinstance(value, dict)}
            data = {"type": "helm"} if key == "helm.repositories" else {}
            data |= {
                name: "referred to" if name in refs else as_text(value) for name, value in fields.items()
            }
            name = data.get("name") or data.get("url", "").rpartition("@")[2].rpartition("://")[2]
            registrations.append(Registration(secret_type, name, data, f"{source}[{index}]", refs))
    return registrations


def _draft(harvest: Harvest, registration: Registration) -> Draft:
    kind, url_field = _KINDS[registration.type]
    name = slug(registration.name.removesuffix(".git"))
    if not harvest.is_first_named(kind, name):
        name = unique_name(name, registration.source)
    given = harvest.read(registration.data, f"{registration.source} ")
    data = {key: text for key, text in registration.data.items() if text}
    if "type" not in data and _typed("enableOCI", data.get("enableOCI", "")) and not _is_git(data):
        data["type"] = "helm"
    for key, why in idle_keys(data, is_template=kind == "RepositoryCredentials").items():
        given.explain(key, f"it is left out, as {why}", lost=False)
        del data[key]
    if "password" in data and "username" not in data and data.get("type", "git") == "git":
        data["username"] = _DEFAULT_USER
    spec: Obj = {url_field: (given.take("url") or "").strip()}
    for key, text in data.items():
        # A user name can be a token, so it stays in its Secret too.
        referred = key in registration.refs and key != "proxy" and text != _DEFAULT_USER
        if key in SECRET_FIELDS and (referred or key not in PLAIN_FIELDS or is_secret("", text)):
            ref = registration.refs.get(key) or harvest.hide(f"{name}.{key}", text, given.name(key))
            spec = _with(spec, SECRET_FIELDS[key], ref)
        elif key in PLAIN_FIELDS:
            spec = _with(spec, PLAIN_FIELDS[key], _typed(key, text.strip()))
        else:
            continue
        given.settle(key)
    return Draft.of(kind, name, registration.source, spec)


def _is_git(data: dict[str, str]) -> bool:
    """Else it is a registry's address, which Argo CD takes for charts whatever the type says."""
    return re.match(r"(?!oci:)\w+://|[^/]+@", data.get("url", "")) is not None


def _typed(key: str, text: str) -> Any:
    if key in _TEXTS:
        return text
    if key in _NUMBERS:
        return int(text) if text.isdecimal() else text
    if key == "noProxy":
        return [host.strip() for host in text.split(",") if host.strip()]
    return text.lower() in ("1", "t", "true") or None


def _with(spec: Obj, field: str, value: Any) -> Obj:
    if value is None:
        return spec
    for step in reversed(field.split(".")):
        value = {step: value}
    return dict(deep_merge(spec, value))
