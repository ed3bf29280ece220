"""A repository, with the credentials and the trust that Argo CD has for it."""

from dataclasses import dataclass, field
from typing import Literal

from argosy.argocd.cluster_secret import TYPE_LABEL
from argosy.argocd.repository_secret import fields_of, identity_of, with_inherited
from argosy.argocd.repository_urls import Address, address_of, normalized
from argosy.argocd.settings_keys import KNOWN_HOSTS_CM, TLS_CERTS_CM
from argosy.core.apikinds import CONFIG_MAP, SECRET
from argosy.core.effects import EffectError
from argosy.core.globs import matches_host
from argosy.core.objects import dig
from argosy.core.selectors import Selector
from argosy.core.world import World

Reason = Literal["WrongCredentials", "NotFound", "UnknownHostKey", "UntrustedCertificate", "NotProbed"]

REMEDIES = {
    "WrongCredentials": "check the credentials, and what they may read",
    "NotFound": "check the URL, and that the credentials may see it",
    "UnknownHostKey": "add the output of `ssh-keyscan` to sshKnownHosts in an ArgoCDConfig",
    "UntrustedCertificate": "add its authority to tlsCertificates in an ArgoCDConfig",
}
NO_SUCH_REPOSITORY = "the server has no such repository"

# These need a token from a third host, or the identity of the repo server's Pod.
_ONLY_FOR_ARGOCD = ("githubAppPrivateKey", "gcpServiceAccountKey", "useAzureWorkloadIdentity")


class Refusal(EffectError):
    """A definite no. The text is our own: a server's could repeat a credential."""

    def __init__(self, reason: Reason, message: str, remedy: str = "") -> None:
        super().__init__(message)
        self.reason, self.remedy = reason, remedy or REMEDIES.get(reason, "")


class OffLimits(Refusal):
    """Argo CD may well get there, but the operator must not or cannot try."""

    def __init__(self, message: str, remedy: str) -> None:
        super().__init__("NotProbed", message, remedy)


class TooLarge(EffectError):
    """An answer is past a limit."""


@dataclass(frozen=True)
class Remote:
    address: Address
    secret: tuple[tuple[str, str], ...] = field(repr=False)
    """The fields of the repository's Secret."""
    trusted: str = field(repr=False)
    """Known hosts for SSH, else certificates."""
    allowed_hosts: tuple[str, ...] | None
    """Where a registry may send us for a token. None for anywhere."""
    tenant: str = ""
    """The namespace that asks. Costly work for it takes turns with others'."""

    @property
    def fields(self) -> dict[str, str]:
        return dict(self.secret)

    @property
    def insecure(self) -> bool:
        return "true" in (self.fields.get("insecure"), self.fields.get("insecureIgnoreHostKey"))


def registered_fields(world: World, namespace: str, url: str, project: str) -> dict[str, str]:
    """Those of the repository's Secret that Argo CD takes for an Application of this project, if any."""
    key = normalized(url)
    found = world.shared(_repositories, namespace, lambda all_: all_.get((key, project), all_.get((key, ""))))
    return (found or {}) | {"url": url}


def with_template(world: World, namespace: str, fields: dict[str, str]) -> dict[str, str]:
    url = normalized(fields["url"])
    return with_inherited(fields, world.shared(_Templates, namespace, lambda all_: all_.fitting(url)))


def remote_for(
    world: World, namespace: str, fields: dict[str, str], allowed_hosts: tuple[str, ...] | None
) -> Remote:
    """Raises `OffLimits`, and `ValueError` for a malformed URL."""
    address = address_of(fields["url"])
    if address.scheme in ("oci", "") and fields.get("insecureOCIForceHttp") == "true" and address.port == 443:
        address = address._replace(port=80)
    if address.scheme == "file":
        raise OffLimits("The operator reads no files", "serve the repository over HTTP or SSH")
    _require_allowed(address, address.host, allowed_hosts)
    if any(fields.get(key) not in (None, "", "false") for key in _ONLY_FOR_ARGOCD):
        remedy = "give the repository a token or an SSH key"
        raise OffLimits("Only Argo CD itself can try this way of authenticating", remedy)
    if proxy := _proxy_for(address, fields):
        _require_allowed(proxy, "its proxy", allowed_hosts)
    elif fields.get("proxy"):
        # The Platform was not asked about the proxy, so no request takes it, not even one for a token.
        fields = fields | {"noProxy": "*"}
    store, key = (
        (KNOWN_HOSTS_CM, "ssh_known_hosts") if address.scheme == "ssh" else (TLS_CERTS_CM, address.host)
    )
    trusted = dig(world.get(CONFIG_MAP.ref(store, namespace)), "data", key, default="")
    return Remote(address, tuple(sorted(fields.items())), trusted, allowed_hosts, namespace)


def _require_allowed(target: Address, what: str, allowed_hosts: tuple[str, ...] | None) -> None:
    if allowed_hosts is not None and not matches_host(target.host, target.port, allowed_hosts):
        problem = f"The Platform's outbound.allowedHosts does not list {what}"
        raise OffLimits(problem, "ask the platform team to add it")


def _proxy_for(address: Address, fields: dict[str, str]) -> Address | None:
    """The repository's own proxy, if Argo CD takes it. For SSH, it ignores noProxy."""
    if not fields.get("proxy") or address.scheme == "git":
        return None
    from yarl import URL  # Like aiohttp, too slow to load for commands that contact nothing.

    from argosy.kube.proxies import proxy_for

    is_ssh, remedy = address.scheme == "ssh", "correct the repository's proxy"
    try:
        target = URL.build(scheme="https", host=address.host, port=address.port)
        proxy = proxy_for(target, fields["proxy"], None if is_ssh else fields.get("noProxy"))
    except ValueError:
        raise OffLimits("Its proxy is not a URL", remedy) from None
    if proxy and is_ssh and proxy.scheme != "socks5":
        raise OffLimits("SSH goes only through a SOCKS5 proxy", remedy)
    return address_of(str(proxy)) if proxy else None


def _repositories(world: World, namespace: str) -> dict[tuple[str, str], dict[str, str]]:
    secrets = world.list(SECRET, namespace, Selector.of({TYPE_LABEL: "repository"}))
    return {identity_of(each): each for each in map(fields_of, reversed(secrets))}


class _Templates:
    """A namespace's `repo-creds` Secrets. A shared reading, or each Repository would read them all."""

    def __init__(self, world: World, namespace: str) -> None:
        secrets = world.list(SECRET, namespace, Selector.of({TYPE_LABEL: "repo-creds"}))
        self._by_prefix = {
            normalized(each.get("url", "")): each for each in map(fields_of, reversed(secrets))
        }
        self._lengths = sorted(set(map(len, self._by_prefix)))

    def fitting(self, url: str) -> list[dict[str, str]]:
        return [self._by_prefix[url[:length]] for length in self._lengths if url[:length] in self._by_prefix]
