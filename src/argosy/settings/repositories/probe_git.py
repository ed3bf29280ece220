"""The probe over SSH, and over Git's own protocol."""

import asyncio
import hashlib
import os
import re
import socket
import sys
import warnings
from subprocess import DEVNULL, PIPE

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
_LOAD_KEY = """
import sys
from cryptography.hazmat.primitives.serialization import load_der_private_key
load_der_private_key(sys.stdin.buffer.read(), None)
"""
_checked_keys: set[bytes] = set()
_checking = asyncio.Semaphore(2)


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
        key = await _private_key(probe.fields.get("sshPrivateKey", ""))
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


async def _private_key(text: str) -> asyncssh.SSHKey:
    """OpenSSL holds the interpreter while it checks an RSA key, for 0.3 s at 4,096 bits and far longer for
    more. So another process checks it, once, before it is used."""
    key = asyncssh.import_private_key(text, unsafe_skip_rsa_key_validation=True)
    fingerprint = hashlib.sha256(text.encode()).digest()
    if key.get_algorithm() == "ssh-rsa" and fingerprint not in _checked_keys:
        async with _checking:
            if fingerprint not in _checked_keys:
                await _check_rsa_key(key.export_private_key("pkcs1-der"))
            _checked_keys.add(fingerprint)
    return key


async def _check_rsa_key(der: bytes) -> None:
    checker = await asyncio.create_subprocess_exec(
        sys.executable, "-c", _LOAD_KEY, stdin=PIPE, stderr=DEVNULL
    )
    try:
        await checker.communicate(der)
    finally:
        if checker.returncode is None:
            checker.kill()
    if checker.returncode:
        raise ValueError("not a sound RSA key")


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
