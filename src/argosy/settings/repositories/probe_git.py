"""The probe over SSH, and over Git's own protocol."""

import asyncio
import os
import re
import socket
import warnings

from python_socks import ProxyError, ProxyType
from python_socks.async_.asyncio import Proxy
from yarl import URL

from argosy.argocd.repository_urls import address_of
from argosy.core.effects import EffectError
from argosy.settings.repositories.probe import NOT_FOUND, REACHABLE, Probe, Verdict

with warnings.catch_warnings(action="ignore"):  # Those about old ciphers would land in the operator's log.
    import asyncssh

# asyncssh insists on the local user's name, and a container's user often has none.
os.environ.setdefault("LOGNAME", "argosy")

_REFERENCES = re.compile(rb"0000|[0-9a-f]{4}[0-9a-f]{4}")


async def probe_daemon(probe: Probe) -> Verdict:
    address = probe.address
    if not address.path.isprintable():
        return NOT_FOUND
    request = f"git-upload-pack {address.path}\0host={address.host}\0".encode()
    try:
        reader, writer = await asyncio.open_connection(address.host, address.port)
        try:
            writer.write(b"%04x%b" % (len(request) + 4, request))
            return REACHABLE if _REFERENCES.match(await reader.read(8)) else NOT_FOUND
        finally:
            writer.close()
    except (OSError, UnicodeError):
        raise EffectError(f"no connection to {address.host}:{address.port}") from None


async def probe_ssh(probe: Probe) -> Verdict:
    address = probe.address
    try:
        key = asyncssh.import_private_key(probe.fields.get("sshPrivateKey", ""))
    except ValueError:
        return Verdict("WrongCredentials", "there is no SSH key that can be read without a passphrase")
    try:
        # Nothing of the operator's own: no configuration file, agent, default key or Kerberos ticket.
        async with asyncssh.connect(
            address.host,
            address.port,
            sock=await _tunnel(probe),
            username=address.user or "git",
            client_keys=[key],
            known_hosts=None if probe.insecure else asyncssh.import_known_hosts(probe.trusted),
            preferred_auth="publickey",
            config=None,
            agent_path=None,
            gss_host=None,
            x509_trusted_certs=None,
        ) as connection:
            command = f"git-upload-pack {_quoted(address.path)}"
            _, output, _ = await connection.open_session(command, encoding=None)
            return REACHABLE if _REFERENCES.match(await output.read(8)) else NOT_FOUND
    except asyncssh.HostKeyNotVerifiable:
        return Verdict("UnknownHostKey", f"Argo CD does not know the SSH key that {address.host} shows")
    except asyncssh.PermissionDenied:
        return Verdict("WrongCredentials", "the server refuses the SSH key")
    except (OSError, ValueError, asyncssh.Error, ProxyError):
        raise EffectError(f"no SSH connection to {address.host}:{address.port}") from None


async def _tunnel(probe: Probe) -> socket.socket | None:
    """A connection through the repository's SOCKS5 proxy, if it has one."""
    if not probe.fields.get("proxy"):
        return None
    url = URL(probe.fields["proxy"])
    proxy = Proxy(ProxyType.SOCKS5, url.raw_host or "", address_of(str(url)).port, url.user, url.password)
    return await proxy.connect(probe.address.host, probe.address.port)


def _quoted(path: str) -> str:
    """As git quotes it. git-shell wants the quotes around any path, and reads no other escapes."""
    return "'" + re.sub("['!]", r"'\\\g<0>'", path) + "'"
