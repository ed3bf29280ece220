"""What can be wrong in a Repository or RepositoryCredentials. No finding repeats the URL."""

import re
from collections.abc import Iterator

from argosy.argocd.repository_urls import (
    Address,
    address_of,
    breaks_ssh_command,
    chart_registry_url,
    is_unparsable_registry,
    without_user_name,
)
from argosy.argocd.versions import Version
from argosy.core.findings import Finding, error, warning
from argosy.settings.compatibility import Need
from argosy.settings.model.repository import Access, Auth, RepositoryCredentialsSpec, RepositorySpec

Spec = RepositorySpec | RepositoryCredentialsSpec

_FORMS = {
    "git": (("https", "http", "ssh", "git", "file"), "write https://host/path.git or git@host:path.git"),
    "helm": (("https", "http"), "write https://host/path, or oci://host/path for a registry"),
    "registry": (("oci", ""), "write oci://host/path"),
    "oci": (("oci",), "write oci://host/path"),
}
_WEB = ("https", "http")
_SCHEMES_OF_METHOD = {
    "basic": (*_WEB, "oci", ""),
    "azureWorkloadIdentity": (*_WEB, "oci", ""),
    "ssh": ("ssh",),
    "bearer": _WEB,
    "githubApp": _WEB,
    "googleCloud": _WEB,
}
_GIT_ONLY = ("ssh", "bearer", "githubApp", "googleCloud")
_CREDENTIALS = re.compile(r"(?i)(https?|oci)://[^/]*@|([a-z]+://)?[^/:]*:[^/]*@|[^?]*\?.*=")


def url_of(spec: Spec) -> tuple[str, str]:
    """The field and its value."""
    return ("spec.url", spec.url) if isinstance(spec, RepositorySpec) else ("spec.urlPrefix", spec.url_prefix)


def is_chart_registry(spec: Spec) -> bool:
    return spec.type == "helm" and (spec.enable_oci or url_of(spec)[1].startswith("oci://"))


def access_findings(spec: Spec) -> Iterator[Finding]:
    field, url = url_of(spec)
    try:
        address = _checked_address(url, "registry" if is_chart_registry(spec) else spec.type)
    except ValueError as fault:
        problem, _, remedy = str(fault).partition("; ")
        yield error(field, problem, remedy)
        address = None
    if spec.auth:
        yield from _auth_findings(spec, spec.auth, address)
    yield from _option_findings(spec, address)
    if isinstance(spec, RepositorySpec):
        yield from _repository_findings(spec)
    elif address:
        yield from _prefix_findings(spec, address)


def _checked_address(url: str, form: str) -> Address:
    schemes, remedy = _FORMS[form]
    if form == "git" and url.startswith("oci://"):
        remedy = "set type: helm for charts, or type: oci for other artifacts"
    if _CREDENTIALS.match(without_user_name(url[:4096])):
        raise ValueError("holds credentials or a query; remove them, and refer to a Secret in auth")
    if len(url) > 2048 or re.search(r"[\x00-\x20\x7f?#*\\]", url):
        raise ValueError(f"holds a space, a wildcard or another character that does not belong; {remedy}")
    try:
        address = address_of(url)
    except ValueError:
        raise ValueError(f"has no legal host and port; {remedy}") from None
    if address.scheme not in schemes or not (address.host or address.scheme == "file"):
        raise ValueError(f"is not a URL of this type of repository; {remedy}")
    return address


def _auth_findings(spec: Access, auth: Auth, address: Address | None) -> Iterator[Finding]:
    methods = auth.methods
    if len(methods) > 1:
        yield error("spec.auth", f"has {' and '.join(methods)}, but Argo CD uses only one", "keep one")
    elif not methods and not auth.tls:
        yield error("spec.auth", "has no method", "add basic, ssh or another, or remove auth")
    for method in methods:
        if method in _GIT_ONLY and spec.type != "git":
            yield error(f"spec.auth.{method}", f"is ignored for the type {spec.type}", "use basic")
        elif address and address.scheme not in _SCHEMES_OF_METHOD[method]:
            remedy = "use a URL like git@host:path" if method == "ssh" else "use an https:// URL"
            yield error(
                f"spec.auth.{method}", f"does not work with a URL of the scheme {address.scheme}", remedy
            )
        elif address and address.scheme == "http":
            yield warning(f"spec.auth.{method}", "is sent without encryption", "use an https:// URL")
    if auth.basic and (auth.basic.username is None) == (auth.basic.username_secret_ref is None):
        yield error("spec.auth.basic.username", "must be given in one way", "give it or usernameSecretRef")
    if auth.tls and address and address.scheme not in ("https", "oci", ""):
        yield error("spec.auth.tls", "does not work with a URL that has no TLS", "use an https:// URL")
    elif auth.tls and spec.type == "git" and not {"basic", "bearer", "githubApp"} & set(methods):
        yield error(
            "spec.auth.tls", "is ignored for Git when it stands alone", "add basic, bearer or githubApp"
        )


