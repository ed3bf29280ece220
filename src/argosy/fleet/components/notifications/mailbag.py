"""The messages that are stored with the steps that caused them, until each receiver has taken them.

These are stored formats, and ignore unknown fields.
"""

from collections.abc import Collection
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from argosy.core.objects import canonical_json

MAX_BYTES = 32_000


class Moment(NamedTuple):
    """Something that is so in a rollout's state, and is told when it becomes so."""

    subject: str
    """A revision, or a hotfix's edition. Empty for the component."""
    kind: str
    detail: str = ""


class Message(msgspec.Struct, frozen=True, omit_defaults=True):
    event: str
    summary: str
    command: str
    alternative: str = ""
    revision: str = ""
    version: str = ""
    hotfix: str = ""
    wave: str = ""
    clusters: tuple[str, ...] = ()
    count: int = 0
    """Of the clusters, of which only the first few are named."""
    cause: str = ""
    fleet: str = ""
    """What the clusters run at the end."""
    id: str = ""
    time: str = ""


class Letter(msgspec.Struct, frozen=True):
    message: Message
    to: tuple[str, ...]
    """The keys of the receivers that have yet to take it."""


class Mailbag(msgspec.Struct, omit_defaults=True):
    told: list[Moment] = []
    letters: list[Letter] = []
    """The oldest first."""
    dropped: dict[str, int] = {}
    """By receiver, since it last took a message."""

    def waiting_for(self, receiver: str) -> list[Message]:
        return [letter.message for letter in self.letters if receiver in letter.to]

    def mark_delivered(self, receiver: str) -> None:
        """The oldest that waits for it."""
        index, letter = next((i, each) for i, each in enumerate(self.letters) if receiver in each.to)
        others = tuple(key for key in letter.to if key != receiver)
        self.letters[index : index + 1] = [replace(letter, to=others)] if others else []
        self.dropped.pop(receiver, None)

    def keep_only(self, receivers: Collection[str]) -> None:
        letters = (replace(each, to=tuple(k for k in each.to if k in receivers)) for each in self.letters)
        self.letters = [letter for letter in letters if letter.to]
        self.dropped = {key: count for key, count in self.dropped.items() if key in receivers}

    def make_room(self) -> list[Message]:
        """Drops the oldest, and gives them."""
        lost = []
        while len(canonical_json(self.letters).encode()) > MAX_BYTES:
            letter = self.letters.pop(0)
            lost.append(letter.message)
            for key in letter.to:
                self.dropped[key] = self.dropped.get(key, 0) + 1
        return lost
