"""An approval or a skip, as the state of a revision or of a hotfix keeps it. This is a stored format."""

import msgspec


class Vote(msgspec.Struct, frozen=True):
    """One user's approval or skip."""

    action: str
    subject: str
    """A wave or a cluster."""
    user: str
    groups: tuple[str, ...]
