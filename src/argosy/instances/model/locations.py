"""Where a workload finds what it depends on."""

from typing import Annotated, ClassVar, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from argosy.core.fields import UNSTORED, DnsName, Line, SecretKeyRef
from argosy.core.model import Model
from argosy.instances.model.addresses import (
    DEX_PROTOCOL,
    REDIS_PROTOCOL,
    REPO_SERVER_PROTOCOL,
    SENTINEL_PROTOCOL,
    Address,
    Protocol,
    parse_address,
)

_CERTIFICATE_FIELDS = ("ca_secret_ref", "client_certificate_secret_name", "tls_secret_name")


class Location(Model):
    protocol: ClassVar[Protocol]

    # No pattern and no CEL rule: people put passwords in URLs, and the API server would echo them.
    address: str | None = None
    """`host:port` or a URL. Without it, the instance's own Service."""
    tls: bool | None = None
    """Whether to connect with TLS, where the address has no scheme that says so."""

    @field_validator("address")
    @classmethod
    def _is_an_address(cls, text: str) -> str:
        parse_address(text, cls.protocol)
        return text

    @model_validator(mode="after")
    def _address_agrees_with_fields(self) -> Self:
        for name, said in self.parsed_address._asdict().items() if self.parsed_address else ():
            if said is not None and getattr(self, name, None) not in (None, said):
                raise ValueError(f"{name} contradicts the address; say it in one of them only")
        return self

    @model_validator(mode="after")
    def _certificates_have_a_use(self) -> Self:
        plaintext = False in (self.tls, self.parsed_address and self.parsed_address.tls)
        if plaintext and any(getattr(self, name, None) for name in _CERTIFICATE_FIELDS):
            raise ValueError("names a certificate, but asks for no TLS; drop one of the two")
        return self

    @property
    def parsed_address(self) -> Address | None:
        return None if self.address is None else parse_address(self.address, self.protocol)


class RepoServerLocation(Location):
    """A repo server. It speaks TLS, unless the address starts with `http://` or `grpc://`."""

    protocol = REPO_SERVER_PROTOCOL

    ca_secret_ref: SecretKeyRef | None = None
    """The CA that signed its certificate. Without it, TLS is not verified."""


class DexLocation(Location):
    """A dex server. It must share this instance's `url` and `server.secretkey`."""

    protocol = DEX_PROTOCOL

    tls_secret_name: DnsName | None = None
    """A Secret with its very certificate in `tls.crt` and the CA in `ca.crt`. Without it, TLS is not
    verified."""


def _sentinel_address(text: str) -> str:
    return parse_address(text, SENTINEL_PROTOCOL).host_port


class Sentinel(Model):
    """Sentinels that name the present redis master."""

    addresses: list[Annotated[str, AfterValidator(_sentinel_address)]] = Field(min_length=1, max_length=16)
    """Each as `host:port`."""
    master_name: Annotated[Line, UNSTORED] = "master"
    """The group that they monitor. Default: master."""
    username: Line | None = None
    """The user at the sentinels."""
    password_secret_ref: SecretKeyRef | None = None
    """The password at the sentinels."""


class RedisLocation(Location):
    """A redis. A URL reads `redis://user@host:port/database`; `rediss://` means TLS."""

    protocol = REDIS_PROTOCOL

    sentinel: Sentinel | None = None
    """In place of an address."""
    database: int | None = Field(default=None, ge=0, le=9999)
    """The default is 0. Instances that share a redis each need their own."""
    username: Line | None = None
    """The user."""
    password_secret_ref: SecretKeyRef | None = None
    """The password."""
    ca_secret_ref: SecretKeyRef | None = None
    """The CA that signed its certificate, if that is not a public one. It turns TLS on."""
    client_certificate_secret_name: DnsName | None = None
    """A Secret with `tls.crt` and `tls.key` to present. It turns TLS on."""
    insecure_skip_verify: bool | None = None
    """Accept any certificate."""

    @model_validator(mode="after")
    def _has_one_way_there(self) -> Self:
        if self.address is not None and self.sentinel:
            raise ValueError("has both address and sentinel; keep one")
        return self


class RedisLocations(Model):
    """For this workload alone. Each field wins over the same one in `spec.locations`."""

    redis: RedisLocation | None = None
    """The cache."""


class RepoServerLocations(Model):
    """For this workload alone. Each field wins over the same one in `spec.locations`."""

    repo_server: RepoServerLocation | None = None
    """What renders manifests."""


class BackendLocations(RedisLocations, RepoServerLocations):
    """For this workload alone. Each field wins over the same one in `spec.locations`."""


class Locations(BackendLocations):
    """Where dependencies run. What is not given is the instance's own."""

    dex: DexLocation | None = None
    """What logs users in through another identity provider."""
