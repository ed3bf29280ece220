"""Certificates for the servers of tests."""

import ipaddress
import itertools
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


def loopback_key_pair(name="loopback"):
    return key_pair(name, [x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])


def key_pair(name, alternative_names, issuer=None, *, is_ca=True):
    """The data of a TLS Secret. Without an `issuer`, which is another such, it is its own CA."""
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    signer = x509.load_pem_x509_certificate(issuer["tls.crt"]).subject if issuer else subject
    now = datetime.now(UTC)
    builder = (
        x509.CertificateBuilder(signer, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(hours=1))
        .not_valid_after(now + timedelta(days=1))
        .add_extension(x509.BasicConstraints(ca=is_ca, path_length=None), True)
    )
    if alternative_names:
        builder = builder.add_extension(x509.SubjectAlternativeName(alternative_names), False)
    signing_key = serialization.load_pem_private_key(issuer["tls.key"], None) if issuer else key
    pem = serialization.Encoding.PEM
    return {
        "tls.crt": builder.sign(signing_key, hashes.SHA256()).public_bytes(pem),
        "tls.key": key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()),
    }


def chain_below_an_intermediate():
    """An intermediate CA's certificate, and a certificate for localhost that it issued, with its key."""
    names = ("root", "intermediate", "localhost")
    keys = {name: ec.generate_private_key(ec.SECP256R1()) for name in names}
    subjects = {name: x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)]) for name in names}
    now, pem = datetime.now(UTC), serialization.Encoding.PEM
    intermediate, leaf = (
        x509.CertificateBuilder(subjects[issuer], subjects[name], keys[name].public_key(), 1)
        .not_valid_before(now - timedelta(hours=1))
        .not_valid_after(now + timedelta(days=1))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), False)
        .add_extension(x509.BasicConstraints(ca=name != "localhost", path_length=None), True)
        .sign(keys[issuer], hashes.SHA256())
        .public_bytes(pem)
        for issuer, name in itertools.pairwise(names)
    )
    key = keys["localhost"].private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return intermediate.decode(), (leaf + key).decode()
