"""Whether a Repository may be probed, with what, and how the answer shows in its status."""

from argosy.argocd.cluster_secret import TYPE_LABEL
from argosy.argocd.repository_secret import fields_of, with_inherited
from argosy.argocd.repository_urls import Address, address_of, normalized
from argosy.argocd.settings_keys import KNOWN_HOSTS_CM, TLS_CERTS_CM
from argosy.core.apikinds import CONFIG_MAP, SECRET
from argosy.core.findings import Blocked, failure, warning
from argosy.core.objects import dig
from argosy.core.plan import Condition, Plan, Progress
from argosy.core.selectors import Selector
from argosy.core.status import condition_of
from argosy.core.world import Mode, World
from argosy.platform.model import platform_of
from argosy.settings.model.repository import Repository
from argosy.settings.repositories.probe import Probe, Verdict

# These need a token from a third host, or the identity of the repo server's Pod.
_NOT_PROBED = ("githubAppPrivateKey", "gcpServiceAccountKey", "useAzureWorkloadIdentity")
_REMEDIES = {
    "Unreachable": ("spec.url", "check the URL, or set probe: false if only Argo CD can reach it"),
    "WrongCredentials": ("spec.auth", "check the credentials, and what they may read"),
    "NotFound": ("spec.url", "check the URL, and that the credentials may see it"),
    "UnknownHostKey": ("spec.url", "add the output of `ssh-keyscan` to sshKnownHosts in an ArgoCDConfig"),
    "UntrustedCertificate": ("spec.url", "add its authority to tlsCertificates in an ArgoCDConfig"),
}


class _NotProbed(Exception):
    pass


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


def add_reachability(plan: Plan, repository: Repository, fields: dict[str, str], world: World) -> None:
    if world.mode is not Mode.LIVE:
        return
    try:
        outcome = world.outcome(_probe(repository, fields, world), wait=False)
    except (_NotProbed, Blocked) as why:
        plan.conditions.append(Condition("Reachable", None, "NotProbed", str(why)))
        return
    unanswered = outcome.error and Verdict("Unreachable", f"the operator cannot reach it: {outcome.error}")
    if verdict := outcome.value or unanswered or _last_verdict(repository):
        _show(plan, verdict, repository)
    else:
        plan.progress = Progress("Probing", "Argo CD has it, and the operator is trying the URL")
        plan.conditions.append(Condition("Reachable", None, "Probing", "The operator is trying the URL"))


def _last_verdict(repository: Repository) -> Verdict | None:
    """It stands while the same spec is probed again, so that a restart of the operator changes no status."""
    stored = condition_of({"status": repository.status}, "Reachable")
    if stored and stored.get("observedGeneration") == repository.metadata.generation:
        return Verdict(stored["reason"], stored["message"]) if stored["reason"] != "Probing" else None
    return None


def _show(plan: Plan, verdict: Verdict, repository: Repository) -> None:
    status = None if verdict.reason == "NotProbed" else verdict.reason == "Reachable"
    plan.conditions.append(Condition("Reachable", status, verdict.reason, verdict.message))
    if verdict.reason in _REMEDIES:
        field, remedy = _REMEDIES[verdict.reason]
        if repository.spec.type == "oci" and verdict.reason in ("NotFound", "WrongCredentials"):
            remedy += ", or set type: helm if the URL is a folder of charts"
        # The repo server may well have a route that the operator lacks.
        finding = warning if verdict.reason == "Unreachable" else failure
        plan.findings.append(finding(field, verdict.message, remedy, verdict.reason))


def _probe(repository: Repository, fields: dict[str, str], world: World) -> Probe:
    namespace, platform = repository.namespace, platform_of(world)
    address = address_of(fields["url"])
    if address.scheme in ("oci", "") and "insecureOCIForceHttp" in fields and address.port == 443:
        address = address._replace(port=80)
    if not repository.spec.probe or address.scheme == "file":
        raise _NotProbed("Its probe is off" if address.scheme != "file" else "The operator reads no files")

    def require_allowed(target: Address, what: str) -> None:
        if not platform.may_contact(namespace, target.host, target.port):
            raise _NotProbed(f"The Platform's outbound.allowedHosts does not list {what}")

    require_allowed(address, address.host)
    if repository.spec.auth is None:
        url = normalized(fields["url"])
        fields = with_inherited(fields, world.shared(_Templates, namespace, lambda all_: all_.fitting(url)))
    if any(fields.get(key) for key in _NOT_PROBED):
        raise _NotProbed("Only Argo CD itself can try this way of authenticating")
    if proxy := _proxy_for(address, fields):
        require_allowed(proxy, "its proxy")
    elif fields.get("proxy"):
        # The Platform was not asked about the proxy, so no request takes it, not even one for a token.
        fields = fields | {"noProxy": "*"}
    store, key = (
        (KNOWN_HOSTS_CM, "ssh_known_hosts") if address.scheme == "ssh" else (TLS_CERTS_CM, address.host)
    )
    trusted = dig(world.get(CONFIG_MAP.ref(store, namespace)), "data", key, default="")
    hosts = None if platform.trusts(namespace) else tuple(platform.outbound.allowed_hosts)
    return Probe(address, tuple(sorted(fields.items())), trusted, hosts)


def _proxy_for(address: Address, fields: dict[str, str]) -> Address | None:
    """The repository's own proxy, if Argo CD takes it. For SSH, it ignores noProxy."""
    if not fields.get("proxy") or address.scheme == "git":
        return None
    from yarl import URL  # Like aiohttp, too slow to load for commands that probe nothing.

    from argosy.kube.proxies import proxy_for

    is_ssh = address.scheme == "ssh"
    try:
        target = URL.build(scheme="https", host=address.host, port=address.port)
        proxy = proxy_for(target, fields["proxy"], None if is_ssh else fields.get("noProxy"))
    except ValueError:
        raise _NotProbed("Its proxy is not a URL") from None
    if proxy and is_ssh and proxy.scheme != "socks5":
        raise _NotProbed("SSH goes only through a SOCKS5 proxy")
    return address_of(str(proxy)) if proxy else None
