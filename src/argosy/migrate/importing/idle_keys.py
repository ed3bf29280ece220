"""The keys of a repository's Secret that Argo CD passes over, and that a Repository would refuse."""

from collections.abc import Iterable, Iterator

_NOT_IN_TEMPLATES = ("name", "project", "insecure", "insecureIgnoreHostKey", "enableLfs", "depth")
_GITHUB_APP = ("githubAppPrivateKey", "githubAppID", "githubAppInstallationID", "githubAppEnterpriseBaseUrl")
_METHODS = (
    ("password", "username", "forceHttpBasicAuth"),
    ("bearerToken",),
    ("sshPrivateKey",),
    _GITHUB_APP,
    ("gcpServiceAccountKey",),
    ("useAzureWorkloadIdentity",),
)
"""The ways to sign in, in Argo CD's order of preference. Each counts if its first key is there."""
_GIT_ONLY = ("enableLfs", "depth", "bearerToken", "sshPrivateKey", *_GITHUB_APP, "gcpServiceAccountKey")
_LATER_THAN_SSH = {"githubAppPrivateKey", "gcpServiceAccountKey"}
_CLIENT_CERTIFICATE = ("tlsClientCertData", "tlsClientCertKey")


def idle_keys(data: dict[str, str], *, is_template: bool) -> dict[str, str]:
    """Each with the reason."""
    idle: dict[str, str] = {}
    for rule in (_options, _credentials):
        rest = {key: text for key, text in data.items() if key not in idle}
        for keys, why in rule(rest, is_template):
            idle = {key: why for key in keys if key in rest} | idle
    return idle


def _options(data: dict[str, str], is_template: bool) -> Iterator[tuple[Iterable[str], str]]:
    kind = data.get("type", "git")
    if is_template:
        yield _NOT_IN_TEMPLATES, "Argo CD ignores it in a credential template"
    if kind != "git":
        yield _GIT_ONLY, f"Argo CD ignores it for the type {kind}"
    if kind != "helm":
        yield ["enableOCI"], f"Argo CD ignores it for the type {kind}"
    is_registry = data.get("enableOCI", "").lower() in ("1", "t", "true") or data.get("url", "").startswith(
        "oci://"
    )
    if kind == "git" or (kind == "helm" and not is_registry):
        yield ["insecureOCIForceHttp"], "Argo CD heeds it only for a registry"
    if "proxy" not in data:
        yield ["noProxy"], "Argo CD ignores it without a proxy"
    if data.get("url", "").startswith(("http://", "https://")) and not data.keys() & _LATER_THAN_SSH:
        yield ["sshPrivateKey"], "it has no use with a URL that is not SSH"


def _credentials(data: dict[str, str], is_template: bool) -> Iterator[tuple[Iterable[str], str]]:
    given = [keys for keys in _METHODS if data.get(keys[0], "false") != "false"]
    for keys in _METHODS:
        if keys not in given:
            more = "" if given or is_template else "; a credential template may now apply"
            yield keys, f"Argo CD ignores it without {keys[0]}{more}"
        elif keys != given[0] and keys != ("bearerToken",):  # With a password too, it depends on the request.
            yield keys, f"Argo CD signs in with {given[0][0]}"
    uses_https = data.keys() & {"password", "bearerToken"} or given[:1] == [_GITHUB_APP]
    if data.get("type", "git") == "git" and not uses_https:
        yield _CLIENT_CERTIFICATE, "for Git, Argo CD sends it only with a password, a token or a GitHub App"
