"""RolloutAction, as the commands write it."""

from typing import Annotated, Literal

from pydantic import Field

from argosy.core.fields import DnsName, Line, text_type
from argosy.core.model import Model, Resource

Verb = Literal[
    "Approve", "SkipSoak", "Retry", "Rollback", "Skip", "Unskip", "Hold", "Release", "ApproveRemovals"
]

_moment = text_type(
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", 20, "is not a time; write it like 2030-01-31T18:00:00Z"
)


class Author(Model):
    """Who acts, as `kubectl auth whoami` says."""

    user: Line
    """The user who creates the action."""
    groups: list[Line] = Field(default=[], max_length=100)
    """Those of the user's groups that are to count."""


class RolloutActionSpec(Model):
    """What is asked of a rollout, and by whom. It cannot be changed."""

    component: DnsName
    """A FleetComponent of this namespace."""
    revision: Line | None = None
    """The only revision, or edition of a hotfix, that it counts for. Hold, Release and ApproveRemovals
    need none."""
    action: Verb
    """What to do."""
    wave: Line | None = None
    """For Approve and SkipSoak."""
    cluster: Line | None = None
    """For Skip, Unskip, Hold and Release."""
    until: Annotated[str, *_moment] | None = None
    """For Hold: when it ends, in UTC."""
    removals: Line | None = None
    """For ApproveRemovals: the token of the removals that wait."""
    hotfix: DnsName | None = None
    """For Approve, Retry and Rollback: the hotfix that is meant, and not the revision."""
    to: Line | None = None
    """For Rollback: a kept revision that has reached the whole fleet. Default: the last."""
    reason: Line | None = None
    """Why, for the history."""
    by: Author
    """The API server refuses any user but the creator, and any group that the creator lacks."""


class RolloutAction(Resource):
    """One approval, retry, rollback, skip or hold, with its author. It is not for git or backups."""

    spec: RolloutActionSpec


class RolloutActionStatus(Model):
    """What became of it."""

    outcome: Literal["Accepted", "Refused", "Unverified"] | None = None
    """Final once it is set. Unverified: the API server did not vouch for its author, so it does not count."""
    detail: str | None = None
    """Why it does not count, or who else must agree."""
