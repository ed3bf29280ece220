"""`notify`, as users write it, and its part of the status."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from argosy.core.fields import SecretKeyRef
from argosy.core.model import Model
from argosy.core.objects import digest
from argosy.fleet.outbound.model import Access, HttpUrl

MAX_RECEIVERS = 10

EventName = Literal["Started", "AwaitingApproval", "Halted", "RolledBack", "Complete"]


class Receiver(Access):
    """A URL that gets a POST with JSON for each event, such as a Slack incoming webhook."""

    events: list[EventName] = Field(
        default=["AwaitingApproval", "Halted", "RolledBack", "Complete"], min_length=1, max_length=20
    )
    """What it is told of, for revisions and hotfixes alike."""
    url: HttpUrl | None = None
    """The URL, if it is no secret. Give this or urlSecretRef."""
    url_secret_ref: SecretKeyRef | None = None
    """Where the URL is."""

    @field_validator("url", "headers")
    @classmethod
    def _has_no_placeholder(cls, value: object) -> object:
        if "${cluster." in str(value):
            raise ValueError("takes no placeholder, as a message is not about one cluster; remove it")
        return value

    @model_validator(mode="after")
    def _has_one_url(self) -> Self:
        if (self.url is None) == (self.url_secret_ref is None):
            raise ValueError("needs exactly one URL; give url or urlSecretRef")
        return self

    @property
    def key(self) -> str:
        """What its messages are stored under. It outlasts a new place in the list, and a new Secret value."""
        ref = self.url_secret_ref
        return digest([ref.name, ref.key] if ref else self.url, 8)


class BacklogStatus(Model):
    """A receiver that does not get its messages."""

    receiver: str
    """Its host and port, or the Secret that holds its URL."""
    pending: int
    """How many messages wait for it."""
    since: str | None = None
    """The time of the oldest."""
    dropped: int | None = None
    """How many had to make room for newer ones since it last took one."""
    problem: str | None = None
    """Why the last attempt failed."""
