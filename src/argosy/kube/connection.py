"""Where an API server is, and how to trust it and be known to it."""

import ssl
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from argosy.kube.errors import ConfigError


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
    impersonate_user: str | None = None
    impersonate_groups: tuple[str, ...] = ()
    namespace: str = "default"
    context: str = ""

    def ssl_context(self) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(cadata=self.ca_pem)
            # Python 3.13 asks for extensions that many clusters' own certificate authorities lack.
            context.verify_flags &= ~ssl.VERIFY_X509_STRICT
            if self.insecure:
                context.check_hostname = False
                context.verify_mode = ssl.CERT_NONE
            if self.certificate_pem and self.key_pem:
                load_key_pair(context, self.certificate_pem, self.key_pem)
        except (ssl.SSLError, TypeError) as invalid:
            raise ConfigError(f"a certificate or key for {self.server} is not valid PEM") from invalid
        return context


def load_key_pair(context: ssl.SSLContext, certificate_pem: str, key_pem: str) -> None:
    """`ssl` reads keys only from files."""
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(f"{certificate_pem}\n{key_pem}")
        file.flush()
        # A password keeps OpenSSL from asking for one on the terminal.
        context.load_cert_chain(file.name, password="")
