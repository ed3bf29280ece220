"""A connection to `git-upload-pack`, over SSH or Git's own protocol."""

import asyncio
import hashlib
import os
import re
import socket
import warnings
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, closing

from python_socks import ProxyError, ProxyType
from python_socks.async_.asyncio import Proxy
from yarl import URL

from argosy.argocd.remotes.remote import NO_SUCH_REPOSITORY, Refusal, Remote
from argosy.argocd.repository_urls import address_of
from argosy.core.effects import EffectError
from argosy.core.processes import run_python

with warnings.catch_warnings(action="ignore"):  # Those about old ciphers would land in the operator's log.
    import asyncssh

# asyncssh insists on the local user's name, and a container's user often has none.
os.environ.setdefault("LOGNAME", "argosy")

Reader = asyncio.StreamReader | asyncssh.SSHReader[bytes]
Writer = asyncio.StreamWriter | asyncssh.SSHWriter[bytes]

_LOAD_KEY = """
import sys
from cryptography.hazmat.primitives.serialization import load_der_private_key
load_der_private_key(sys.stdin.buffer.read(), None)
"""
_checked_keys: set[bytes] = set()
_checking = asyncio.Semaphore(2)


def upload_pack(remote: Remote) -> AbstractAsyncContextManager[tuple[Reader, Writer]]:
    return (_over_ssh if remote.address.scheme == "ssh" else _of_daemon)(remote)


@asynccontextmanager
async def _of_daemon(remote: Remote) -> AsyncIterator[tuple[Reader, Writer]]:
    address = remote.address
    if not address.path.isprintable():
        raise Refusal("NotFound", NO_SUCH_REPOSITORY)
    request = f"git-upload-pack {address.path}\0host={address.host}\0".encode()
    try:
        reader, writer = await asyncio.open_connection(address.host, address.port)
        with closing(writer):
            writer.write(b"%04x%b" % (len(request) + 4, request))
            yield reader, writer
    except (OSError, UnicodeError):
        raise EffectError(f"no connection to {address.host}:{address.port}") from None


@asynccontextmanager
async def _over_ssh(remote: Remote) -> AsyncIterator[tuple[Reader, Writer]]:
    address = remote.address
    try:
        key = await _private_key(remote.fields.get("sshPrivateKey", ""))
    except ValueError:
        problem = "there is no SSH key that can be read without a passphrase"
        raise Refusal("WrongCredentials", problem) from None
    try:
        # Nothing of the operator's own: no configuration file, agent, default key or Kerberos ticket.
        async with asyncssh.connect(
            address.host,
            address.port,
            sock=await _tunnel(remote),
            username=address.user or "git",
            client_keys=[key],
            known_hosts=None if remote.insecure else asyncssh.import_known_hosts(remote.trusted),
            preferred_auth="publickey",
            compression_algs=None,  # One packet could unpack to hundreds of megabytes.
            config=None,
            agent_path=None,
            gss_host=None,
            x509_trusted_certs=None,
        ) as connection:
            command = f"git-upload-pack {_quoted(address.path)}"
            writer, reader, _ = await connection.open_session(command, encoding=None)
            yield reader, writer
    except asyncssh.HostKeyNotVerifiable:
        problem = f"Argo CD does not know the SSH key that {address.host} shows"
        raise Refusal("UnknownHostKey", problem) from None
    except asyncssh.PermissionDenied:
        raise Refusal("WrongCredentials", "the server refuses the SSH key") from None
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
    code, _ = await run_python("-c", _LOAD_KEY, stdin=der)
    if code:
        raise ValueError("not a sound RSA key")


async def _tunnel(remote: Remote) -> socket.socket | None:
    """A connection through the repository's SOCKS5 proxy, if it has one."""
    if not remote.fields.get("proxy"):
        return None
    url = URL(remote.fields["proxy"])
    proxy = Proxy(ProxyType.SOCKS5, url.raw_host or "", address_of(str(url)).port, url.user, url.password)
    return await proxy.connect(remote.address.host, remote.address.port)


def _quoted(path: str) -> str:
    """As git quotes it. git-shell wants the quotes around any path, and reads no other escapes."""
    return "'" + re.sub("['!]", r"'\\\g<0>'", path) + "'"
