"""One try at a repository, with the credentials and the trust that Argo CD has for it."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal, NamedTuple

from argosy.argocd.repository_urls import Address
from argosy.core.effects import Effect

Reason = Literal[
    "Reachable",
    "Unreachable",
    "WrongCredentials",
    "NotFound",
    "UnknownHostKey",
    "UntrustedCertificate",
    "NotProbed",
]


class Verdict(NamedTuple):
    reason: Reason
    message: str
    """Our own words only: a server's could repeat a credential, or show what is not a repository."""


REACHABLE = Verdict("Reachable", "The repository answers")
NOT_FOUND = Verdict("NotFound", "the server has no such repository")


@dataclass(frozen=True)
class Probe(Effect[Verdict]):
    """Fails where the server gives no answer, so that it is soon tried again."""

    address: Address
    secret: tuple[tuple[str, str], ...] = field(repr=False)
    """The fields of the repository's Secret."""
    trusted: str = field(repr=False)
    """Known hosts for SSH, else certificates."""
    allowed_hosts: tuple[str, ...] | None
    """Where a registry may send us for a token. None for anywhere."""

    lifetime: ClassVar[float | None] = 300

    @property
    def fields(self) -> dict[str, str]:
        return dict(self.secret)

    @property
    def insecure(self) -> bool:
        return "true" in (self.fields.get("insecure"), self.fields.get("insecureIgnoreHostKey"))

    async def run(self) -> Verdict:
        if self.address.scheme in ("ssh", "git"):
            from argosy.settings.repositories.probe_git import probe_daemon, probe_ssh

            return await (probe_ssh if self.address.scheme == "ssh" else probe_daemon)(self)
        from argosy.settings.repositories.probe_web import probe_web

        return await probe_web(self)
