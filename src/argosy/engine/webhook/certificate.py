"""The webhook's certificate: self-signed, made once for all replicas, and renewed well before its end."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from argosy.core.objects import Obj, decode_data, encode_data

_LIFETIME = timedelta(days=365)
_RENEW_BEFORE = timedelta(days=120)
_CLOCK_SKEW = timedelta(hours=1)


@dataclass(frozen=True, repr=False)
class Certificate:
    pem: str
    key_pem: str
    bundle: str
    """What the API server trusts: this certificate and the one before, which a replica may still serve."""

    @classmethod
    def stored_in(cls, secret: Obj | None) -> Self | None:
        data = decode_data(secret)
        try:
            certificate = x509.load_pem_x509_certificate(data["tls.crt"])
            key = serialization.load_pem_private_key(data["tls.key"], None)
            stored = cls(data["tls.crt"].decode(), data["tls.key"].decode(), data["ca.crt"].decode())
        except (KeyError, TypeError, ValueError):
            return None
        return (
            stored if key.public_key() == certificate.public_key() and stored.pem in stored.bundle else None
        )

    @classmethod
    def issue(cls, host: str, now: datetime, predecessor: "Certificate | None") -> Self:
        key = ec.generate_private_key(ec.SECP256R1())
        name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Argosy webhook")])
        certificate = (
            x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
            .not_valid_before(now - _CLOCK_SKEW)
            .not_valid_after(now + _LIFETIME)
            .add_extension(x509.SubjectAlternativeName([x509.DNSName(host)]), critical=False)
            .add_extension(x509.ExtendedKeyUsage([x509.oid.ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
            .sign(key, hashes.SHA256())
        )
        pem = certificate.public_bytes(serialization.Encoding.PEM).decode()
        key_pem = key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        return cls(pem, key_pem.decode(), pem + (predecessor.pem if predecessor else ""))

    @property
    def expiry(self) -> datetime:
        return x509.load_pem_x509_certificate(self.pem.encode()).not_valid_after_utc

    def is_due(self, now: datetime) -> bool:
        return now >= self.expiry - _RENEW_BEFORE

    def data(self) -> dict[str, str]:
        return encode_data({"tls.crt": self.pem, "tls.key": self.key_pem, "ca.crt": self.bundle})