def _option_findings(spec: Spec, address: Address | None) -> Iterator[Finding]:
    if spec.enable_oci and spec.type != "helm":
        yield error("spec.enableOCI", "is only for the type helm", "set type: helm, or remove it")
    if spec.plain_http and not (spec.type == "oci" or is_chart_registry(spec)):
        yield error("spec.plainHTTP", "is only for a registry", "use an http:// URL instead")
    if spec.proxy and spec.proxy_secret_ref:
        yield error("spec.proxy", "is given twice", "keep it or proxySecretRef")
    if spec.proxy and address and address.scheme == "ssh" and not spec.proxy.startswith("socks5:"):
        yield warning("spec.proxy", "is spoken to as SOCKS5, since the URL is SSH", "use a socks5:// proxy")
    if spec.no_proxy and not (spec.proxy or spec.proxy_secret_ref):
        yield error("spec.noProxy", "is ignored without a proxy", "add proxy, or remove it")


def _repository_findings(spec: RepositorySpec) -> Iterator[Finding]:
    for field, given in (("enableLFS", spec.enable_lfs), ("depth", spec.depth)):
        if given and spec.type != "git":
            yield error(f"spec.{field}", "is only for the type git", "remove it")
    if spec.type == "helm" and spec.url.endswith(("/index.yaml", ".tgz")):
        yield error(
            "spec.url", "is a file in the repository", "give the address of the folder with index.yaml"
        )
    if breaks_ssh_command(spec.url):
        yield warning("spec.url", "holds a quote, which Argo CD does not escape over SSH", "use https://")
    if spec.insecure_ignore_host_key is not None:
        yield warning("spec.insecureIgnoreHostKey", "is deprecated", "use spec.insecure", "Deprecated")


def _prefix_findings(spec: RepositoryCredentialsSpec, address: Address) -> Iterator[Finding]:
    is_registry = address.scheme in ("oci", "")
    if is_registry and is_unparsable_registry(chart_registry_url(spec.url_prefix)):
        problem = "covers no chart, as Argo CD cannot read a port after an IP address there"
        yield warning("spec.urlPrefix", problem, "use a host name, or a Repository for each URL")
    if spec.url_prefix.endswith(("/", ":")):
        return
    # Apps name the folder of a chart without a final slash, so a prefix with one does not cover it.
    remedy = "end it with /" + (", and give charts at this very URL a Repository" if is_registry else "")
    if address.path:
        problem = "also covers every path that merely starts like it, such as one that ends in -other"
        yield warning("spec.urlPrefix", problem, remedy)
    elif address.scheme and not is_chart_registry(spec):
        problem = "would send the credentials to any host whose name starts like it"
        yield error("spec.urlPrefix", problem, remedy)
    else:
        yield warning("spec.urlPrefix", "also covers any host whose name starts like it", remedy)


def needs_of(spec: Spec) -> Iterator[Need]:
    auth = spec.auth or Auth()
    app, upgrade_only = auth.github_app, "use type: helm for charts"
    if spec.type == "oci":
        yield Need("spec.type", Version(3, 1), upgrade_only)
    if app and app.installation_id is None:
        yield Need("spec.auth.githubApp", Version(3, 3), "add installationID")
    for field, given, since in (
        ("spec.noProxy", spec.no_proxy, Version(2, 13)),
        ("spec.auth.bearer", auth.bearer, Version(3, 0)),
        ("spec.auth.azureWorkloadIdentity", auth.azure_workload_identity, Version(3, 0)),
        ("spec.plainHTTP", spec.plain_http, Version(3, 1 if spec.type == "oci" else 5)),
        ("spec.depth", isinstance(spec, RepositorySpec) and spec.depth, Version(3, 3)),
    ):
        if given:
            yield Need(field, since)
