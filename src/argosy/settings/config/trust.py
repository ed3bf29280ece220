"""Checks of the host keys, certificates and signing keys that Argo CD is told to trust."""

import base64
import hashlib
import re
from collections.abc import Iterator

from argosy.core.findings import FieldPath, Finding, error
from argosy.settings.model.config import ArgoCDConfigSpec

_HOST_KEY = re.compile(r"(?:@\S+\s+)?(\S+)\s+((?:ssh|ecdsa|sk)-\S+)\s+([A-Za-z0-9+/]+={0,2})(\s.*)?")
_ARMOR = re.compile(r"-----BEGIN PGP PUBLIC KEY BLOCK-----\n(?:[^:\n]+: .*\n)*\n?([A-Za-z0-9+/\n]+={0,2})")


def trust_findings(spec: ArgoCDConfigSpec) -> Iterator[Finding]:
    for number, line in enumerate(map(str.strip, (spec.ssh_known_hosts or "").splitlines()), 1):
        if line and not line.startswith("#") and not _is_host_key(line):
            problem = (
                f"line {number} is not a host with its key type and key, which would break all SSH access"
            )
            yield error("spec.sshKnownHosts", problem, "paste a whole line of `ssh-keyscan HOST`")
    for host, pem in spec.tls_certificates.items():
        yield from certificate_findings(("spec", "tlsCertificates", host), pem)
    for key_id, armored in spec.gpg_keys.items():
        field = ("spec", "gpgKeys", key_id)
        if (actual := _gpg_key_id(armored)) is None:
            yield error(field, "is not a public key", "paste the output of `gpg --armor --export ID`")
        elif actual != key_id:
            yield error(field, f"holds the key {actual}", "name it by that ID")


def certificate_findings(field: FieldPath, pem: str) -> Iterator[Finding]:
    from cryptography import x509

    if "PRIVATE KEY" in pem:
        yield error(
            field, "holds a private key, which all could read in a ConfigMap", "give only certificates"
        )
        return
    try:
        x509.load_pem_x509_certificates("\n".join(map(str.strip, pem.splitlines())).encode())
    except ValueError:
        yield error(field, "is not a certificate", "paste it as PEM, from -----BEGIN CERTIFICATE----- on")


def _is_host_key(line: str) -> bool:
    """A key is a row of strings, each after its length. The first is its type."""
    match = _HOST_KEY.fullmatch(line)
    if match is None or len(match[3]) % 4:
        return False
    key, position = base64.b64decode(match[3]), 0
    while position < len(key):
        position += 4 + int.from_bytes(key[position : position + 4])
    return position == len(key) and key[4:].startswith(match[2].encode())


def _gpg_key_id(armored: str) -> str | None:
    """The end of the first packet's fingerprint, as RFC 4880 defines it in sections 4.2 and 12.2."""
    match = _ARMOR.match("\n".join(map(str.strip, armored.strip().splitlines())))
    try:
        packet = base64.b64decode(match[1] if match else "")
        if packet[0] & 0x40:
            short = packet[1] < 192
            start, length = (2, packet[1]) if short else (3, (packet[1] - 192 << 8) + packet[2] + 192)
        else:
            start = 1 + (1 << (packet[0] & 3))
            length = int.from_bytes(packet[1:start])
        hashed = b"\x99" + length.to_bytes(2) + packet[start : start + length]
    except (ValueError, IndexError, OverflowError):
        return None
    return hashlib.sha1(hashed, usedforsecurity=False).hexdigest()[-16:].upper()
