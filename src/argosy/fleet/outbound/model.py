"""How users say where a request goes, and how it authenticates."""

from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from argosy.core.fields import Line, SecretKeyRef, text_type
from argosy.core.model import Model

_url = text_type(
    r"https?://[^\x00-\x20\x7f#]+", 2048, "is not a URL; write it like https://host/path, without spaces or #"
)
_header = text_type(r"[-_A-Za-z0-9]+", 128, "is not a header's name; use letters, digits, '-' and '_'")
_FRAMING = ("connection", "content-length", "transfer-encoding", "upgrade", "accept-encoding")

HttpUrl = Annotated[str, *_url]


class BasicLogin(Model):
    """A user name and a password."""

    username: Line
    """The user name."""
    password_secret_ref: SecretKeyRef
    """Where the password is."""


class Header(Model):
    """A header of the request."""

    name: Annotated[str, *_header]
    """Its name."""
    value: Line | None = None
    """Its value. Give this or valueSecretRef."""
    value_secret_ref: SecretKeyRef | None = None
    """Where its value is."""

    @field_validator("name")
    @classmethod
    def _is_not_the_clients(cls, name: str) -> str:
        if name.lower() in _FRAMING:
            raise ValueError("is a header that Argosy sets itself; remove it")
        return name

    @model_validator(mode="after")
    def _has_one_value(self) -> Self:
        if (self.value is None) == (self.value_secret_ref is None):
            raise ValueError("needs exactly one value; give value or valueSecretRef")
        return self


class Access(Model):
    """What a server asks of its clients, and how it is recognised."""

    token_secret_ref: SecretKeyRef | None = None
    """Where a bearer token is."""
    basic_auth: BasicLogin | None = None
    """A user name and a password, instead of a token."""
    headers: list[Header] = Field(default=[], max_length=20)
    """Further headers, such as X-Scope-OrgID."""
    ca_secret_ref: SecretKeyRef | None = None
    """Where the certificates to trust are, as PEM. Default: the system's."""

    @model_validator(mode="after")
    def _authenticates_one_way(self) -> Self:
        by_header = any(header.name.lower() == "authorization" for header in self.headers)
        if bool(self.token_secret_ref) + bool(self.basic_auth) + by_header > 1:
            raise ValueError("authenticates twice; keep one of tokenSecretRef, basicAuth and Authorization")
        return self
