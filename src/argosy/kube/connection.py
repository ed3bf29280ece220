"""Where an API server is, and how to trust it and be known to it."""

import ssl
from dataclasses import dataclass, field
from pathlib import Path

from argosy.kube.errors import ConfigError
from argosy.kube.tls import client_context


@dataclass(frozen=True)
class CredentialPlugin:
    """A program that prints an ExecCredential."""

    api_version: str
    command: tuple[str, ...]
    env: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    cluster_info: str | None = None
    """The cluster as JSON, for a plugin that asks for it."""


@dataclass(frozen=True)
class Connection:
    server: str
    ca_pem: str | None = field(default=None, repr=False)
    insecure: bool = False
    tls_server_name: str | None = None
    proxy_url: str | None = field(default=None, repr=False)
    token: str | None = field(default=None, repr=False)
    token_file: Path | None = None
    certificate_pem: str | None = field(default=None, repr=False)
    key_pem: str | None = field(default=None, repr=False)
    plugin: CredentialPlugin | None = None
    impersonation: tuple[tuple[str, str], ...] = ()
    """The headers that name another user to act as."""
    namespace: str = "default"
    context: str = ""

    def ssl_context(self) -> ssl.SSLContext:
        key_pair = (self.certificate_pem, self.key_pem) if self.certificate_pem and self.key_pem else None
        try:
            return client_context(self.ca_pem, insecure=self.insecure, key_pair=key_pair)
        except (ssl.SSLError, ValueError) as invalid:
            raise ConfigError(f"a certificate or key for {self.server} is not valid PEM") from invalid
