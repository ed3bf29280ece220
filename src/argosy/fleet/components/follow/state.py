"""What `follow` remembers. These are stored formats."""

import msgspec


class Result(msgspec.Struct, frozen=True, omit_defaults=True):
    """What one branch, tag or range stood for."""

    resolved: str
    """A commit, a chart's version or a digest."""
    tag: str = ""
    trees: str = ""
    """A hash of `paths` and of what the commit has there. Empty where that is not known."""


Results = dict[str, Result]
"""By `Reference.key`."""


class FollowState(msgspec.Struct, rename="camel", omit_defaults=True):
    asked: str = ""
    """A hash of the content, as the spec had it, that the present revision was made from."""
    results: Results = {}
    """Those in the present revision."""
    waiting: Results = {}
    """The newest, if they make another revision."""
    rolled_back: list[list[str]] = []
    """The last few that were, each as the hashes of its parts."""
    tags: dict[str, str] = {}
    """By commit or digest, for the revisions in use."""
